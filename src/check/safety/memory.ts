/** What happens to loans: they are stored, they end, and a pointer that carries a dead one must not be used. */

import { AGED, type Loan, type Place, type Root, WITHIN } from "../dataflow/places.ts";
import { allLoans, mapLoans, type PointsTo, storedAt } from "../dataflow/points-to.ts";
import { pointsToOf, withPointsTo } from "../dataflow/state.ts";
import type { Type } from "../types.ts";
import type { WarningSite } from "./site.ts";
import { ALLOCATION, BUFFER, type DanglingCause, DEAD, isTokenWithin, LEASE, PRESENT } from "./storage.ts";
import type { SafetyWalk } from "./walk.ts";

/** What a function does to a place of its caller's. */
export const Effect = {
  /** It follows a pointer to it. */
  Used: 1,
  /** The same with an aged pointer. */
  UsedAged: 2,
  Read: 4,
  Written: 8,
  /** It moves a value out, or relies on the place staying as it is until that is made up for. */
  Vacated: 16,
  /** It reads or writes it while something is vacated. */
  TouchedWhileVacated: 32,
  Freed: 64,
  Replaced: 128,
  Reset: 256,
  /** It writes to bytes, which may be an arena's. */
  Overwritten: 512,
} as const;

const RENEW = "take the view again after that, or copy what it shows first";

/** For each kind of token: the effect that ends it, and the words for that. */
export const INVALIDATIONS: ReadonlyMap<number, { readonly effect: number } & Omit<DanglingCause, "range">> = new Map([
  [
    BUFFER,
    {
      effect: Effect.Freed,
      what: "a buffer that has been freed",
      event: "its owner is resized, replaced, moved or dropped here",
      help: RENEW,
    },
  ],
  [
    PRESENT,
    {
      effect: Effect.Replaced,
      what: "a payload that has been replaced",
      event: "what held it is assigned here",
      help: "finish with the payload, or move it into a variable, before that",
    },
  ],
  [
    ALLOCATION,
    {
      effect: Effect.Reset,
      what: "memory that its arena has taken back",
      event: "the arena is reset here",
      help: "finish with the memory before the reset, or allocate it again",
    },
  ],
  [
    LEASE,
    {
      effect: Effect.Overwritten,
      what: "an arena's memory that has been overwritten",
      event: "the arena's buffer is written, or given to another arena, here",
      help: "give each arena a buffer of its own, and write to that only through what the arena allocates",
    },
  ],
]);

/** Which roots may hold a loan of which, so that ending a loan need not search the whole state. */
export class Holders {
  /** Those that may hold a pointer into the caller's storage. */
  readonly ofOutside = new Set<Root>();
  private readonly byLender = new Map<Root, Set<Root>>();
  private readonly lenders = new Map<Root, Root[]>();
  /** The roots that any token has been held of. */
  private readonly conditioned = new Set<Root>();

  of(lender: Root, ofTokens: boolean): Iterable<Root> {
    return ofTokens && !this.conditioned.has(lender) ? [] : (this.byLender.get(lender) ?? []);
  }

  add(holder: Root, value: PointsTo): void {
    if (value === null) return;
    if (value.initial.length > 0 || holder.origin !== null) this.ofOutside.add(holder);
    for (let at = 0; at < value.loans.length; at++) {
      const { place } = value.loans[at];
      const { root } = place;
      if (root.origin !== null) this.ofOutside.add(holder);
      if (place.isToken) this.conditioned.add(root);
      const holders = this.byLender.get(root) ?? new Set();
      if (holders.has(holder)) continue;
      this.byLender.set(root, holders.add(holder));
      const lenders = this.lenders.get(holder) ?? [];
      lenders.push(root);
      this.lenders.set(holder, lenders);
    }
    if (value.parts !== null) for (const part of value.parts.values()) this.add(holder, part);
  }

  /** It is empty on every path. */
  forget(holder: Root): void {
    this.ofOutside.delete(holder);
    for (const lender of this.lenders.get(holder) ?? []) this.byLender.get(lender)?.delete(holder);
    this.lenders.delete(holder);
  }
}

/** Unless the value `replaces` what `place` held, it may hold either. */
export function put(walk: SafetyWalk, place: Place, value: PointsTo, replaces: boolean): void {
  const { root } = place;
  if (!walk.canHoldLoans(place) || (root.origin !== null && !walk.spend(walk.state.outside.size))) return;
  walk.holders.add(root, value);
  if (root.origin !== null) walk.holders.ofOutside.add(root);
  const before = pointsToOf(walk.state, root);
  const after = storedAt(before, place.path, value, replaces && walk.storage.isSingle(place));
  if (after !== before) walk.state = withPointsTo(walk.state, root, after);
}

