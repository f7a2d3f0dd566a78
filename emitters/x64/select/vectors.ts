/** Integer vectors and lanes in SSE2, which lacks many operations at some widths and builds them from others. */
import { type Inst, isFloat, laneOf, Op, sizeOf, type Ty } from "../../../src/backend/index.ts";
import type { Value } from "../../machine/ir.ts";
import * as op from "../assemble/opcodes.ts";
import * as forms from "../encode/forms.ts";
import { FLOAT, GENERAL, VECTOR } from "../inst.ts";
import { shiftCount } from "./facts.ts";
import { repeated, type Selector } from "./selector.ts";

/** Lanes are told by the logarithm of their bytes. */
const BYTES = 0;
const WORDS = 1;
const DWORDS = 2;
const QWORDS = 3;

/** Immediates of `pshufd` and `shufps`: which 4-byte lane each one takes. */
const order = (...lanes: number[]): number => lanes.reduce((all, lane, index) => all | (lane << (2 * index)), 0);
const ODD_LANES = order(1, 1, 3, 3);
const EVEN_LANES = order(0, 0, 2, 2);
const PACK_EVEN = order(0, 2, 0, 2);

function lanesOf(type: Ty): number {
  return 31 - Math.clz32(sizeOf(laneOf(type)));
}

function shuffle(selector: Selector, value: Value, lanes: number): Value {
  return selector.unary(op.PSHUFD, 4, VECTOR, value, lanes);
}

function invert(selector: Selector, mask: Value): Value {
  return selector.sse(op.PXOR, mask, repeated(-1n, 64));
}

export function selectVectorBinary(selector: Selector, inst: Inst): Value {
  const { args } = inst;
  const lanes = lanesOf(args[0].type);
  const left = selector.value(args[0]);
  if (inst.op >= Op.Shl && inst.op <= Op.AShr)
    return shift(selector, inst.op, lanes, left, shiftCount(args[1].args[0]));
  const right = selector.value(args[1]);
  switch (inst.op) {
    case Op.Add:
      return selector.sse(op.PADD[lanes], left, right);
    case Op.Sub:
      return selector.sse(op.PSUB[lanes], left, right);
    case Op.Mul:
      return multiply(selector, lanes, left, right);
    case Op.And:
      return selector.sse(op.PAND, left, right);
    case Op.Or:
      return selector.sse(op.POR, left, right);
    case Op.Xor:
      return selector.sse(op.PXOR, left, right);
    case Op.Eq:
      return equal(selector, lanes, left, right);
    case Op.Ne:
      return invert(selector, equal(selector, lanes, left, right));
    case Op.SLt:
    case Op.ULt:
      return greater(selector, lanes, inst.op === Op.SLt, right, left);
    default:
      return invert(selector, greater(selector, lanes, inst.op === Op.SLe, left, right));
  }
}

function shift(selector: Selector, operation: Op, lanes: number, value: Value, count: number): Value {
  const bits = 8 << lanes;
  if (operation === Op.AShr) {
    if (lanes === WORDS || lanes === DWORDS) return selector.modify(op.psra(lanes), 4, value, count);
    const sign = repeated(1n << BigInt(bits - 1 - count), bits);
    return selector.sse(
      op.PSUB[lanes],
      selector.sse(op.PXOR, shift(selector, Op.LShr, lanes, value, count), sign),
      sign,
    );
  }
  const left = operation === Op.Shl;
  const moved = selector.modify((left ? op.psll : op.psrl)(Math.max(lanes, WORDS)), 4, value, count);
  return lanes === BYTES
    ? selector.sse(op.PAND, moved, repeated(BigInt(left ? 0xff << count : 0xff >> count), 8))
    : moved;
}

function multiply(selector: Selector, lanes: number, left: Value, right: Value): Value {
  if (lanes === WORDS) return selector.sse(op.PMULLW, left, right);
  if (lanes === BYTES) {
    const even = selector.sse(op.PAND, selector.sse(op.PMULLW, left, right), repeated(0xffn, 16));
    const odd = selector.sse(
      op.PMULLW,
      shift(selector, Op.LShr, WORDS, left, 8),
      selector.sse(op.PAND, right, repeated(0xff00n, 16)),
    );
    return selector.sse(op.POR, even, odd);
  }
  const leftHigh = shuffle(selector, left, ODD_LANES);
  const rightHigh =
    lanes === DWORDS && right.constant !== null && isUniform(right) ? right : shuffle(selector, right, ODD_LANES);
  const low = selector.sse(op.PMULUDQ, left, right);
  if (lanes === DWORDS) {
    const both = selector.sse(op.SHUFPS, low, selector.sse(op.PMULUDQ, leftHigh, rightHigh), PACK_EVEN);
    return shuffle(selector, both, order(0, 2, 1, 3));
  }
  const cross = selector.sse(
    op.PADD[QWORDS],
    selector.sse(op.PMULUDQ, leftHigh, right),
    selector.sse(op.PMULUDQ, rightHigh, left),
  );
  return selector.sse(op.PADD[QWORDS], low, shift(selector, Op.Shl, QWORDS, cross, 32));
}

