/** Linux. An executable is static and makes its own system calls. A library also uses the C library's heap. */
import { C_MAIN, type System } from "./system.ts";

/** The kernel keeps 1 MiB free below a process's stack, but a C library may leave one page below a thread's. */
const PROCESS_GUARD_BYTES = 256 << 10;
const THREAD_GUARD_BYTES = 4 << 10;

export const LINUX: System = {
  runtimeFolders: ({ arch }) => ["posix", "linux", `linux/${arch}`],
  features: ["terminal", "processes", "sockets", "workers", "folders"],
  platform: (executable) => ({
    positionIndependent: !executable,
    stackGuardBytes: executable ? PROCESS_GUARD_BYTES : THREAD_GUARD_BYTES,
    unwinding: executable ? "none" : "dwarf",
    callsThroughSlots: false,
  }),
  startUp: (executable) =>
    executable ? { symbol: "_start", fromKernel: true, remember: "rememberStack", exits: true } : C_MAIN,
  external: (symbol) => ({
    kind: symbol.startsWith("systemCall") ? "systemCall" : symbol === "__environ" ? "variable" : "function",
    symbol,
    library: "c",
  }),
};
