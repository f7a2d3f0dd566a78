/** What the interpreter asks of the world outside, and the default: a world with no files, the same on every run. */
import { type ClockKind, type FileKind, type OpenMode, RuntimeError } from "../runtime.ts";

/**
 * A number is a result, or a negated `RuntimeError`. Handles start at 3: the interpreter keeps the standard streams.
 */
export interface SystemInterface {
  /** Where relative paths start, if this is the real machine. Only then can a program start children. */
  readonly folder?: string;
  open(path: Buffer, mode: OpenMode): number;
  close(handle: number): number;
  read(handle: number, buffer: Uint8Array): number;
  write(handle: number, bytes: Uint8Array): number;
  seek(handle: number, offset: number): number;
  fileSize(handle: number): number;
  sync(handle: number): number;
  pathKind(path: Buffer): FileKind | number;
  /** A system without it has no links. */
  isLink?(path: Buffer): boolean;
  remove(path: Buffer): number;
  makeDir(path: Buffer): number;
  removeDir(path: Buffer): number;
  rename(path: Buffer, newPath: Buffer): number;
  list(path: Buffer): Buffer[] | number;
  clock(kind: ClockKind): bigint;
  sleep(nanoseconds: bigint): void;
  random(buffer: Uint8Array): void;
  /** Closes what the program left open. */
  finish(): void;
}

/** Its clocks start in 2024 and move only when read or slept on, and its entropy is a fixed sequence. */
export function isolatedSystem(): SystemInterface {
  const notFound = (): number => -RuntimeError.NotFound;
  const denied = (): number => -RuntimeError.Permission;
  const badHandle = (): number => -RuntimeError.Io;
  let now = 1_704_067_200_000_000_000n;
  let seed = 1;
  return {
    open: notFound,
    close: badHandle,
    read: badHandle,
    write: badHandle,
    seek: badHandle,
    fileSize: badHandle,
    sync: badHandle,
    pathKind: notFound,
    remove: notFound,
    makeDir: denied,
    removeDir: notFound,
    rename: notFound,
    list: notFound,
    clock: () => now++,
    sleep(nanoseconds) {
      now += nanoseconds;
    },
    random(buffer) {
      for (let index = 0; index < buffer.length; index++) {
        seed = (Math.imul(seed, 1664525) + 1013904223) | 0;
        buffer[index] = seed >>> 24;
      }
    },
    finish() {},
  };
}
