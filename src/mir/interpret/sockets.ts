/** The feature `sockets`. Only a system that has a folder has a network, but any has the channels of workers. */
import { RuntimeError } from "../runtime.ts";
import { type Bridge, openBridge } from "./bridge.ts";
import { type SocketKind, serveNetwork } from "./network.ts";
import type { Provider, RunContext } from "./provider.ts";

const KINDS: readonly SocketKind[] = ["connecting", "listening", "datagrams"];
const ERRORS: Readonly<Record<string, RuntimeError>> = {
  EADDRINUSE: RuntimeError.Exists,
  EACCES: RuntimeError.Permission,
};

/** The standard streams have the numbers below. */
const FIRST_HANDLE = 3;
const READABLE = 1;
const WRITABLE = 4;
const LONGEST_SEND = 65536;
const LONGEST_WAIT_MS = 1000;

export function socketCalls(host: RunContext): Provider {
  const { memory, channels } = host;
  let bridge: Bridge<ReturnType<typeof serveNetwork>> | undefined;
  host.adopt(() => bridge?.close());
  const idOf = (handle: bigint | number): number => Number(handle) - FIRST_HANDLE;

  function take(handle: bigint, buffer: Uint8Array): number {
    const taken = bridge === undefined ? "failure" : bridge.call("take", idOf(handle), buffer.length);
    if (taken === null) return 0;
    if (typeof taken === "string") return taken === "end" ? -RuntimeError.NotFound : -RuntimeError.Io;
    if (typeof taken === "number") return taken + FIRST_HANDLE;
    buffer.set(taken);
    return taken.length;
  }

  function poll([pointer, count, nanoseconds]: readonly bigint[]): number {
    const bytes = memory.range(pointer, 8n * count, true);
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    const entries = Array.from({ length: Number(count) }, (_, index) => {
      const [handle, events] = [view.getInt32(8 * index, true), view.getUint16(8 * index + 4, true)];
      const channel = channels.get(handle);
      const ready = channel !== undefined && ((events & WRITABLE) !== 0 || channel.isReadable);
      return { handle, events, channel, ready };
    });
    const sockets = entries.filter(({ handle, channel }) => handle >= 0 && channel === undefined);
    const limit = nanoseconds < 0n ? LONGEST_WAIT_MS : Math.min(Math.ceil(Number(nanoseconds) / 1e6), LONGEST_WAIT_MS);
    const ms = entries.some(({ ready }) => ready) ? 0 : limit;
    if (sockets.length > 0) {
      const wanted = sockets.map(
        ({ handle, events }) => [idOf(handle), (events & READABLE) !== 0, (events & WRITABLE) !== 0] as const,
      );
      const ready = bridge?.call("poll", wanted, ms);
      for (const [index, socket] of sockets.entries()) socket.ready = ready?.[index] ?? true;
    } else if (ms > 0) {
      for (const { channel } of entries) channel?.wait();
      host.system.sleep(BigInt(ms) * 1_000_000n);
    }
    for (const [index, { ready }] of entries.entries()) view.setUint16(8 * index + 6, Number(ready), true);
    return entries.filter(({ ready }) => ready).length;
  }

  return {
    socket_open([kind, pointer, length, port]) {
      if (host.system.folder === undefined) return -RuntimeError.Permission;
      if (length !== 4n && length !== 16n) return -RuntimeError.Io;
      const address = Buffer.from(memory.range(pointer, length, false));
      const text = length === 4n ? address.join(".") : address.toString("hex").replace(/.{4}(?=.)/g, "$&:");
      bridge ??= openBridge(serveNetwork);
      const id = bridge.call("open", KINDS[Number(kind)], text, Number(port));
      return typeof id === "number" ? id + FIRST_HANDLE : -(ERRORS[id] ?? RuntimeError.Io);
    },
    socket_port: ([handle]) => bridge?.call("port", idOf(handle)) ?? -RuntimeError.Io,
    socket_accept: ([handle]) => take(handle, new Uint8Array(0)),
    socket_receive([handle, pointer, length]) {
      const buffer = memory.range(pointer, length, true);
      return length === 0n ? 0 : (channels.get(Number(handle))?.receive(buffer) ?? take(handle, buffer));
    },
    socket_send([handle, pointer, length]) {
      const bytes = memory.range(pointer, length, false);
      const channel = channels.get(Number(handle));
      if (channel !== undefined) return channel.send(bytes);
      return bridge?.call("send", idOf(handle), new Uint8Array(bytes.subarray(0, LONGEST_SEND))) ?? -RuntimeError.Io;
    },
    socket_shutdown([handle]) {
      bridge?.call("shutdown", idOf(handle));
      return 0;
    },
    socket_close([handle]) {
      if (!channels.delete(Number(handle))) bridge?.call("close", idOf(handle));
      return 0;
    },
    poll,
    name_servers: () => 0,
  };
}
