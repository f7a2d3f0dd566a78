/** macOS. Its system calls are not stable, so all goes through libSystem, and dyld calls `main` as C would. */
import { C_MAIN, type System } from "./system.ts";

/** Below a thread's stack lies one page, and the smaller of the two sizes serves both processors. */
const GUARD_BYTES = 4 << 10;

/** How many parameters come before the `...`. */
const FIXED_PARAMS: Readonly<Record<string, number>> = { open: 2, fcntl: 2, ioctl: 2 };

/** On x86-64 the plain names are older functions, whose structures have inode numbers of 32 bits. */
const INODE64 = ["stat", "fstat", "lstat", "opendir", "readdir"];

export const DARWIN: System = {
  features: ["terminal", "processes", "sockets", "workers", "folders"],
  runtimeFolders: () => ["posix", "darwin"],
  platform: (executable) => ({
    positionIndependent: true,
    stackGuardBytes: GUARD_BYTES,
    unwinding: "dwarf",
    callsThroughSlots: executable,
  }),
  startUp: () => C_MAIN,
  external: (name, { arch }) => ({
    kind: "function",
    symbol: arch === "x86_64" && INODE64.includes(name) ? `${name}$INODE64` : name,
    fixedParams: FIXED_PARAMS[name],
    library: "System",
  }),
};
