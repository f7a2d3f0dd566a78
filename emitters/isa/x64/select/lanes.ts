/** Moves between the lanes of vectors: to and from scalars, and between widths. */
import { type Inst, isFloat, Op, sizeOf } from "../../../../src/backend/index.ts";
import type { Value } from "../../../codegen/ir.ts";
import { shiftCount } from "../../../codegen/select/facts.ts";
import {
  BYTES,
  DWORDS,
  fitsIn,
  isMask,
  laneConstant,
  lanesOf,
  QWORDS,
  WORDS,
} from "../../../codegen/select/lane-facts.ts";
import * as op from "../assemble/opcodes.ts";
import * as forms from "../encode/forms.ts";
import { FLOAT, GENERAL, VECTOR, WIDE } from "../inst.ts";
import { memoryOf, sourceOf } from "./addresses.ts";
import { classOf, type Selector } from "./selector.ts";

/** Immediates of `pshufd` and `shufps`: which 4-byte lane each one takes, in each 128 bits. */
export const order = (...lanes: number[]): number => lanes.reduce((all, lane, index) => all | (lane << (2 * index)), 0);
export const ODD_LANES = order(1, 1, 3, 3);
export const EVEN_LANES = order(0, 0, 2, 2);
export const PACK_EVEN = order(0, 2, 0, 2);

export function shuffle(selector: Selector, value: Value, lanes: number): Value {
  return selector.unary(op.PSHUFD, 4, value.registerClass === WIDE ? WIDE : VECTOR, value, lanes);
}

/** Exchanges the two middle quarters of 256 bits, for an instruction that treats each half by itself. */
export function crossHalves(selector: Selector, value: Value): Value {
  return value.registerClass === WIDE ? selector.unary(op.VPERMQ, 4, WIDE, value, order(0, 2, 1, 3)) : value;
}

function upperHalf(selector: Selector, value: Value): Value {
  return selector.extract(op.VEXTRACTI128, 32, value, 1, VECTOR);
}

export function splat(selector: Selector, scalar: Inst, registerClass = VECTOR): Value {
  const lanes = lanesOf(scalar.type);
  if (selector.hasAvx2 && (isFloat(scalar.type) || selector.isFoldableLoad(scalar)))
    return selector.unary(op.VPBROADCAST[lanes], 4, registerClass, sourceOf(selector, scalar));
  let value = selector.value(scalar);
  if (!isFloat(scalar.type)) value = selector.unary(op.MOVD_TO_SSE, lanes === QWORDS ? 8 : 4, VECTOR, value);
  if (selector.hasAvx2) return selector.unary(op.VPBROADCAST[lanes], 4, registerClass, value);
  if (lanes === BYTES && selector.hasSse4) return selector.sse(op.PSHUFB, value, selector.repeated(0n, 64));
  if (lanes === BYTES) value = selector.sse(op.PUNPCKL[BYTES], value, value);
  if (lanes <= WORDS) value = selector.unary(op.PSHUFLW, 4, VECTOR, value, 0);
  return shuffle(selector, value, lanes === QWORDS ? order(0, 1, 0, 1) : 0);
}

export function selectLane(selector: Selector, { type, args, imm: index }: Inst): Value {
  const lanes = lanesOf(type);
  const imm = index % (16 >> lanes);
  const vector = imm === index ? selector.value(args[0]) : upperHalf(selector, selector.value(args[0]));
  if (lanes <= WORDS) {
    const inst = selector.add(forms.unary, op.PEXTRW, 4);
    inst.right = selector.use(inst, vector);
    inst.immediate = lanes === BYTES ? imm >> 1 : imm;
    const word = selector.define(inst, GENERAL);
    return lanes === BYTES && imm % 2 === 1 ? selector.modify(op.SHR, 4, word, 8) : word;
  }
  const lowest = lanes === QWORDS ? order(2 * imm, 2 * imm + 1) : imm;
  if (isFloat(type) && imm === 0) return selector.unary(op.MOVAPS, 4, FLOAT, vector);
  if (isFloat(type)) return selector.unary(op.PSHUFD, 4, FLOAT, vector, lowest);
  if (imm > 0 && selector.hasSse4) return selector.extract(op.PEXTR, sizeOf(type), vector, imm);
  return selector.extract(op.MOVD_FROM_SSE, sizeOf(type), imm === 0 ? vector : shuffle(selector, vector, lowest));
}

export function selectSignBits(selector: Selector, { args }: Inst): Value {
  const inst = selector.add(forms.unary, op.PMOVMSKB, 4);
  inst.right = selector.use(inst, selector.value(args[0]));
  return selector.define(inst, GENERAL);
}

