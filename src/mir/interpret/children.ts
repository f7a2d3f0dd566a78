/**
 * The children of an interpreted program, as the worker of a bridge keeps them. A stream has its number in the child.
 */
import type * as Processes from "node:child_process";
import type { Readable, Writable } from "node:stream";

export interface Launch {
  readonly words: readonly string[];
  readonly env: Record<string, string>;
  readonly cwd: string;
  readonly detached: boolean;
  readonly stdio: (number | "pipe")[];
}

export function serveChildren(load: NodeRequire) {
  const { spawn }: typeof Processes = load("node:child_process");
  const { signals } = load("node:os").constants;
  const children = new Map<number, { process: Processes.ChildProcess; ended: Promise<number> }>();
  let wake = (): void => {};
  const sleep = (ms: number): Promise<null> => new Promise((done) => setTimeout(done, ms, null).unref());
  const streamOf = (pid: number, stream: number) => children.get(pid)?.process.stdio[stream];
  return {
    /** The pid, or 0 if the program cannot be run. */
    start({ words: [program, ...args], ...options }: Launch): number {
      let child: Processes.ChildProcess;
      try {
        child = spawn(program, args, options).on("error", () => {});
      } catch {
        return 0;
      }
      if (child.pid === undefined) return 0;
      for (const stream of child.stdio) stream?.on("error", () => {});
      // With a listener for `readable`, Node does not drop the output at the exit.
      for (const output of [child.stdout, child.stderr]) output?.on("readable", () => wake());
      const ended = new Promise<number>((done) =>
        child.on("exit", (code, signal) => done(code ?? 128 + signals[signal as string])),
      );
      children.set(child.pid, { process: child, ended });
      return child.pid;
    },

    /** The status, or null after that time or some output. */
    wait(pid: number, ms: number): Promise<number | null> {
      const output = new Promise<null>((done) => {
        wake = () => done(null);
      });
      return Promise.race([children.get(pid)?.ended ?? null, output, sleep(ms)]);
    },

    /** Null at the end. What the system holds arrives within a turn of the event loop. */
    async read(pid: number, stream: number, most: number): Promise<Uint8Array | null> {
      const source = streamOf(pid, stream) as Readable;
      for (let turn = 0; turn < 3 && source.readableLength === 0; turn++) {
        source.read(0);
        await new Promise(setImmediate);
      }
      if (source.readableLength > 0) return new Uint8Array(source.read(Math.min(most, source.readableLength)));
      return source.readableEnded || source.destroyed ? null : new Uint8Array(0);
    },

    /** Null if the pipe is broken. */
    write(pid: number, bytes: Uint8Array): number | null {
      const sink = streamOf(pid, 0) as Writable;
      if (sink.writable && sink.writableLength > 0) return 0;
      if (sink.writable) sink.write(bytes);
      return sink.writable ? bytes.length : null;
    },

    close(pid: number, stream: number): void {
      if (stream === 0) (streamOf(pid, 0) as Writable).end();
      else streamOf(pid, stream)?.destroy();
    },
  };
}
