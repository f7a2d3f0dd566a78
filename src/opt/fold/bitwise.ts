/** Folding rules for logic, shifts and rotations. */
import type { Inst } from "../../mir/ir.ts";
import { OPS, Op } from "../../mir/opcodes.ts";
import { bitsOf, Ty } from "../../mir/types.ts";
import { isAllOnes, isConstant, isIntCompare, opposite } from "../support/insts.ts";
import { hasConstant } from "./arithmetic.ts";
import type { FoldBuilder } from "./builder.ts";
import { combineTests } from "./intervals.ts";
import { asPermutation, foldRotationCount } from "./permutations.ts";

export function isNegation(inst: Inst): boolean {
  return inst.op === Op.Xor && inst.type === Ty.I1 && isConstant(inst.args[1], 1);
}

export function foldLogic(inst: Inst, left: Inst, right: Inst, out: FoldBuilder): Inst | null {
  const { op, type } = inst;
  if (right.op === Op.Const) return foldMask(op, left, right, out);
  if (left === right) return op === Op.Xor ? out.func.int(type, 0) : left;
  if (type === Ty.I1) return op === Op.Xor ? null : combineTests(op, left, right, out);
  return joinSignBits(op, left, right, out) ?? (op === Op.And ? null : asPermutation(inst, out));
}

/** Joins the vectors instead, since moving their bits out is the dear part. De Morgan's laws carry a negation along. */
function joinSignBits(op: Op, left: Inst, right: Inst, out: FoldBuilder): Inst | null {
  if (left.op === Op.SignBits && right.op === Op.SignBits) {
    return out.emit(Op.SignBits, Ty.I32, [out.binary(op, left.args[0], right.args[0])]);
  }
  if (op === Op.Xor || !negatesSignBits(left) || !negatesSignBits(right)) return null;
  return out.binary(Op.Xor, out.binary(op === Op.And ? Op.Or : Op.And, left.args[0], right.args[0]), left.args[1]);
}

function negatesSignBits({ op, args }: Inst): boolean {
  return op === Op.Xor && args[0].op === Op.SignBits && isConstant(args[1], 0xffff);
}

function foldMask(op: Op, left: Inst, mask: Inst, out: FoldBuilder): Inst | null {
  if (mask.imm === 0) return op === Op.And ? mask : left;
  if (hasConstant(left, op)) return out.binary(op, left.args[0], out.binary(op, left.args[1], mask));
  if (!isAllOnes(mask)) return null;
  if (op !== Op.Xor) return op === Op.And ? left : mask;
  if (isIntCompare(left.op)) return out.binary(opposite(left.op), left.args[1], left.args[0]);
  if (left.op !== Op.FEq && left.op !== Op.FNe) return null;
  return out.binary(left.op === Op.FEq ? Op.FNe : Op.FEq, left.args[0], left.args[1]);
}

export function foldShift({ op }: Inst, left: Inst, right: Inst, out: FoldBuilder): Inst | null {
  const width = bitsOf(left.type);
  if (isConstant(left, 0)) return left;
  if (right.op !== Op.Const) {
    // The shift masks its count itself.
    if (right.op === Op.And && isConstant(right.args[1], width - 1)) return out.binary(op, left, right.args[0]);
    return op === Op.RotL ? foldRotationCount(left, right, out) : null;
  }
  const count = right.imm;
  if (count < 0 || count >= width) return out.withInt(op, left, Number(right.value & BigInt(width - 1)));
  if (count === 0) return left;
  if (OPS[left.op].group !== "shift" || left.args[1].op !== Op.Const) return null;
  const inner = Number(left.args[1].value & BigInt(width - 1));
  if (left.op === op) {
    if (inner + count < width || op === Op.RotL) return out.withInt(op, left.args[0], inner + count);
    return op === Op.AShr ? out.withInt(op, left.args[0], width - 1) : out.func.int(left.type, 0);
  }
  const undoes = (op === Op.Shl && left.op === Op.LShr) || (op === Op.LShr && left.op === Op.Shl);
  if (!undoes || inner !== count) return null;
  return out.binary(Op.And, left.args[0], out.binary(op, out.func.int(left.type, -1), right));
}
