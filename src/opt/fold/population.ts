/**
 * Idiom recognition for the parallel population count (Hacker's Delight, 5-1), which sums neighbouring fields of 1, 2,
 * 4 and more bits, and for the counts of leading and trailing zeros that are written with one (5-3 and 5-4).
 */
import { unsigned } from "../../mir/evaluate.ts";
import type { Inst } from "../../mir/ir.ts";
import { Op } from "../../mir/opcodes.ts";
import { bitsOf, Ty } from "../../mir/types.ts";
import { isAllOnes, isConstant } from "../support/insts.ts";
import { hasConstant } from "./arithmetic.ts";
import type { FoldBuilder } from "./builder.ts";

/** Every other field of `field` bits, from the lowest: 0x55..., 0x33..., 0x0f... */
export function repeatedField(field: number, width: number): bigint {
  return ((1n << BigInt(width)) - 1n) / ((1n << BigInt(field)) + 1n);
}

/** For an `LShr`, an `And` or an `Add`: each of them ends one way of writing it. */
export function asPopulationCount(inst: Inst, out: FoldBuilder): Inst | null {
  const { op, type, args } = inst;
  if (type === Ty.I1) return null;
  const width = bitsOf(type);
  let counted: Inst | null = null;
  if (op === Op.LShr) {
    const sumsBytes =
      isConstant(args[1], width - 8) && hasMask(args[0], Op.Mul, () => BigInt.asUintN(width, 0x0101010101010101n));
    counted = sumsBytes ? countedIn(args[0].args[0], 8) : null;
  } else if (op === Op.And && args[0].op === Op.Add && args[1].op === Op.Const) {
    counted = countedIn(inst, width) ?? countedInLowByte(args[0], args[1]);
  } else if (op === Op.Add && (args[0].op === Op.And || args[1].op === Op.And)) counted = countedIn(inst, width);
  return counted && out.emit(Op.PopCount, type, [counted]);
}

function hasMask(inst: Inst, op: Op, mask: () => bigint): boolean {
  return hasConstant(inst, op) && unsigned(inst.type, inst.args[1].value) === mask();
}

function unshifted(inst: Inst | null, count: number): Inst | null {
  return inst !== null && inst.op === Op.LShr && isConstant(inst.args[1], count) ? inst.args[0] : null;
}

/** The `x` of `x & 0x55...`, or of the mask for wider fields. */
function unmasked(inst: Inst, field: number): Inst | null {
  return hasMask(inst, Op.And, () => repeatedField(field, bitsOf(inst.type))) ? inst.args[0] : null;
}

/** The `x` of `x op (x >> count)`, in either order. */
function withItsShift({ op, args }: Inst, join: Op, count: number): Inst | null {
  if (op !== join) return null;
  return unshifted(args[0], count) === args[1] ? args[1] : unshifted(args[1], count) === args[0] ? args[0] : null;
}

/** The value whose ones are counted in each field of `field` bits of `sums`, if there is one. */
function countedIn(sums: Inst, field: number): Inst | null {
  if (field === 1) return sums;
  const half = field / 2;
  const { op, args } = sums;
  let halves: Inst | null = null;
  if (op === Op.Sub && half === 1) halves = unshifted(unmasked(args[1], 1), 1) === args[0] ? args[0] : null;
  else if (op === Op.Add) halves = fromBothHalves(args[0], args[1], half) ?? fromBothHalves(args[1], args[0], half);
  // From 4 bits on a half can hold the sum of two, so one mask after the sum will do.
  else if (op === Op.And && half >= 4) {
    halves = withItsShift(args[0], Op.Add, half);
    if (halves !== null && unmasked(sums, half) === null) return null;
  }
  return halves && countedIn(halves, half);
}

/** The `x` of `(x & mask) + (x >> half & mask)`. The topmost half needs no mask. */
function fromBothHalves(low: Inst, high: Inst, half: number): Inst | null {
  const isLast = 2 * half === bitsOf(low.type);
  const halves = unshifted(isLast && high.op === Op.LShr ? high : unmasked(high, half), half);
  return halves !== null && unmasked(low, half) === halves ? halves : null;
}

/** No byte can overflow, so the sums from 8 bits on may go without masks if the last keeps only the low byte. */
function countedInLowByte(sum: Inst, mask: Inst): Inst | null {
  const width = bitsOf(sum.type);
  if (mask.imm < 0 || mask.imm > 0xff || (~mask.imm & (2 * width - 1)) !== 0) return null;
  let sums: Inst | null = sum;
  for (let half = width / 2; half >= 8 && sums !== null; half /= 2) sums = withItsShift(sums, Op.Add, half);
  return sums && countedIn(sums, 8);
}

export function foldPopulationCount(value: Inst, out: FoldBuilder): Inst | null {
  const { op, type, args } = value;
  if (op === Op.ZExt && args[0].type !== Ty.I1) return out.resize(out.emit(Op.PopCount, args[0].type, [args[0]]), type);
  const below = belowLowestBit(value);
  if (below !== null) return out.emit(Op.Ctz, type, [below]);
  const inverted = op === Op.Xor && isAllOnes(args[1]);
  const smeared = smearedRight(inverted ? args[0] : value);
  if (smeared === null) return null;
  const zeros = out.emit(Op.Clz, type, [smeared]);
  return inverted ? zeros : out.binary(Op.Sub, out.func.int(type, bitsOf(type)), zeros);
}

/** The `x` of `~x & (x - 1)` or `(x & -x) - 1`, which have ones for its trailing zeros. */
function belowLowestBit(inst: Inst): Inst | null {
  const withAllOnes = ({ op, args }: Inst, join: Op): Inst | null =>
    op === join && isAllOnes(args[1]) ? args[0] : null;
  const lowest = withAllOnes(inst, Op.Add);
  const { op, args } = lowest ?? inst;
  if (op !== Op.And) return null;
  for (const [one, other] of [args, args.toReversed()]) {
    if (lowest !== null) {
      if (other.op === Op.Sub && isConstant(other.args[0], 0) && other.args[1] === one) return one;
    } else if (withAllOnes(one, Op.Xor) !== null && withAllOnes(other, Op.Add) === one.args[0]) return one.args[0];
  }
  return null;
}

/** The value whose highest one has been copied into every bit below it. */
function smearedRight(inst: Inst): Inst | null {
  let value: Inst | null = inst;
  for (let count = bitsOf(inst.type) / 2; count >= 1 && value !== null; count /= 2)
    value = withItsShift(value, Op.Or, count);
  return value;
}
