/** Follows expressions in the order of their evaluation, and gives the loans that each value carries. */
import { isMutable, isPlace } from "../body/places.ts";
import { ANY, keyOf, PAYLOAD, type Place, PRESENCE, THROUGH } from "../dataflow/places.ts";
import {
  carrying,
  composed,
  holding,
  join,
  MAX_PARTS,
  narrowed,
  type PointsTo,
  part,
  pointers,
} from "../dataflow/points-to.ts";
import { meet } from "../dataflow/state.ts";
import { type Branches, splitCondition } from "../dataflow/walk.ts";
import { isWritable } from "../facts.ts";
import type { CallExpr, Expr, ExprOf } from "../program.ts";
import { INVALID, unqualified } from "../types.ts";
import { applyCall } from "./calls.ts";
import { checkAccess, store } from "./loans.ts";
import { checkRepeat, move, requireUnmoved } from "./moves.ts";
import { endProofs, endReachableProofs, proving, requireProof } from "./proofs.ts";
import type { BorrowWalk, ResolvedPlace } from "./walk.ts";

/** A place of an owning type is moved, unless it is only `inspected`. */
export function evaluate(walk: BorrowWalk, expr: Expr, inspected = false): PointsTo {
  switch (expr.kind) {
    case "int":
    case "float":
    case "string":
    case "null":
    case "static":
    case "constant":
      return null;
    case "local":
      if (walk.table.variables[expr.local.index] === undefined && !walk.owns(expr.type)) return null;
      return read(walk, expr, locate(walk, expr), inspected);
    case "deref":
    case "field":
    case "index":
    case "payload":
      return read(walk, expr, locate(walk, expr), inspected);
    case "has":
      read(walk, expr, step(locate(walk, expr.base), PRESENCE), true);
      return null;
    case "borrow":
      return lend(walk, expr.operand, locate(walk, expr.operand), isWritable(expr.type) ? "mutref" : "ref", false);
    case "slice":
      return slice(walk, expr, isWritable(expr.type) && !inspected);
    case "convert":
      return narrowed(evaluate(walk, expr.operand, inspected), expr.type);
    case "present":
      return holding(PAYLOAD, evaluate(walk, expr.operand));
    case "cast":
    case "negate":
    case "not":
    case "complement":
      evaluate(walk, expr.operand);
      return null;
    case "arithmetic":
    case "compare":
      evaluate(walk, expr.left, true);
      evaluate(walk, expr.right, true);
      return null;
    case "and":
    case "or":
      walk.state = meet(...branch(walk, expr));
      return null;
    case "record":
      return aggregate(walk, expr.fields);
    case "array":
      if (expr.type !== INVALID) return aggregate(walk, expr.elements);
      for (const operand of expr.elements) evaluate(walk, operand, true);
      return null;
    case "choice":
      return expr.payload && holding(expr.index, evaluate(walk, expr.payload));
    case "repeat":
      return holding(ANY, evaluate(walk, expr.value, !checkRepeat(walk, expr)));
    case "call":
    case "interfaceCall":
      return evaluateCall(walk, expr);
    case "stream":
      evaluate(walk, expr.world, true);
      evaluate(walk, expr.bytes);
      return null;
    case "handle":
      return recover(walk, evaluate(walk, expr.call), expr.fallback);
    case "unwrap":
      return recover(walk, part(evaluate(walk, expr.operand), PAYLOAD), expr.fallback);
  }
}

/** The states in which a condition is true, and false. */
export function branch(walk: BorrowWalk, condition: Expr): Branches {
  return splitCondition(walk, condition, (expr) => {
    if (expr.kind === "has") {
      const maybe = locate(walk, expr.base);
      read(walk, expr, step(maybe, PRESENCE), true);
      return [proving(walk, maybe), walk.state];
    }
    evaluate(walk, expr);
    if (expr.type === INVALID) walk.state = { ...walk.state, tainted: true };
    return [walk.state, walk.state];
  });
}

export function locate(walk: BorrowWalk, expr: Expr): ResolvedPlace {
  switch (expr.kind) {
    case "local":
    case "constant": {
      const { place } = expr.kind === "local" ? walk.root(expr.local) : walk.table.unnamedRoot(expr.constant, 0);
      return { written: place, places: [place], behind: "nothing", temporary: null };
    }
    case "field":
      return step(locate(walk, expr.base), expr.index);
    case "payload": {
      const maybe = locate(walk, expr.base);
      requireProof(walk, expr, expr.base, maybe);
      return step(maybe, PAYLOAD);
    }
    case "deref":
      return follow(walk, expr.operand, null);
    case "index": {
      if (unqualified(expr.base.type).kind !== "array") return follow(walk, expr.base, expr.index);
      const array = locate(walk, expr.base);
      evaluate(walk, expr.index);
      return step(array, keyOf(expr.index));
    }
    default:
      return { written: null, places: [], behind: "nothing", temporary: evaluate(walk, expr) };
  }
}

export function step({ written, places, behind, temporary }: ResolvedPlace, key: number): ResolvedPlace {
  const inside = places.map((place) => place.child(key));
  return { written: written?.child(key) ?? null, places: inside, behind, temporary: part(temporary, key) };
}

