/** A compiled program, as an instruction set hands it to a file format. Neither knows the other. */
import type { DebugFunction, DebugInfo, Location } from "../../src/backend/index.ts";
import type { Label, RelocationKind, SectionContents } from "./sections.ts";

export interface ObjectCode {
  readonly processor: Processor;
  /** By `Section`, up to `Section.Zeroed`. References within the text are resolved. */
  readonly sections: readonly SectionContents[];
  /** In the order of their addresses. */
  readonly procedures: readonly Procedure[];
  /** Where an executable starts. Null in an object. */
  readonly entry: Procedure | null;
  /** One for each label of `Section.External`. */
  readonly imports: readonly Import[];
  readonly debug?: DebugInfo;
}

export interface Import {
  readonly label: Label;
  /** The system's library that has it. Null for one of the program's own, which a linker must find. */
  readonly library: string | null;
}

export interface Processor {
  /** As `Target.arch`. */
  readonly name: "x86_64" | "aarch64";
  /**
   * Fills in the field at `offset`, whose own address is `place`. For a slot's kind, `target` is the slot's address.
   */
  patch(bytes: DataView, offset: number, kind: RelocationKind, place: number, target: number): void;
  readonly stackPointer: number;
  /** What a call pushes: the return address, or nothing. */
  readonly callBytes: number;
  /** DWARF's number for a register, and its column for the return address. */
  dwarfNumber(register: number): number;
  readonly returnColumn: number;
}

/** A function or a routine in the text. */
export interface Procedure {
  readonly name: string;
  /** Without the format's own prefix. It is the name, unless a global symbol has that. */
  readonly symbol: string;
  /** Whether other objects can name it. */
  readonly global: boolean;
  readonly start: Label;
  readonly end: Label;
  /** Empty unless the profile has debug information. */
  readonly lines: LineRow[];
  /** Null unless the module describes it to a debugger. */
  variables: FrameVariables | null;
  /** Null if the artifact has no unwind tables. */
  readonly unwinding: Unwinding | null;
}

export interface FrameVariables extends DebugFunction {
  /** Of each variable's slot, from the stack pointer before the call. */
  readonly offsets: readonly number[];
}

export interface LineRow {
  readonly at: Label;
  readonly location: Location;
}

/** How to find a procedure's caller: the steps of its prologue, and how many of them are in effect where. */
export interface Unwinding {
  readonly steps: FrameStep[];
  /** In the order of their addresses. Before the first, no step is in effect. An epilogue undoes them in reverse. */
  readonly rows: { readonly at: Label; readonly depth: number }[];
  /** Whether it has no caller that could be found. */
  outermost: boolean;
}

/** One instruction of a prologue. A register's low five bits are its encoding, and vector registers start at 32. */
export type FrameStep =
  /** Lowers the stack pointer by `bytes`, and stores the registers from there up. */
  | { readonly kind: "push"; readonly registers: readonly number[]; readonly bytes: number }
  | { readonly kind: "allocate"; readonly bytes: number }
  /** Stores the registers from `offset` above the stack pointer up. */
  | { readonly kind: "save"; readonly registers: readonly number[]; readonly offset: number }
  /** Copies the stack pointer to a frame pointer. The stack pointer may then move with no further step. */
  | { readonly kind: "anchor"; readonly register: number }
  /** Until the next step, the stack pointer is on its way `bytes` down, to where `register` points. */
  | { readonly kind: "probe"; readonly register: number; readonly bytes: number };

export function sizeOf({ start, end }: Procedure): number {
  return end.offset - start.offset;
}
