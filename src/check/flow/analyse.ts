/** One pass of the rules through a function, and the summary that comes of it. */
import type { Context } from "../context.ts";
import { Carried, type Contents, initialContents, join, sizeOf } from "./contents.ts";
import type { Instance, Instances } from "./instances.ts";
import { requireRefilled } from "./moves.ts";
import { Pass, type Summary } from "./pass.ts";
import { PlaceTable } from "./places.ts";
import { joinOutside, meet, withContents } from "./state.ts";
import type { Analysis } from "./worklist.ts";

/** The loans that a summary may have, and those up to which recursion may make it grow. */
const MAX_SIZE = 256;
const MAX_GROWN_SIZE = 32;

/** As `Worklist.pass`. */
export function analyseRules(
  analysis: Analysis<PlaceTable, Summary>,
  context: Context,
  instances: Instances,
  summaryOf: (callee: Instance) => Summary | null | undefined,
): () => void {
  const { instance } = analysis;
  const { locals, block } = instances.body(instance);
  analysis.table ??= new PlaceTable(locals.length);
  const pass = new Pass(context, instance, analysis.table, (call) => {
    const callee = instances.callee(instance, call);
    const summary = callee && summaryOf(callee);
    return { callee, summary: summary ?? null };
  });
  for (const local of locals.slice(0, instance.func.paramTypes.length)) {
    if (!pass.points(local.type)) continue;
    const root = pass.root(local);
    pass.state = withContents(pass.state, root, initialContents(root.place));
  }
  pass.block(block);
  return () => {
    analysis.diagnostics = pass.diagnostics;
    pass.state = meet(pass.jumps.leave, pass.state);
    for (const root of pass.emptied) requireRefilled(pass, root);
    const { outside } = pass.state;
    const before = analysis.summary;
    const result = join(before?.result ?? null, pass.result);
    const stores = joinOutside({ outside: before?.stores ?? outside, aged: false }, pass.state);
    if (result === before?.result && stores === before.stores) return;
    const size = [...stores.values()].reduce((sum, value) => sum + sizeOf(value), sizeOf(result));
    // Only in a cycle has a caller run before it.
    const limit = before === null && analysis.callers.size === 0 ? MAX_SIZE : MAX_GROWN_SIZE;
    if (size <= limit) analysis.summary = { result, stores };
    else analysis.summary ??= truncated({ result, stores }, limit);
  };
}

/** Its first loans, as many as the limit allows. */
function truncated({ result, stores }: Summary, limit: number): Summary {
  let room = limit;
  const take = <T>(items: readonly T[]): readonly T[] => {
    const taken = items.slice(0, room);
    room -= taken.length;
    return taken;
  };
  const cut = (value: Contents): Contents => {
    if (value === null || room === 0) return null;
    const [loans, initial] = [take(value.loans), take(value.initial)];
    const parts = value.parts && new Map([...value.parts].map(([key, each]) => [key, cut(each)]));
    return new Carried(loans, initial, parts);
  };
  return { result: cut(result), stores: new Map([...stores].map(([root, value]) => [root, cut(value)])) };
}
