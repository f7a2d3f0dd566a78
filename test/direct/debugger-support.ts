// Runs real debuggers on programs built with `--profile debug`, always from a folder that holds no source.
import { spawn } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { execute, folderWith, zero } from "../support/cli.ts";
import { cCompilerOf, isNative, launcherOf } from "../support/targets.ts";
import { needing, PROCESSORS } from "./support.ts";

export const VALUES = readFileSync(new URL("values.0", import.meta.url), "utf8");

export interface Subject {
  readonly target: string;
  readonly kind: string;
}

export const GDB_SUBJECTS = PROCESSORS.flatMap((target) => [
  { kind: "exe", ...needing("gdb on an executable", target, gdbFor(target)) },
  { kind: "obj", ...needing("gdb on a linked object", target, gdbFor(target), "cc") },
]);

function gdbFor(target: string): string {
  return isNative(target) ? "gdb" : "gdb-multiarch";
}

/** Builds `source` as `walk.0`, and gives the path of the executable. */
export function buildForDebugger({ target, kind }: Subject, source: string): string {
  const cwd = folderWith({ "walk.0": source });
  const out = kind === "exe" ? "walk" : "walk.o";
  const flags = ["--target", target, "--profile", "debug", "--emit", kind];
  expect(zero(["build", ...flags, "walk.0", "--out", out], { cwd })).toMatchObject({ status: 0, stderr: "" });
  if (kind === "obj") {
    const [cc, ...first] = [...cCompilerOf(target), ...(isNative(target) ? [] : ["-static"])];
    expect(execute(cc, [...first, out, "-o", "walk"], { cwd })).toMatchObject({ status: 0, stderr: "" });
  }
  return join(cwd, target.endsWith(".exe") ? "walk.exe" : "walk");
}

/** Starts the program in an emulator, and gives the socket on which that waits. */
export async function startEmulator(target: string, cwd: string, program: string): Promise<string> {
  const socket = join(cwd, "socket");
  const [command, ...words] = launcherOf(target).toSpliced(-1, 0, "--gdb", socket);
  const emulator = spawn(command, [...words, program], { cwd, stdio: "ignore" });
  onTestFinished(() => void emulator.kill("SIGKILL"));
  await vi.waitUntil(() => existsSync(socket), { timeout: 60_000, interval: 10 });
  return socket;
}

/** What gdb prints for each command. None may fail. */
export async function gdb(subject: Subject, source: string, commands: string[]): Promise<string[]> {
  const { target } = subject;
  const program = buildForDebugger(subject, source);
  const cwd = folderWith();
  const first = isNative(target) ? [] : ["-ex", `target remote ${await startEmulator(target, cwd, program)}`];
  const script = commands
    .map((command) => (command === "run" && !isNative(target) ? "continue" : command))
    .flatMap((command) => ["-ex", "echo \\n@@\\n", "-ex", command]);
  const settings = ["-nx", "-batch", "-iex", "set debuginfod enabled off", "-iex", "set startup-with-shell off"];
  const options = { cwd, env: { LC_ALL: "C.UTF-8" } };
  const { stdout, stderr } = execute(
    gdbFor(target),
    [...settings, ...first, ...script, "-ex", "echo \\n@@\\n", program],
    options,
  );
  expect(stderr).not.toMatch(/dwarf|corrupt|Backtrace stopped|No such file|No symbol|internal-error/i);
  return stdout
    .split("\n@@\n")
    .slice(1, -1)
    .map((answer) => answer.trim());
}
