/** Every pass over one function, under the name that flags, timings and golden tests use. */
import { inlineCalls } from "./calls/inline.ts";
import { inlineSelf, loopTailCalls } from "./calls/recursion.ts";
import { cleanGraph } from "./scalar/clean-graph.ts";
import { eliminateDeadCode } from "./scalar/dead-code.ts";
import { eliminateDeadStores } from "./scalar/dead-stores.ts";
import { formSwitches } from "./scalar/form-switches.ts";
import { convertIfs } from "./scalar/if-convert.ts";
import { replaceSlots } from "./scalar/scalar-replacement.ts";
import { simplify } from "./scalar/simplify.ts";
import { threadJumps } from "./scalar/thread-jumps.ts";
import type { Pass } from "./support/unit.ts";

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
  "if-convert": convertIfs,
} satisfies Record<string, Pass>;

export type PassName = keyof typeof PASSES;
