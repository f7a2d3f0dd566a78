/** Joins two tests of one value against constants, such as `'0' <= c && c <= '9'`, into one comparison. */
import type { Inst } from "../../mir/ir.ts";
import { Op } from "../../mir/opcodes.ts";
import { bitsOf, isInteger, Ty } from "../../mir/types.ts";
import { isIntCompare } from "../support/insts.ts";
import { hasConstant } from "./arithmetic.ts";
import type { FoldBuilder } from "./builder.ts";

/** `length` values from `start` upwards, wrapping around. */
interface Interval {
  readonly start: bigint;
  readonly length: bigint;
}

/** The value that a comparison tests against a constant, before any constant is added to it. */
export function testedValue(test: Inst): Inst | null {
  if (!isIntCompare(test.op) || test.op === Op.ULe || test.op === Op.SLe) return null;
  const left = test.args[0];
  const right = test.args[1];
  const value = right.op === Op.Const ? left : left.op === Op.Const ? right : null;
  if (value === null || !isInteger(value.type) || value.type === Ty.I1) return null;
  return hasConstant(value, Op.Add) ? value.args[0] : value;
}

/** The tested values for which it holds. */
export function intervalOf({ op, args }: Inst, modulus: bigint): Interval {
  const constantOnRight = args[1].op === Op.Const;
  const [value, { value: bound }] = constantOnRight ? args : [args[1], args[0]];
  const shift = hasConstant(value, Op.Add) ? value.args[1].value : 0n;
  if (op === Op.Eq) return { start: bound - shift, length: 1n };
  if (op === Op.Ne) return { start: bound + 1n - shift, length: modulus - 1n };
  const least = op === Op.SLt ? modulus / 2n : 0n;
  const below = (bound - least) & (modulus - 1n);
  return constantOnRight
    ? { start: least - shift, length: below }
    : { start: bound + 1n - shift, length: modulus - 1n - below };
}

function intersect(first: Interval, second: Interval, modulus: bigint): Interval | null {
  const from = (second.start - first.start) & (modulus - 1n);
  const to = from + second.length;
  const clip = (end: bigint): bigint => (end < first.length ? end : first.length);
  if (to <= modulus) return { start: second.start, length: clip(to) > from ? clip(to) - from : 0n };
  return from >= first.length ? { start: first.start, length: clip(to - modulus) } : null;
}

/** The values that pass both tests, or fail one where its flag is false. Null unless they are one interval. */
export function commonInterval(first: Inst, firstHolds: boolean, second: Inst, secondHolds: boolean): Interval | null {
  const value = testedValue(first);
  if (value === null || value !== testedValue(second)) return null;
  const modulus = 1n << BigInt(bitsOf(value.type));
  const side = (test: Inst, holds: boolean): Interval => {
    const { start, length } = intervalOf(test, modulus);
    return holds ? { start, length } : { start: start + length, length: modulus - length };
  };
  const common = intersect(side(first, firstHolds), side(second, secondHolds), modulus);
  return common === null || common.length === modulus ? null : common;
}

/** `op` is `And` or `Or`. */
export function combineTests(op: Op, first: Inst, second: Inst, out: FoldBuilder): Inst | null {
  const both = op === Op.And;
  const common = commonInterval(first, both, second, both);
  if (common === null) return null;
  const value = testedValue(first) as Inst;
  const offset = out.binary(Op.Add, value, out.func.constant(value.type, -common.start));
  const length = out.func.constant(value.type, common.length);
  return both ? out.binary(Op.ULt, offset, length) : out.binary(Op.ULe, length, offset);
}
