/** What each scalar operation computes. Constant folding and the interpreter share it. Values are as `Inst.value`. */
import { bitsToFloat, floatToBits } from "./ir.ts";
import { OPS, Op } from "./opcodes.ts";
import { TrapCode } from "./runtime.ts";
import { bitsOf, Ty } from "./types.ts";

/** The low bits of `value` in the form of `Inst.value`. */
export function wrap(type: Ty, value: bigint): bigint {
  return type === Ty.I1 ? value & 1n : BigInt.asIntN(bitsOf(type), value);
}

export function unsigned(type: Ty, value: bigint): bigint {
  return value >= 0n ? value : BigInt.asUintN(bitsOf(type), value);
}

/** The trap that a division or remainder ends in, if any. */
export function divisionTrap(op: Op, type: Ty, left: bigint, right: bigint): TrapCode | null {
  if (right === 0n) return TrapCode.DivisionByZero;
  const signed = op === Op.SDiv || op === Op.SRem;
  return signed && right === -1n && left === -(1n << BigInt(bitsOf(type) - 1)) ? TrapCode.DivisionOverflow : null;
}

const truth = (holds: boolean): bigint => (holds ? 1n : 0n);

/** `type` is that of the operands. A division must not be one that traps. */
export function evaluateBinary(op: Op, type: Ty, left: bigint, right: bigint): bigint {
  switch (op) {
    case Op.Add:
      return wrap(type, left + right);
    case Op.Sub:
      return wrap(type, left - right);
    case Op.Mul:
      return wrap(type, left * right);
    case Op.UMulHigh:
      return wrap(type, (unsigned(type, left) * unsigned(type, right)) >> 64n);
    case Op.SMulHigh:
      return (left * right) >> 64n;
    case Op.SDiv:
      return left / right;
    case Op.UDiv:
      return wrap(type, unsigned(type, left) / unsigned(type, right));
    case Op.SRem:
      return left % right;
    case Op.URem:
      return wrap(type, unsigned(type, left) % unsigned(type, right));
    case Op.And:
      return left & right;
    case Op.Or:
      return left | right;
    case Op.Xor:
      return left ^ right;
    case Op.Shl:
      return wrap(type, left << shiftCount(type, right));
    case Op.LShr:
      return wrap(type, unsigned(type, left) >> shiftCount(type, right));
    case Op.AShr:
      return left >> shiftCount(type, right);
    case Op.RotL: {
      const shifted = unsigned(type, left) << shiftCount(type, right);
      return wrap(type, shifted | (shifted >> BigInt(bitsOf(type))));
    }
    case Op.Eq:
      return truth(left === right);
    case Op.Ne:
      return truth(left !== right);
    case Op.SLt:
      return truth(left < right);
    case Op.SLe:
      return truth(left <= right);
    case Op.ULt:
      return truth(unsigned(type, left) < unsigned(type, right));
    case Op.ULe:
      return truth(unsigned(type, left) <= unsigned(type, right));
    default:
      return evaluateFloats(op, type, bitsToFloat(type, left), bitsToFloat(type, right));
  }
}

function shiftCount(type: Ty, count: bigint): bigint {
  return count & BigInt(bitsOf(type) - 1);
}

/** An `f64` has over twice the digits of an `f32`, so rounding through it gives the right `f32`. */
function evaluateFloats(op: Op, type: Ty, left: number, right: number): bigint {
  switch (op) {
    case Op.FAdd:
      return floatToBits(type, left + right);
    case Op.FSub:
      return floatToBits(type, left - right);
    case Op.FMul:
      return floatToBits(type, left * right);
    case Op.FDiv:
      return floatToBits(type, left / right);
    case Op.FEq:
      return truth(left === right);
    case Op.FNe:
      return truth(left !== right);
    case Op.FLt:
      return truth(left < right);
    case Op.FLe:
      return truth(left <= right);
    default:
      throw new Error(`'${OPS[op].name}' is not a binary operation`);
  }
}

/** A unary operation, or a conversion between the two types. */
export function evaluateUnary(op: Op, from: Ty, to: Ty, value: bigint): bigint {
  const bits = bitsOf(from);
  switch (op) {
    case Op.Clz:
      return BigInt(value === 0n ? bits : bits - unsigned(from, value).toString(2).length);
    case Op.Ctz:
      return BigInt(value === 0n ? bits : unsigned(from, value & -value).toString(2).length - 1);
    case Op.PopCount:
      return BigInt(unsigned(from, value).toString(2).replaceAll("0", "").length);
    case Op.ByteSwap: {
      let swapped = 0n;
      for (let shift = 0n; shift < bits; shift += 8n) swapped = (swapped << 8n) | ((value >> shift) & 0xffn);
      return wrap(to, swapped);
    }
    case Op.FNeg:
      return wrap(to, value ^ (1n << BigInt(bits - 1)));
    case Op.FAbs:
      return BigInt.asUintN(bits - 1, value);
    case Op.FSqrt:
      return floatToBits(to, Math.sqrt(bitsToFloat(from, value)));
    case Op.ZExt:
      return unsigned(from, value);
    case Op.SExt:
      return from === Ty.I1 ? -value : value;
    case Op.Trunc:
    case Op.Bitcast:
      return wrap(to, value);
    case Op.SToF:
      return integerToFloat(to, value);
    case Op.UToF:
      return integerToFloat(to, unsigned(from, value));
    case Op.FToS:
    case Op.FToU:
      return floatToInteger(to, op === Op.FToS, bitsToFloat(from, value));
    case Op.FResize:
      return floatToBits(to, bitsToFloat(from, value));
    default:
      throw new Error(`'${OPS[op].name}' is not a unary operation`);
  }
}

function integerToFloat(type: Ty, value: bigint): bigint {
  let size = value < 0n ? -value : value;
  // Rounding to an f64 first could make a tie of what is none, so fold the bits that it would lose into one.
  if (type === Ty.F32 && size >> 53n !== 0n && (size & 0xfffn) !== 0n) size = (size & ~0xfffn) | 0x800n;
  return floatToBits(type, Number(value < 0n ? -size : size));
}

function floatToInteger(type: Ty, signed: boolean, value: number): bigint {
  if (Number.isNaN(value)) return 0n;
  const limit = 2 ** (signed ? bitsOf(type) - 1 : bitsOf(type));
  if (value >= limit) return wrap(type, BigInt(limit) - 1n);
  return wrap(type, BigInt(Math.trunc(Math.max(value, signed ? -limit : 0))));
}
