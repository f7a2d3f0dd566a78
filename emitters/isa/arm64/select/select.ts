/** Picks the pattern for each MIR instruction. */
import { type Inst, isVector, OPS, Op, Ty } from "../../../../src/backend/index.ts";
import type { Value } from "../../../codegen/ir.ts";
import { canTrap } from "../../../codegen/select/facts.ts";
import * as forms from "../encode/forms.ts";
import { memoryOf, selectPointer } from "./addresses.ts";
import { selectChoices } from "./choices.ts";
import { isFlagged, selectBranch, selectCheck, selectTruth } from "./conditions.ts";
import { selectDivision } from "./division.ts";
import * as floats from "./floats.ts";
import * as integers from "./integers.ts";
import * as lanes from "./lanes.ts";
import { selectVectorBlend, selectVectorComparison } from "./masks.ts";
import { selectCopy, selectFill } from "./memory.ts";
import type { Selector } from "./selector.ts";
import { selectSwitch } from "./switches.ts";
import { selectVectorArithmetic } from "./vectors.ts";

export function select(selector: Selector, insts: readonly Inst[], index: number): number {
  const inst = insts[index];
  const wanted = selector.values[inst.id];
  let first = index;
  if (inst.type === Ty.Void) selectEffect(selector, inst);
  else if (wanted === undefined) {
    if (canTrap(inst)) selectDivision(selector, inst);
  } else if (isChoice(inst)) {
    while (first > 0 && isChoice(insts[first - 1]) && insts[first - 1].args[0] === inst.args[0]) first--;
    selectChoices(selector, insts.slice(first, index + 1));
  } else if (wanted.constant === null) selector.bind(wanted, selectValue(selector, inst));
  return first;
}

/** Whether it is a `Select` that goes by the flags. */
function isChoice({ op, type }: Inst): boolean {
  return op === Op.Select && !isVector(type);
}

function selectEffect(selector: Selector, inst: Inst): void {
  switch (inst.op) {
    case Op.Store:
      selector.store(inst.args[1].type, memoryOf(selector, inst), selector.value(inst.args[1]));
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
      selectBranch(selector, inst.args[0]);
      break;
    case Op.Switch:
      selectSwitch(selector, inst);
      break;
    default:
      throw new Error(`there is no pattern for ${OPS[inst.op].name}`);
  }
}

function selectValue(selector: Selector, inst: Inst): Value {
  const vector = isVector(inst.type);
  const { shape, name } = OPS[inst.op];
  if (shape === "intBinary" && vector) return selectVectorArithmetic(selector, inst);
  if (shape === "floatBinary" || shape === "floatUnary") return floats.selectFloatArithmetic(selector, inst);
  if (shape === "intCompare" || shape === "floatCompare")
    return (vector ? selectVectorComparison : selectTruth)(selector, inst);
  switch (inst.op) {
    case Op.Add:
    case Op.Sub:
      return integers.selectSum(selector, inst);
    case Op.Mul:
      return integers.selectProduct(selector, inst);
    case Op.And:
    case Op.Or:
    case Op.Xor:
      return (isFlagged(selector, inst) ? selectTruth : integers.selectLogic)(selector, inst);
    case Op.SDiv:
    case Op.UDiv:
    case Op.SRem:
    case Op.URem:
      return selectDivision(selector, inst);
    case Op.Shl:
    case Op.LShr:
    case Op.AShr:
    case Op.RotL:
      return integers.selectShift(selector, inst);
    case Op.Load:
      return selector.load(inst.type, memoryOf(selector, inst));
    case Op.PtrAdd:
      return selectPointer(selector, inst);
    case Op.ZExt:
    case Op.SExt:
      return integers.selectExtension(selector, inst);
    case Op.Clz:
    case Op.Ctz:
      return integers.selectBitCount(selector, inst);
    case Op.PopCount:
      return integers.selectPopulationCount(selector, inst);
    case Op.UMulHigh:
    case Op.SMulHigh:
      return integers.selectHighProduct(selector, inst);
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
      return selectVectorBlend(selector, inst);
    case Op.Splat:
      return lanes.splat(selector, inst.args[0]);
    case Op.Lane:
      return lanes.selectLane(selector, inst);
    case Op.SignBits:
      return lanes.selectSignBits(selector, inst);
    case Op.Narrow:
      return lanes.selectNarrow(selector, inst);
    case Op.ZWiden:
    case Op.SWiden:
      return lanes.selectWiden(selector, inst);
    default:
      throw new Error(`there is no pattern for ${name}`);
  }
}
