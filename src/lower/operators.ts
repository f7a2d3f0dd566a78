/** Zero's operators and casts on values that are already computed. */
import type { ArithmeticOp, CompareOp } from "../check/program.ts";
import type { Type } from "../check/types.ts";
import type { Inst } from "../mir/ir.ts";
import { Op } from "../mir/opcodes.ts";
import { bitsOf, isFloat, Ty } from "../mir/types.ts";
import type { ModuleLowering } from "./module.ts";
import type { SsaBuilder } from "./ssa-builder.ts";

export function isSigned(type: Type): boolean {
  return type.kind === "int" && type.signed;
}

export function integerArithmetic(
  builder: SsaBuilder,
  op: ArithmeticOp,
  signed: boolean,
  left: Inst,
  right: Inst,
): Inst {
  switch (op) {
    case "+":
    case "+%":
      return builder.binary(Op.Add, left, right);
    case "+|":
      return saturatingAdd(builder, signed, left, right);
    case "-":
      return builder.binary(Op.Sub, left, right);
    case "*":
      return builder.binary(Op.Mul, left, right);
    case "/":
      return builder.binary(signed ? Op.SDiv : Op.UDiv, left, right);
    case "%":
      return builder.binary(signed ? Op.SRem : Op.URem, left, right);
    case "&":
      return builder.binary(Op.And, left, right);
    case "|":
      return builder.binary(Op.Or, left, right);
    case "^":
      return builder.binary(Op.Xor, left, right);
    // Narrowing the count keeps it modulo the width.
    case "<<":
      return builder.binary(Op.Shl, left, builder.resize(right, left.type, false));
    case ">>":
      return builder.binary(signed ? Op.AShr : Op.LShr, left, builder.resize(right, left.type, false));
  }
}

function saturatingAdd(builder: SsaBuilder, signed: boolean, left: Inst, right: Inst): Inst {
  const { type } = left;
  const sum = builder.binary(Op.Add, left, right);
  if (!signed) return builder.select(builder.binary(Op.ULt, sum, left), builder.int(type, -1), sum);
  // The sum overflowed if its sign differs from that of both operands, and then the limit has their sign.
  const differs = builder.binary(Op.And, builder.binary(Op.Xor, left, sum), builder.binary(Op.Xor, right, sum));
  const sign = builder.binary(Op.AShr, left, builder.int(type, bitsOf(type) - 1));
  const limit = builder.binary(Op.Xor, sign, builder.func.constant(type, (1n << BigInt(bitsOf(type) - 1)) - 1n));
  return builder.select(builder.binary(Op.SLt, differs, builder.int(type, 0)), limit, sum);
}

export function floatArithmetic(
  module: ModuleLowering,
  builder: SsaBuilder,
  op: ArithmeticOp,
  left: Inst,
  right: Inst,
): Inst {
  if (op !== "%") {
    return builder.binary(op === "+" ? Op.FAdd : op === "-" ? Op.FSub : op === "*" ? Op.FMul : Op.FDiv, left, right);
  }
  // A remainder is exact, so that of two `f32` loses nothing on its way through `f64`.
  const operands = [left, right].map((operand) => convert(builder, operand, false, Ty.F64, false));
  const [remainder] = builder.call(module.library("_operators", "remainder"), operands);
  return convert(builder, remainder, false, left.type, false);
}

export function compare(builder: SsaBuilder, op: CompareOp, signed: boolean, left: Inst, right: Inst): Inst {
  const float = isFloat(left.type);
  if (op === "==") return builder.binary(float ? Op.FEq : Op.Eq, left, right);
  if (op === "!=") return builder.binary(float ? Op.FNe : Op.Ne, left, right);
  const less = float ? Op.FLt : signed ? Op.SLt : Op.ULt;
  const lessOrEqual = float ? Op.FLe : signed ? Op.SLe : Op.ULe;
  if (op === "<" || op === "<=") return builder.binary(op === "<" ? less : lessOrEqual, left, right);
  return builder.binary(op === ">" ? less : lessOrEqual, right, left);
}

export function negate(builder: SsaBuilder, operand: Inst): Inst {
  if (isFloat(operand.type)) return builder.unary(Op.FNeg, operand.type, operand);
  return builder.binary(Op.Sub, builder.int(operand.type, 0), operand);
}

/** `value as T` */
export function convert(builder: SsaBuilder, value: Inst, fromSigned: boolean, to: Ty, toSigned: boolean): Inst {
  if (value.type === to) return value;
  if (isFloat(value.type)) return builder.unary(isFloat(to) ? Op.FResize : toSigned ? Op.FToS : Op.FToU, to, value);
  return isFloat(to) ? builder.unary(fromSigned ? Op.SToF : Op.UToF, to, value) : builder.resize(value, to, fromSigned);
}
