/**
 * The library's allocators work on addresses, so their bodies show no loans. This is what they do instead.
 *
 * An arena carries a lease of its buffer in its first field, and in its second, the cursor, a loan of a block that
 * stands for its identity. What it allocates carries the lease, and the token of that identity which `reset` ends.
 */
import type { FunctionSymbol } from "../declare/symbols.ts";
import { type Contents, carrying, composed, join, mapLoans, pointers } from "../flow/contents.ts";
import type { Call } from "../flow/instances.ts";
import { ANY, type Loan, PAYLOAD, type Place } from "../flow/places.ts";
import { withContents } from "../flow/state.ts";
import { type Type, U8, unqualified } from "../types.ts";
import { endTokens, noteStore, put, rewrite, use } from "./memory.ts";
import type { SafetyPass } from "./pass.ts";
import type { Site } from "./site.ts";
import { ALLOCATION, type HeapBlock, LEASE, loanOf } from "./storage.ts";
import { isArena } from "./traits.ts";

const BYTES = 0;
const CURSOR = 1;

export function takesAllocator({ generics, libraryModule }: FunctionSymbol): boolean {
  return libraryModule !== null && generics.some(({ bound }) => bound === "Allocator");
}

/** The latest block of `block` becomes one of the older ones. Gives what that does to a value outside the state. */
export function retire(pass: SafetyPass, { root, older }: HeapBlock): (value: Contents) => Contents {
  if (root === older) return (value) => value;
  const rename = (loan: Loan): Loan =>
    loan.place.root === root ? older.place.descendant(loan.place.path).loan(loan) : loan;
  rewrite(pass, root, false, rename);
  put(pass, older.place, pass.load(root.place), false);
  pass.state = withContents(pass.state, root, null);
  return (value) => mapLoans(value, rename);
}

export function makeArena(pass: SafetyPass, call: Call, [buffer]: readonly Contents[], site: Site): Contents {
  const loans = pointers(buffer);
  use(pass, loans, site);
  for (const { place } of loans) endTokens(pass, place, LEASE, site);
  const identity = pass.storage.block(call, call, null, 0);
  for (const { root } of [identity, ...loans.map(({ place }) => place)]) {
    const block = pass.storage.blocks.get(root);
    if (block !== undefined) block.isOfArena = true;
  }
  const leases = retire(pass, identity)(carrying(loans.map(leaseOf)));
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

function fieldOf(pass: SafetyPass, arena: Contents, field: number): Loan[] {
  return pointers(arena).flatMap(({ place }) => pointers(pass.load(place.child(field))));
}

export function resetArena(pass: SafetyPass, [arena]: readonly Contents[], site: Site): void {
  const identities = fieldOf(pass, arena, CURSOR);
  use(pass, [...fieldOf(pass, arena, BYTES), ...identities], site);
  for (const { place } of identities) endTokens(pass, place, ALLOCATION, site);
}

/** What the result of a function that takes an allocator carries. */
export function allocate(pass: SafetyPass, call: Call, args: readonly Contents[], site: Site): Contents {
  const allocator = unqualified(pass.instance.concrete(call.args[0].type));
  const fromArena = allocator.kind === "ref" && isArena(allocator.inner);
  const [leases, identities] = [BYTES, CURSOR].map((field) => (fromArena ? fieldOf(pass, args[0], field) : []));
  use(pass, [...leases, ...identities], site);
  const tokens = [...leases.map(leaseOf), ...identities.map(({ place }) => loanOf(place.child(ALLOCATION)))];
  const result = unqualified(pass.instance.concrete(call.type));
  const view = result.kind === "maybe" ? result.inner : result;
  const item = view.kind === "span" ? view.element : U8;
  // A block needs a place for the loans in it, or for the lease of an arena over it.
  if (!pass.points(item) && !(pass.environment.hasArenas && (item === U8 || pass.traits.holdsBytes(item))))
    return carrying(tokens);
  const block = pass.storage.block(call, call, pass.storage.arrayOf(item), 0);
  const renamed = retire(pass, block);
  const items = block.root.place.child(ANY);
  if (pass.points(item)) put(pass, items, renamed(args[args.length - 1]), false);
  spoilArenas(pass, [items], item, site);
  return join(renamed(carrying(tokens)), carrying([block.root.place.loan({ ...loanOf(items), shifted: true })]));
}

/** A value of `type` has been copied from one of `places`. Two copies of an arena would hand out the same bytes. */
export function spoilArenas(pass: SafetyPass, places: readonly Place[], type: Type, site: Site): void {
  if (!pass.environment.hasArenas || !pass.traits.holdsArena(type)) return;
  const held = unqualified(type);
  const spoilPart = (part: Type | null, key: number): void => {
    const inside = places.map((place) => place.child(key));
    if (part !== null) spoilArenas(pass, inside, part, site);
  };
  if (held.kind === "array") spoilPart(held.element, ANY);
  else if (held.kind === "maybe") spoilPart(held.inner, PAYLOAD);
  else if (held.kind === "choice") held.decl.cases.map(({ payload }) => payload).forEach(spoilPart);
  else if (!isArena(held)) pass.context.facts.members(held).forEach(spoilPart);
  else {
    const dead = pass.storage.dead(pass.storage.hidden(site.key, "copy"), null, () => ({
      what: "an arena that has been copied, and so hand out memory twice",
      range: site.range,
      event: "it is copied here",
      help: "lend the arena with '&mut', or use only the copy from then on",
    }));
    for (const place of places) {
      put(pass, place.child(CURSOR), carrying([dead]), false);
      noteStore(pass, place.child(CURSOR), carrying([dead]));
    }
  }
}
