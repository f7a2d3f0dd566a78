/** One walk of the borrow checker through a function, and the summary that comes of it. */
import type { CheckContext } from "../context.ts";
import { PlaceTable } from "../dataflow/places.ts";
import { initialPointsTo, join, type PointsTo, PointsToSet, sizeOf } from "../dataflow/points-to.ts";
import { joinOutside, meet, withPointsTo } from "../dataflow/state.ts";
import type { FunctionAnalysis } from "../dataflow/worklist.ts";
import type { Instance, Instances } from "../mono/instances.ts";
import { requireRefilled } from "./moves.ts";
import { type BorrowSummary, BorrowWalk } from "./walk.ts";

/** The loans that a summary may have, and those up to which recursion may make it grow. */
const MAX_SIZE = 256;
const MAX_GROWN_SIZE = 32;

/** As `SummarySolver.analyse`. */
export function analyseBorrows(
  analysis: FunctionAnalysis<PlaceTable, BorrowSummary>,
  context: CheckContext,
  instances: Instances,
  summaryOf: (callee: Instance) => BorrowSummary | null | undefined,
): () => void {
  const { instance } = analysis;
  const { locals, block } = instances.body(instance);
  analysis.table ??= new PlaceTable(locals.length);
  const walk = new BorrowWalk(context, instance, analysis.table, (call) => {
    const callee = instances.callee(instance, call);
    const summary = callee && summaryOf(callee);
    return { callee, summary: summary ?? null };
  });
  for (const local of locals.slice(0, instance.func.paramTypes.length)) {
    if (!walk.points(local.type)) continue;
    const root = walk.root(local);
    walk.state = withPointsTo(walk.state, root, initialPointsTo(root.place));
  }
  walk.block(block);
  return () => {
    analysis.diagnostics = walk.diagnostics;
    walk.state = meet(walk.jumps.leave, walk.state);
    for (const root of walk.emptied) requireRefilled(walk, root);
    const { outside } = walk.state;
    const before = analysis.summary;
    const result = join(before?.result ?? null, walk.result);
    const stores = joinOutside({ outside: before?.stores ?? outside, aged: false }, walk.state);
    if (result === before?.result && stores === before.stores) return;
    const size = [...stores.values()].reduce((sum, value) => sum + sizeOf(value), sizeOf(result));
    // Only in a cycle has a caller run before it.
    const limit = before === null && analysis.callers.size === 0 ? MAX_SIZE : MAX_GROWN_SIZE;
    if (size <= limit) analysis.summary = { result, stores };
    else analysis.summary ??= truncated({ result, stores }, limit);
  };
}

/** Its first loans, as many as the limit allows. */
function truncated({ result, stores }: BorrowSummary, limit: number): BorrowSummary {
  let room = limit;
  const take = <T>(items: readonly T[]): readonly T[] => {
    const taken = items.slice(0, room);
    room -= taken.length;
    return taken;
  };
  const cut = (value: PointsTo): PointsTo => {
    if (value === null || room === 0) return null;
    const [loans, initial] = [take(value.loans), take(value.initial)];
    const parts = value.parts && new Map([...value.parts].map(([key, each]) => [key, cut(each)]));
    return new PointsToSet(loans, initial, parts);
  };
  return { result: cut(result), stores: new Map([...stores].map(([root, value]) => [root, cut(value)])) };
}
