/**
 * Field-sensitive points-to sets: the loans that a value carries, part by part. They are immutable, and null is empty.
 */
import { isWritable } from "../facts.ts";
import { type Type, unqualified } from "../types.ts";
import { ANY, type Loan, type Place, WITHIN } from "./places.ts";

export type PointsTo = PointsToSet | null;

export class PointsToSet {
  /** With `initial`, these hold for every part that `parts` says nothing about. */
  readonly loans: readonly Loan[];
  /** It may be what these places held when the function began. */
  readonly initial: readonly Place[];
  /** `ANY` stands for the elements that are not listed. */
  readonly parts: ReadonlyMap<number, PointsTo> | null;
  /** What has been worked out from it so far: all its parts as one, and itself once aged. */
  flattened: PointsTo | undefined = undefined;
  aged: PointsTo | undefined = undefined;

  constructor(loans: readonly Loan[], initial: readonly Place[], parts: ReadonlyMap<number, PointsTo> | null) {
    this.loans = loans;
    this.initial = initial;
    this.parts = parts;
  }
}

/** Further parts of a value are not told apart, which bounds the cost of a store into a large array. */
export const MAX_PARTS = 256;

const NONE: readonly never[] = [];

export function carrying(loans: readonly Loan[], initial: readonly Place[] = NONE): PointsTo {
  return loans.length + initial.length === 0 ? null : new PointsToSet(distinct(loans), distinct(initial), null);
}

export function initialPointsTo(place: Place): PointsTo {
  return new PointsToSet(NONE, [place], null);
}

export function composed(parts: ReadonlyMap<number, PointsTo>): PointsTo {
  for (const part of parts.values()) if (part !== null) return new PointsToSet(NONE, NONE, parts);
  return null;
}

export function holding(key: number, part: PointsTo): PointsTo {
  return part === null ? null : composed(new Map([[key, part]]));
}

/** What a reference or view may point to. */
export function pointers(value: PointsTo): readonly Loan[] {
  if (value === null) return NONE;
  const { loans, initial } = value.parts === null ? value : (part(value, WITHIN) ?? value);
  if (initial.length === 0) return loans;
  const all = loans.slice();
  for (let at = 0; at < initial.length; at++) all.push(initial[at].initialLoan);
  return all;
}

/** The loans in all of its parts. */
export function allLoans(value: PointsTo): readonly Loan[] {
  if (value === null) return NONE;
  return value.parts === null ? value.loans : gatherLoans(value, []);
}

function gatherLoans({ loans, parts }: PointsToSet, all: Loan[]): Loan[] {
  for (let at = 0; at < loans.length; at++) all.push(loans[at]);
  if (parts !== null) for (const each of parts.values()) if (each !== null) gatherLoans(each, all);
  return all;
}

/** How many loans and initial values it lists. */
export function sizeOf(value: PointsTo): number {
  if (value === null) return 0;
  let size = value.loans.length + value.initial.length;
  if (value.parts !== null) for (const each of value.parts.values()) size += sizeOf(each);
  return size;
}

/** Null removes a loan. Gives `value` itself if nothing changes. */
export function mapLoans(
  value: PointsTo,
  change: (loan: Loan) => Loan | readonly Loan[] | null,
  changeInitial?: (place: Place) => Place,
): PointsTo {
  if (value === null) return null;
  const loans = mapped(value.loans, change);
  const initial = changeInitial === undefined ? value.initial : mapped(value.initial, changeInitial);
  const isSame = loans === value.loans && initial === value.initial;
  if (value.parts === null) return isSame ? value : carrying(loans, initial);
  let parts: Map<number, PointsTo> | null = null;
  for (const key of value.parts.keys()) {
    const before = value.parts.get(key) as PointsTo;
    const after = mapLoans(before, change, changeInitial);
    if (after === before) continue;
    parts ??= new Map(value.parts);
    parts.set(key, after);
  }
  return isSame && parts === null ? value : new PointsToSet(loans, initial, parts ?? value.parts);
}

/** Without repeats. Gives `items` itself if nothing changes. */
function mapped<T extends Marked>(items: readonly T[], change: (item: T) => T | readonly T[] | null): readonly T[] {
  let results: T[] | null = null;
  for (let at = 0; at < items.length; at++) {
    const result = change(items[at]);
    if (results === null && result === items[at]) continue;
    results ??= items.slice(0, at);
    if (Array.isArray(result)) for (const each of result) results.push(each);
    else if (result !== null) results.push(result as T);
  }
  const all = results === null ? items : distinct(results);
  return all === items || sameItems(all, items) ? items : all;
}

function sameItems<T>(a: readonly T[], b: readonly T[]): boolean {
  let at = a.length === b.length ? 0 : -1;
  while (at >= 0 && at < a.length && a[at] === b[at]) at++;
  return at === a.length;
}

/** `value` as one of `type`, which may be a pointer that cannot store. */
export function narrowed(value: PointsTo, type: Type): PointsTo {
  const { kind } = unqualified(type);
  if (value === null || isWritable(type) || (kind !== "ref" && kind !== "span" && kind !== "string")) return value;
  return mapLoans(value, (loan) => loan.place.loan({ ...loan, writable: false }));
}