/** What the reference `pointer` leads to, or with an `index` that element of the view. */
function follow(walk: BorrowWalk, pointer: Expr, index: Expr | null): ResolvedPlace {
  const start = pointer.kind === "slice" ? null : locate(walk, pointer);
  let loans = pointers(start === null ? evaluate(walk, pointer, true) : read(walk, pointer, start, true));
  // Past the budget they are left out, unless that could hide the assignment that makes up for a move.
  const isMany = loans.length > 1 && loans[0].place.root.origin !== null;
  if (isMany && !walk.spend(loans.length * 4) && walk.state.moved === null) loans = [];
  const behind = loans.length > 0 && loans.every(({ kind }) => kind === "escape") ? "escape" : "loan";
  const written = start?.written?.child(THROUGH) ?? null;
  if (index === null) return { written, places: loans.map(({ place }) => place), behind, temporary: null };
  evaluate(walk, index);
  const key = keyOf(index);
  const places = loans.map(({ place, shifted }) => place.child(shifted ? ANY : key));
  return { written: written?.child(key) ?? null, places, behind, temporary: null };
}

export function read(walk: BorrowWalk, expr: Expr, location: ResolvedPlace, inspected: boolean): PointsTo {
  checkAccess(walk, expr, location, "read");
  const points = walk.points(expr.type);
  const moves = !inspected && walk.owns(expr.type);
  let value = points ? location.temporary : null;
  for (const place of location.places) {
    requireUnmoved(walk, expr, place, "both");
    if (points) value = join(value, walk.load(place));
  }
  if (moves) move(walk, expr, location);
  return value;
}

function slice(walk: BorrowWalk, expr: ExprOf<"slice">, writable: boolean): PointsTo {
  const { base, from, to } = expr;
  const isArray = unqualified(base.type).kind === "array";
  const array = isArray ? locate(walk, base) : null;
  // A slice of a view is one more copy of that view, and makes no loan of its own.
  const view = isArray ? null : evaluate(walk, base, !writable);
  if (from !== null) evaluate(walk, from);
  if (to !== null) evaluate(walk, to);
  const shifted = from !== null && keyOf(from) !== 0;
  if (array !== null) return lend(walk, base, array, writable ? "MutSpan" : "Span", shifted);
  return carrying(
    pointers(view).map((loan) => loan.place.loan({ ...loan, writable, shifted: shifted || loan.shifted })),
  );
}

function lend(
  walk: BorrowWalk,
  operand: Expr,
  location: ResolvedPlace,
  as: "ref" | "mutref" | "Span" | "MutSpan",
  shifted: boolean,
): PointsTo {
  const writable = as === "mutref" || as === "MutSpan";
  const places = isPlace(operand) ? location.places : [temporaryFor(walk, operand, location.temporary)];
  for (const place of places) requireUnmoved(walk, operand, place, "both");
  // Borrowing something immutable mutably has been reported already.
  if (!checkAccess(walk, operand, location, writable && isMutable(operand) ? "borrowed mutably" : "borrowed")) {
    return null;
  }
  const kind = location.behind === "escape" ? "escape" : as === "mutref" ? "mutable" : "shared";
  const via = location.behind === "nothing" ? null : (location.written?.root ?? null);
  return carrying(places.map((place) => place.loan({ kind, writable, shifted, via })));
}

/** A temporary in an argument, or one to drop, ends with its statement. Any other has a slot of its own. */
function temporaryFor(walk: BorrowWalk, expr: Expr, value: PointsTo): Place {
  const endsEarly = walk.argumentDepth > 0 || walk.owns(expr.type);
  const { place } = walk.table.unnamedRoot(expr, endsEarly ? walk.depth + 1 : value === null ? 1 : walk.depth);
  store(walk, place, value, true, expr.range);
  return place;
}

function aggregate(walk: BorrowWalk, operands: readonly Expr[]): PointsTo {
  let parts: Map<number, PointsTo> | null = null;
  for (let index = 0; index < operands.length; index++) {
    const value = evaluate(walk, operands[index]);
    if (value === null) continue;
    parts ??= new Map();
    const key = parts.size < MAX_PARTS ? index : ANY;
    parts.set(key, join(parts.get(key) ?? null, value));
  }
  return parts && composed(parts);
}

function recover(walk: BorrowWalk, value: PointsTo, fallback: Expr | null): PointsTo {
  if (fallback === null) {
    walk.mayLeave();
    return value;
  }
  const succeeded = walk.state;
  const either = join(value, evaluate(walk, fallback));
  walk.state = meet(succeeded, walk.state);
  return either;
}

function evaluateCall(walk: BorrowWalk, call: CallExpr): PointsTo {
  const changed: Place[] = [];
  walk.argumentDepth++;
  const args = call.args.map((arg) => evaluateArgument(walk, arg, changed));
  walk.argumentDepth--;
  for (const place of changed) endProofs(walk, place);
  for (const value of args) endReachableProofs(walk, value);
  return applyCall(walk, call, args);
}

/** Adds to `changed` the places that the callee can store into, also as they are written. */
function evaluateArgument(walk: BorrowWalk, arg: Expr, changed: Place[]): PointsTo {
  const type = walk.instance.concrete(arg.type);
  const writable = isWritable(type);
  const isNamed = arg.kind === "local" || arg.kind === "field" || arg.kind === "index" || arg.kind === "payload";
  const location = writable && isNamed ? locate(walk, arg) : null;
  const value = location === null ? evaluate(walk, arg) : read(walk, arg, location, false);
  if (location?.written) changed.push(location.written.child(THROUGH));
  if (writable) for (const { place } of pointers(value)) changed.push(place);
  if (arg.kind !== "borrow" && unqualified(type).kind === "ref") {
    for (const { place } of pointers(value)) requireUnmoved(walk, arg, place, "both");
  }
  return value;
}
