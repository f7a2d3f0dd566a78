/** All that a program can ask of the system: the traps, and the runtime calls with their flags and error codes. */
import { Ty } from "./types.ts";

export enum TrapCode {
  Index,
  Slice,
  WriteFailed,
  ReadFailed,
  DivisionByZero,
  DivisionOverflow,
  Absent,
  Expectation,
  /** Ends a path that no valid program takes. */
  Unreachable,
}

/** Indexed by `TrapCode`. A trap writes `trap: `, its message and a newline to stderr, and dies by SIGILL. */
export const TRAPS: readonly { readonly name: string; readonly message: string }[] = [
  { name: "index", message: "index out of bounds" },
  { name: "slice", message: "value out of bounds" },
  { name: "write_failed", message: "write failed" },
  { name: "read_failed", message: "read failed" },
  { name: "division_by_zero", message: "division by zero" },
  { name: "division_overflow", message: "division overflow" },
  { name: "absent", message: "value is absent" },
  { name: "expectation", message: "expectation failed" },
  { name: "unreachable", message: "unreachable" },
];

/**
 * An `i64` result is a count, a handle or 0 on success, and a negated `RuntimeError` otherwise. A path is a pointer
 * and a length, with a NUL after it and none in it. Handles 0, 1 and 2 are the standard streams. Every call retries
 * when it is interrupted.
 */
export enum RuntimeCall {
  /** (handle, bytes, length): writes all of it, or ends in the trap `WriteFailed`. */
  WorldWrite,
  /** (handle, buffer, capacity): the count read, 0 at the end. */
  Read,
  /** (handle, bytes, length): the count written, which may be short. */
  Write,
  /** (path, OpenMode): a handle. */
  Open,
  Close,
  /** (handle, offset from the start) */
  Seek,
  /** (handle): the file's size in bytes. */
  FileSize,
  /** (handle): waits until the file is on its disk. */
  Sync,
  /** (path): its `FileKind`, following links. */
  PathKind,
  Remove,
  MakeDir,
  RemoveDir,
  /** (path, new path): replaces the second atomically. */
  Rename,
  /** (path): how many entries it has, without `.` and `..`. */
  DirCount,
  /** (path, index, buffer, capacity): the length of that entry's name, `NotFound` past the last, or `TooLarge`. */
  DirEntry,
  /** (bytes): zeroed memory aligned to 16, or a null pointer. */
  Map,
  /** (pointer, bytes): gives back exactly what one `Map` returned. */
  Unmap,
  /** (ClockKind): nanoseconds. */
  Clock,
  /** (nanoseconds) */
  Sleep,
  /** (buffer, length): fills all of it from the system's entropy. */
  Random,
  /** The count includes the program's name. */
  ArgCount,
  /** (index below the count): a pointer and a length, valid for the whole run. */
  Arg,
  EnvCount,
  /** Like `Arg`, for one `NAME=value`. */
  Env,
  /** (status): does not return. */
  Exit,
}

export enum RuntimeError {
  Io = 1,
  NotFound,
  Exists,
  Permission,
  NoSpace,
  TooLarge,
}

export enum OpenMode {
  Read,
  /** For writing: creates the file, or empties it. */
  Create,
  /** For writing at its end: creates the file if need be. */
  Append,
  /** For writing: creates the file, or fails with `Exists`. */
  CreateNew,
}

export enum FileKind {
  Other,
  File,
  Directory,
}

/** What the feature `folders` tells of an entry, numbered on from `FileKind`. */
export enum EntryKind {
  Link = 3,
  Unknown,
}

export enum ClockKind {
  /** Since the start of 1970, UTC. */
  Wall,
  Monotonic,
}

export interface RuntimeCallInfo {
  readonly name: string;
  readonly params: readonly Ty[];
  readonly results: readonly Ty[];
  /** What a backend must list to get the call. A `RuntimeCall` has none. */
  readonly feature?: CallFeature;
}

const BYTES = [Ty.Ptr, Ty.I64];

function call(name: string, params: readonly Ty[], results: readonly Ty[] = [Ty.I64]): RuntimeCallInfo {
  return { name, params, results };
}

