/**
 * Places are access paths: the storage that one function can name, as trees of fields and indexes, k-limited so that
 * they stay finite. Places and loans are interned.
 */
import type { Variable } from "../body/checked.ts";
import type { Expr } from "../program.ts";
import type { Type } from "../types.ts";

// A key is the number of a field, an element or a case, or one of these.
export const PAYLOAD = 0;
export const PRESENCE = 1;
/** An index that is not a literal. */
export const ANY = -1;
/** Some part, at any depth. */
export const WITHIN = -2;
/** Through a pointer. Only a place as it is written has it; the storage that it reaches has another root. */
export const THROUGH = -3;
/**
 * The first key of an initial value that was read before some of the caller's storage was freed or replaced. Whether
 * that has made it dangle is for the caller to tell.
 */
export const AGED = -4;
/** This key and those below it end a *token*: a place that is no storage, but a condition that a pointer needs. */
export const FIRST_TOKEN = -5;

export function keyOf(index: Expr): number {
  return index.kind === "int" && index.value >= 0n ? Number(index.value) : ANY;
}

/** What lies more pointers than this away from a parameter is not told apart, so recursive types stay finite. */
const MAX_DISTANCE = 3;
const MAX_PATH = 64;

export class Root {
  readonly place: Place;
  /** Null for a temporary, a constant, and the caller's storage. */
  readonly variable: Variable | null;
  /** That of the block which it ends with, or 0 if it outlives the call. */
  readonly depth: number;
  /** For the caller's storage: where the pointer to it was when the function began. */
  readonly origin: Place | null;
  /** How many pointers lead to it from a parameter. */
  readonly distance: number;
  /** Whether it is what one call of an allocator gives. That lives as long as anything points to it. */
  isHeap = false;
  // Whether any path has done this to a part of it. They spare most accesses a search.
  lent = false;
  lentMutably = false;
  moved = false;
  watched = false;
  /** The places that list it among their holders. */
  readonly borrowed: Place[] = [];

  constructor(table: PlaceTable, variable: Variable | null, depth: number, origin: Place | null, type: Type | null) {
    this.variable = variable;
    this.depth = depth;
    this.origin = origin;
    this.distance = origin === null ? 0 : table.mergesBehind(origin) ? MAX_DISTANCE + 1 : origin.root.distance + 1;
    this.place = new Place(table, this, null, 0, this.isCollapsed ? null : type);
  }

  /** Whether it stands for everything that can be reached from its origin. */
  get isCollapsed(): boolean {
    return this.distance > MAX_DISTANCE;
  }
}

export class Place {
  readonly id: number;
  readonly root: Root;
  readonly path: readonly number[];
  /** The last of `path`. */
  readonly key: number;
  /** Null where it is not known. What a view points to counts as an array. */
  readonly type: Type | null;
  /** Whether it is one known piece of storage, so that a store to it replaces what it held. */
  readonly isExact: boolean;
  /** The variables that have held a loan of it on some path, and those whose loan was mutable. */
  holders: Set<Root> | null = null;
  mutableHolders: Set<Root> | null = null;
  /** The places, as written, whose proofs end when this one changes. */
  watchers: Set<Place> | null = null;
  /** For `points-to.ts`, which finds repeats in a list by marking its items. */
  mark = 0;
  readonly isToken: boolean;
  readonly isAged: boolean;
  private readonly table: PlaceTable;
  private mergesParts: boolean | null = null;
  private children: Map<number, Place> | null = null;
  private target: Place | null = null;
  private loans: Map<number, Loan> | null = null;
  private inherited: Loan | null = null;

  constructor(table: PlaceTable, root: Root, parent: Place | null, key: number, type: Type | null) {
    this.type = type;
    this.table = table;
    this.id = table.count++;
    this.root = root;
    this.key = key;
    this.path = parent === null ? [] : [...parent.path, key];
    this.isToken = key <= FIRST_TOKEN;
    this.isAged = this.path.length > 0 && this.path[0] === AGED;
    this.isExact = parent === null ? (root.origin?.isExact ?? true) : parent.isExact && key !== ANY && key !== WITHIN;
  }

  child(wanted: number): Place {
    if (this.isToken || (this.key === WITHIN && wanted > FIRST_TOKEN)) return this;
    this.mergesParts ??= this.path.length >= MAX_PATH || this.table.mergesParts(this);
    const key = wanted > AGED && this.mergesParts ? WITHIN : wanted;
    this.children ??= new Map();
    let child = this.children.get(key);
    if (child === undefined) {
      child = new Place(this.table, this.root, this, key, this.table.typeOfPart(this, key));
      this.children.set(key, child);
    }
    return child;
  }

  /** The part that `path` leads to. */
  descendant(path: readonly number[]): Place {
    let place: Place = this;
    for (let at = 0; at < path.length; at++) place = place.child(path[at]);
    return place;
  }

  /** The plainest pointer to it. */
  get inheritedLoan(): Loan {
    this.inherited ??= this.loan(INHERITED);
    return this.inherited;
  }

