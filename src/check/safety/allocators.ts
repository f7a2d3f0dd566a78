/**
 * The library's allocators work on addresses, so their bodies show no loans. This is what they do instead.
 *
 * An arena carries a lease of its buffer in its first field, and in its second, the cursor, a loan of a block that
 * stands for its identity. What it allocates carries the lease, and the token of that identity which `reset` ends.
 */

import { ANY, type Loan, PAYLOAD, type Place } from "../dataflow/places.ts";
import { carrying, composed, join, mapLoans, type PointsTo, pointers } from "../dataflow/points-to.ts";
import { withPointsTo } from "../dataflow/state.ts";
import type { FunctionSymbol } from "../declare/symbols.ts";
import type { CallExpr } from "../program.ts";
import { type Type, U8, unqualified } from "../types.ts";
import { endTokens, noteStore, put, rewrite, use } from "./memory.ts";
import type { WarningSite } from "./site.ts";
import { ALLOCATION, type HeapBlock, LEASE, loanOf } from "./storage.ts";
import { isArena } from "./traits.ts";
import type { SafetyWalk } from "./walk.ts";

const BYTES = 0;
const CURSOR = 1;

export function takesAllocator({ generics, libraryModule }: FunctionSymbol): boolean {
  return libraryModule !== null && generics.some(({ bound }) => bound === "Allocator");
}

/** The latest block of `block` becomes one of the older ones. Gives what that does to a value outside the state. */
export function retire(walk: SafetyWalk, { root, older }: HeapBlock): (value: PointsTo) => PointsTo {
  if (root === older) return (value) => value;
  const rename = (loan: Loan): Loan =>
    loan.place.root === root ? older.place.descendant(loan.place.path).loan(loan) : loan;
  rewrite(walk, root, false, rename);
  put(walk, older.place, walk.load(root.place), false);
  walk.state = withPointsTo(walk.state, root, null);
  return (value) => mapLoans(value, rename);
}

export function makeArena(
  walk: SafetyWalk,
  call: CallExpr,
  [buffer]: readonly PointsTo[],
  site: WarningSite,
): PointsTo {
  const loans = pointers(buffer);
  use(walk, loans, site);
  for (const { place } of loans) endTokens(walk, place, LEASE, site);
  const identity = walk.storage.block(call, call, null, 0);
  for (const { root } of [identity, ...loans.map(({ place }) => place)]) {
    const block = walk.storage.blocks.get(root);
    if (block !== undefined) block.isOfArena = true;
  }
  const leases = retire(walk, identity)(carrying(loans.map(leaseOf)));
  return composed(
    new Map([
      [BYTES, leases],
      [CURSOR, carrying([loanOf(identity.root.place)])],
    ]),
  );
}

function leaseOf(loan: Loan): Loan {
  return loan.place.child(LEASE).loan(loan, loan.kind, false);
}

function fieldOf(walk: SafetyWalk, arena: PointsTo, field: number): Loan[] {
  return pointers(arena).flatMap(({ place }) => pointers(walk.load(place.child(field))));
}

export function resetArena(walk: SafetyWalk, [arena]: readonly PointsTo[], site: WarningSite): void {
  const identities = fieldOf(walk, arena, CURSOR);
  use(walk, [...fieldOf(walk, arena, BYTES), ...identities], site);
  for (const { place } of identities) endTokens(walk, place, ALLOCATION, site);
}

/** What the result of a function that takes an allocator carries. */
export function allocate(walk: SafetyWalk, call: CallExpr, args: readonly PointsTo[], site: WarningSite): PointsTo {
  const allocator = unqualified(walk.instance.concrete(call.args[0].type));
  const fromArena = allocator.kind === "ref" && isArena(allocator.inner);
  const [leases, identities] = [BYTES, CURSOR].map((field) => (fromArena ? fieldOf(walk, args[0], field) : []));
  use(walk, [...leases, ...identities], site);
  const tokens = [...leases.map(leaseOf), ...identities.map(({ place }) => loanOf(place.child(ALLOCATION)))];
  const result = unqualified(walk.instance.concrete(call.type));
  const view = result.kind === "maybe" ? result.inner : result;
  const item = view.kind === "span" ? view.element : U8;
  // A block needs a place for the loans in it, or for the lease of an arena over it.
  if (!walk.points(item) && !(walk.environment.hasArenas && (item === U8 || walk.traits.holdsBytes(item))))
    return carrying(tokens);
  const block = walk.storage.block(call, call, walk.storage.arrayOf(item), 0);
  const renamed = retire(walk, block);
  const items = block.root.place.child(ANY);
  if (walk.points(item)) put(walk, items, renamed(args[args.length - 1]), false);
  invalidateArenas(walk, [items], item, site);
  return join(renamed(carrying(tokens)), carrying([block.root.place.loan({ ...loanOf(items), shifted: true })]));
}

/** A value of `type` has been copied from one of `places`. Two copies of an arena would hand out the same bytes. */
export function invalidateArenas(walk: SafetyWalk, places: readonly Place[], type: Type, site: WarningSite): void {
  if (!walk.environment.hasArenas || !walk.traits.holdsArena(type)) return;
  const held = unqualified(type);
  const invalidatePart = (part: Type | null, key: number): void => {
    const inside = places.map((place) => place.child(key));
    if (part !== null) invalidateArenas(walk, inside, part, site);
  };
  if (held.kind === "array") invalidatePart(held.element, ANY);
  else if (held.kind === "maybe") invalidatePart(held.inner, PAYLOAD);
  else if (held.kind === "choice") held.decl.cases.map(({ payload }) => payload).forEach(invalidatePart);
  else if (!isArena(held)) walk.context.facts.members(held).forEach(invalidatePart);
  else {
    const dead = walk.storage.dead(walk.storage.hidden(site.key, "copy"), null, () => ({
      what: "an arena that has been copied, and so hand out memory twice",
      range: site.range,
      event: "it is copied here",
      help: "lend the arena with '&mut', or use only the copy from then on",
    }));
    for (const place of places) {
      put(walk, place.child(CURSOR), carrying([dead]), false);
      noteStore(walk, place.child(CURSOR), carrying([dead]));
    }
  }
}
