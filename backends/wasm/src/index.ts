/** The `wasm` backend: a Zero program as a WebAssembly command for WASI preview 1. */

import { defineBackend, type Module, type Refusal, type Target } from "zero-compiler/backend";
import { launcher } from "#host";
import { emitModule } from "./module.ts";

const TARGET: Target = {
  name: "wasm32-wasi",
  aliases: ["wasm32-wasip1"],
  os: "wasi",
  arch: "wasm32",
  abi: "wasi",
  objectFormat: "wasm",
  libc: "none",
  exeSuffix: "",
  compilerTarget: "wasm32-wasi",
  triple: "wasm32-unknown-wasi",
  capabilities: ["memory", "stdio", "args", "env", "fs", "time", "rand"],
};

/** The most parameters, and the most results, that engines allow a function. */
const LONGEST_SIGNATURE = 1000;

function refuseLongSignature({ functions }: Module): Refusal | null {
  const long = functions.find(({ params, results }) => Math.max(params.length, results.length) > LONGEST_SIGNATURE);
  if (long === undefined) return null;
  return {
    feature: "too many parameters",
    message: `'${long.name}' passes more than the ${LONGEST_SIGNATURE} values that WebAssembly allows`,
    help: "put some of them in a record, and pass a reference to it",
    location: long.location,
  };
}

export default defineBackend({
  id: "wasm",
  aliases: ["wasi"],
  lifecycle: { reason: "a backend that is installed beside the compiler" },
  // WASI has no C functions to call, and WebAssembly no product wider than 64 bits.
  capabilities: { features: ["floats", "vectors", "population-count", "sign-bits", "trap-locations", "folders"] },
  formats: [{ name: "wasm", suffix: ".wasm", binary: true, executable: true }],
  targets: [TARGET],
  defaultTarget: TARGET.name,
  defaultFormat: "wasm",
  refuseTarget(target) {
    if (target.name === TARGET.name) return null;
    return {
      feature: "wasm target",
      message: `backend 'wasm' builds only for ${TARGET.name}, not for ${target.name}`,
      help: "drop '--target'",
    };
  },
  validate: refuseLongSignature,
  emit: emitModule,
  launcher,
});
