/** Picks the pattern for each MIR instruction. */
import { type Inst, isVector, OPS, Op, Ty } from "../../../../src/backend/index.ts";
import type { Value } from "../../../codegen/ir.ts";
import { canTrap } from "../../../codegen/select/facts.ts";
import * as forms from "../encode/forms.ts";
import { memoryOf } from "./addresses.ts";
import * as bits from "./bits.ts";
import { selectBitManipulation } from "./bmi.ts";
import { selectCheck, selectChoices, selectComparison, selectCondition } from "./conditions.ts";
import { selectDivision, selectHighProduct } from "./division.ts";
import * as floats from "./floats.ts";
import * as integers from "./integers.ts";
import * as lanes from "./lanes.ts";
import { selectVectorBlend, selectVectorComparison } from "./masks.ts";
import { selectCopy, selectFill, selectPointer, selectStore } from "./memory.ts";
import type { Selector } from "./selector.ts";
import { selectSum } from "./sums.ts";
import { selectSwitch } from "./switches.ts";
import { selectVectorArithmetic } from "./vectors.ts";

export function select(selector: Selector, insts: readonly Inst[], index: number): number {
  const inst = insts[index];
  const wanted = selector.values[inst.id];
  let first = index;
  if (inst.type === Ty.Void) selectEffect(selector, inst);
  else if (inst.op === Op.PtrAdd) selectPointer(selector, inst, wanted?.constant === null ? wanted : undefined);
  else if (wanted === undefined) {
    if (canTrap(inst)) selectDivision(selector, inst);
  } else if (isChoice(selector, inst)) {
    while (first > 0 && isChoice(selector, insts[first - 1]) && insts[first - 1].args[0] === inst.args[0]) first--;
    selectChoices(selector, insts.slice(first, index + 1));
  } else if (wanted.constant === null) selector.bind(wanted, selectValue(selector, inst));
  return first;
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
    default:
      throw new Error(`there is no pattern for ${OPS[inst.op].name}`);
  }
}

function selectValue(selector: Selector, inst: Inst): Value {
  const vector = isVector(inst.type);
  const { shape, name } = OPS[inst.op];
  if (shape === "intBinary" && vector) return selectVectorArithmetic(selector, inst);
  if (shape === "floatBinary" || shape === "floatUnary") return floats.selectFloatArithmetic(selector, inst);
  if (shape === "intCompare") return (vector ? selectVectorComparison : selectComparison)(selector, inst);
  if (shape === "floatCompare") return (vector ? floats.floatMask : selectComparison)(selector, inst);
  switch (inst.op) {
    case Op.Add:
    case Op.Sub:
      return (
        bits.selectHighestBit(selector, inst) ?? selectSum(selector, inst) ?? integers.selectArithmetic(selector, inst)
      );
    case Op.And:
    case Op.Xor:
      return selectBitManipulation(selector, inst) ?? integers.selectArithmetic(selector, inst);
    case Op.Mul:
    case Op.Or:
      return integers.selectArithmetic(selector, inst);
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
    case Op.ZExt:
    case Op.SExt:
      return integers.selectExtension(selector, inst);
    case Op.Clz:
    case Op.Ctz:
      return bits.selectZeroCount(selector, inst);
    case Op.PopCount:
      return bits.selectPopulationCount(selector, inst);
    case Op.ByteSwap:
      return bits.selectByteSwap(selector, inst);
    case Op.UMulHigh:
    case Op.SMulHigh:
      return selectHighProduct(selector, inst);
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
      return lanes.splat(selector, inst.args[0], selector.classOf(inst.type));
    case Op.Lane:
      return lanes.selectLane(selector, inst);
    case Op.SignBits:
      return lanes.selectSignBits(selector, inst);
    case Op.Narrow:
      return lanes.selectNarrow(selector, inst);
    case Op.ZWiden:
    case Op.SWiden:
      return lanes.widen(selector, inst, inst.op === Op.SWiden);
    default:
      throw new Error(`there is no pattern for ${name}`);
  }
}
