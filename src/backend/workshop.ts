/**
 * What one command does outside the process: temporary folders, child processes and the cache. `close` undoes it
 * all. The modules behind these load on first use, as a direct build needs none of them.
 */
import { rmSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Environment, RunOptions, ToolError, ToolResult } from "./types.ts";

/** How the owner of the process lets work be undone when a signal ends it. A library call owns no signals. */
export interface Interrupts {
  /** `undo` runs if a signal arrives before the returned function has been called. */
  protect(undo: () => void): () => void;
  /** Signals go to `receiver`, and do not end the process, until the returned function is called. */
  divert(receiver: (signal: NodeJS.Signals) => void): () => void;
}

export const NO_INTERRUPTS: Interrupts = { protect: () => () => {}, divert: () => () => {} };

export class Workshop {
  readonly environment: Environment;
  readonly directory: string;
  readonly interrupts: Interrupts;
  private readonly cleanups: (() => void)[] = [];

  constructor(environment: Environment, directory: string, interrupts: Interrupts) {
    this.environment = environment;
    this.directory = directory;
    this.interrupts = interrupts;
  }

  async folder(): Promise<string> {
    const { dirSync } = await import("tmp-promise");
    let path: string | null = null;
    const remove = (): void => {
      if (path !== null) rmSync(path, { recursive: true, force: true, maxRetries: 3 });
    };
    // Protected before it exists, so that no signal can fall between the two.
    this.cleanups.push(remove, this.interrupts.protect(remove));
    const { name } = dirSync({ prefix: "zero", keep: true });
    path = name;
    return name;
  }

  /** The tool's own temporary files go to a folder of ours, so that they vanish even if it is killed. */
  async run(command: string, args: readonly string[], options: RunOptions = {}): Promise<ToolResult> {
    const path = this.environment.find(command);
    if (path === null) throw toolError(command, args, null, "was not found", "");
    const { spawn } = await import("node:child_process");
    const env = { ...this.environment.variables, TMPDIR: await this.folder() };
    const child = spawn(path, args, { cwd: resolve(this.directory, options.cwd ?? "."), env });
    const release = this.interrupts.protect(() => child.kill("SIGKILL"));
    const stdout: Buffer[] = [];
    const stderr: Buffer[] = [];
    child.stdout.on("data", (chunk: Buffer) => stdout.push(chunk));
    child.stderr.on("data", (chunk: Buffer) => stderr.push(chunk));
    // A tool may end without reading its input; its status tells whether that was a failure.
    child.stdin.on("error", () => {}).end(options.input);
    return new Promise<ToolResult>((succeed, fail) => {
      child.on("error", (error) => fail(toolError(command, args, null, `did not start (${error.message})`, "")));
      child.on("close", (status, signal) => {
        const result = { stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr).toString() };
        if (status === 0) return succeed(result);
        const ending = signal === null ? `exited with status ${status}` : `was killed by ${signal}`;
        fail(toolError(command, args, status, ending, result.stderr || result.stdout.toString()));
      });
    }).finally(release);
  }

  async cached(key: readonly unknown[], produce: () => Promise<Uint8Array>): Promise<Uint8Array> {
    const { cached } = await import("./cache.ts");
    const { ZERO_CACHE_DIR, HOME } = this.environment.variables;
    const folder = ZERO_CACHE_DIR || (HOME && join(HOME, ".zero", "cache", "native"));
    return cached(folder ? resolve(this.directory, folder) : null, key, produce);
  }

  /** Tells one installation of a program from another, and from itself after an upgrade, without starting it. */
  stamp(command: string | undefined): string {
    const path = command === undefined ? null : this.environment.find(command);
    if (path === null) return "";
    const { ino, size, mtimeMs } = statSync(path);
    return [path, ino, size, mtimeMs].join(":");
  }

  close(): void {
    for (const cleanup of this.cleanups.splice(0)) cleanup();
  }
}

export function toolError(
  command: string,
  args: readonly string[],
  status: number | null,
  ending: string,
  stderr: string,
): ToolError {
  return Object.assign(new Error(`'${command}' ${ending}`), {
    name: "ToolError" as const,
    command,
    args,
    status,
    stderr,
  });
}

export function isToolError(error: unknown): error is ToolError {
  return error instanceof Error && error.name === "ToolError";
}
