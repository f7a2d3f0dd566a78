/** Node's `Processes`. */
import { spawn, spawnSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { dirSync } from "tmp-promise";
import type { Child, StartOptions } from "./api.ts";

export { cached } from "./cache.ts";

export function start(command: string, args: readonly string[], { input, ...settings }: StartOptions): Child {
  const child = spawn(command, args, settings);
  const stdout: Buffer[] = [];
  const stderr: Buffer[] = [];
  child.stdout.on("data", (chunk: Buffer) => stdout.push(chunk));
  child.stderr.on("data", (chunk: Buffer) => stderr.push(chunk));
  // A tool may end without reading its input; its status tells whether that was a failure.
  child.stdin.on("error", () => {}).end(input);
  return {
    kill: () => child.kill("SIGKILL"),
    ended: new Promise((succeed, fail) => {
      child.on("error", fail);
      child.on("close", (status, signal) =>
        succeed({ status, signal, stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr).toString() }),
      );
    }),
  };
}

export function temporaryFolder(): string {
  return dirSync({ prefix: "zero", keep: true }).name;
}

export function removeFolder(path: string): void {
  try {
    rmSync(path, { recursive: true, force: true, maxRetries: 3 });
  } catch (error) {
    // Windows keeps a file that any process has open, such as a virus scanner. That is no fault of the command's.
    if (process.platform !== "win32") throw error;
  }
}

export function writeFile(path: string, contents: string | Uint8Array): void {
  writeFileSync(path, contents);
}

/** JavaScript cannot run `cpuid`, but on every system Node prints V8's findings at the top of its list of options. */
export function cpuFeatures(): string[] | null {
  const env = { ...process.env, NODE_OPTIONS: "" };
  const { stdout } = spawnSync(process.execPath, ["--v8-options"], { env, encoding: "latin1" });
  return stdout?.match(/^.*\bSSE4_1=[01].*$/m)?.[0].split(" ") ?? null;
}
