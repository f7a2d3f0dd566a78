/** Arithmetic on integer vectors. SSE2 lacks many operations at some widths, and AVX2 a few, which are built from others. */
import { type Inst, Op } from "../../../../src/backend/index.ts";
import type { Value } from "../../../codegen/ir.ts";
import { shiftCount } from "../../../codegen/select/facts.ts";
import { BYTES, DWORDS, fitsIn, laneConstant, lanesOf, QWORDS, WORDS } from "../../../codegen/select/lane-facts.ts";
import * as op from "../assemble/opcodes.ts";
import { packedSource } from "./addresses.ts";
import { prefersSwap } from "./integers.ts";
import { ODD_LANES, order, PACK_EVEN, shuffle } from "./lanes.ts";
import { productOfWords, sumOfProducts } from "./products.ts";
import type { Selector } from "./selector.ts";

/** The instruction for `Add`, `Sub`, `And`, `Or` or `Xor`. */
export function laneOpcode(operation: Op, lanes: number): op.Opcode {
  if (operation === Op.Add || operation === Op.Sub) return (operation === Op.Add ? op.PADD : op.PSUB)[lanes];
  return operation === Op.And ? op.PAND : operation === Op.Or ? op.POR : op.PXOR;
}

export function selectVectorArithmetic(selector: Selector, { op: operation, type, args: [left, right] }: Inst): Value {
  const lanes = lanesOf(type);
  if (operation === Op.Mul) {
    return laneConstant(left) === null
      ? multiply(selector, lanes, left, right)
      : multiply(selector, lanes, right, left);
  }
  const sum = operation === Op.Add && lanes === DWORDS ? sumOfProducts(selector, left, right) : null;
  if (sum !== null) return sum;
  if (operation === Op.Shl || operation === Op.LShr || operation === Op.AShr)
    return shift(selector, operation, lanes, selector.value(left), shiftCount(right.args[0]));
  return operate(selector, laneOpcode(operation, lanes), left, right);
}

/** One instruction, which reads an operand from memory if it can. */
export function operate(selector: Selector, opcode: op.Opcode, left: Inst, right: Inst): Value {
  const swap = selector.hasAvx2 && (opcode & op.COMMUTES) !== 0 && prefersSwap(selector, left, right);
  return selector.sse(opcode, selector.value(swap ? right : left), packedSource(selector, swap ? left : right));
}

function shift(selector: Selector, operation: Op, lanes: number, value: Value, count: number): Value {
  const bits = 8 << lanes;
  if (operation === Op.AShr) {
    if (lanes === WORDS || lanes === DWORDS) return selector.modify(op.psra(lanes), 4, value, count);
    const sign = selector.repeated(1n << BigInt(bits - 1 - count), bits);
    return selector.sse(
      op.PSUB[lanes],
      selector.sse(op.PXOR, shift(selector, Op.LShr, lanes, value, count), sign),
      sign,
    );
  }
  const left = operation === Op.Shl;
  if (left && count === 1) return selector.sse(op.PADD[lanes], value, value);
  const moved = selector.modify((left ? op.psll : op.psrl)(Math.max(lanes, WORDS)), 4, value, count);
  return lanes === BYTES
    ? selector.sse(op.PAND, moved, selector.repeated(BigInt(left ? 0xff << count : 0xff >> count), 8))
    : moved;
}

function multiply(selector: Selector, lanes: number, first: Inst, second: Inst): Value {
  const product = lanes === DWORDS ? productOfWords(selector, first, second) : null;
  if (product !== null) return product;
  if (lanes === WORDS) return operate(selector, op.PMULLW, first, second);
  const factor = laneConstant(second);
  const shifted = factor === null ? null : multiplyByShifting(selector, lanes, selector.value(first), factor);
  if (shifted !== null) return shifted;
  if (selector.hasSse4 && lanes === DWORDS) return operate(selector, op.PMULLD, first, second);
  if (selector.hasSse4 && lanes === QWORDS && first.op === Op.SWiden && second.op === Op.SWiden)
    return operate(selector, op.PMULDQ, first, second);
  const left = selector.value(first);
  const right = selector.value(second);
  if (lanes === BYTES) return multiplyBytes(selector, left, right);
  const low = selector.sse(op.PMULUDQ, left, right);
  if (lanes === DWORDS) {
    const odd = second.op === Op.Splat ? right : shuffle(selector, right, ODD_LANES);
    const high = selector.sse(op.PMULUDQ, shuffle(selector, left, ODD_LANES), odd);
    return shuffle(selector, selector.sse(op.SHUFPS, low, high, PACK_EVEN), order(0, 2, 1, 3));
  }
  const crossed = (upper: Inst, lower: Value): Value | null =>
    fitsIn(upper, 32) ? null : selector.sse(op.PMULUDQ, shuffle(selector, selector.value(upper), ODD_LANES), lower);
  const one = crossed(first, right);
  const other = crossed(second, left);
  const cross = one !== null && other !== null ? selector.sse(op.PADD[QWORDS], one, other) : (one ?? other);
  return cross === null ? low : selector.sse(op.PADD[QWORDS], low, shift(selector, Op.Shl, QWORDS, cross, 32));
}

/** For a factor that is the sum or the difference of two powers of two, and otherwise null. */
function multiplyByShifting(selector: Selector, lanes: number, value: Value, factor: bigint): Value | null {
  const lowest = factor & -factor;
  const times = (power: bigint): Value =>
    power === 1n ? value : shift(selector, Op.Shl, lanes, value, power.toString(2).length - 1);
  if (factor === lowest) return factor === 0n ? null : times(factor);
  for (const [other, opcodes] of [
    [factor - lowest, op.PADD],
    [factor + lowest, op.PSUB],
  ] as const) {
    const fits = (other & (other - 1n)) === 0n && other < 1n << BigInt(8 << lanes);
    if (fits) return selector.sse(opcodes[lanes], times(other), times(lowest));
  }
  return null;
}

function multiplyBytes(selector: Selector, left: Value, right: Value): Value {
  const even = selector.sse(op.PAND, selector.sse(op.PMULLW, left, right), selector.repeated(0xffn, 16));
  const upper = selector.sse(op.PAND, right, selector.repeated(0xff00n, 16));
  return selector.sse(op.POR, even, selector.sse(op.PMULLW, shift(selector, Op.LShr, WORDS, left, 8), upper));
}
