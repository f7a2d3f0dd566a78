/** What happens to loans: they are stored, they end, and a pointer that carries a dead one must not be used. */
import { allLoans, type Contents, mapLoans, storedAt } from "../flow/contents.ts";
import { AGED, type Loan, type Place, type Root, WITHIN } from "../flow/places.ts";
import { contentsOf, withContents } from "../flow/state.ts";
import type { Type } from "../types.ts";
import type { SafetyPass } from "./pass.ts";
import type { Site } from "./site.ts";
import { ALLOCATION, BUFFER, DEAD, type Death, isTokenWithin, LEASE, PRESENT } from "./storage.ts";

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
  Meddled: 32,
  Freed: 64,
  Replaced: 128,
  Reset: 256,
  /** It writes to bytes, which may be an arena's. */
  Overwritten: 512,
} as const;

const RENEW = "take the view again after that, or copy what it shows first";

/** For each kind of token: the effect that ends it, and the words for that. */
export const ENDINGS: ReadonlyMap<number, { readonly effect: number } & Omit<Death, "range">> = new Map([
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

  add(holder: Root, value: Contents): void {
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
export function put(pass: SafetyPass, place: Place, value: Contents, replaces: boolean): void {
  const { root } = place;
  if (!pass.canHoldLoans(place) || (root.origin !== null && !pass.spend(pass.state.outside.size))) return;
  pass.holders.add(root, value);
  if (root.origin !== null) pass.holders.ofOutside.add(root);
  const before = contentsOf(pass.state, root);
  const after = storedAt(before, place.path, value, replaces && pass.storage.isSingle(place));
  if (after !== before) pass.state = withContents(pass.state, root, after);
}

/** Notes that `place` holds `value` at some time, which another name for it could see. */
export function noteStore(pass: SafetyPass, place: Place, value: Contents): void {
  const { root, path } = place;
  if (root.origin === null || !pass.canHoldLoans(place) || value === null || pass.state.unreachable > 0) return;
  pass.stored.set(root, storedAt(pass.stored.get(root) ?? null, path, value, false));
}

/** Changes each loan of `lender` that anything holds. */
export function rewrite(
  pass: SafetyPass,
  lender: Root,
  ofTokens: boolean,
  change: (loan: Loan) => Loan | readonly Loan[],
): void {
  for (const holder of [...pass.holders.of(lender, ofTokens)]) {
    const before = contentsOf(pass.state, holder);
    const after = mapLoans(before, (loan) => (loan.place.root === lender ? change(loan) : loan));
    if (after === before) continue;
    pass.holders.add(holder, after);
    pass.state = withContents(pass.state, holder, after);
  }
}

/** The dead loan that a token of this `key` becomes at `site`. */
export function ended(pass: SafetyPass, key: number, { key: owner, range }: Site): Loan {
  const site = pass.storage.hidden(owner, key);
  return pass.storage.dead(site, null, () => ({ ...(ENDINGS.get(key) as Omit<Death, "range">), range }));
}

/** Ends the conditions of one kind on `place` and its parts. */
export function endTokens(pass: SafetyPass, place: Place, key: number, site: Site): void {
  if (place.isToken || (key === LEASE && !pass.environment.hasArenas)) return;
  const { root } = place;
  rewrite(pass, root, true, (loan) =>
    loan.place.key === key && isTokenWithin(loan.place, place) ? ended(pass, key, site) : loan,
  );
  pass.note(place, ENDINGS.get(key)?.effect ?? 0);
  if (root.origin !== null) age(pass);
}

/** Ends the storage of `root`, and with it every loan of it. */
export function endRoot(pass: SafetyPass, root: Root, death: () => Death): void {
  const { storage } = pass;
  rewrite(pass, root, false, ({ place }) => storage.dead(root, place.isToken ? null : root.place.type, death));
}

/** Something of the caller's has ended, and any pointer that the caller gave may have needed it. */
export function age(pass: SafetyPass): void {
  pass.spend(pass.holders.ofOutside.size >> 2);
  for (const holder of pass.holders.ofOutside) {
    if (holder.origin !== null && !pass.state.outside.has(holder)) continue;
    const before = contentsOf(pass.state, holder);
    const after = aged(before);
    if (after !== before) pass.state = withContents(pass.state, holder, after);
  }
  if (!pass.state.aged) pass.state = { ...pass.state, aged: true };
}

/** Most values are aged again and again. */
export function aged(value: Contents): Contents {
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
export function use(pass: SafetyPass, loans: readonly Loan[], site: Site): void {
  for (const { place, kind } of loans) {
    const effects = Effect.Used | (kind === "aged" ? Effect.UsedAged : 0);
    if (place.key !== DEAD) pass.note(place.isToken ? place : place.root.place, effects);
    else warnOfDeath(pass, pass.storage.deaths.get(place.root) as Death, site);
  }
}

function warnOfDeath(pass: SafetyPass, death: Death, site: Site): void {
  pass.warn(death.range, "BOR002", site.range, `${site.subject()} may use ${death.what}`, {
    related: [{ range: death.range, message: death.event }],
    help: death.help,
  });
}

/** The type of the storage that a loan leads to some unknown part of, if that is all that is known of it. */
export function vagueStorage({ place }: Loan): Type | null {
  return place.key === WITHIN || place.key === DEAD ? place.root.place.type : null;
}

/** Without the loans that merged places have brought in, and that no pointer in a value of `type` can be. */
export function possible(pass: SafetyPass, value: Contents, type: Type): Contents {
  if (!allLoans(value).some((loan) => vagueStorage(loan) !== null)) return value;
  const holder = pass.instance.concrete(type);
  return mapLoans(value, (loan) => {
    const storage = vagueStorage(loan);
    return storage === null || pass.traits.canPointInto(holder, storage) ? loan : null;
  });
}
