/** Compiles a linked program: for each function selection, register allocation, frame, block order and encoding. */

import { utf8Bytes } from "#host";
import { type Cpu, type DebugInfo, type Func, Op, type Profile, TRAPS } from "../../src/backend/index.ts";
import type { ObjectCode, Procedure } from "../object/code.ts";
import { Label, Section } from "../object/sections.ts";
import { allocateRegisters } from "./allocate/allocate.ts";
import { Occupancy } from "./allocate/occupancy.ts";
import { placeEdgeMoves } from "./edges.ts";
import type { FunctionEncoder } from "./encoder.ts";
import { STACK_ALIGNMENT } from "./frame.ts";
import { Instruction, usesFrame } from "./inst.ts";
import type { MachineBlock, MachineFunction } from "./ir.ts";
import type { InstructionSet, TextSection } from "./isa.ts";
import { chainBlocks, rareLast } from "./layout.ts";
import type { LinkedProgram, Platform } from "./platform.ts";
import { ALL_REGISTERS, NO_REGISTERS } from "./registers.ts";
import { SelectionFacts } from "./select/facts.ts";
import { selectInstructions } from "./select/select.ts";
import type { Selector } from "./select/selector.ts";
import { threadDispatches } from "./tail-duplication.ts";
import { CompilationUnit } from "./unit.ts";

export interface CompileOptions {
  readonly platform: Platform;
  readonly profile: Profile;
  readonly cpu?: Cpu;
  readonly debug?: DebugInfo;
  /** Sees each function once it has registers. */
  readonly allocated?: (machine: MachineFunction, func: Func) => void;
}

export interface Compiled extends ObjectCode {
  /** The program's own functions. The other procedures are the runtime's. */
  readonly functions: ReadonlyMap<Procedure, { readonly func: Func; readonly frameBytes: number }>;
}

/** `compile`, for one instruction set. */
export type CodeGenerator = (program: LinkedProgram, options: CompileOptions) => Compiled;

const FUNCTION_ALIGNMENT = 16;
/** How many instructions a function may grow by for the sake of its jump tables. */
const THREADING_BUDGET = { speed: 2000, size: 200 };

export function generatorFor<Asm extends TextSection, Enc extends FunctionEncoder<Asm>, Sel extends Selector<Asm, Enc>>(
  isa: InstructionSet<Asm, Enc, Sel>,
): CodeGenerator {
  return (program, options) => new ProgramCompiler(isa, program, options).run();
}

class ProgramCompiler<Asm extends TextSection, Enc extends FunctionEncoder<Asm>, Sel extends Selector<Asm, Enc>> {
  private readonly isa: InstructionSet<Asm, Enc, Sel>;
  private readonly program: LinkedProgram;
  private readonly options: CompileOptions;
  private readonly unit: CompilationUnit<Asm>;
  private readonly occupancy = new Occupancy();
  private readonly facts = new SelectionFacts();
  private readonly functions = new Map<Procedure, { func: Func; frameBytes: number }>();
  private readonly seen = new Set<Func>();
  /** By any function but the start. */
  private readonly called = new Set<Func>();
  private entry: Procedure | null = null;

  constructor(isa: InstructionSet<Asm, Enc, Sel>, program: LinkedProgram, options: CompileOptions) {
    this.isa = isa;
    this.program = program;
    this.options = options;
    this.unit = new CompilationUnit(isa, options.platform, options.profile, options.cpu ?? "baseline", program);
  }

  run(): Compiled {
    const { isa, unit, program } = this;
    const { start } = program;
    for (const func of this.calleesFirst(program.roots)) this.compile(func);
    if (start?.stub && this.needsStub(start.func))
      this.entry = unit.define(new Label(Section.Text, start.stub), true, () => isa.writeStart(unit, start.func));
    if (unit.traps.size > 0) this.writeTraps();
    for (const [routine, { label }] of unit.routines) {
      unit.define(label, false, () => routine.emit(unit.asm, unit));
    }
    const sections = [unit.asm, unit.readOnly, unit.writable, unit.zeroed].map((section) => section.finish());
    const { entry, functions } = this;
    const { procedures, imports } = unit;
    const { debug } = this.options;
    return { processor: isa.processor, sections, procedures, entry, imports: [...imports.values()], functions, debug };
  }

  /** Where nothing asks for its symbol or its caller, a start that wants nothing of the stack does without. */
  private needsStub(start: Func): boolean {
    return this.unit.profile.symbols || start.params.length > 0 || this.unit.function(start).needsAlignedStack;
  }

