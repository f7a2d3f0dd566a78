/**
 * What one command does outside the process: temporary folders, child processes and the cache. `close` undoes it
 * all. The host loads what is behind these on first use, as a direct build needs none of them.
 */
import { fileStamp, join, loadProcesses, PLATFORM, resolve, utf8Text } from "#host";
import type { Environment, RunOptions, ToolError, ToolResult } from "./types.ts";

/** How the owner of the process lets work be undone when a signal ends it. A library call owns no signals. */
export interface Interrupts {
  /** `undo` runs if a signal arrives before the returned function has been called. */
  protect(undo: () => void): () => void;
  /** Signals go to `receiver`, and do not end the process, until the returned function is called. */
  divert(receiver: (signal: NodeJS.Signals) => void): () => void;
  /** Undoes all that is protected, and ends the process as the signal would. */
  raise(signal: NodeJS.Signals): void;
}

export const NO_INTERRUPTS: Interrupts = { protect: () => () => {}, divert: () => () => {}, raise() {} };

export class HostServices {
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
    const { temporaryFolder, removeFolder } = await loadProcesses();
    let path: string | null = null;
    const remove = (): void => {
      if (path !== null) removeFolder(path);
    };
    // Protected before it exists, so that no signal can fall between the two.
    this.cleanups.push(remove, this.interrupts.protect(remove));
    path = temporaryFolder();
    return path;
  }

  /** The tool's own temporary files go to a folder of ours, so that they vanish even if it is killed. */
  async run(command: string, args: readonly string[], options: RunOptions = {}): Promise<ToolResult> {
    const path = this.environment.find(command);
    if (path === null) throw toolError(command, args, null, "was not found", "");
    const { start } = await loadProcesses();
    const temporary = await this.folder();
    const env = { ...this.environment.variables, TMPDIR: temporary, TMP: temporary, TEMP: temporary };
    const settings = { cwd: resolve(this.directory, options.cwd ?? "."), env, input: options.input };
    const child = isBatchFile(path)
      ? start(batchCommand(command, path, args), [], { ...settings, shell: true })
      : start(path, args, { ...settings, shell: false });
    const release = this.interrupts.protect(child.kill);
    const { status, signal, stdout, stderr } = await child.ended.finally(release).catch((error: Error) => {
      throw toolError(command, args, null, `did not start (${error.message})`, "");
    });
    if (status === 0) return { stdout, stderr };
    const reason = signal === null ? `exited with status ${status}` : `was killed by ${signal}`;
    throw toolError(command, args, status, reason, stderr || utf8Text(stdout));
  }

  async cached(key: readonly unknown[], produce: () => Promise<Uint8Array>): Promise<Uint8Array> {
    const { ZERO_CACHE_DIR, HOME, USERPROFILE } = this.environment.variables;
    const home = HOME || USERPROFILE;
    const folder = ZERO_CACHE_DIR || (home && join(home, ".zero", "cache", "native"));
    return folder ? (await loadProcesses()).cached(resolve(this.directory, folder), key, produce) : produce();
  }

  /** Tells one installation of a program from another, and from itself after an upgrade, without starting it. */
  stamp(command: string | undefined): string {
    const path = command === undefined ? null : this.environment.find(command);
    return path === null ? "" : fileStamp(path);
  }

  close(): void {
    for (const cleanup of this.cleanups.splice(0)) cleanup();
  }
}

function isBatchFile(path: string): boolean {
  return PLATFORM === "win32" && /\.(bat|cmd)$/i.test(path);
}

/** Only `cmd` can start a batch file, and within quotes it leaves all but a few characters alone. */
function batchCommand(command: string, path: string, args: readonly string[]): string {
  const words = [path, ...args];
  const unsafe = words.find((word) => /["%!\r\n]/.test(word));
  if (unsafe !== undefined) {
    throw toolError(command, args, null, `is a batch file, which cannot be given ${JSON.stringify(unsafe)}`, "");
  }
  // To the program that gets it in the end, a backslash before the quote would escape it.
  return words.map((word) => `"${word.replace(/\\+$/, "$&$&")}"`).join(" ");
}

export function toolError(
  command: string,
  args: readonly string[],
  status: number | null,
  reason: string,
  stderr: string,
): ToolError {
  return Object.assign(new Error(`'${command}' ${reason}`), {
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
