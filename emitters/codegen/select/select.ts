/** Instruction selection: turns a MIR function into machine IR. The instruction set has the patterns. */
import { type Block, type Func, Op } from "../../../src/backend/index.ts";
import { buildFlow } from "../flow.ts";
import { ANYWHERE, type MachineBlock, Operand, Role } from "../ir.ts";
import type { InstructionSet, TextSection } from "../isa.ts";
import { placePrologue } from "../shrink-wrap.ts";
import { sinkSteps } from "../steps.ts";
import type { CompilationUnit } from "../unit.ts";
import { selectCall, selectParameters, selectReturn } from "./calls.ts";
import { isPassedExtended, type SelectionFacts } from "./facts.ts";
import type { Selector } from "./selector.ts";

export function selectInstructions<Asm extends TextSection, Enc, Sel extends Selector<Asm, Enc>>(
  isa: InstructionSet<Asm, Enc, Sel>,
  unit: CompilationUnit<Asm>,
  func: Func,
  facts: SelectionFacts,
): Sel {
  const tuned = unit.tunes(func);
  const prologue = tuned && unit.platform.unwinding !== "windows" ? placePrologue(func) : null;
  const flow = buildFlow(func, tuned);
  if (tuned) sinkSteps(func, flow);
  if (tuned) isa.prepare?.(func);
  facts.study(func, flow.sources);
  const selector = isa.createSelector(unit, func, flow, facts);
  if (prologue !== null) selector.machine.deferPrologue(flow.machineBlocks[prologue.id]);
  const { blocks, sources } = flow;
  for (let index = 0; index < blocks.length; index++) definePhis(selector, blocks[index], sources[index]);
  for (let index = blocks.length - 1; index >= 0; index--) {
    selector.block = blocks[index];
    selectBlock(isa, selector, sources[index]);
    if (index === 0) {
      selector.location = null;
      selectParameters(selector);
      selector.flush();
    }
    blocks[index].insts.reverse();
  }
  isa.finishSelection?.(selector);
  return selector;
}

function definePhis<Asm extends TextSection, Enc>(
  selector: Selector<Asm, Enc>,
  block: MachineBlock,
  { phis }: Block,
): void {
  for (let index = 0; index < phis.length; index++) {
    const def = new Operand(selector.value(phis[index]), Role.PhiDef, ANYWHERE, block, null);
    block.phis.push({ def, args: new Array(block.preds.length) });
  }
}

function passPhiArguments<Asm extends TextSection, Enc>(selector: Selector<Asm, Enc>, source: Block): void {
  const { block } = selector;
  for (let at = 0; at < source.succs.length; at++) {
    const { phis, preds } = source.succs[at];
    const edge = phis.length === 0 ? 0 : preds.indexOf(source);
    for (let index = 0; index < phis.length; index++) {
      const arg = phis[index].args[edge];
      const value = isPassedExtended(arg.type) ? selector.zeroExtended(arg) : selector.value(arg);
      block.succs[at].phis[index].args[edge] = new Operand(
        selector.instance(value),
        Role.PhiUse,
        ANYWHERE,
        block,
        null,
      );
    }
  }
}

function selectBlock<Asm extends TextSection, Enc, Sel extends Selector<Asm, Enc>>(
  isa: InstructionSet<Asm, Enc, Sel>,
  selector: Sel,
  source: Block,
): void {
  const { insts } = source;
  selector.location = source.terminator.location;
  selector.defineLoopConstants();
  passPhiArguments(selector, source);
  for (let index = insts.length - 1; index >= 0; index--) {
    const inst = insts[index];
    const { op } = inst;
    selector.root = inst;
    selector.location = inst.location;
    if (op === Op.Call) selectCall(selector, inst);
    else if (op === Op.Return) selectReturn(selector, inst);
    else if (op === Op.Trap) selector.add(selector.forms.trap).target = selector.trap(inst.imm);
    else if (op !== Op.Result) index = isa.select(selector, insts, index);
    else if (selector.values[inst.id] !== undefined) {
      const call = inst.args[0].id;
      selector.results.set(call, [inst, ...(selector.results.get(call) ?? [])]);
    }
    selector.flush();
  }
}
