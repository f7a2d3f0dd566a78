/** The storage that one function can name, as trees of fields and indexes. Places and loans are interned. */
import type { Variable } from "../body/checked.ts";

// A key is the number of a field, an element or a case, or one of these.
export const PAYLOAD = 0;
export const PRESENCE = 1;
/** An index that is not a literal. */
export const ANY = -1;
/** Some part, at any depth. */
export const WITHIN = -2;
/** Through a pointer. Only a place as it is written has it; the storage that it reaches has another root. */
export const THROUGH = -3;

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

  constructor(table: PlaceTable, variable: Variable | null, depth: number, origin: Place | null) {
    this.variable = variable;
    this.depth = depth;
    this.origin = origin;
    this.distance =
      origin === null ? 0 : table.isCoarse || origin.key === WITHIN ? MAX_DISTANCE + 1 : origin.root.distance + 1;
    this.place = new Place(table, this, null, 0);
  }

  /** Whether it stands for everything that can be reached from its origin. */
  get isBoundless(): boolean {
    return this.distance > MAX_DISTANCE;
  }
}

export class Place {
  readonly id: number;
  readonly root: Root;
  readonly path: readonly number[];
  /** The last of `path`. */
  readonly key: number;
  /** Whether it is one known piece of storage, so that a store to it replaces what it held. */
  readonly isExact: boolean;
  /** The variables that have held a loan of it on some path, and those whose loan was mutable. */
  holders: Set<Root> | null = null;
  mutableHolders: Set<Root> | null = null;
  /** The places, as written, whose proofs end when this one changes. */
  watchers: Set<Place> | null = null;
  private readonly table: PlaceTable;
  private children: Map<number, Place> | null = null;
  private target: Place | null = null;
  private loans: Map<number, Loan> | null = null;

  constructor(table: PlaceTable, root: Root, parent: Place | null, key: number) {
    this.table = table;
    this.id = table.count++;
    this.root = root;
    this.key = key;
    this.path = parent === null ? [] : [...parent.path, key];
    this.isExact = parent === null ? (root.origin?.isExact ?? true) : parent.isExact && key !== ANY && key !== WITHIN;
  }

  child(wanted: number): Place {
    if (this.key === WITHIN) return this;
    const key = this.path.length < MAX_PATH ? wanted : WITHIN;
    this.children ??= new Map();
    let child = this.children.get(key);
    if (child === undefined) {
      child = new Place(this.table, this.root, this, key);
      this.children.set(key, child);
    }
    return child;
  }

  /** The caller's storage that a pointer in this place led to when the function began. */
  get pointee(): Place {
    if (this.root.isBoundless) return this;
    if (this.target === null) {
      const root = new Root(this.table, null, 0, this);
      this.target = root.isBoundless ? root.place.child(WITHIN) : root.place;
    }
    return this.target;
  }

  loan({ kind, writable, shifted, via }: LoanTerms): Loan {
    const key = ((via?.place.id ?? -1) * 4 + KINDS.indexOf(kind)) * 4 + (writable ? 2 : 0) + (shifted ? 1 : 0);
    this.loans ??= new Map();
    let loan = this.loans.get(key);
    if (loan === undefined) {
      loan = { place: this, kind, writable, shifted, via };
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

function mayMatch(a: number, b: number): boolean {
  return a === b || a === ANY || b === ANY || a === WITHIN || b === WITHIN;
}

/** An `escape` loan only limits how long a value may live. An `inherited` one is whatever the caller lent. */
const KINDS = ["shared", "mutable", "escape", "inherited"] as const;

export interface LoanTerms {
  readonly kind: (typeof KINDS)[number];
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
}

export class PlaceTable {
  count = 0;
  /** Whether all that a parameter leads to is one place. */
  readonly isCoarse: boolean;
  /** By `Local.index`. A variable that nothing is known about has no root yet. */
  readonly variables: (Root | undefined)[];
  private readonly unnamed = new Map<object, Root>();

  constructor(locals: number, isCoarse: boolean) {
    this.isCoarse = isCoarse;
    this.variables = new Array(locals).fill(undefined);
  }

  variable(variable: Variable): Root {
    this.variables[variable.index] ??= new Root(this, variable, variable.depth, null);
    return this.variables[variable.index] as Root;
  }

  /** The storage of a constant, or of the expression that makes a temporary. */
  unnamedRoot(owner: object, depth: number): Root {
    const root = this.unnamed.get(owner) ?? new Root(this, null, depth, null);
    this.unnamed.set(owner, root);
    return root;
  }
}