/** Notes that `place` holds `value` at some time, which another name for it could see. */
export function noteStore(walk: SafetyWalk, place: Place, value: PointsTo): void {
  const { root, path } = place;
  if (root.origin === null || !walk.canHoldLoans(place) || value === null || walk.state.unreachable > 0) return;
  walk.stored.set(root, storedAt(walk.stored.get(root) ?? null, path, value, false));
}

/** Changes each loan of `lender` that anything holds. */
export function rewrite(
  walk: SafetyWalk,
  lender: Root,
  ofTokens: boolean,
  change: (loan: Loan) => Loan | readonly Loan[],
): void {
  for (const holder of [...walk.holders.of(lender, ofTokens)]) {
    const before = pointsToOf(walk.state, holder);
    const after = mapLoans(before, (loan) => (loan.place.root === lender ? change(loan) : loan));
    if (after === before) continue;
    walk.holders.add(holder, after);
    walk.state = withPointsTo(walk.state, holder, after);
  }
}

/** The dead loan that a token of this `key` becomes at `site`. */
export function ended(walk: SafetyWalk, key: number, { key: owner, range }: WarningSite): Loan {
  const site = walk.storage.hidden(owner, key);
  return walk.storage.dead(site, null, () => ({ ...(INVALIDATIONS.get(key) as Omit<DanglingCause, "range">), range }));
}

/** Ends the conditions of one kind on `place` and its parts. */
export function endTokens(walk: SafetyWalk, place: Place, key: number, site: WarningSite): void {
  if (place.isToken || (key === LEASE && !walk.environment.hasArenas)) return;
  const { root } = place;
  rewrite(walk, root, true, (loan) =>
    loan.place.key === key && isTokenWithin(loan.place, place) ? ended(walk, key, site) : loan,
  );
  walk.note(place, INVALIDATIONS.get(key)?.effect ?? 0);
  if (root.origin !== null) age(walk);
}

/** Ends the storage of `root`, and with it every loan of it. */
export function endRoot(walk: SafetyWalk, root: Root, cause: () => DanglingCause): void {
  const { storage } = walk;
  rewrite(walk, root, false, ({ place }) => storage.dead(root, place.isToken ? null : root.place.type, cause));
}

/** Something of the caller's has ended, and any pointer that the caller gave may have needed it. */
export function age(walk: SafetyWalk): void {
  walk.spend(walk.holders.ofOutside.size >> 2);
  for (const holder of walk.holders.ofOutside) {
    if (holder.origin !== null && !walk.state.outside.has(holder)) continue;
    const before = pointsToOf(walk.state, holder);
    const after = aged(before);
    if (after !== before) walk.state = withPointsTo(walk.state, holder, after);
  }
  if (!walk.state.aged) walk.state = { ...walk.state, aged: true };
}

/** Most values are aged again and again. */
export function aged(value: PointsTo): PointsTo {
  if (value === null) return null;
  if (value.aged === undefined) {
    value.aged = mapLoans(value, agedLoan, agedPlace);
    if (value.aged !== null) value.aged.aged = value.aged;
  }
  return value.aged;
}

function agedPlace(place: Place): Place {
  return place.isAged ? place : place.root.place.child(AGED).descendant(place.path);
}

function agedLoan(loan: Loan): Loan {
  return loan.kind === "aged" || loan.place.root.origin === null ? loan : loan.place.loan(loan, "aged");
}

/** A pointer that carries `loans` is followed. */
export function use(walk: SafetyWalk, loans: readonly Loan[], site: WarningSite): void {
  for (const { place, kind } of loans) {
    const effects = Effect.Used | (kind === "aged" ? Effect.UsedAged : 0);
    if (place.key !== DEAD) walk.note(place.isToken ? place : place.root.place, effects);
    else warnOfDangling(walk, walk.storage.danglingCauses.get(place.root) as DanglingCause, site);
  }
}

function warnOfDangling(walk: SafetyWalk, cause: DanglingCause, site: WarningSite): void {
  walk.warn(cause.range, "BOR002", site.range, `${site.subject()} may use ${cause.what}`, {
    related: [{ range: cause.range, message: cause.event }],
    help: cause.help,
  });
}

/** The type of the storage that a loan leads to some unknown part of, if that is all that is known of it. */
export function impreciseStorage({ place }: Loan): Type | null {
  return place.key === WITHIN || place.key === DEAD ? place.root.place.type : null;
}

/** Without the loans that merged places have brought in, and that no pointer in a value of `type` can be. */
export function possible(walk: SafetyWalk, value: PointsTo, type: Type): PointsTo {
  if (!allLoans(value).some((loan) => impreciseStorage(loan) !== null)) return value;
  const holder = walk.instance.concrete(type);
  return mapLoans(value, (loan) => {
    const storage = impreciseStorage(loan);
    return storage === null || walk.traits.canPointInto(holder, storage) ? loan : null;
  });
}
