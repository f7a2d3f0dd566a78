/**
 * The feature `workers`. A worker is a second run from the entry, with memory of its own. The two take turns: it runs
 * when it is started or sent something, until it waits for its channel.
 */
import { RuntimeError, TRAPS, type TrapCode } from "../runtime.ts";
import type { Channel, Provider, RunContext } from "./provider.ts";
import { Stop } from "./stop.ts";

/** Thrown to leave a worker that waits. */
const TURN_OVER = Symbol("the worker waits");

/** Above the handles of sockets. */
const FIRST_CHANNEL = 1 << 30;

class ChannelEnd implements Channel {
  peer: ChannelEnd = this;
  isClosed = false;
  afterSend = (): void => {};
  wait = (): void => {};
  private arrived: Uint8Array = new Uint8Array(0);

  get isReadable(): boolean {
    return this.arrived.length > 0 || this.peer.isClosed;
  }

  receive(buffer: Uint8Array): number {
    const taken = this.arrived.subarray(0, buffer.length);
    buffer.set(taken);
    this.arrived = this.arrived.subarray(taken.length);
    return taken.length === 0 && this.peer.isClosed ? -RuntimeError.NotFound : taken.length;
  }

  send(bytes: Uint8Array): number {
    if (this.peer.isClosed) return -RuntimeError.Io;
    this.peer.arrived = Buffer.concat([this.peer.arrived, bytes]);
    this.afterSend();
    return bytes.length;
  }
}

export function workerCalls(host: RunContext): Provider {
  const endings = new Map<number, () => void>();
  let nextHandle = FIRST_CHANNEL + 1;
  host.adopt(() => {
    for (const end of endings.values()) end();
  });

  function giveHandles(pointer: bigint, count: number, handle: number): void {
    const bytes = new Uint8Array(new Int32Array(count).fill(handle).buffer);
    host.memory.range(pointer, BigInt(bytes.length), true).set(bytes);
  }

  return {
    worker_start([pointer]) {
      const copy = host.startCopy();
      if (copy === null) return -RuntimeError.Io;
      const [ours, theirs] = [new ChannelEnd(), new ChannelEnd()];
      const handle = nextHandle++;
      const end = (): void => {
        theirs.isClosed = true;
        copy.finish();
      };
      ours.peer = theirs;
      theirs.peer = ours;
      theirs.wait = () => {
        throw TURN_OVER;
      };
      ours.afterSend = () => {
        try {
          copy.proceed();
        } catch (thrown) {
          if (thrown === TURN_OVER) return;
          // A fault is the compiler's, and must not pass for the worker's own.
          if (!(thrown instanceof Stop) || thrown.ending === "fault") throw thrown;
          if (thrown.ending === "trap")
            host.write(2, Buffer.from(`trap: ${TRAPS[thrown.detail as TrapCode].message}\n`));
        }
        end();
      };
      host.channels.set(handle, ours);
      copy.channels.set(FIRST_CHANNEL, theirs);
      endings.set(handle, end);
      giveHandles(pointer, 3, handle);
      ours.afterSend();
      return 0;
    },
    worker_parent([pointer]) {
      if (!host.channels.has(FIRST_CHANNEL)) return 0;
      giveHandles(pointer, 2, FIRST_CHANNEL);
      return 1;
    },
    worker_stop([process]) {
      endings.get(Number(process))?.();
      endings.delete(Number(process));
      return 0;
    },
  };
}
