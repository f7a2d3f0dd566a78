// Runs the built `zero` bin as a user would, in folders that are removed after each test.
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

export const ROOT = fileURLToPath(new URL("../../", import.meta.url));
export const BIN = join(ROOT, "dist/zero.cjs");

export const HELLO = 'pub fn main(world: World) -> Void raises {\n    check world.out.write("hello\\n")\n}\n';

export interface Ran {
  status: number | null;
  signal: NodeJS.Signals | null;
  stdout: string;
  stderr: string;
}

export interface RunOptions {
  cwd?: string;
  /** Added to an environment that has only `PATH`. */
  env?: Record<string, string>;
  input?: string | Uint8Array;
}

export function execute(command: string, args: string[] = [], { cwd, env, input }: RunOptions = {}): Ran {
  const { status, signal, stdout, stderr, error } = spawnSync(command, args, {
    cwd,
    env: { PATH: process.env.PATH, ...env },
    input,
    encoding: "utf8",
    timeout: 100_000,
    maxBuffer: 1 << 28,
  });
  if (error && status === null && signal === null) throw error;
  return { status, signal, stdout, stderr };
}

export function zero(args: string[], options: RunOptions = {}): Ran {
  return execute(process.execPath, [BIN, ...args], options);
}

/** A new folder with these files. One that starts with `#!` is executable. Call it inside a test. */
export function folderWith(files: Record<string, string | Uint8Array> = {}): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "zero-test-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, contents] of Object.entries(files)) {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, contents, { mode: typeof contents === "string" && contents.startsWith("#!") ? 0o755 : 0o644 });
  }
  return folder;
}

export function hasTool(command: string): boolean {
  return spawnSync(command, ["--version"], { stdio: "ignore" }).error === undefined;
}
