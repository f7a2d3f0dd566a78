/** What a drop does, in the order of the code that lowering emits: its own `drop`, then its parts, last first. */

import { ANY, PAYLOAD, type Place } from "../dataflow/places.ts";
import { carrying } from "../dataflow/points-to.ts";
import { meet } from "../dataflow/state.ts";
import type { Expr } from "../program.ts";
import { type RecordType, type Type, typeName, unqualified } from "../types.ts";
import { endTokens } from "./memory.ts";
import { hasMoves, markMoved } from "./moves.ts";
import type { WarningSite } from "./site.ts";
import { BUFFER, loanOf } from "./storage.ts";
import { applySummary } from "./substitution.ts";
import { ownDrop } from "./traits.ts";
import type { SafetyWalk } from "./walk.ts";

/** Drops what `owner` has in `place`. It stays marked as moved, for the drops and defers that follow. */
export function drop(walk: SafetyWalk, place: Place, type: Type, owner: Expr): void {
  const { facts } = walk.context;
  if (!facts.drops(type)) return;
  const held = unqualified(type);
  const method = ownDrop(type);
  const site: WarningSite = { key: owner, range: owner.range, subject: () => `the 'drop' of this '${typeName(held)}'` };
  const { moved, vacated } = walk.state;
  const mark = (each: Place): void => markMoved(walk, each, owner, place.root.origin !== null, null);
  const unmark = (): void => {
    walk.state = { ...walk.state, moved, vacated };
  };
  // With no pointer in it, a `drop` can only go wrong on a part that has left.
  if (walk.traits.holdsOwnDrop(type) && (facts.points(type) || hasMoves(walk, place))) {
    if (method !== null) callDrop(walk, place, type, site);
    if (held.kind === "array") {
      // The second stands for the elements that find another one dropped.
      for (let iteration = 0; iteration < 2; iteration++) {
        unmark();
        if (iteration > 0) mark(place.child(ANY));
        drop(walk, place.child(ANY), held.element, owner);
      }
    } else if (held.kind === "choice") {
      for (const [index, { payload }] of held.decl.cases.entries()) {
        unmark();
        if (payload !== null) drop(walk, place.child(index), payload, owner);
      }
    } else if (held.kind === "maybe") drop(walk, place.child(PAYLOAD), held.inner, owner);
    else {
      const fields = facts.members(held);
      for (let index = fields.length - 1; index >= 0; index--) drop(walk, place.child(index), fields[index], owner);
    }
    unmark();
  }
  endTokens(walk, place, BUFFER, site);
  mark(place);
}

/** A drop flag may skip the call, so what it stores replaces nothing. */
function callDrop(walk: SafetyWalk, place: Place, type: Type, site: WarningSite): void {
  const { instances } = walk.environment;
  const callee = instances.dropOf(unqualified(type) as RecordType, site.range);
  const summary = callee && walk.environment.summaryOf(callee);
  if (!summary) return;
  const skipped = walk.state;
  const own = { ...site, key: walk.storage.hidden(site.key, type) };
  applySummary(walk, summary, [carrying([loanOf(place)])], own, place);
  walk.state = meet(skipped, walk.state);
}
