/** Runs programs and times them. Contenders take turns, so that a slow moment of the machine hits them all. */
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../../", import.meta.url));

export type Command = readonly string[];

export const ZERO: Command = [process.execPath, `${ROOT}dist/zero.cjs`];

export interface Timed {
  readonly milliseconds: number;
  readonly stdout: string;
}

export function isInstalled(tool: string): boolean {
  return spawnSync(tool, ["--version"], { stdio: "ignore" }).error === undefined;
}

export function run([program, ...args]: Command, cwd: string): Timed {
  // A bare environment, since some variables double Node's start-up.
  const env = { PATH: process.env.PATH, HOME: cwd, LC_ALL: "C", ZERO_BACKEND_PATH: `${ROOT}backends` };
  const start = performance.now();
  const { status, stdout, stderr } = spawnSync(program, args, { cwd, env, encoding: "utf8", maxBuffer: 1 << 28 });
  if (status !== 0) throw new Error(`${[program, ...args].join(" ")} failed: ${stderr}`);
  return { milliseconds: performance.now() - start, stdout };
}

/** The fastest run of each command. All must print `expected`, if it is given. */
export function race(commands: readonly Command[], cwd: string, runs: number, expected?: string): number[] {
  const fastest = commands.map(() => Number.POSITIVE_INFINITY);
  for (let round = 0; round < runs; round++) {
    for (const [at, command] of commands.entries()) {
      const { milliseconds, stdout } = run(command, cwd);
      if (expected !== undefined && stdout !== expected) throw new Error(`${command.join(" ")} gave a wrong result`);
      fastest[at] = Math.min(fastest[at], milliseconds);
    }
  }
  return fastest;
}

export function geometricMean(values: readonly number[]): number {
  return Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);
}
