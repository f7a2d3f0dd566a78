/** What the code generator needs of an instruction set. `Asm` is its assembler, and `Enc` its encoder. */
import type { Func, Inst } from "../../src/backend/index.ts";
import type { Processor } from "../object/code.ts";
import type { Label, SectionContents } from "../object/sections.ts";
import type { Convention } from "./convention.ts";
import type { Flow } from "./flow.ts";
import type { Frame } from "./frame.ts";
import type { Form } from "./inst.ts";
import type { Platform } from "./platform.ts";
import type { RegisterSet } from "./registers.ts";
import type { SelectionFacts } from "./select/facts.ts";
import type { CompilationUnit } from "./unit.ts";

/** The text section as it is written. */
export interface TextSection {
  bind(label?: Label): Label;
  align(boundary: number): void;
  jump(target: Label): void;
  finish(): SectionContents;
}

/** Code that is written by hand. It takes its arguments as a function of the program does, and makes no call. */
export interface Routine<Asm extends TextSection> {
  readonly name: string;
  readonly clobbers: RegisterSet;
  emit(asm: Asm, unit: CompilationUnit<Asm>): void;
}

/** What the unit needs to know. */
export interface Machine<Asm extends TextSection> {
  readonly processor: Processor;
  /** Between the functions of a program, and into the kernel. */
  readonly convention: Convention;
  readonly systemCall: Convention;
  /** The registers that encoding changes behind the allocator's back. */
  readonly scratch: RegisterSet;
  createAssembler(platform: Platform): Asm;

  /** MIR's `Copy` and `Fill`, and what `External` calls an exchange. */
  readonly copy: Routine<Asm>;
  readonly fill: Routine<Asm>;
  readonly exchange: Routine<Asm>;
  /** Likewise, where there is a processor beyond the baseline. */
  readonly cpuTest?: Routine<Asm>;
  /** What the kernel starts: it calls `start`, with the stack pointer if that takes a parameter. */
  writeStart(unit: CompilationUnit<Asm>, start: Func): void;
  /** Puts one trap's line where the first two arguments go. It is jumped to, with the stack in any state, or called. */
  writeTrap(unit: CompilationUnit<Asm>, line: Label, length: number): void;
  /** Calls `report` with that line, and ends in an illegal instruction. */
  writeDeath(unit: CompilationUnit<Asm>, report: Func): void;
}

export interface InstructionSet<Asm extends TextSection, Enc, Sel> extends Machine<Asm> {
  /** Goes on to a block's one successor. */
  readonly jump: Form<Enc>;
  /** Rearranges a function that is tuned, for the sake of its patterns. */
  prepare?(func: Func): void;
  createSelector(unit: CompilationUnit<Asm>, func: Func, flow: Flow, facts: SelectionFacts): Sel;
  /**
   * Selects `insts[index]`, which is no call, result or return. It may take those before it too, and returns the first.
   */
  select(selector: Sel, insts: readonly Inst[], index: number): number;
  /** Sees a function between selection and allocation. */
  finishSelection?(selector: Sel): void;
  /** Lays out the frame, in which it saves `saved`. */
  createEncoder(unit: CompilationUnit<Asm>, func: Func, frame: Frame, saved: RegisterSet): Enc;
}
