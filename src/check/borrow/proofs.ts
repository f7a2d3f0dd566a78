/**
 * MEM002, by flow-sensitive narrowing: the payload of a `Maybe` is read only where a condition on every path has shown
 * that it is there. That fact is its *proof*.
 */

import { describe, spell } from "../dataflow/describe.ts";
import { lookup, updated } from "../dataflow/id-map.ts";
import { type Place, WITHIN } from "../dataflow/places.ts";
import { allLoans, type PointsTo } from "../dataflow/points-to.ts";
import type { FlowState } from "../dataflow/state.ts";
import type { Expr } from "../program.ts";
import type { BorrowWalk, ResolvedPlace } from "./walk.ts";

/** The current state, in which the `Maybe` at `location` is also known present. */
export function proving({ state }: BorrowWalk, { written, places }: ResolvedPlace): FlowState {
  if (written === null || !written.isExact) return state;
  for (const place of [written, ...places]) {
    place.watchers ??= new Set();
    place.watchers.add(written);
    place.root.watched = true;
  }
  return { ...state, proofs: updated(state.proofs, written.id, true) };
}

export function requireProof(walk: BorrowWalk, payload: Expr, maybe: Expr, location: ResolvedPlace): void {
  const { written } = location;
  const { proofs, tainted } = walk.state;
  if (tainted || (written !== null && lookup(proofs, written.id) !== null)) return;
  const help = written?.isExact
    ? `read it where '${spell(maybe)}.has' is true and nothing has changed it since, or use 'check' or 'rescue'`
    : "store the 'Maybe' in a variable and test '.has' on that, or use 'check' or 'rescue'";
  walk.report("MEM002", payload.range, `${describe(maybe)} is not known to be present here`, { help });
  // One missing test is one error, however often its block reads the payload.
  walk.state = proving(walk, location);
  if (written !== null) walk.assumedPresent.push(written);
}

/** Takes back the proofs that errors were given since there were `count`. */
export function retractAssumedProofs(walk: BorrowWalk, count: number): void {
  for (const { id } of walk.assumedPresent.splice(count)) {
    walk.state = { ...walk.state, proofs: updated(walk.state.proofs, id, null) };
  }
}

/** `place` may get a new value. */
export function endProofs(walk: BorrowWalk, place: Place): void {
  // An unknown part is left to the trap that guards every payload.
  if (!place.root.watched || walk.state.proofs === null || place.key === WITHIN) return;
  let proofs: FlowState["proofs"] = walk.state.proofs;
  place.find("inside", ({ watchers }) => {
    for (const watcher of watchers ?? []) proofs = updated(proofs, watcher.id, null);
    return null;
  });
  if (proofs !== walk.state.proofs) walk.state = { ...walk.state, proofs };
}

/** A callee gets `value`, and may change whatever it can reach through that. */
export function endReachableProofs(walk: BorrowWalk, value: PointsTo): void {
  if (value === null || walk.state.proofs === null) return;
  const reached = new Set(allLoans(value));
  for (const { place, writable } of reached) {
    if (writable) endProofs(walk, place);
    for (const loan of allLoans(walk.load(place))) reached.add(loan);
  }
}
