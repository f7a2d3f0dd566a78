/** Builds and runs each kernel with each contender. */
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Contender } from "./contenders.ts";
import { ROOT, race } from "./measure.ts";

const FOLDER = join(ROOT, "bench/kernels");

/** Each list goes with the contenders. */
export interface KernelResult {
  readonly name: string;
  readonly runMilliseconds: readonly number[];
  readonly buildMilliseconds: readonly number[];
  readonly bytes: readonly number[];
}

export function kernelNames(): string[] {
  return readdirSync(FOLDER)
    .filter((file) => file.endsWith(".0"))
    .map((file) => file.slice(0, -2))
    .sort();
}

export function measureKernel(name: string, contenders: readonly Contender[], cwd: string, runs: number): KernelResult {
  const stem = join(FOLDER, name);
  const args =
    readFileSync(`${stem}.0`, "utf8")
      .match(/^\/\/ args: (.*)$/m)?.[1]
      .split(" ") ?? [];
  const outs = contenders.map((_, at) => join(cwd, `${name}-${at}.out`));
  // One build each, as a second through `llvm` would come from its cache.
  const buildMilliseconds = race(
    contenders.map((contender, at) => contender.build(stem, outs[at])),
    cwd,
    1,
  );
  const starts = contenders.map((contender, at) => [...contender.start(outs[at]), ...args]);
  const runMilliseconds = race(starts, cwd, runs, readFileSync(`${stem}.stdout`, "utf8"));
  return { name, runMilliseconds, buildMilliseconds, bytes: outs.map((out) => statSync(out).size) };
}
