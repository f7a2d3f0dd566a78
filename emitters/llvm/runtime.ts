/** The C runtime, and the names that it reserves. */
import { latin1Bytes, readShipped, utf8Text } from "#host";
import {
  type Feature,
  type Inst,
  type Module,
  Op,
  RUNTIME_CALLS,
  type RuntimeCall,
  type RuntimeUnit,
  runtimeCallInfo,
} from "../../src/backend/index.ts";

/** Each has a file in `features/`, which `zero_runtime.c` includes. */
export const FEATURES: readonly Feature[] = ["terminal", "processes", "sockets", "workers", "folders"];

/** `main` gives it `argc`, `argv` and `envp`. */
export const RUNTIME_START = "zero_start";

/** The C function for each result. C's conventions for a pair differ by target, so a length has its own. */
export function runtimeSymbols(call: RuntimeCall): string[] {
  const { name, results } = runtimeCallInfo(call);
  return results.length > 1 ? [`zero_${name}`, `zero_${name}_length`] : [`zero_${name}`];
}

/** Whether the module changes the terminal's mode, which it must then restore as it ends. */
export function changesTerminal({ functions }: Module): boolean {
  const changes = ({ op, imm }: Inst): boolean => op === Op.Runtime && runtimeCallInfo(imm).name === "terminal_mode";
  return functions.some(({ blocks }) => blocks.some(({ insts }) => insts.some(changes)));
}

/** Every call of each feature that the module uses. */
export function featureCallsOf({ functions }: Module): number[] {
  const used = new Set<Feature | undefined>();
  for (const { blocks } of functions) {
    for (const { insts } of blocks)
      for (const { op, imm } of insts) if (op === Op.Runtime) used.add(runtimeCallInfo(imm).feature);
  }
  const calls: number[] = [];
  for (let call = RUNTIME_CALLS.length; runtimeCallInfo(call) !== undefined; call++) {
    if (used.has(runtimeCallInfo(call).feature)) calls.push(call);
  }
  return calls;
}

export function runtimeUnit(module: Module): RuntimeUnit {
  const used = featureCallsOf(module).map((call): unknown => runtimeCallInfo(call).feature);
  const include = (_: string, feature: Feature): string =>
    used.includes(feature) ? read(`features/${feature}.c`) : "";
  return {
    name: "zero-runtime",
    stem: "zero_runtime",
    source: read("zero_runtime.c").replace(/^#include "features\/(\w+)\.c"/gm, include),
    // A section for each function lets the linker drop the calls that a program does not make.
    flags: ["-O2", "-ffunction-sections", "-fdata-sections"],
  };
}

function read(path: string): string {
  return utf8Text(latin1Bytes(readShipped(`emitters/llvm/${path}`)));
}
