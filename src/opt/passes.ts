/** Every pass over one function, under the name that flags, timings and golden tests use. */
import { inlineCalls } from "./calls/inline.ts";
import { inlineSelf, loopTailCalls } from "./calls/recursion.ts";
import type { Pass } from "./context.ts";
import { addFastPaths, vectorizeOuterLoops } from "./counted/fast-paths.ts";
import { replaceBitLoops } from "./loops/bit-loops.ts";
import { forwardAcrossIterations, reduceStrength } from "./loops/carry.ts";
import { hoistInvariants } from "./loops/hoist.ts";
import { promoteStores } from "./loops/promote.ts";
import { rotateLoops } from "./loops/rotate.ts";
import { unrollLoops } from "./loops/unroll.ts";
import { unswitchLoops } from "./loops/unswitch.ts";
import { cleanGraph } from "./scalar/clean-graph.ts";
import { eliminateDeadCode } from "./scalar/dead-code.ts";
import { eliminateDeadStores } from "./scalar/dead-stores.ts";
import { formSwitches } from "./scalar/form-switches.ts";
import { convertIfs } from "./scalar/if-convert.ts";
import { mergeChecks } from "./scalar/merge-checks.ts";
import { mergeLoads } from "./scalar/merge-loads.ts";
import { mergeStores } from "./scalar/merge-stores.ts";
import { replaceSlots } from "./scalar/scalar-replacement.ts";
import { selectsToBranches } from "./scalar/select-branches.ts";
import { formSetTests } from "./scalar/set-tests.ts";
import { shareDivisions } from "./scalar/share-divisions.ts";
import { expandRemainders, simplify } from "./scalar/simplify.ts";
import { sinkValues } from "./scalar/sink.ts";
import { tabulateSwitches } from "./scalar/switch-tables.ts";
import { threadConditions, threadJumps } from "./scalar/thread-jumps.ts";
import { packFloats } from "./vector/pack-floats.ts";

export const PASSES = {
  inline: inlineCalls,
  "scalar-replacement": replaceSlots,
  simplify,
  "clean-graph": cleanGraph,
  "thread-jumps": threadJumps,
  "dead-stores": eliminateDeadStores,
  "dead-code": eliminateDeadCode,
  "tail-calls": loopTailCalls,
  "inline-self": inlineSelf,
  "form-switches": formSwitches,
  "switch-tables": tabulateSwitches,
  "if-convert": convertIfs,
  "bit-loops": replaceBitLoops,
  rotate: rotateLoops,
  hoist: hoistInvariants,
  promote: promoteStores,
  unswitch: unswitchLoops,
  unroll: unrollLoops,
  "expand-remainders": expandRemainders,
  "share-divisions": shareDivisions,
  "forward-rounds": forwardAcrossIterations,
  "outer-vectors": vectorizeOuterLoops,
  "fast-paths": addFastPaths,
  "pack-floats": packFloats,
  "reduce-strength": reduceStrength,
  "merge-loads": mergeLoads,
  "merge-stores": mergeStores,
  "merge-checks": mergeChecks,
  "select-branches": selectsToBranches,
  "thread-conditions": threadConditions,
  "set-tests": formSetTests,
  sink: sinkValues,
} satisfies Record<string, Pass>;

export type PassName = keyof typeof PASSES;
