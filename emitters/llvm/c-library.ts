/** The names of the C library that a module's code ends up calling. An export of such a name would be called instead. */
import { type Func, type Module, OPS, Op, RuntimeCall, runtimeCallInfo } from "../../src/backend/index.ts";

const WRITING = ["write", "poll"];
/** `opendir` itself allocates. */
const LISTING = [
  ...["opendir", "readdir", "closedir", "dirfd", "stat", "fstat", "statfs", "clock_gettime"],
  ...["malloc", "realloc", "free", "strcmp", "strlen", "memcpy", "memset"],
];

/** What `zero_runtime.c` uses for each call. A test holds it to the compiled file. */
const C_NAMES: Readonly<Record<RuntimeCall, readonly string[]>> = {
  [RuntimeCall.WorldWrite]: WRITING,
  [RuntimeCall.Read]: ["read", "poll"],
  [RuntimeCall.Write]: WRITING,
  [RuntimeCall.Open]: ["open", "fcntl", "close"],
  [RuntimeCall.Close]: ["close"],
  [RuntimeCall.Seek]: ["lseek"],
  [RuntimeCall.FileSize]: ["fstat"],
  [RuntimeCall.Sync]: ["fsync", "fcntl"],
  [RuntimeCall.PathKind]: ["stat"],
  [RuntimeCall.Remove]: ["unlink", "lstat"],
  [RuntimeCall.MakeDir]: ["mkdir"],
  [RuntimeCall.RemoveDir]: ["rmdir"],
  [RuntimeCall.Rename]: ["rename"],
  [RuntimeCall.DirCount]: LISTING,
  [RuntimeCall.DirEntry]: LISTING,
  [RuntimeCall.Map]: ["calloc", "mmap"],
  [RuntimeCall.Unmap]: ["free", "munmap"],
  [RuntimeCall.Clock]: ["clock_gettime"],
  [RuntimeCall.Sleep]: ["nanosleep"],
  [RuntimeCall.Random]: ["getentropy"],
  [RuntimeCall.ArgCount]: [],
  [RuntimeCall.Arg]: ["strlen"],
  [RuntimeCall.EnvCount]: ["environ"],
  [RuntimeCall.Env]: ["environ", "strlen"],
  [RuntimeCall.Exit]: ["_exit"],
};

/** The same for the calls of features, by name. */
const FEATURE_C_NAMES: Readonly<Record<string, readonly string[]>> = {
  terminal_size: ["ioctl"],
  terminal_mode: ["ioctl", "tcgetattr", "tcsetattr", "nanosleep", "memcpy"],
  terminal_read: ["poll", "ioctl", "read"],
  spawn: [
    ...["calloc", "free", "strlen", "memset", "nanosleep", "pipe", "pipe2", "open", "ioctl", "ptsname_r", "unlockpt"],
    ...["fcntl", "close", "read", "write", "poll", "fork", "setsid", "setpgid", "dup2", "chdir", "environ", "execvp"],
    ...["_exit", "waitpid", "signal", "sigaction", "pthread_sigmask"],
  ],
  child_wait: ["waitpid", "poll", "ioctl", "signal", "sigaction", "nanosleep"],
  signal: ["kill"],
  pipe_read: ["read"],
  pipe_write: [
    "write",
    "fcntl",
    "pthread_sigmask",
    "sigemptyset",
    "sigaddset",
    "sigismember",
    "sigpending",
    "sigtimedwait",
  ],
  resize: ["ioctl"],
  swap: [],
  socket_open: ["socket", "fcntl", "close", "setsockopt", "bind", "listen", "connect"],
  socket_port: ["getsockname"],
  socket_accept: ["accept", "accept4", "fcntl", "close", "setsockopt"],
  socket_receive: ["read"],
  socket_send: ["send", "write"],
  socket_shutdown: ["shutdown"],
  socket_close: ["close"],
  poll: ["poll"],
  name_servers: [],
  worker_start: ["pipe", "fcntl", "close", "fork", "prctl", "signal"],
  worker_parent: [],
  worker_stop: ["kill", "waitpid"],
  folder_open: ["opendir"],
  folder_next: ["readdir", "strcmp", "strlen", "memcpy"],
  folder_close: ["closedir"],
  entry_kind: ["lstat"],
};

export function cNamesOf(call: RuntimeCall): readonly string[] {
  return C_NAMES[call] ?? FEATURE_C_NAMES[runtimeCallInfo(call).name];
}

/** What LLVM turns copies and fills into. */
const TRANSFERS = ["memcpy", "memmove", "memset", "bzero"];

/** The exports that have the name of something which the module itself needs from the C library. */
export function shadowingExports({ functions }: Module): Func[] {
  const exports = functions.filter(({ linkage }) => linkage?.kind === "export");
  if (exports.length === 0) return [];
  const lists = new Set<readonly string[]>();
  for (const { blocks, slots } of functions) {
    if (slots.length > 0) lists.add(TRANSFERS);
    for (const { op, imm } of blocks.flatMap(({ insts }) => insts)) {
      if (op === Op.Runtime) lists.add(cNamesOf(imm));
      else if (OPS[op].group === "transfer") lists.add(TRANSFERS);
      // A trap writes its line.
      else if (OPS[op].traps && op !== Op.Call) lists.add(WRITING);
    }
  }
  const needed = new Set([...lists].flat());
  return exports.filter(({ name }) => needed.has(name));
}