  /** The pointer that this place held when the function began. */
  get initialLoan(): Loan {
    if (!this.isAged) return this.pointee.inheritedLoan;
    return this.root.place.descendant(this.path.slice(1)).pointee.loan(INHERITED, "aged");
  }

  private get pointee(): Place {
    if (this.root.isCollapsed) return this.root.place.child(WITHIN);
    const origin = this.table.standsFor(this);
    if (origin !== this) return origin.pointee;
    if (this.target === null) {
      const root = new Root(this.table, null, 0, this, this.table.typeBehind(this));
      this.target = root.isCollapsed ? root.place.child(WITHIN) : root.place;
    }
    return this.target;
  }

  /** A pointer to it on these terms, but for any other `kind` or `shifted`. */
  loan(terms: LoanTerms, kind = terms.kind, shifted = terms.shifted): Loan {
    const { writable, via } = terms;
    const key = ((via?.place.id ?? -1) * 8 + KIND_NUMBERS[kind]) * 4 + (writable ? 2 : 0) + (shifted ? 1 : 0);
    this.loans ??= new Map();
    let loan = this.loans.get(key);
    if (loan === undefined) {
      loan = { place: this, kind, writable, shifted, via, mark: 0 };
      this.loans.set(key, loan);
    }
    return loan;
  }

  overlaps(other: Place): boolean {
    if (this.root !== other.root) return false;
    return this.path.every((key, at) => at >= other.path.length || mayMatch(key, other.path[at]));
  }

  /** Searches the known places that overlap this one: those that may contain it, those that it may contain, or both. */
  find<T>(which: "around" | "inside" | "both", visit: (place: Place) => T | null): T | null {
    return this.root.place.search(this.path, which, visit);
  }

  private search<T>(path: readonly number[], which: string, visit: (place: Place) => T | null): T | null {
    const key: number | undefined = path[this.path.length];
    const isWanted = which === "both" || (which === "inside") === (key === undefined);
    if (!isWanted && key === undefined) return null;
    let found = isWanted ? visit(this) : null;
    const { children } = this;
    if (children === null) return found;
    if (key === undefined || key === ANY || key === WITHIN) {
      for (const child of children.values()) found ??= child.search(path, which, visit);
    } else {
      for (const each of [key, ANY, WITHIN]) found ??= children.get(each)?.search(path, which, visit) ?? null;
    }
    return found;
  }
}

export function mayMatch(a: number, b: number): boolean {
  return a === b || a === ANY || b === ANY || a === WITHIN || b === WITHIN;
}

/**
 * An `escape` loan only limits how long a value may live. An `inherited` one is whatever the caller lent, and so is an
 * `aged` one: see `AGED`.
 */
const KIND_NUMBERS = { shared: 0, mutable: 1, escape: 2, inherited: 3, aged: 4 } as const;

export const INHERITED: LoanTerms = { kind: "inherited", writable: true, shifted: false, via: null };

export interface LoanTerms {
  readonly kind: keyof typeof KIND_NUMBERS;
  /** Whether the pointer can store. A `MutSpan` can, although its loan is shared. */
  readonly writable: boolean;
  /** Whether it is a view whose indexes are not those of its array. */
  readonly shifted: boolean;
  /** The variable that it was borrowed through, if the place lies behind a pointer. */
  readonly via: Root | null;
}

/** A pointer to a place. That of a view is the whole array. */
export interface Loan extends LoanTerms {
  readonly place: Place;
  /** As that of a `Place`. */
  mark: number;
}

/** It tells apart all that it can, and knows no types. A subclass may do otherwise. */
export class PlaceTable {
  count = 0;
  /** By `Local.index`. A variable that nothing is known about has no root yet. */
  readonly variables: (Root | undefined)[];
  private readonly unnamed = new Map<object, Root>();

  constructor(locals: number) {
    this.variables = new Array(locals).fill(undefined);
  }

  variable(variable: Variable): Root {
    this.variables[variable.index] ??= new Root(this, variable, variable.depth, null, this.typeOfVariable(variable));
    return this.variables[variable.index] as Root;
  }

  /** The storage of a constant, or of the expression that makes a temporary. */
  unnamedRoot(owner: object, depth: number, type: Type | null = null): Root {
    const root = this.unnamed.get(owner) ?? new Root(this, null, depth, null, type);
    this.unnamed.set(owner, root);
    return root;
  }

  /** The place whose pointers that in `origin` is not told apart from. */
  standsFor(origin: Place): Place {
    return origin;
  }

  /** Whether all that can be reached from the pointer in `origin` is one place. */
  mergesBehind(origin: Place): boolean {
    return origin.key === WITHIN;
  }

  /** Whether all the parts of `place` are one. */
  mergesParts(_place: Place): boolean {
    return false;
  }

  typeOfVariable(_variable: Variable): Type | null {
    return null;
  }

  typeOfPart(_place: Place, _key: number): Type | null {
    return null;
  }

  typeBehind(_origin: Place): Type | null {
    return null;
  }
}