/** A `ZWiden` or an `SWiden`, by the extension that `signed` says. */
export function widen(selector: Selector, inst: Inst, signed: boolean): Value {
  const { type, imm } = inst;
  const [from] = inst.args;
  const loaded = selector.hasSse4 ? loadWidened(selector, inst, signed) : null;
  if (loaded !== null) return loaded;
  const lanes = lanesOf(from.type);
  const value = selector.value(from);
  if (classOf(type) === WIDE || (selector.hasSse4 && imm === 0)) {
    const half = imm === 0 ? value : upperHalf(selector, value);
    return selector.unary(op.pmovx(signed, lanes, lanes + 1), 4, classOf(type), half);
  }
  let upper = selector.repeated(0n, 64);
  if (signed && !fitsIn(from, (8 << lanes) - 1)) {
    if (isMask(from)) upper = value;
    else if (lanes === DWORDS) upper = selector.sse(op.PCMPGT[lanes], upper, value);
    else return selector.modify(op.psra(lanes + 1), 4, interleave(selector, lanes, imm, value, value), 8 << lanes);
  }
  return interleave(selector, lanes, imm, value, upper);
}

/** Reads just the lanes that it needs of a loaded vector, through any number of widenings. Otherwise null. */
function loadWidened(selector: Selector, inst: Inst, signed: boolean): Value | null {
  let from = inst;
  let offset = 0;
  do {
    offset = (offset + from.imm * sizeOf(inst.type)) / 2;
    from = from.args[0];
  } while (from.op === (signed ? Op.SWiden : Op.ZWiden));
  const { epoch } = selector.facts;
  if (from.op !== Op.Load || epoch[from.id] !== epoch[selector.root.id]) return null;
  const opcode = op.pmovx(signed, lanesOf(from.type), lanesOf(inst.type));
  return selector.unary(opcode, 4, classOf(inst.type), memoryOf(selector, from).plus(offset));
}

/** The low (0) or high (1) halves of two vectors, with their lanes taken in turn. */
export function interleave(selector: Selector, lanes: number, half: number, even: Value, odd: Value): Value {
  return selector.sse((half === 0 ? op.PUNPCKL : op.PUNPCKH)[lanes], even, odd);
}

export function selectNarrow(selector: Selector, { args }: Inst): Value {
  const product = lanesOf(args[0].type) === DWORDS ? selectHighProduct(selector, args[0], args[1]) : null;
  return product ?? crossHalves(selector, pack(selector, args));
}

/** The packing instructions saturate, so a lane that may not fit is first made to. */
function pack(selector: Selector, args: readonly Inst[]): Value {
  const lanes = lanesOf(args[0].type);
  if (lanes === QWORDS) return selector.sse(op.SHUFPS, selector.value(args[0]), selector.value(args[1]), PACK_EVEN);
  const masks = isMask(args[0]) && isMask(args[1]);
  const unsigned = !masks && (lanes === WORDS || selector.hasSse4);
  const bits = 4 << lanes;
  const [low, high] = args.map((arg) => {
    const value = selector.value(arg);
    if (masks || fitsIn(arg, unsigned ? bits : bits - 1)) return value;
    if (unsigned) return selector.sse(op.PAND, value, selector.repeated((1n << BigInt(bits)) - 1n, 2 * bits));
    return selector.modify(op.psra(DWORDS), 4, selector.modify(op.psll(DWORDS), 4, value, 16), 16);
  });
  const opcodes = unsigned ? [op.PACKUSWB, op.PACKUSDW] : [op.PACKSSWB, op.PACKSSDW];
  return selector.sse(opcodes[lanes - WORDS], low, high);
}

/** Both halves of `narrow((widen(x) * factor) >> count)`, which is how words are divided by a constant. */
function selectHighProduct(selector: Selector, low: Inst, high: Inst): Value | null {
  const one = shiftedProduct(low, 0);
  const other = shiftedProduct(high, 1);
  if (one === null || other === null) return null;
  const { words, factor, count } = one;
  if (words !== other.words || factor !== other.factor || count !== other.count) return null;
  const scaled = factor << BigInt(Math.max(16 - count, 0));
  if (scaled > 0xffffn) return null;
  const product = selector.sse(op.PMULHUW, selector.value(words), selector.repeated(scaled, 16));
  return count > 16 ? selector.modify(op.psrl(WORDS), 4, product, count - 16) : product;
}

function shiftedProduct(inst: Inst, half: number): { words: Inst; factor: bigint; count: number } | null {
  if (inst.op !== Op.LShr || inst.args[0].op !== Op.Mul) return null;
  const [widened, multiplier] = inst.args[0].args;
  const factor = laneConstant(multiplier);
  if (widened.op !== Op.ZWiden || widened.imm !== half || factor === null) return null;
  return { words: widened.args[0], factor, count: shiftCount(inst.args[1].args[0]) };
}