/** Whether a constant has the same 4 bytes in every lane. */
function isUniform({ constant }: Value): boolean {
  return repeated(constant as bigint, 32).constant === constant;
}

function equal(selector: Selector, lanes: number, left: Value, right: Value): Value {
  if (lanes !== QWORDS) return selector.sse(op.PCMPEQ[lanes], left, right);
  const halves = selector.sse(op.PCMPEQ[DWORDS], left, right);
  return selector.sse(op.PAND, halves, shuffle(selector, halves, order(1, 0, 3, 2)));
}

/** The only order is the signed one, of at most 4 bytes. Flipping the top bits of both sides makes it unsigned. */
function greater(selector: Selector, lanes: number, signed: boolean, left: Value, right: Value): Value {
  const bits = 8 << lanes;
  const flips = (signed ? 0n : 1n << BigInt(bits - 1)) | (lanes === QWORDS ? 1n << 31n : 0n);
  const first = flips === 0n ? left : selector.sse(op.PXOR, left, repeated(flips, bits));
  const second = flips === 0n ? right : selector.sse(op.PXOR, right, repeated(flips, bits));
  if (lanes !== QWORDS) return selector.sse(op.PCMPGT[lanes], first, second);
  const above = selector.sse(op.PCMPGT[DWORDS], first, second);
  const highEqual = shuffle(selector, selector.sse(op.PCMPEQ[DWORDS], first, second), ODD_LANES);
  const byLow = selector.sse(op.PAND, highEqual, shuffle(selector, above, EVEN_LANES));
  return selector.sse(op.POR, byLow, shuffle(selector, above, ODD_LANES));
}

export function selectVectorBlend(selector: Selector, { args }: Inst): Value {
  const mask = selector.value(args[0]);
  const kept = selector.sse(op.PAND, selector.value(args[1]), mask);
  return selector.sse(op.POR, kept, selector.sse(op.PANDN, mask, selector.value(args[2])));
}

export function splat(selector: Selector, scalar: Inst): Value {
  const lanes = lanesOf(scalar.type);
  let value = selector.value(scalar);
  if (!isFloat(scalar.type)) value = selector.unary(op.MOVD_TO_SSE, lanes === QWORDS ? 8 : 4, VECTOR, value);
  if (lanes === BYTES) value = selector.sse(op.PUNPCKL[BYTES], value, value);
  if (lanes <= WORDS) value = selector.unary(op.PSHUFLW, 4, VECTOR, value, 0);
  return shuffle(selector, value, lanes === QWORDS ? order(0, 1, 0, 1) : 0);
}

export function selectLane(selector: Selector, { type, args, imm }: Inst): Value {
  const lanes = lanesOf(type);
  const vector = selector.value(args[0]);
  if (lanes <= WORDS) {
    const inst = selector.add(forms.unary, op.PEXTRW, 4);
    inst.right = selector.use(inst, vector);
    inst.immediate = lanes === BYTES ? imm >> 1 : imm;
    const word = selector.define(inst, GENERAL);
    return lanes === BYTES && imm % 2 === 1 ? selector.modify(op.SHR, 4, word, 8) : word;
  }
  const lowest = lanes === QWORDS ? order(2 * imm, 2 * imm + 1) : imm;
  if (isFloat(type)) return selector.unary(op.PSHUFD, 4, FLOAT, vector, lowest);
  return selector.extract(op.MOVD_FROM_SSE, sizeOf(type), imm === 0 ? vector : shuffle(selector, vector, lowest));
}

export function selectWiden(selector: Selector, { op: operation, args, imm }: Inst): Value {
  const lanes = lanesOf(args[0].type);
  const value = selector.value(args[0]);
  const zero = repeated(0n, 64);
  const upper = operation === Op.ZWiden ? zero : selector.sse(op.PCMPGT[lanes], zero, value);
  return selector.sse((imm === 0 ? op.PUNPCKL : op.PUNPCKH)[lanes], value, upper);
}

/** The packing instructions saturate, so each lane is first made to fit. */
export function selectNarrow(selector: Selector, { args }: Inst): Value {
  const lanes = lanesOf(args[0].type);
  const [low, high] = args.map((arg) => {
    const value = selector.value(arg);
    if (lanes === WORDS) return selector.sse(op.PAND, value, repeated(0xffn, 16));
    return lanes === DWORDS ? shift(selector, Op.AShr, DWORDS, shift(selector, Op.Shl, DWORDS, value, 16), 16) : value;
  });
  return lanes === QWORDS
    ? selector.sse(op.SHUFPS, low, high, PACK_EVEN)
    : selector.sse(lanes === WORDS ? op.PACKUSWB : op.PACKSSDW, low, high);
}
