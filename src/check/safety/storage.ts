/**
 * The places of one function for the safety analysis. Besides the storage that it points to, a pointer carries a token
 * for each condition that it needs. When the condition ends, or the storage, the loan becomes a `DEAD` token.
 */
import type { SourceRange } from "../../diagnostics/source.ts";
import type { Variable } from "../body/checked.ts";
import {
  AGED,
  FIRST_TOKEN,
  type Loan,
  mayMatch,
  type Place,
  PlaceTable,
  type Root,
  WITHIN,
} from "../dataflow/places.ts";
import { elementOf, pointeeOf } from "../facts.ts";
import type { Instance } from "../mono/instances.ts";
import type { Expr } from "../program.ts";
import { type Type, unqualified } from "../types.ts";
import type { TypeTraits } from "./traits.ts";

/** The place still owns the memory that it had, as a `ByteBuf` does until it is moved or dropped. */
export const BUFFER = FIRST_TOKEN;
/** The `Maybe` or choice has not been assigned. */
export const PRESENT = FIRST_TOKEN - 1;
/** The arena has not been reset. */
export const ALLOCATION = FIRST_TOKEN - 2;
/** Nothing but the arena that was made over these bytes has written to them. */
export const LEASE = FIRST_TOKEN - 3;
export const DEAD = FIRST_TOKEN - 4;

/** How much a function tells apart. One that outgrows its limits starts over with the next. */
export enum Precision {
  Paths,
  /** The cases of a choice are one place, and so is all that a pointer into a recursive type reaches. */
  Trees,
  /** So is all that lies more than one pointer away from a parameter, and all on the heap that can hold pointers. */
  Parameters,
}

/** Why a pointer dangles. */
export interface DanglingCause {
  /** Completes "... may use". */
  readonly what: string;
  readonly range: SourceRange;
  /** What happens at `range`. */
  readonly event: string;
  readonly help: string;
}

/**
 * What one call allocates, by the recency abstraction: `root` is its latest block, and `older` all the earlier ones.
 * So a block starts out free of what an earlier iteration left in its predecessor.
 */
export interface HeapBlock {
  readonly root: Root;
  readonly older: Root;
  /** Through how many calls it has come. */
  readonly generation: number;
  /** Whether it is an arena's buffer or identity. Merging one with others would end its tokens for no reason. */
  isOfArena: boolean;
}

export function loanOf(place: Place): Loan {
  return place.inheritedLoan;
}

/** Whether `token` is of a condition on `place`, or on a part of it. */
export function isTokenWithin(token: Place, place: Place): boolean {
  if (token.root !== place.root) return false;
  for (let at = 0; at < place.path.length; at++) {
    if (place.path[at] === WITHIN || token.path[at] === WITHIN) return true;
    if (at === token.path.length - 1) return token.key === LEASE;
    if (!mayMatch(place.path[at], token.path[at])) return false;
  }
  return true;
}

export class StorageTable extends PlaceTable {
  readonly precision: Precision;
  readonly danglingCauses = new Map<Root, DanglingCause>();
  /** By either of its roots. */
  readonly blocks = new Map<Root, HeapBlock>();
  private readonly instance: Instance;
  private readonly traits: TypeTraits;
  /** Those of its blocks that can hold loans. */
  readonly itemTypes = new Set<Type>();
  private readonly names = new Map<SourceRange, Expr>();
  private readonly keys = new Map<object, Map<unknown, object>>();

  constructor(locals: number, precision: Precision, instance: Instance, traits: TypeTraits) {
    super(locals);
    this.precision = precision;
    this.instance = instance;
    this.traits = traits;
  }

  /** A root with no name, the same in every walk. `role` tells apart those of one `owner`. */
  hidden(owner: object, role: unknown, type: Type | null = null): Root {
    const roles = this.keys.get(owner) ?? new Map<unknown, object>();
    this.keys.set(owner, roles);
    const key = roles.get(role) ?? {};
    roles.set(role, key);
    return this.unnamedRoot(key, 0, type);
  }

