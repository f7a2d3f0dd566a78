/** One pass of the safety analysis through a function, and the summary that comes of it. */
import { initialContents } from "../flow/contents.ts";
import type { Instance } from "../flow/instances.ts";
import { meet } from "../flow/state.ts";
import type { Analysis } from "../flow/worklist.ts";
import { put } from "./memory.ts";
import { requireRefilled } from "./moves.ts";
import { type Environment, SafetyPass } from "./pass.ts";
import { Precision, Storage } from "./storage.ts";
import { type Summary, summarise, summarySize } from "./summary.ts";
import type { Traits } from "./traits.ts";

/** The loans that a summary may have, and those up to which recursion may make it grow. */
const MAX_SIZE = 1000;
const MAX_GROWN_SIZE = 48;

/** As `Worklist.pass`. `isCalled` is whether its callers need its summary. */
export function analyseSafety(
  analysis: Analysis<Storage, Summary>,
  environment: Environment,
  isCalled: boolean,
): () => void {
  const { instances, traits } = environment;
  const { instance } = analysis;
  const { locals, block } = instances.body(instance);
  const storage = analysis.table ?? new Storage(locals.length, firstPrecision(instance, traits), instance, traits);
  const isLast = storage.precision === Precision.Parameters;
  analysis.table = storage;
  const pass = new SafetyPass(environment, instance, storage);
  if (isLast || !isCalled) pass.budget = Number.POSITIVE_INFINITY;
  for (const local of locals.slice(0, instance.func.paramTypes.length)) {
    if (pass.points(local.type)) put(pass, pass.root(local).place, initialContents(pass.root(local).place), true);
  }
  pass.block(block);
  return () => {
    pass.state = meet(pass.jumps.leave, pass.state);
    for (const root of pass.moves.roots) {
      if (root.origin !== null || storage.blocks.has(root)) requireRefilled(pass, root);
    }
    analysis.diagnostics = pass.warnings;
    if (!isCalled) return;
    const before = analysis.summary?.storage === storage ? analysis.summary : null;
    const summary = summarise(pass, before);
    const limit = before === null || storage.precision === Precision.Trees ? MAX_SIZE : MAX_GROWN_SIZE;
    if (isLast || (pass.budget >= 0 && (summary === before || summarySize(summary) <= limit))) {
      analysis.summary = summary;
    } else {
      analysis.table = new Storage(locals.length, storage.precision + 1, instance, traits);
      analysis.isStale = true;
    }
  };
}

/** A walk over a tree would only find out that it has too many paths. */
function firstPrecision(instance: Instance, traits: Traits): Precision {
  const { paramTypes, result } = instance.func;
  const hasTree = [...paramTypes, result].some((type) => traits.reachesTree(instance.concrete(type)));
  return hasTree ? Precision.Trees : Precision.Paths;
}
