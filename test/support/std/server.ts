// A running `server.0`. It is spoken to through named pipes, the only kind that Node can read synchronously.
import { execFileSync, spawn } from "node:child_process";
import { closeSync, mkdtempSync, openSync, readFileSync, readSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

export interface Launch {
  args?: string[];
  env?: Record<string, string>;
  cwd?: string;
  /** Shell commands to run first, such as a `ulimit`. */
  setUp?: string;
}

/** A blocked read cannot time out, so a call that never returns must end the server. */
const LIFETIME_SECONDS = 300;

export class Server {
  private readonly requests: number;
  private readonly replies: number;
  private readonly errors: string;

  constructor(executable: string, { args = [], env, cwd, setUp = ":" }: Launch) {
    const folder = mkdtempSync(join(dirname(executable), "pipes-"));
    const [requests, replies] = [join(folder, "requests"), join(folder, "replies")];
    this.errors = join(folder, "errors");
    execFileSync("mkfifo", [requests, replies]);
    const script = `exec <'${requests}' >'${replies}' 2>'${this.errors}'; ${setUp}; exec "$@"`;
    const command = ["-c", script, "sh", "timeout", `${LIFETIME_SECONDS}`, executable, ...args];
    spawn("sh", command, { cwd, env: { PATH: process.env.PATH, ...env }, stdio: "ignore" }).unref();
    this.requests = openSync(requests, "w");
    this.replies = openSync(replies, "r");
  }

  /** Throws if the server ends instead of replying, as on a trap. */
  ask(request: Buffer): Buffer {
    writeFileSync(this.requests, request);
    return this.receive(Number(this.receive(8).readBigUInt64LE()));
  }

  /** The server exits at the end of its input. */
  close(): void {
    closeSync(this.requests);
    closeSync(this.replies);
  }

  private receive(length: number): Buffer {
    const bytes = Buffer.alloc(length);
    for (let filled = 0; filled < length; ) {
      const count = readSync(this.replies, bytes, filled, length - filled, null);
      if (count === 0) throw new Error(readFileSync(this.errors, "utf8").trim() || "the program ended");
      filled += count;
    }
    return bytes;
  }
}
