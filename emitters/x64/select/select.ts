/** Instruction selection: turns a MIR function into machine IR. */
import { type Block, type Func, type Inst, isVector, Op, Ty } from "../../../src/backend/index.ts";
import { buildFlow } from "../../machine/flow.ts";
import { ANYWHERE, type MachineBlock, Operand, Role, type Value } from "../../machine/ir.ts";
import { placePrologue } from "../../machine/prologue.ts";
import { sinkSteps } from "../../machine/steps.ts";
import * as forms from "../encode/forms.ts";
import type { Unit } from "../unit.ts";
import { accessedPlace } from "./addresses.ts";
import { selectCall, selectParameters, selectReturn } from "./calls.ts";
import { selectCheck, selectChoices, selectComparison, selectCondition } from "./conditions.ts";
import { selectDivision } from "./division.ts";
import { type Facts, isPassedExtended } from "./facts.ts";
import * as floats from "./floats.ts";
import * as integers from "./integers.ts";
import * as lanes from "./lanes.ts";
import { selectVectorBlend, selectVectorComparison } from "./masks.ts";
import { selectCopy, selectFill, selectPointer, selectStore } from "./memory.ts";
import { Selector } from "./selector.ts";
import { selectSum } from "./sums.ts";
import { selectSwitch } from "./switches.ts";
import { load } from "./transfers.ts";
import { selectVectorArithmetic } from "./vectors.ts";

export function selectInstructions(unit: Unit, func: Func, facts: Facts): Selector {
  const tuned = unit.tunes(func);
  const prologue = tuned ? placePrologue(func) : null;
  const flow = buildFlow(func, tuned);
  if (tuned) sinkSteps(func, flow);
  facts.study(func, flow.sources);
  const selector = new Selector(unit, func, flow, facts);
  if (prologue !== null) selector.machine.deferPrologue(flow.machineBlocks[prologue.id]);
  const { blocks, sources } = flow;
  for (let index = 0; index < blocks.length; index++) definePhis(selector, blocks[index], sources[index]);
  for (let index = blocks.length - 1; index >= 0; index--) {
    selector.block = blocks[index];
    selectBlock(selector, sources[index]);
    if (index === 0) {
      selector.location = null;
      selectParameters(selector);
      selector.flush();
    }
    blocks[index].insts.reverse();
  }
  return selector;
}

function definePhis(selector: Selector, block: MachineBlock, { phis }: Block): void {
  for (let index = 0; index < phis.length; index++) {
    const def = new Operand(selector.value(phis[index]), Role.PhiDef, ANYWHERE, block, null);
    block.phis.push({ def, args: new Array(block.preds.length) });
  }
}

function passPhiArguments(selector: Selector, source: Block): void {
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

function selectBlock(selector: Selector, source: Block): void {
  const { insts } = source;
  const { values } = selector;
  selector.location = source.terminator.location;
  selector.defineLoopConstants();
  passPhiArguments(selector, source);
  for (let index = insts.length - 1; index >= 0; index--) {
    const inst = insts[index];
    const wanted = values[inst.id];
    selector.root = inst;
    selector.location = inst.location;
    if (inst.type === Ty.Void) selectEffect(selector, inst);
    else if (inst.op === Op.PtrAdd) selectPointer(selector, inst, wanted?.constant === null ? wanted : undefined);
    else if (wanted === undefined) {
      if (canTrap(inst)) selectDivision(selector, inst);
    } else if (inst.op === Op.Result) {
      const call = inst.args[0].id;
      selector.results.set(call, [inst, ...(selector.results.get(call) ?? [])]);
    } else if (isChoice(selector, inst)) {
      const end = index + 1;
      while (index > 0 && isChoice(selector, insts[index - 1]) && insts[index - 1].args[0] === inst.args[0]) index--;
      selectChoices(selector, insts.slice(index, end));
    } else if (wanted.constant === null) selector.bind(wanted, selectValue(selector, inst));
    selector.flush();
  }
}

function canTrap({ op, args }: Inst): boolean {
  return op >= Op.SDiv && op <= Op.URem && (args[1].op !== Op.Const || args[1].imm === 0 || args[1].imm === -1);
}

/** Whether it is a `Select` that goes by the flags. */
function isChoice(selector: Selector, inst: Inst): boolean {
  return inst.op === Op.Select && !isVector(inst.type) && !floats.isFloatBlend(selector, inst);
}

function selectEffect(selector: Selector, inst: Inst): void {
  switch (inst.op) {
    case Op.Store:
      selectStore(selector, inst);
      break;
    case Op.Copy:
      selectCopy(selector, inst);
      break;
    case Op.Fill:
      selectFill(selector, inst);
      break;
    case Op.Check:
      selectCheck(selector, inst);
      break;
    case Op.Jump:
      selector.add(forms.jump);
      break;
    case Op.Branch:
      selector.addConditional(forms.branch, selectCondition(selector, inst.args[0]));
      break;
    case Op.Switch:
      selectSwitch(selector, inst);
      break;
    case Op.Return:
      selectReturn(selector, inst);
      break;
    case Op.Trap:
      selector.add(forms.trap).target = selector.unit.trap(inst.imm);
      break;
    default:
      selectCall(selector, inst);
  }
}

function selectValue(selector: Selector, inst: Inst): Value {
  const { op } = inst;
  const vector = isVector(inst.type);
  if (op <= Op.ULe && vector) return (op < Op.Eq ? selectVectorArithmetic : selectVectorComparison)(selector, inst);
  if (op >= Op.SDiv && op <= Op.URem) return selectDivision(selector, inst);
  if (op <= Op.Xor) return selectSum(selector, inst) ?? integers.selectArithmetic(selector, inst);
  if (op <= Op.RotL) return integers.selectShift(selector, inst);
  if (op >= Op.FAdd && op <= Op.FSqrt) return floats.selectFloatArithmetic(selector, inst);
  if (op >= Op.Eq && op <= Op.FLe) return vector ? floats.floatMask(selector, inst) : selectComparison(selector, inst);
  switch (op) {
    case Op.Load:
      return load(selector, inst.type, accessedPlace(selector, inst));
    case Op.ZExt:
    case Op.SExt:
      return integers.selectExtension(selector, inst);
    case Op.Clz:
    case Op.Ctz:
      return integers.selectBitCount(selector, inst);
    case Op.ByteSwap:
      return integers.selectByteSwap(selector, inst);
    case Op.SToF:
    case Op.UToF:
      return floats.selectToFloat(selector, inst);
    case Op.FToS:
    case Op.FToU:
      return floats.selectToInteger(selector, inst);
    case Op.FResize:
      return floats.selectResize(selector, inst);
    case Op.Bitcast:
      return floats.selectBitcast(selector, inst);
    case Op.Select:
      return floats.isFloatBlend(selector, inst)
        ? floats.selectFloatBlend(selector, inst)
        : selectVectorBlend(selector, inst);
    case Op.Splat:
      return lanes.splat(selector, inst.args[0]);
    case Op.Lane:
      return lanes.selectLane(selector, inst);
    case Op.Narrow:
      return lanes.selectNarrow(selector, inst);
    default:
      return lanes.selectWiden(selector, inst);
  }
}
