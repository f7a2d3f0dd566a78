/**
 * What the intrinsics under the library's containers do. All the items of a container are one heap block, which keeps
 * its identity as it grows. A view of them carries the `BUFFER` token of the container.
 */

import { ANY } from "../dataflow/places.ts";
import { carrying, type PointsTo, pointers } from "../dataflow/points-to.ts";
import type { Instance } from "../mono/instances.ts";
import type { CallExpr } from "../program.ts";
import { retire } from "./allocators.ts";
import { Effect, endTokens, noteStore, put, use } from "./memory.ts";
import { touch } from "./moves.ts";
import type { WarningSite } from "./site.ts";
import { BUFFER, loanOf } from "./storage.ts";
import type { SafetyWalk } from "./walk.ts";

type IntrinsicModel = (
  walk: SafetyWalk,
  args: readonly PointsTo[],
  site: WarningSite,
  callee: Instance,
  call: CallExpr,
) => PointsTo;

/** Each gives what the result carries. */
export const CONTAINER_INTRINSICS: ReadonlyMap<string, IntrinsicModel> = new Map<string, IntrinsicModel>([
  ["std._intrinsic.tracked", tracked],
  ["std._intrinsic.relocated", (_, [items]) => items],
  ["std._intrinsic.initialize", initialize],
  ["std._intrinsic.endViews", endViews],
  // It reads no item, and its caller has ended their views.
  ["std._block.free", () => null],
]);

function tracked(
  walk: SafetyWalk,
  [view, lease]: readonly PointsTo[],
  _: WarningSite,
  callee: Instance,
  call: CallExpr,
): PointsTo {
  const [item] = callee.typeArgs;
  const tokens = pointers(view).filter(({ place }) => place.isToken);
  if (item === undefined || !(walk.points(item) || walk.drops(item))) return carrying(tokens);
  const block = walk.storage.block(call, call, walk.storage.arrayOf(item), 0);
  retire(walk, block);
  const items = block.root.place.child(ANY);
  put(walk, items, lease, false);
  return carrying([...tokens, block.root.place.loan({ ...loanOf(items), shifted: true })]);
}

function initialize(walk: SafetyWalk, [items, , item]: readonly PointsTo[], site: WarningSite): PointsTo {
  const loans = pointers(items);
  use(walk, loans, site);
  for (const { place } of loans) {
    touch(walk, place.child(ANY), Effect.Written, site);
    put(walk, place.child(ANY), item, false);
    noteStore(walk, place.child(ANY), item);
  }
  return null;
}

function endViews(walk: SafetyWalk, [owner]: readonly PointsTo[], site: WarningSite): PointsTo {
  for (const { place } of pointers(owner)) endTokens(walk, place, BUFFER, site);
  return null;
}
