/** The C runtime, and the names that it reserves. */
import { readFileSync } from "node:fs";
import { RUNTIME_CALLS, type RuntimeCall, type RuntimeUnit } from "../../src/backend/index.ts";

/** `main` gives it `argc`, `argv` and `envp`. */
export const RUNTIME_START = "zero_start";

/** The C function for each result. C's conventions for a pair differ by target, so a length has its own. */
export function runtimeSymbols(call: RuntimeCall): string[] {
  const { name, results } = RUNTIME_CALLS[call];
  return results.length > 1 ? [`zero_${name}`, `zero_${name}_length`] : [`zero_${name}`];
}

export function runtimeUnit(): RuntimeUnit {
  return {
    name: "zero-runtime",
    stem: "zero_runtime",
    // This file and the bundles all lie two folders below the package's root.
    source: readFileSync(new URL("../../emitters/llvm/zero_runtime.c", import.meta.url), "utf8"),
    // A section for each function lets the linker drop the calls that a program does not make.
    flags: ["-O2", "-ffunction-sections", "-fdata-sections"],
  };
}