export function part(value: PointsTo, key: number): PointsTo {
  if (value === null) return null;
  if (key === WITHIN) return flattened(value);
  let found = listed(value, key);
  if (key === ANY) for (const each of value.parts?.values() ?? NONE) found = join(found, each);
  return found;
}

function flattened(value: PointsToSet): PointsTo {
  let found = value.flattened;
  if (found === undefined) {
    found = unlisted(value, WITHIN);
    for (const each of value.parts?.values() ?? NONE) found = join(found, each && flattened(each));
    value.flattened = found;
  }
  return found;
}

export function partAt(value: PointsTo, path: readonly number[]): PointsTo {
  let found = value;
  for (let at = 0; at < path.length && found !== null; at++) found = part(found, path[at]);
  return found;
}

/** As `part`, but `ANY` gives only what stands for the elements that are not listed. */
function listed(value: PointsTo, key: number): PointsTo {
  if (value === null) return null;
  const { parts } = value;
  let entry = parts?.get(key);
  if (entry === undefined) entry = parts?.get(ANY);
  return entry === undefined ? unlisted(value, key) : entry;
}

function unlisted(value: PointsToSet, key: number): PointsTo {
  if (value.initial.length === 0 && value.parts === null) return value;
  if (value.initial.length + value.loans.length === 0) return null;
  const initial = value.initial.slice();
  for (let at = 0; at < initial.length; at++) initial[at] = initial[at].child(key);
  return new PointsToSet(value.loans, distinct(initial), null);
}

/** After `stored` is put at `path`. Unless it `replaces` what was there, both may be there. */
export function storedAt(value: PointsTo, path: readonly number[], stored: PointsTo, replaces: boolean): PointsTo {
  if (path.length === 0) return replaces ? stored : join(value, stored);
  if (stored === null && (value === null || !replaces)) return value;
  const key = path[0];
  const rest = path.slice(1);
  if (key === WITHIN) return join(value, part(stored, WITHIN));
  const known = value?.parts ?? new Map<number, PointsTo>();
  const isListed = known.size < MAX_PARTS || known.has(key);
  let parts: Map<number, PointsTo> | null = null;
  for (const each of key === ANY ? [...known.keys(), ANY] : [isListed ? key : ANY]) {
    const before = listed(value, each);
    const after = storedAt(before, rest, stored, replaces && isListed);
    if (after === before) continue;
    parts ??= new Map(known);
    parts.set(each, after);
  }
  if (parts === null) return value;
  return value === null || value.loans.length + value.initial.length === 0
    ? composed(parts)
    : new PointsToSet(value.loans, value.initial, parts);
}

/** Gives `a` itself if `b` adds nothing to it. */
export function join(a: PointsTo, b: PointsTo): PointsTo {
  if (a === b || b === null) return a;
  if (a === null) return b;
  const loans = merged(a.loans, b.loans);
  const initial = merged(a.initial, b.initial);
  let changed = loans !== a.loans || initial !== a.initial;
  if (a.parts === null && b.parts === null) return changed ? new PointsToSet(loans, initial, null) : a;
  const parts = new Map<number, PointsTo>();
  for (const side of [a.parts, b.parts]) {
    for (const key of side?.keys() ?? NONE) {
      if (parts.has(key)) continue;
      const before = listed(a, key);
      const after = join(before, listed(b, key));
      parts.set(key, after);
      changed ||= after !== before;
    }
  }
  return changed ? new PointsToSet(loans, initial, parts) : a;
}

/** Quicker than one `join` after another, which would copy the loans so far each time. */
export function joinAll(values: readonly PointsTo[]): PointsTo {
  const whole = values.filter((value): value is PointsToSet => value?.parts === null);
  if (whole.length < 3) return values.reduce(join, null);
  const first = carrying(
    whole.flatMap(({ loans }) => loans),
    whole.flatMap(({ initial }) => initial),
  );
  return values.filter((value) => value?.parts).reduce(join, first);
}

interface Marked {
  mark: number;
}

/** An item is in the list at hand if it has this mark, which is several times quicker to tell than with a `Set`. */
let latestMark = 0;

/** Neither list has a repeat. */
function merged<T extends Marked>(a: readonly T[], b: readonly T[]): readonly T[] {
  if (a === b || b.length === 0) return a;
  if (a.length === 0) return b;
  if (a.length === 1 && b.length > 1) return b.includes(a[0]) ? b : b.concat(a);
  if (b.length === 1) return a.includes(b[0]) ? a : a.concat(b);
  const mark = ++latestMark;
  for (let at = 0; at < a.length; at++) a[at].mark = mark;
  let all: T[] | null = null;
  for (let at = 0; at < b.length; at++) {
    if (b[at].mark === mark) continue;
    all ??= a.slice();
    all.push(b[at]);
  }
  return all ?? a;
}

function distinct<T extends Marked>(items: readonly T[]): readonly T[] {
  if (items.length < 2) return items;
  const mark = ++latestMark;
  let kept: T[] | null = null;
  for (let at = 0; at < items.length; at++) {
    const item = items[at];
    if (item.mark === mark) kept ??= items.slice(0, at);
    else kept?.push(item);
    item.mark = mark;
  }
  return kept ?? items;
}
