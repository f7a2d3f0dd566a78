/** Compiles a module to x86-64: for each function selection, register allocation, frame, block order and encoding. */
import { type Func, type Module, Op, type Profile } from "../../src/backend/index.ts";
import { allocateRegisters } from "../machine/allocate.ts";
import { placeEdgeMoves } from "../machine/edges.ts";
import type { MachineBlock, MachineFunction } from "../machine/ir.ts";
import { chainBlocks, rareLast } from "../machine/layout.ts";
import { Occupancy } from "../machine/occupancy.ts";
import { threadDispatches } from "../machine/threading.ts";
import { CALLEE_SAVED, CALLER_SAVED } from "./assemble/registers.ts";
import type { Contents } from "./assemble/sections.ts";
import { Encoder } from "./encode/encoder.ts";
import { jump } from "./encode/forms.ts";
import { usesFrame, X64Inst } from "./inst.ts";
import { Facts } from "./select/facts.ts";
import { selectInstructions } from "./select/select.ts";
import { type Platform, type Procedure, type Routine, Unit } from "./unit.ts";

export interface Code {
  /** By `Section`. */
  readonly sections: readonly Contents[];
  /** In the order of their addresses. */
  readonly procedures: readonly Procedure[];
}

export interface CompileOptions {
  readonly platform: Platform;
  readonly profile: Profile;
  /** The functions to keep, with all that they call. */
  readonly roots: readonly Func[];
  /** A routine to keep. It is written after all functions, and so can tell which other routines they reach. */
  readonly start: Routine | null;
  /** Sees each function once it has registers. */
  readonly allocated?: (machine: MachineFunction, func: Func) => void;
}

const FUNCTION_ALIGNMENT = 16;
/** How many instructions a function may grow by for the sake of its jump tables. */
const THREADING_BUDGET = { speed: 2000, size: 200 };

export function compile(module: Module, options: CompileOptions): Code {
  const unit = new Unit(options.platform, options.profile);
  const { asm } = unit;
  const occupancy = new Occupancy();
  const facts = new Facts();
  const { order, called } = calleesFirst(options.roots);
  for (const func of order) {
    const selector = selectInstructions(unit, func, facts);
    const { machine, frame } = selector;
    allocateRegisters(machine, CALLER_SAVED, occupancy);
    options.allocated?.(machine, func);
    const saves = func !== module.entry || called.has(func) || !unit.platform.ownsProcess;
    frame.layOut(machine.spillSlots, saves ? machine.changedRegisters & CALLEE_SAVED : 0);
    const callee = unit.function(func);
    callee.clobbers = (machine.changedRegisters | frame.clobbers(unit)) & CALLER_SAVED;
    callee.needsAlignedStack = frame.aligned;
    const blocks = orderBlocks(machine, unit.tunes(func), unit.profile);
    if (unit.profile.optimization === "speed" && called.has(func) && !func.cold) asm.align(FUNCTION_ALIGNMENT);
    const procedure = unit.begin(callee.label, func);
    procedure.frameBytes = frame.bytes;
    const deferred = machine.prologue.index > 0 && frame.clobbers(unit) === 0 && !blocks.some(usesFrameEarly);
    new Encoder(unit, procedure, frame, blocks, machine.blocks.length).run(deferred ? machine.prologue : null);
    asm.bind(procedure.end);
  }
  if (options.start !== null) unit.routine(options.start);
  // The map grows as routines reach others.
  for (const [routine, { label }] of unit.routines) {
    const { end } = unit.begin(label, null);
    routine.emit(asm, unit);
    asm.bind(end);
  }
  const sections = [asm, unit.readOnly, unit.writable, unit.zeroed].map((section) => section.finish());
  return { sections, procedures: unit.procedures };
}

function usesFrameEarly({ frameless, insts }: MachineBlock): boolean {
  return frameless && (insts as X64Inst[]).some(usesFrame);
}

function orderBlocks(machine: MachineFunction, tuned: boolean, { optimization }: Profile): MachineBlock[] {
  const order = placeEdgeMoves(machine, () => new X64Inst(jump, 0, 0, null));
  if (!tuned) return rareLast(order);
  const budget = THREADING_BUDGET[optimization === "speed" ? "speed" : "size"];
  return threadDispatches(chainBlocks(order, machine.blocks.length), machine.blocks, budget);
}

/** A postorder of the call graph, so that a caller knows which registers its callees really change. */
function calleesFirst(roots: readonly Func[]): { order: Func[]; called: Set<Func> } {
  const order: Func[] = [];
  const called = new Set<Func>();
  const seen = new Set<Func>();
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
        called.add(insts[index].callee);
        stack.push({ func: insts[index].callee, finished: false });
      }
    }
  }
  return { order, called };
}
