/** The `And`s and `Xor`s that BMI1 and BMI2 do in one instruction, together with an operand's work. */
import { bitsOf, type Inst, Op, Ty } from "../../../../src/backend/index.ts";
import type { Value } from "../../../codegen/ir.ts";
import { isConstant } from "../../../codegen/select/facts.ts";
import * as op from "../assemble/opcodes.ts";
import type { Selector } from "./selector.ts";

/** Null if no pattern fits. */
export function selectBitManipulation(selector: Selector, inst: Inst): Value | null {
  if (!selector.hasAvx2 || inst.type < Ty.I32) return null;
  const [left, right] = inst.args;
  return withMask(selector, inst, left, right) ?? withMask(selector, inst, right, left);
}

function withMask(selector: Selector, inst: Inst, value: Inst, mask: Inst): Value | null {
  if (!selector.isOwned(mask, mask.op) || value.op === Op.Const) return null;
  const size = selector.resultSize(inst);
  const [first, second] = mask.args;
  const isLessOne = mask.op === Op.Add && isConstant(second, -1);
  if (isLessOne && first === value)
    return selector.modify(inst.op === Op.And ? op.BLSR : op.BLSMSK, size, selector.value(value));
  if (inst.op !== Op.And) return null;
  if (mask.op === Op.Sub && isConstant(first, 0) && second === value)
    return selector.modify(op.BLSI, size, selector.value(value));
  if (mask.op === Op.Xor && isConstant(second, -1))
    return selector.binary(op.ANDN, size, selector.value(first), selector.value(value));
  if (!isLessOne || !selector.isOwned(first, Op.Shl) || !isConstant(first.args[0], 1)) return null;
  // Unlike a shift, it does not take its count modulo the width.
  const count = selector.value(selector.unmaskedCount(first.args[1]));
  return selector.binary(
    op.BZHI,
    size,
    selector.modify(op.AND_IMM, 4, count, bitsOf(inst.type) - 1),
    selector.value(value),
  );
}
