/** The compilers that build the programs. */
import { type Command, isInstalled, ROOT, ZERO } from "./measure.ts";

export interface Contender {
  readonly name: string;
  /** `stem` is the path of the source, without its suffix. */
  build(stem: string, out: string): Command;
  start(out: string): Command;
}

export const CLANG = ["clang-19", "clang"].find(isInstalled);

const native = (out: string): Command => [out];

export function cCompiler(tool: string, flags = "-O2"): Contender {
  const build = (stem: string, out: string): Command => [
    tool,
    ...flags.split(" "),
    "-fwrapv",
    "-ffp-contract=off",
    `${stem}.c`,
    "-o",
    out,
    "-lm",
  ];
  return { name: `${tool} ${flags}`, build, start: native };
}

export function zero(name: string, flags: string, start = native): Contender {
  return { name, build: (stem, out) => [...ZERO, "build", ...flags.split(" "), `${stem}.0`, "--out", out], start };
}

export const FAST = zero("fast", "--profile fast");
export const NATIVE = zero("fast, native", "--profile fast --cpu native");
export const DEFAULT = zero("default", "--profile release-small");

export function contenders(clang: string): Contender[] {
  const llvm = zero("llvm", "--backend llvm --profile fast");
  return [
    cCompiler(clang),
    FAST,
    DEFAULT,
    ...(isInstalled("gcc") ? [cCompiler("gcc")] : []),
    { ...llvm, build: (stem, out) => ["env", `ZERO_LLVM_CLANG=${clang}`, ...llvm.build(stem, out)] },
    zero("wasm", "--backend wasm --profile fast", (out) => [
      process.execPath,
      `${ROOT}backends/wasm/runtime/launch.cjs`,
      out,
    ]),
  ];
}
