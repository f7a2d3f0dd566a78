/** One walk of the safety analysis through a function, and the summary that comes of it. */
import { initialPointsTo } from "../dataflow/points-to.ts";
import { meet } from "../dataflow/state.ts";
import type { FunctionAnalysis } from "../dataflow/worklist.ts";
import type { Instance } from "../mono/instances.ts";
import { put } from "./memory.ts";
import { requireRefilled } from "./moves.ts";
import { Precision, StorageTable } from "./storage.ts";
import { type SafetySummary, summarise, summarySize } from "./summary.ts";
import type { TypeTraits } from "./traits.ts";
import { type SafetyEnvironment, SafetyWalk } from "./walk.ts";

/** The loans that a summary may have, and those up to which recursion may make it grow. */
const MAX_SIZE = 1000;
const MAX_GROWN_SIZE = 48;

/** As `SummarySolver.analyse`. `isCalled` is whether its callers need its summary. */
export function analyseSafety(
  analysis: FunctionAnalysis<StorageTable, SafetySummary>,
  environment: SafetyEnvironment,
  isCalled: boolean,
): () => void {
  const { instances, traits } = environment;
  const { instance } = analysis;
  const { locals, block } = instances.body(instance);
  const storage = analysis.table ?? new StorageTable(locals.length, firstPrecision(instance, traits), instance, traits);
  const isLast = storage.precision === Precision.Parameters;
  analysis.table = storage;
  const walk = new SafetyWalk(environment, instance, storage);
  if (isLast || !isCalled) walk.budget = Number.POSITIVE_INFINITY;
  for (const local of locals.slice(0, instance.func.paramTypes.length)) {
    if (walk.points(local.type)) put(walk, walk.root(local).place, initialPointsTo(walk.root(local).place), true);
  }
  walk.block(block);
  return () => {
    walk.state = meet(walk.jumps.leave, walk.state);
    for (const root of walk.moves.roots) {
      if (root.origin !== null || storage.blocks.has(root)) requireRefilled(walk, root);
    }
    analysis.diagnostics = walk.warnings;
    if (!isCalled) return;
    const before = analysis.summary?.storage === storage ? analysis.summary : null;
    const summary = summarise(walk, before);
    const limit = before === null || storage.precision === Precision.Trees ? MAX_SIZE : MAX_GROWN_SIZE;
    if (isLast || (walk.budget >= 0 && (summary === before || summarySize(summary) <= limit))) {
      analysis.summary = summary;
    } else {
      analysis.table = new StorageTable(locals.length, storage.precision + 1, instance, traits);
      analysis.isStale = true;
    }
  };
}

/** A walk over a tree would only find out that it has too many paths. */
function firstPrecision(instance: Instance, traits: TypeTraits): Precision {
  const { paramTypes, result } = instance.func;
  const hasTree = [...paramTypes, result].some((type) => traits.reachesTree(instance.concrete(type)));
  return hasTree ? Precision.Trees : Precision.Paths;
}