/** Indexed by `RuntimeCall`. A call touches no memory of the program but what its arguments point to. */
export const RUNTIME_CALLS: readonly RuntimeCallInfo[] = [
  call("world_write", [Ty.I32, ...BYTES], []),
  call("read", [Ty.I32, ...BYTES]),
  call("write", [Ty.I32, ...BYTES]),
  call("open", [...BYTES, Ty.I32]),
  call("close", [Ty.I32]),
  call("seek", [Ty.I32, Ty.I64]),
  call("file_size", [Ty.I32]),
  call("sync", [Ty.I32]),
  call("path_kind", BYTES),
  call("remove", BYTES),
  call("make_dir", BYTES),
  call("remove_dir", BYTES),
  call("rename", [...BYTES, ...BYTES]),
  call("dir_count", BYTES),
  call("dir_entry", [...BYTES, Ty.I64, ...BYTES]),
  call("map", [Ty.I64], [Ty.Ptr]),
  call("unmap", BYTES, []),
  call("clock", [Ty.I32]),
  call("sleep", [Ty.I64]),
  call("random", BYTES),
  call("arg_count", []),
  call("arg", [Ty.I64], BYTES),
  call("env_count", []),
  call("env", [Ty.I64], BYTES),
  call("exit", [Ty.I32], []),
];

/** The groups of calls that only a backend which lists them among its features ever sees. */
export const CALL_FEATURES = ["terminal", "processes", "sockets", "workers", "folders"] as const;
export type CallFeature = (typeof CALL_FEATURES)[number];

/** Numbered on from `RUNTIME_CALLS`, so a new one goes at the end. Backends know them by name. */
const FEATURE_CALLS: readonly RuntimeCallInfo[] = [
  featureCall("terminal", "terminal_size", [Ty.I32]),
  featureCall("terminal", "terminal_mode", [Ty.I32]),
  featureCall("terminal", "terminal_read", BYTES),
  featureCall("processes", "spawn", [...BYTES, ...BYTES, ...BYTES, Ty.I32, ...BYTES]),
  featureCall("processes", "child_wait", [Ty.I32, Ty.I32, Ty.I32, Ty.I64]),
  featureCall("processes", "signal", [Ty.I32, Ty.I32]),
  featureCall("processes", "pipe_read", [Ty.I32, ...BYTES]),
  featureCall("processes", "pipe_write", [Ty.I32, ...BYTES]),
  featureCall("processes", "resize", [Ty.I32, Ty.I32, Ty.I32]),
  featureCall("processes", "swap", [...BYTES, Ty.I64]),
  featureCall("sockets", "socket_open", [Ty.I32, ...BYTES, Ty.I32]),
  featureCall("sockets", "socket_port", [Ty.I32]),
  featureCall("sockets", "socket_accept", [Ty.I32]),
  featureCall("sockets", "socket_receive", [Ty.I32, ...BYTES]),
  featureCall("sockets", "socket_send", [Ty.I32, ...BYTES]),
  featureCall("sockets", "socket_shutdown", [Ty.I32]),
  featureCall("sockets", "socket_close", [Ty.I32]),
  featureCall("sockets", "poll", [Ty.Ptr, Ty.I64, Ty.I64]),
  featureCall("sockets", "name_servers", BYTES),
  featureCall("workers", "worker_start", [Ty.Ptr, Ty.I64]),
  featureCall("workers", "worker_parent", [Ty.Ptr, Ty.I64]),
  featureCall("workers", "worker_stop", [Ty.I32]),
  featureCall("folders", "folder_open", BYTES),
  featureCall("folders", "folder_next", [Ty.I64, ...BYTES]),
  featureCall("folders", "folder_close", [Ty.I64]),
  featureCall("folders", "entry_kind", BYTES),
];

/** Indexed by the `imm` of a `runtime` instruction. */
export const ALL_CALLS: readonly RuntimeCallInfo[] = [...RUNTIME_CALLS, ...FEATURE_CALLS];

/** Describes the call that a `runtime` instruction's `imm` names, be it a `RuntimeCall` or a feature's. */
export function runtimeCallInfo(imm: number): RuntimeCallInfo {
  return ALL_CALLS[imm];
}

function featureCall(feature: CallFeature, name: string, params: readonly Ty[]): RuntimeCallInfo {
  return { ...call(name, params), feature };
}
