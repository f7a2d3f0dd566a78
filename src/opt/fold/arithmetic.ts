/** Folding rules for sums, products and quotients. */
import { unsigned } from "../../mir/evaluate.ts";
import type { Inst } from "../../mir/ir.ts";
import { Op } from "../../mir/opcodes.ts";
import { bitsOf } from "../../mir/types.ts";
import { exponentOf, isConstant } from "../support/insts.ts";
import type { FoldBuilder } from "./builder.ts";

export function foldArithmetic(inst: Inst, left: Inst, right: Inst, out: FoldBuilder): Inst | null {
  switch (inst.op) {
    case Op.Add:
      return foldAdd(left, right, out);
    case Op.Sub:
      return foldSub(left, right, out);
    case Op.Mul:
      return right.op === Op.Const ? foldMul(left, right, out) : null;
    default:
      return right.op === Op.Const ? foldDivision(inst.op, left, right, out) : null;
  }
}

export function hasConstant(inst: Inst, op: Op): boolean {
  return inst.op === op && inst.args[1].op === Op.Const;
}

function foldAdd(left: Inst, right: Inst, out: FoldBuilder): Inst | null {
  if (right.op === Op.Const) {
    if (right.imm === 0) return left;
    if (hasConstant(left, Op.Add)) return out.binary(Op.Add, left.args[0], out.binary(Op.Add, left.args[1], right));
    if (left.op !== Op.Sub || left.args[0].op !== Op.Const) return null;
    return out.binary(Op.Sub, out.binary(Op.Add, left.args[0], right), left.args[1]);
  }
  return addToDifference(left, right, out) ?? addToDifference(right, left, out);
}

function addToDifference(difference: Inst, term: Inst, out: FoldBuilder): Inst | null {
  if (difference.op !== Op.Sub) return null;
  if (difference.args[1] === term) return difference.args[0];
  return isConstant(difference.args[0], 0) ? out.binary(Op.Sub, term, difference.args[1]) : null;
}

function foldSub(left: Inst, right: Inst, out: FoldBuilder): Inst | null {
  if (right.op === Op.Const) return out.binary(Op.Add, left, out.func.constant(right.type, -right.value));
  if (left === right) return out.func.int(left.type, 0);
  if (left.op === Op.Add) {
    if (left.args[0] === right) return left.args[1];
    if (left.args[1] === right) return left.args[0];
    if (right.op === Op.Add && left.args[0] === right.args[0]) return out.binary(Op.Sub, left.args[1], right.args[1]);
  }
  if (left.op === Op.Const && hasConstant(right, Op.Add)) {
    return out.binary(Op.Sub, out.binary(Op.Sub, left, right.args[1]), right.args[0]);
  }
  if (right.op !== Op.Sub) return null;
  if (right.args[0] === left) return right.args[1];
  return isConstant(right.args[0], 0) ? out.binary(Op.Add, left, right.args[1]) : null;
}

function foldMul(left: Inst, right: Inst, out: FoldBuilder): Inst | null {
  if (right.imm === 0) return right;
  if (right.imm === -1) return out.binary(Op.Sub, out.func.int(left.type, 0), left);
  if (hasConstant(left, Op.Mul)) return out.binary(Op.Mul, left.args[0], out.binary(Op.Mul, left.args[1], right));
  const exponent = exponentOf(right);
  return exponent < 0 ? null : out.withInt(Op.Shl, left, exponent);
}

function foldDivision(op: Op, left: Inst, right: Inst, out: FoldBuilder): Inst | null {
  if (right.imm === 0) return null;
  if (right.imm === 1) return op === Op.SDiv || op === Op.UDiv ? left : out.func.int(left.type, 0);
  if (op === Op.SDiv || op === Op.SRem) return null;
  const exponent = exponentOf(right);
  if (exponent >= 0) {
    if (op === Op.UDiv) return out.withInt(Op.LShr, left, exponent);
    return out.binary(Op.And, left, out.withInt(Op.Add, right, -1));
  }
  if (op !== Op.UDiv || !hasConstant(left, Op.UDiv) || left.args[1].imm === 0) return null;
  const product = unsigned(left.type, left.args[1].value) * unsigned(left.type, right.value);
  if (product >> BigInt(bitsOf(left.type)) !== 0n) return out.func.int(left.type, 0);
  return out.binary(Op.UDiv, left.args[0], out.func.constant(left.type, product));
}
