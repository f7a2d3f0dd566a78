/** MEM002: the payload of a `Maybe` is read only where a condition has shown that it is there. */
import type { Expr } from "../program.ts";
import { allLoans, type Contents } from "./contents.ts";
import { describe, spell } from "./describe.ts";
import { lookup, updated } from "./id-map.ts";
import type { Location, Pass } from "./pass.ts";
import { type Place, WITHIN } from "./places.ts";
import type { State } from "./state.ts";

/** The current state, in which the `Maybe` at `location` is also known present. */
export function proving({ state }: Pass, { written, places }: Location): State {
  if (written === null || !written.isExact) return state;
  for (const place of [written, ...places]) {
    place.watchers ??= new Set();
    place.watchers.add(written);
    place.root.watched = true;
  }
  return { ...state, proofs: updated(state.proofs, written.id, true) };
}

export function requireProof(pass: Pass, payload: Expr, maybe: Expr, location: Location): void {
  const { written } = location;
  const { proofs, excused } = pass.state;
  if (excused || (written !== null && lookup(proofs, written.id) !== null)) return;
  const help = written?.isExact
    ? `read it where '${spell(maybe)}.has' is true and nothing has changed it since, or use 'check' or 'rescue'`
    : "store the 'Maybe' in a variable and test '.has' on that, or use 'check' or 'rescue'";
  pass.report("MEM002", payload.range, `${describe(maybe)} is not known to be present here`, { help });
  // One missing test is one error, however often its block reads the payload.
  pass.state = proving(pass, location);
  if (written !== null) pass.forgiven.push(written);
}

/** Takes back the proofs that errors were given since there were `count`. */
export function endForgiveness(pass: Pass, count: number): void {
  for (const { id } of pass.forgiven.splice(count)) {
    pass.state = { ...pass.state, proofs: updated(pass.state.proofs, id, null) };
  }
}

/** `place` may get a new value. */
export function endProofs(pass: Pass, place: Place): void {
  // An unknown part is left to the trap that guards every payload.
  if (!place.root.watched || pass.state.proofs === null || place.key === WITHIN) return;
  let proofs: State["proofs"] = pass.state.proofs;
  place.find("inside", ({ watchers }) => {
    for (const watcher of watchers ?? []) proofs = updated(proofs, watcher.id, null);
    return null;
  });
  if (proofs !== pass.state.proofs) pass.state = { ...pass.state, proofs };
}

/** A callee gets `value`, and may change whatever it can reach through that. */
export function endReachableProofs(pass: Pass, value: Contents): void {
  if (value === null || pass.state.proofs === null) return;
  const reached = new Set(allLoans(value));
  for (const { place, writable } of reached) {
    if (writable) endProofs(pass, place);
    for (const loan of allLoans(pass.load(place))) reached.add(loan);
  }
}
