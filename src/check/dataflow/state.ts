/**
 * The dataflow lattice: what is known at one point of a function. States are immutable, so a branch starts from its
 * parent's for free.
 */
import type { Expr } from "../program.ts";
import { type IdMap, intersection, lookup, union, updated } from "./id-map.ts";
import { AGED, type Root } from "./places.ts";
import { initialPointsTo, join, type PointsTo, type PointsToSet } from "./points-to.ts";

export type OutsidePointsTo = ReadonlyMap<Root, PointsTo>;

export interface MoveOut {
  readonly expr: Expr;
  /** The variable that the place was reached from. */
  readonly from: Root | null;
}

export interface FlowState {
  /**
   * 0 where the code can run, and one more for each jump or literal condition that rules it out. Unreachable code is
   * checked like any other, but where paths meet, only the least unreachable count.
   */
  readonly unreachable: number;
  /** Of variables and temporaries, by the id of their place. */
  readonly pointsTo: IdMap<PointsToSet>;
  /** Of the caller's storage, where the function has changed it. */
  readonly outside: OutsidePointsTo;
  /** Whether, on some path, a part of that storage has been freed or replaced. What is unchanged is then `AGED`. */
  readonly aged: boolean;
  /** By place: where it was moved, on some path. */
  readonly moved: IdMap<MoveOut>;
  /** The same for what was moved from behind a pointer and has a `drop`, until something may have replaced it. */
  readonly vacated: IdMap<MoveOut>;
  /** The `Maybe`s, by their places as written, that are present on every path. */
  readonly proofs: IdMap<true>;
  /** Whether the path comes through faulty code, which may have been meant to prove anything. */
  readonly tainted: boolean;
}

export type Outside = Pick<FlowState, "outside" | "aged">;

export const START: FlowState = {
  unreachable: 0,
  pointsTo: null,
  outside: new Map(),
  aged: false,
  moved: null,
  vacated: null,
  proofs: null,
  tainted: false,
};

export function ruledOut(state: FlowState): FlowState {
  return { ...state, unreachable: state.unreachable + 1 };
}

export function pointsToOf(state: FlowState, root: Root): PointsTo {
  return root.origin === null ? lookup(state.pointsTo, root.place.id) : outsidePointsTo(state, root);
}

export function withPointsTo(state: FlowState, root: Root, value: PointsTo): FlowState {
  if (root.origin !== null) return { ...state, outside: new Map(state.outside).set(root, value) };
  const pointsTo = updated(state.pointsTo, root.place.id, value);
  return pointsTo === state.pointsTo ? state : { ...state, pointsTo };
}

/** Where two paths meet. */
export function meet(a: FlowState | null, b: FlowState): FlowState;
export function meet(a: FlowState | null, b: FlowState | null): FlowState | null;
export function meet(a: FlowState | null, b: FlowState | null): FlowState | null {
  if (a === b || b === null) return a;
  if (a === null) return b;
  if (a.unreachable !== b.unreachable) return a.unreachable < b.unreachable ? a : b;
  const widened = widen(a, b);
  const proofs = a.tainted ? b.proofs : b.tainted ? a.proofs : intersection(a.proofs, b.proofs);
  const tainted = a.tainted && b.tainted;
  return proofs === a.proofs && tainted === a.tainted ? widened : { ...widened, proofs, tainted: tainted };
}

/** `a` with the loans and moves of `b` as well. Gives `a` itself if it has them all. */
export function widen(a: FlowState, b: FlowState): FlowState {
  const pointsTo = union(a.pointsTo, b.pointsTo, join);
  const outside = joinOutside(a, b);
  const moved = union(a.moved, b.moved, (first) => first);
  const vacated = union(a.vacated, b.vacated, (first) => first);
  const aged = a.aged || b.aged;
  const hasAllLoans = pointsTo === a.pointsTo && outside === a.outside && aged === a.aged;
  return hasAllLoans && moved === a.moved && vacated === a.vacated
    ? a
    : { ...a, pointsTo, outside, aged, moved, vacated };
}

/** Gives that of `a` itself if `b` adds nothing to it. */
export function joinOutside(a: Outside, b: Outside): OutsidePointsTo {
  if (a.outside === b.outside) return a.outside;
  let joined: Map<Root, PointsTo> | null = null;
  for (const root of new Set([...a.outside.keys(), ...b.outside.keys()])) {
    const before = outsidePointsTo(a, root);
    const after = join(before, outsidePointsTo(b, root));
    if (after === before) continue;
    joined ??= new Map(a.outside);
    joined.set(root, after);
  }
  return joined ?? a.outside;
}

function outsidePointsTo({ outside, aged }: Outside, root: Root): PointsTo {
  const changed = outside.get(root);
  return changed === undefined ? initialPointsTo(aged ? root.place.child(AGED) : root.place) : changed;
}
