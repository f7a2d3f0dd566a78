/** The feature `processes`, for a system that has a folder. Node has no pseudo-terminals, so neither has this. */
import { isUtf8 } from "node:buffer";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { FileKind, RuntimeError } from "../runtime.ts";
import { openBridge } from "./bridge.ts";
import { serveChildren } from "./children.ts";
import type { Provider, RunContext } from "./provider.ts";

const SAME_GROUP = 0n;
const ON_TERMINAL = 2n;
const NO_HANDLE = -1;
const LONGEST_WRITE = 65536;
const LONGEST_WAIT_MS = 1000;

export function processCalls(host: RunContext): Provider {
  const { memory, system } = host;
  const { folder } = system;
  const pipes = new Map<number, readonly [pid: number, stream: number]>();
  /** For each child, what is to be done at its end. */
  const endings = new Map<number, (() => void)[]>();
  const bridge = folder === undefined ? null : openBridge(serveChildren);
  host.adopt(() => bridge?.close());
  const bytesAt = (args: readonly bigint[], at: number): Buffer =>
    Buffer.from(memory.range(args[at], args[at + 1], false));

  function spawn(args: readonly bigint[]): number {
    if (folder === undefined || bridge === null) return -RuntimeError.Permission;
    const [words, variables, cwd] = [0, 2, 4].map((at) => bytesAt(args, at));
    if (args[6] === ON_TERMINAL || ![words, variables, cwd].every(isUtf8)) return -RuntimeError.Io;
    if (cwd.length > 0 && system.pathKind(cwd) !== FileKind.Directory) return -RuntimeError.NotFound;
    const handles = viewOf(memory.range(args[7], 16n, true));
    const streams = [0, 1, 2].map((stream) => handles.getInt32(4 * stream, true));
    const ending: (() => void)[] = [];
    // The program's own streams are in memory, so the child gets a file in place of each handle.
    const files = new Map([...new Set(streams)].map((handle) => [handle, standIn(host, handle, ending)]));
    const pid = bridge.call("start", {
      words: itemsOf(words),
      env: Object.fromEntries(itemsOf(variables).map((item) => item.split(/=(.*)/s))),
      cwd: resolve(folder, cwd.toString()),
      detached: args[6] !== SAME_GROUP,
      stdio: streams.map((handle) => files.get(handle) ?? "pipe"),
    });
    if (pid === 0) {
      for (const action of ending) action();
      return 0;
    }
    endings.set(pid, ending);
    for (const [stream, given] of streams.entries()) {
      const handle = given === NO_HANDLE ? host.adopt(() => bridge.call("close", pid, stream)) : NO_HANDLE;
      pipes.set(handle, [pid, stream]);
      handles.setInt32(4 * stream, handle, true);
    }
    handles.setInt32(12, pid, true);
    return pid;
  }

  return {
    spawn,
    child_wait([process, out, err, nanoseconds]) {
      const pid = Number(process);
      const ms = nanoseconds < 0n ? LONGEST_WAIT_MS : Math.min(Number(nanoseconds) / 1e6, LONGEST_WAIT_MS);
      if (bridge === null || !endings.has(pid)) return -RuntimeError.Io;
      let status = bridge.call("wait", pid, ms);
      while (status === null && nanoseconds < 0n && out < 0n && err < 0n) status = bridge.call("wait", pid, ms);
      if (status === null) return -RuntimeError.Exists;
      for (const action of endings.get(pid) ?? []) action();
      endings.delete(pid);
      return status;
    },
    signal([pid, number]) {
      if (bridge === null) return -RuntimeError.NotFound;
      try {
        process.kill(Number(pid), Number(number));
        return 0;
      } catch (error) {
        return (error as NodeJS.ErrnoException).code === "EPERM" ? -RuntimeError.Permission : -RuntimeError.NotFound;
      }
    },
    pipe_read([handle, pointer, length]) {
      const pipe = pipes.get(Number(handle));
      const bytes = pipe && bridge?.call("read", ...pipe, Number(length));
      if (!bytes) return -RuntimeError.Io;
      memory.range(pointer, length, true).set(bytes);
      return bytes.length;
    },
    pipe_write([handle, pointer, length]) {
      const pipe = pipes.get(Number(handle));
      const bytes = new Uint8Array(memory.range(pointer, length, false).subarray(0, LONGEST_WRITE));
      return (pipe && bridge?.call("write", pipe[0], bytes)) ?? -RuntimeError.Io;
    },
    resize: () => -RuntimeError.Io,
    swap([pointer, , value]) {
      const word = viewOf(memory.range(pointer, 8n, true));
      const old = word.getBigInt64(0, true);
      word.setBigInt64(0, value, true);
      return old;
    },
  };
}

/**
 * A temporary file. When the child has ended, what it left unread is the input, and what it wrote goes to the handle.
 */
function standIn(host: RunContext, handle: number, ending: (() => void)[]): number | undefined {
  if (handle === NO_HANDLE) return undefined;
  const folder = fs.mkdtempSync(join(tmpdir(), "zero-child-"));
  const path = join(folder, "stream");
  fs.writeFileSync(path, handle === 0 ? host.stdin : "");
  const descriptor = fs.openSync(path, "r+");
  ending.push(() => {
    if (handle === 0) host.stdin = fs.readFileSync(descriptor);
    else host.write(handle, fs.readFileSync(path));
    fs.closeSync(descriptor);
    fs.rmSync(folder, { recursive: true });
  });
  return descriptor;
}

function itemsOf(list: Buffer): string[] {
  return list.toString().split("\0").slice(0, -1);
}

function viewOf({ buffer, byteOffset, length }: Uint8Array): DataView {
  return new DataView(buffer, byteOffset, length);
}
