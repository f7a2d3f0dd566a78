/** Folding rules for integer comparisons. */
import { evaluateBinary, evaluateUnary, unsigned, wrap } from "../../mir/evaluate.ts";
import type { Inst } from "../../mir/ir.ts";
import { Op } from "../../mir/opcodes.ts";
import { bitsOf, Ty } from "../../mir/types.ts";
import { exponentOf, isConstant } from "../support/insts.ts";
import { hasConstant } from "./arithmetic.ts";
import type { FoldBuilder } from "./builder.ts";

export function foldCompare({ op }: Inst, left: Inst, right: Inst, out: FoldBuilder): Inst | null {
  if (left === right) return truth(op === Op.Eq || op === Op.SLe || op === Op.ULe, out);
  if (left.type === Ty.Ptr) return null;
  if (left.op === right.op && isExtension(left) && left.args[0].type === right.args[0].type) {
    const narrow = narrowed(op, left);
    if (narrow !== null) return out.binary(narrow, left.args[0], right.args[0]);
  }
  if (left.op !== Op.Const && right.op !== Op.Const) return null;
  if (op === Op.Eq || op === Op.Ne) return foldEquality(op, left, right, out);
  if (op === Op.SLe || op === Op.ULe) return makeStrict(op === Op.SLe, left, right, out);
  if (op === Op.ULt) {
    if (isConstant(right, 0) || isConstant(left, -1)) return truth(false, out);
    if (isConstant(right, 1)) return out.withInt(Op.Eq, left, 0);
    if (isConstant(left, 0)) return out.withInt(Op.Ne, right, 0);
  }
  return compareExtension(op, left, right, out);
}

const truth = (holds: boolean, out: FoldBuilder): Inst => out.func.int(Ty.I1, holds ? 1 : 0);
const isExtension = (inst: Inst): boolean => inst.op === Op.ZExt || inst.op === Op.SExt;

/** The comparison to make of the values before they were extended. */
function narrowed(op: Op, extension: Inst): Op | null {
  if (op === Op.Eq || op === Op.Ne) return op;
  if (extension.args[0].type === Ty.I1) return null;
  if (extension.op === Op.SExt) return op;
  return op === Op.SLt ? Op.ULt : op === Op.SLe ? Op.ULe : op;
}

function makeStrict(signed: boolean, left: Inst, right: Inst, out: FoldBuilder): Inst {
  const least = signed ? -(1n << BigInt(bitsOf(left.type) - 1)) : 0n;
  const op = signed ? Op.SLt : Op.ULt;
  if (right.op === Op.Const) {
    return right.value === ~least ? truth(true, out) : out.binary(op, left, out.withInt(Op.Add, right, 1));
  }
  return left.value === least ? truth(true, out) : out.binary(op, out.withInt(Op.Add, left, -1), right);
}

/** One side is a constant. */
function compareExtension(op: Op, left: Inst, right: Inst, out: FoldBuilder): Inst | null {
  const constantOnRight = right.op === Op.Const;
  const wide = constantOnRight ? left : right;
  if (!isExtension(wide)) return null;
  const bound = constantOnRight ? right : left;
  const value = wide.args[0];
  const narrow = narrowed(op, wide);
  if (evaluateUnary(wide.op, value.type, wide.type, wrap(value.type, bound.value)) === bound.value) {
    if (narrow === null) return null;
    const small = out.func.constant(value.type, bound.value);
    return constantOnRight ? out.binary(narrow, value, small) : out.binary(narrow, small, value);
  }
  // The constant lies outside the extension's values, so all of them compare as 0 does, if they are in one piece.
  if (wide.op === Op.SExt && op === Op.ULt) return null;
  const [first, second] = constantOnRight ? [0n, bound.value] : [bound.value, 0n];
  return truth(evaluateBinary(op, wide.type, first, second) === 1n, out);
}

function foldEquality(op: Op, left: Inst, right: Inst, out: FoldBuilder): Inst | null {
  if (left.type === Ty.I1) return (op === Op.Eq) === (right.imm === 1) ? left : out.withInt(Op.Xor, left, 1);
  if (left.op === Op.Select && left.args[1].op === Op.Const && left.args[2].op === Op.Const) {
    return out.emit(Op.Select, Ty.I1, [
      left.args[0],
      out.binary(op, left.args[1], right),
      out.binary(op, left.args[2], right),
    ]);
  }
  if (right.imm === 0) {
    if (left.op === Op.Sub || left.op === Op.Xor) return out.binary(op, left.args[0], left.args[1]);
    if (hasConstant(left, Op.URem) && left.args[1].imm !== 0) return testDivisible(op, left.args[0], left.args[1], out);
    if (left.op === Op.SRem && left.args[1].imm > 0 && exponentOf(left.args[1]) > 0) {
      return out.binary(op, out.binary(Op.URem, left.args[0], left.args[1]), right);
    }
  }
  return compareExtension(op, left, right, out);
}

/**
 * With the divisor as `odd << twos`, multiplying by the inverse of `odd` maps its multiples onto the least numbers,
 * and the rotation moves any low bit that should be 0 to the top (Granlund and Montgomery, 1994).
 */
function testDivisible(op: Op, value: Inst, divisor: Inst, out: FoldBuilder): Inst {
  const { type } = value;
  const whole = unsigned(type, divisor.value);
  const twos = evaluateUnary(Op.Ctz, type, type, divisor.value);
  const odd = whole >> twos;
  let inverse = odd;
  for (let goodBits = 3; goodBits < bitsOf(type); goodBits *= 2) inverse = wrap(type, inverse * (2n - odd * inverse));
  const scaled = out.binary(Op.Mul, value, out.func.constant(type, inverse));
  const turned = out.withInt(Op.RotL, scaled, -Number(twos));
  const largest = out.func.constant(type, unsigned(type, -1n) / whole);
  return op === Op.Eq ? out.binary(Op.ULe, turned, largest) : out.binary(Op.ULt, largest, turned);
}
