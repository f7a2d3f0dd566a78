/** How the interpreter makes the runtime calls of a feature. */
import type { Memory } from "./memory.ts";
import type { SystemInterface } from "./system.ts";

export interface RunContext {
  readonly memory: Memory;
  readonly system: SystemInterface;
  /** What the program has yet to read from its standard input. */
  stdin: Uint8Array;
  /** These two are the runtime calls. */
  read(handle: number, buffer: Uint8Array): number;
  write(handle: number, bytes: Uint8Array): number;
  /** A copy of a path that a call was given. */
  path(pointer: bigint, length: bigint): Buffer;
  /** A new handle, for which `close` does this. So does the end of the run. */
  adopt(close: () => void): number;
  /** The streams between this run and its workers or its parent, by handle. */
  readonly channels: Map<number, Channel>;
  /** A second run from the entry, which shares the system and the output. Null if there is no entry. */
  readonly startCopy: () => Copy | null;
}

export interface Channel {
  readonly isReadable: boolean;
  /** These two are the runtime calls for sockets. */
  receive(buffer: Uint8Array): number;
  send(bytes: Uint8Array): number;
  /** In a worker it throws, to give the turn back. */
  wait(): void;
}

export interface Copy {
  readonly channels: Map<number, Channel>;
  /** Runs until it returns or something is thrown. After a runtime call has thrown, it goes on with that call. */
  proceed(): void;
  finish(): void;
}

/** By the name of each call. A run makes it at its first call of the feature. */
export type Provider = Readonly<Record<string, (args: readonly bigint[]) => number | bigint>>;
