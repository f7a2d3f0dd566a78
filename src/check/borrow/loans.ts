/** BOR001 and BOR002: no access conflicts with a live loan, and no loan outlives its place. */
import type { SourceRange } from "../../diagnostics/source.ts";
import type { Variable } from "../body/checked.ts";
import { describe, spellPlace } from "../dataflow/describe.ts";
import type { Loan, Place, Root } from "../dataflow/places.ts";
import { allLoans, mapLoans, type PointsTo, storedAt } from "../dataflow/points-to.ts";
import { pointsToOf, withPointsTo } from "../dataflow/state.ts";
import type { Expr } from "../program.ts";
import type { BorrowWalk, ResolvedPlace } from "./walk.ts";

export type AccessKind = "read" | "borrowed" | "assigned" | "borrowed mutably";

interface LoanConflict {
  readonly holder: Variable;
  readonly loan: Loan;
}

/** Gives whether it is allowed. */
export function checkAccess(walk: BorrowWalk, expr: Expr, location: ResolvedPlace, access: AccessKind): boolean {
  const { written, places, behind } = location;
  if (written === null) return true;
  const writes = access === "assigned" || access === "borrowed mutably";
  for (const place of places) {
    if (!(writes ? place.root.lent : place.root.lentMutably)) continue;
    // A pointer is free to use its own loan. Only what was borrowed through it since can be in its way.
    const conflicts = ({ kind, via }: Loan, holder: Root): boolean =>
      (kind === "mutable" || (writes && kind === "shared")) &&
      (behind === "nothing" || (via === written.root && holder !== via));
    const conflict = findLoan(walk, place, writes, access !== "read", conflicts);
    if (conflict === null) continue;
    reportConflict(walk, expr.range, `${describe(expr)} cannot be ${access}`, conflict);
    return false;
  }
  return true;
}

/** The library does not write through a view while a variable holds a read-only one of the same array. */
export function checkLibraryWrite(walk: BorrowWalk, title: string, arg: Expr, view: PointsTo): void {
  for (const { place, kind } of allLoans(view)) {
    if (kind !== "shared" || !place.root.lent) continue;
    const conflict = findLoan(walk, place, true, true, (loan) => loan.kind === "shared" && !loan.writable);
    if (conflict === null) continue;
    reportConflict(walk, arg.range, `'${title}' cannot write to ${describe(arg)}`, conflict);
    return;
  }
}

function findLoan(
  walk: BorrowWalk,
  place: Place,
  anyKind: boolean,
  sparesOverwritten: boolean,
  test: (loan: Loan, holder: Root) => boolean,
): LoanConflict | null {
  // As with proofs, the language ignores what a later statement of a loop does to an earlier one.
  if (walk.laterIterations > 0) return null;
  const { state } = walk;
  const overwritten = sparesOverwritten ? walk.overwritten : null;
  return place.find("both", (lent) => {
    for (const holder of (anyKind ? lent.holders : lent.mutableHolders) ?? []) {
      let held = pointsToOf(state, holder);
      if (holder === overwritten?.root) held = storedAt(held, overwritten.path, null, true);
      const loan = allLoans(held).find((each) => each.place === lent && test(each, holder));
      if (loan !== undefined) return { holder: holder.variable as Variable, loan };
    }
    return null;
  });
}

function reportConflict(walk: BorrowWalk, range: SourceRange, fault: string, { holder, loan }: LoanConflict): void {
  const { root, path } = spellPlace(walk.context.types, loan.place);
  const kind = loan.kind === "mutable" ? "mutable" : "shared";
  const { name, scope } = holder;
  walk.report("BOR001", range, `${fault} while '${name}' holds a ${kind} loan of '${root}${path}'`, {
    related: [{ range: holder.range, message: `'${name}' keeps its loans until its block ends` }],
    help: `do this before the loan begins, or give '${name}' a block of its own, such as 'if true { ... }'`,
    activeBorrows: [{ root, path: path.replace(/^\./, ""), kind, binding: name, declaration: holder.range, scope }],
  });
}

/** Unless the value `replaces` what `place` held, it may hold either. */
export function store(walk: BorrowWalk, place: Place, value: PointsTo, replaces: boolean, at: SourceRange): void {
  const { root } = place;
  if (
    root.origin !== null &&
    !walk.spend(walk.state.outside.size + (value?.loans.length ?? 0) + (value?.initial.length ?? 0))
  )
    return;
  const isTemporary = root.variable === null && root.origin === null;
  const kept = isTemporary ? value : withinLifetime(walk, value, root, at);
  if (root.variable !== null) for (const loan of allLoans(kept)) register(loan, root);
  const before = pointsToOf(walk.state, root);
  const after = storedAt(before, place.path, kept, replaces && place.isExact);
  if (after !== before) walk.state = withPointsTo(walk.state, root, after);
}

function register({ place, kind }: Loan, holder: Root): void {
  if (kind !== "shared" && kind !== "mutable") return;
  place.root.lent = true;
  place.holders ??= new Set();
  if (!place.holders.has(holder)) holder.borrowed.push(place);
  place.holders.add(holder);
  if (kind !== "mutable") return;
  place.root.lentMutably = true;
  place.mutableHolders ??= new Set();
  place.mutableHolders.add(holder);
}

/** Every path has left the block of `holder`. */
export function unregister(holder: Root): void {
  for (const place of holder.borrowed.splice(0)) {
    place.holders?.delete(holder);
    place.mutableHolders?.delete(holder);
  }
}

/** Reports the loans of `value` that `holder`, or with no holder the result, would outlive, and gives the rest. */
export function withinLifetime(walk: BorrowWalk, value: PointsTo, holder: Root | null, at: SourceRange): PointsTo {
  if (value === null) return null;
  const depth = holder?.depth ?? 0;
  const ending = (loan: Loan): Root | undefined =>
    throughHeap(walk, loan.place.root).find((root) => root.depth > depth);
  const loan = allLoans(value).find(ending);
  if (loan === undefined) return value;
  const { variable } = ending(loan) as Root;
  const lent = variable === null ? "a temporary value" : `'${variable.name}'`;
  const name = holder && spellPlace(walk.context.types, holder.place).root;
  const keeper = holder === null ? "the result" : holder.origin === null ? `'${name}'` : `the storage behind '${name}'`;
  const remedy = variable === null ? "store the value in a variable" : `declare ${lent}`;
  const help =
    holder?.origin === null
      ? `${remedy} in the block of ${keeper}, or in one around it`
      : "let the caller provide the storage, or pass on a copy of the value";
  walk.report("BOR002", at, `${keeper} would point to ${lent}, which does not live as long`, {
    related: variable === null ? [] : [{ range: variable.range, message: "it ends with the block that declares it" }],
    help,
  });
  return mapLoans(value, (each) => (ending(each) === undefined ? each : null));
}

/** `start`, and if it is on the heap, all that it points to. */
function throughHeap({ state }: BorrowWalk, start: Root): Root[] {
  if (!start.isHeap) return [start];
  const reached = new Set([start]);
  for (const root of reached) {
    if (root.isHeap) for (const { place } of allLoans(pointsToOf(state, root))) reached.add(place.root);
  }
  return [...reached];
}