  /** The loan that those which end at `site` become. `type` is that of the storage, if they were loans of any. */
  dead(site: object, type: Type | null, cause: () => DanglingCause): Loan {
    const merges = this.precision === Precision.Parameters;
    const root = this.hidden(this.hidden(site, DEAD), merges ? null : type, merges ? null : type);
    if (!this.danglingCauses.has(root)) this.danglingCauses.set(root, cause());
    return loanOf(root.place.child(DEAD));
  }

  /** `kind` tells apart the blocks of one `site`. `type` is that of an array of its items. */
  block(site: object, kind: object, type: Type | null, generation: number): HeapBlock {
    const holdsLoans = type !== null && this.instance.func.space.context.facts.points(type);
    if (holdsLoans) this.itemTypes.add(type);
    const isOne = holdsLoans && this.precision === Precision.Parameters;
    const root = isOne ? this.hidden(this, "heap") : this.hidden(site, kind, type);
    let block = this.blocks.get(root);
    if (block === undefined) {
      block = { root, older: isOne ? root : this.hidden(root, "older", type), generation, isOfArena: false };
      this.blocks.set(root, block).set(block.older, block);
    }
    return block;
  }

  /** An expression for messages to call a variable, or with none the result, by. The same in every walk. */
  nameOf(range: SourceRange, local: Variable | null, type: Type): Expr {
    const name: Expr =
      this.names.get(range) ?? (local ? { kind: "local", range, type, local } : { kind: "null", range, type });
    this.names.set(range, name);
    return name;
  }

  /** Whether a store to `place` replaces what it held. */
  isSingle(place: Place): boolean {
    return place.isExact && !this.blocks.has(place.root);
  }

  override mergesBehind(origin: Place): boolean {
    if (origin.key === WITHIN) return true;
    if (this.precision === Precision.Paths) return false;
    const pointee = origin.type && pointeeOf(unqualified(origin.type));
    // The root of a tree of containers stays apart, so that its views outlast a change further down.
    if (pointee !== null && origin.root.origin === null && this.traits.holdsContainer(pointee)) return false;
    return pointee === null || this.traits.isRecursive(unqualified(pointee));
  }

  override standsFor(origin: Place): Place {
    return this.precision === Precision.Parameters && origin.root.origin !== null
      ? origin.root.place.child(WITHIN)
      : origin;
  }

  override mergesParts({ type, root }: Place): boolean {
    if (this.precision === Precision.Paths || (root.origin === null && root.variable?.role !== "parameter"))
      return false;
    // A move out of a merged place could not be told from one out of its neighbour.
    return type !== null && unqualified(type).kind === "choice" && !this.instance.func.space.context.facts.drops(type);
  }

  override typeOfVariable({ type }: Variable): Type {
    return this.instance.concrete(type);
  }

  override typeOfPart({ type }: Place, key: number): Type | null {
    if (type === null || key === WITHIN || key <= FIRST_TOKEN) return null;
    if (key === AGED) return type;
    const held = unqualified(type);
    if (held.kind === "maybe") return held.inner;
    if (held.kind === "choice") return held.decl.cases[key]?.payload ?? null;
    if (held.kind !== "record") return elementOf(held);
    return key in held.decl.fields ? this.instance.func.space.context.types.fieldType(held, key) : null;
  }

  override typeBehind({ type }: Place): Type | null {
    const pointer = type && unqualified(type);
    if (pointer === null || pointer.kind === "ref") return pointer?.inner ?? null;
    const element = pointeeOf(pointer);
    return element && this.arrayOf(element);
  }

  /** Stands for an array of any length. */
  arrayOf(element: Type): Type {
    const { types } = this.instance.func.space.context;
    return types.array(element, types.value(0n));
  }
}
