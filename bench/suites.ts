/** A suite is a folder of programs, as NAME.0, its twin NAME.c and NAME.stdout. Each contender builds and runs each. */
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { type Contender, cCompiler, contenders, DEFAULT, FAST, NATIVE } from "./contenders.ts";
import { ROOT, race } from "./measure.ts";

export interface Suite {
  /** Its name on the command line and in the manual. */
  readonly part: string;
  readonly folder: string;
  /** What one program is called in its table. */
  readonly heading: string;
  /** The first is the yardstick. */
  contenders(clang: string): Contender[];
}

export const SUITES: readonly Suite[] = [
  { part: "kernels", folder: "kernels", heading: "Kernel", contenders },
  {
    part: "native",
    folder: "kernels",
    heading: "Kernel",
    contenders: (clang) => [cCompiler(clang, "-O3 -march=native"), NATIVE, FAST],
  },
  { part: "apps", folder: "apps", heading: "Application", contenders: (clang) => [cCompiler(clang), FAST, DEFAULT] },
  { part: "library", folder: "library", heading: "Program", contenders: (clang) => [cCompiler(clang), FAST, DEFAULT] },
];

/** Each list goes with the contenders. */
export interface ProgramResult {
  readonly name: string;
  readonly runMilliseconds: readonly number[];
  readonly buildMilliseconds: readonly number[];
  readonly bytes: readonly number[];
}

export function programsOf({ folder }: Suite): string[] {
  return readdirSync(join(ROOT, "bench", folder))
    .filter((file) => file.endsWith(".0"))
    .map((file) => file.slice(0, -2))
    .sort();
}

export function measureProgram(
  { folder }: Suite,
  name: string,
  contenders: readonly Contender[],
  cwd: string,
  runs: number,
): ProgramResult {
  const stem = join(ROOT, "bench", folder, name);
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