  private compile(func: Func): void {
    const { isa, unit, program } = this;
    const selector = selectInstructions(isa, unit, func, this.facts);
    const { machine, frame } = selector;
    const described = this.options.debug?.functions.get(func);
    const homes = described?.variables.map(({ slot }) => selector.objectOf(slot)) ?? [];
    const callee = unit.function(func);
    const { preserved } = callee.convention;
    allocateRegisters(machine, ALL_REGISTERS.without(preserved), this.occupancy);
    this.options.allocated?.(machine, func);
    frame.spills = machine.spillSlots.map((bytes) => frame.add(bytes, Math.min(bytes, STACK_ALIGNMENT)));
    const changed = machine.changedRegisters.union(isa.scratch);
    const kept = this.isLast(func) ? NO_REGISTERS : preserved;
    const encoder = isa.createEncoder(unit, func, frame, changed.intersection(kept));
    const { clobbers, bytes } = encoder.prologue;
    callee.clobbers = changed.union(clobbers).without(kept);
    callee.needsAlignedStack = frame.aligned;
    const blocks = this.orderBlocks(machine, func);
    const deferred =
      machine.prologue.index > 0 && clobbers === NO_REGISTERS && !blocks.some((block) => this.needsFrameEarly(block));
    if (unit.profile.optimization === "speed" && this.called.has(func) && !func.cold)
      unit.asm.align(FUNCTION_ALIGNMENT);
    const global = func.linkage !== null && (func !== program.start?.func || program.start.stub === null);
    const { name } = callee.label;
    const symbol = !global && name === (program.start?.stub ?? program.start?.func.name) ? `zero.${name}` : name;
    const prologue = deferred ? machine.prologue : null;
    const write = ({ lines }: Procedure): void => encoder.run(blocks, machine.blocks.length, prologue, lines);
    const procedure = unit.define(callee.label, global, write, symbol);
    if (described) procedure.variables = { ...described, offsets: homes.map(({ offset }) => offset - bytes) };
    if (func === program.start?.func) this.entry = procedure;
    if (!program.runtime.has(func)) this.functions.set(procedure, { func, frameBytes: bytes });
  }

  /** Whether the process ends when the function does, so that no caller needs its registers. */
  private isLast(func: Func): boolean {
    const { start, reportTrap, runtime } = this.program;
    // Windows unwinds into its own start-up code when an exception ends the process.
    if (this.unit.platform.unwinding === "windows") return false;
    if (func === reportTrap) return !this.unit.callsTraps;
    return start?.exits === true && !this.called.has(func) && (func === start.func || !runtime.has(func));
  }

  /** Where a call leaves its return address in a register, even that of a routine needs the frame. */
  private needsFrameEarly({ frameless, insts }: MachineBlock): boolean {
    const linksInRegister = this.isa.processor.callBytes === 0;
    const needs = (inst: Instruction<Enc>): boolean =>
      usesFrame(inst) || (linksInRegister && inst.target !== null && inst.clobbers !== NO_REGISTERS);
    return frameless && (insts as Instruction<Enc>[]).some(needs);
  }

  private orderBlocks(machine: MachineFunction, func: Func): MachineBlock[] {
    const order = placeEdgeMoves(machine, () => new Instruction(this.isa.jump, 0, 0, null));
    if (!this.unit.tunes(func)) return rareLast(order);
    const budget = THREADING_BUDGET[this.unit.profile.optimization === "speed" ? "speed" : "size"];
    return threadDispatches(chainBlocks(order, machine.blocks.length), machine.blocks, budget);
  }

  private writeTraps(): void {
    const { isa, unit } = this;
    const { reportTrap } = this.program;
    for (const func of this.calleesFirst([reportTrap])) this.compile(func);
    const die = new Label(Section.Text, "zero.trap");
    let left = unit.traps.size;
    for (const [code, label] of unit.traps) {
      const line = utf8Bytes(`trap: ${TRAPS[code].message}\n`);
      const text = unit.readOnly.add(line.length, 1, line);
      unit.define(label, false, () => {
        if (!unit.callsTraps) unit.noteOutermost();
        isa.writeTrap(unit, text, line.length);
        if (--left > 0) unit.asm.jump(die);
      });
    }
    unit.define(die, false, () => {
      if (!unit.callsTraps) unit.noteOutermost();
      isa.writeDeath(unit, reportTrap);
    });
  }

  /** A postorder of the call graph, so that a caller knows which registers its callees really change. */
  private calleesFirst(roots: readonly Func[]): Func[] {
    const order: Func[] = [];
    const { called, seen } = this;
    const stack = roots.map((func) => ({ func, finished: false })).reverse();
    for (let top = stack.pop(); top !== undefined; top = stack.pop()) {
      const { func } = top;
      if (top.finished) order.push(func);
      if (seen.has(func) || func.blocks.length === 0) continue;
      seen.add(func);
      stack.push({ func, finished: true });
      for (let at = func.blocks.length - 1; at >= 0; at--) {
        const { insts } = func.blocks[at];
        for (let index = insts.length - 1; index >= 0; index--) {
          if (insts[index].op !== Op.Call) continue;
          if (func !== this.program.start?.func) called.add(insts[index].callee);
          stack.push({ func: insts[index].callee, finished: false });
        }
      }
    }
    return order;
  }
}
