/** Windows. Programs reach it only through its DLLs, and need no C runtime. */
import { C_MAIN, type System } from "./system.ts";

/** A thread's stack grows only when the one guard page below it is touched. */
const GUARD_BYTES = 4 << 10;

/** The imports that `kernel32.dll` does not have. */
const LIBRARIES: Readonly<Record<string, string | undefined>> = {
  SystemFunction036: "advapi32.dll",
  GetNetworkParams: "iphlpapi.dll",
};

/** Berkeley's names are the only ones in lower case. */
const WINSOCK = /^(WSA|[a-z])/;

export const WINDOWS: System = {
  features: ["terminal", "processes", "sockets", "workers", "folders"],
  runtimeFolders: () => ["windows"],
  platform: (executable) => ({
    positionIndependent: true,
    stackGuardBytes: GUARD_BYTES,
    unwinding: "windows",
    callsThroughSlots: executable,
  }),
  // After a return from the entry, the system's own threads would keep the process alive.
  startUp: (executable) => (executable ? { ...C_MAIN, symbol: "_start", exits: true } : C_MAIN),
  external: (symbol) => ({
    kind: "function",
    symbol,
    library: LIBRARIES[symbol] ?? (WINSOCK.test(symbol) ? "ws2_32.dll" : "kernel32.dll"),
  }),
};
