/** What an operating system and a kind of artifact decide about code. */
import type { Func, TrapLocations } from "../../src/backend/index.ts";
import type { Convention } from "./convention.ts";

export interface Platform {
  /** That of exports and imports. */
  readonly convention: Convention;
  readonly positionIndependent: boolean;
  /** The least size of the gap below the stack. A larger frame is touched at this interval as it grows. */
  readonly stackGuardBytes: number;
  /**
   * The tables that even a build without debug information needs. Those of Windows describe one prologue, at the
   * start, and its exceptions walk the stack, so a trap must be called and not jumped to.
   */
  readonly unwinding: "none" | "dwarf" | "windows";
  /** Whether a call of an import goes through its slot in the import table, as no linker will add a stub. */
  readonly callsThroughSlots: boolean;
}

/** What a function with no body stands for. */
export interface External {
  /**
   * A `variable` gives its address. A `systemCall` takes the call's number first. An `exchange` takes an address and a
   * word, and swaps that with the word there, atomically and as a barrier. A `cpuTest` gives whether this processor
   * has all that the program was built for.
   */
  readonly kind: "function" | "variable" | "systemCall" | "exchange" | "cpuTest";
  readonly symbol: string;
  /** The system's library that has it. */
  readonly library?: string;
  /** For a variadic function: how many parameters come before the `...`. */
  readonly fixedParams?: number;
}

/** A program with its runtime linked in, so that it makes no runtime call. */
export interface LinkedProgram {
  /** The functions that other objects or the system can name, with all that they call. */
  readonly roots: readonly Func[];
  /** The root that calls the program's entry, if it has one. */
  readonly start: Start | null;
  /** Writes a trap's line, which it takes as a pointer and a length. With `trapLocations` it also takes the location. */
  readonly reportTrap: Func;
  readonly trapLocations?: TrapLocations;
  /** The runtime's functions. Its imports are described; those of the program are plain functions. */
  readonly runtime: ReadonlyMap<Func, External | null>;
}

export interface Start {
  readonly func: Func;
  /** The symbol of a routine that the kernel starts, and that passes `func` the stack pointer. Null if C calls it. */
  readonly stub: string | null;
  /** Whether it ends the process instead of returning, so that it needs no register kept. */
  readonly exits: boolean;
}
