/** Float arithmetic, scalar and packed, and conversions between floats and integers. */
import {
  bitsOf,
  floatToBits,
  type Inst,
  isVector,
  laneOf,
  OPS,
  Op,
  sizeOf,
  Ty,
} from "../../../../src/backend/index.ts";
import type { Value } from "../../../codegen/ir.ts";
import { RegisterSet } from "../../../codegen/registers.ts";
import { constant } from "../../../codegen/select/builder.ts";
import { addressOf } from "../assemble/assembler.ts";
import * as op from "../assemble/opcodes.ts";
import { Condition, Predicate } from "../assemble/opcodes.ts";
import { R11, SCRATCH } from "../assemble/registers.ts";
import type { Encoder } from "../encode/encoder.ts";
import { registerOf } from "../encode/forms.ts";
import { FLOAT, type Form, GENERAL, type Source, type X64Inst } from "../inst.ts";
import { packedSource, sourceOf } from "./addresses.ts";
import { prefersSwap } from "./integers.ts";
import { classOf, type Selector } from "./selector.ts";

const ARITHMETIC: Partial<Record<Op, number>> = {
  [Op.FAdd]: op.FADD,
  [Op.FSub]: op.FSUB,
  [Op.FMul]: op.FMUL,
  [Op.FDiv]: op.FDIV,
};
const PREDICATES: Partial<Record<Op, Predicate>> = {
  [Op.FEq]: Predicate.Equal,
  [Op.FNe]: Predicate.NotEqual,
  [Op.FLt]: Predicate.Less,
  [Op.FLe]: Predicate.LessOrEqual,
};

function opcodeFor(operation: number, type: Ty): op.Opcode {
  return (isVector(type) ? op.vector : op.scalar)(operation, laneOf(type) === Ty.F64);
}

function floatSource(selector: Selector, inst: Inst): Source {
  return isVector(inst.type) ? packedSource(selector, inst) : sourceOf(selector, inst);
}

export function selectFloatArithmetic(selector: Selector, inst: Inst): Value {
  const { type, args } = inst;
  if (inst.op === Op.FSqrt)
    return selector.unary(opcodeFor(op.FSQRT, type), 4, classOf(type), floatSource(selector, args[0]));
  if (inst.op === Op.FNeg || inst.op === Op.FAbs) {
    const bits = bitsOf(laneOf(type));
    const sign = 1n << BigInt(bits - 1);
    const negates = inst.op === Op.FNeg;
    // The mask is a vector and the value may not be, so the two cannot change places.
    const opcode = (negates ? op.XORPS : op.ANDPS) & ~op.COMMUTES;
    return selector.sse(opcode, selector.value(args[0]), selector.repeated(negates ? sign : ~sign, bits));
  }
  const opcode = opcodeFor(ARITHMETIC[inst.op] as number, type);
  const swap = (opcode & op.COMMUTES) !== 0 && prefersSwap(selector, args[0], args[1]);
  return selector.sse(opcode, selector.value(args[swap ? 1 : 0]), floatSource(selector, args[swap ? 0 : 1]));
}

/** A float comparison as all ones or all zeros in each lane. */
export function floatMask(selector: Selector, { op: operation, args }: Inst): Value {
  const opcode = opcodeFor(op.FCMP, args[0].type);
  return selector.sse(opcode, selector.value(args[0]), floatSource(selector, args[1]), PREDICATES[operation]);
}

/** Whether a `Select` picks floats by a comparison of their own type, and so can do without a branch. */
export function isFloatBlend(selector: Selector, { type, args: [condition] }: Inst): boolean {
  return OPS[condition.op].shape === "floatCompare" && condition.args[0].type === type && selector.isNear(condition);
}

export function selectFloatBlend(selector: Selector, { type, args }: Inst): Value {
  const [condition, ifTrue, ifFalse] = args;
  const [left, right] = condition.args;
  const least = left === ifTrue && right === ifFalse;
  // `min` and `max` give their second operand unless the first is strictly beyond it, just as this does.
  if (condition.op === Op.FLt && (least || (left === ifFalse && right === ifTrue))) {
    return selector.sse(opcodeFor(least ? op.FMIN : op.FMAX, type), selector.value(ifTrue), selector.value(ifFalse));
  }
  const mask = floatMask(selector, condition);
  const kept = selector.sse(op.ANDPS, selector.value(ifTrue), mask);
  return selector.sse(op.ORPS, kept, selector.sse(op.ANDNPS, mask, selector.value(ifFalse)));
}

/** Adds a conversion that takes several instructions. Its opcode is the one at their heart. */
function convertBy(selector: Selector, form: Form, opcode: op.Opcode, size: number, value: Value): X64Inst {
  const inst = selector.add(form, opcode, size);
  inst.right = selector.use(inst, value);
  return inst;
}

export function selectToFloat(selector: Selector, inst: Inst): Value {
  const from = inst.args[0];
  if (isVector(inst.type)) return selector.unary(op.CVTDQ2PS, 4, classOf(inst.type), packedSource(selector, from));
  const opcode = opcodeFor(op.FROM_INTEGER, inst.type);
  if (inst.op === Op.SToF)
    return selector.unary(opcode, Math.max(sizeOf(from.type), 4), FLOAT, selector.signExtended(from, 4));
  if (selector.facts.valueBits(from) < 64) return selector.unary(opcode, 8, FLOAT, selector.zeroExtended(from));
  const conversion = convertBy(selector, writeUnsignedToFloat, opcode, 8, selector.value(from));
  conversion.clobbers = RegisterSet.of(R11);
  return selector.define(conversion, FLOAT);
}

/** A number past the signed range is halved, keeping its lowest bit so that it rounds as it would have. */
function writeUnsignedToFloat(encoder: Encoder, inst: X64Inst): void {
  const { asm } = encoder;
  const dst = registerOf(inst.dst);
  const source = registerOf(inst.right);
  asm.emit(op.XORPS, 4, dst, dst);
  asm.emit(op.TEST, 8, source, source);
  encoder.detour(Condition.Sign, () => {
    asm.emit(op.MOV, 8, R11, source);
    asm.apply(op.SHR, 8, R11, 1);
    const even = encoder.skipIf(Condition.AboveOrEqual);
    asm.apply(op.OR_IMM, 8, R11, 1);
    asm.bind(even);
    asm.emit(inst.opcode, 8, dst, R11);
    asm.emit(op.scalar(op.FADD, inst.opcode === op.scalar(op.FROM_INTEGER, true)), 4, dst, dst);
    asm.jump(done);
  });
  asm.emit(inst.opcode, 8, dst, source);
  const done = asm.bind();
}

const TRUNCATE_DOUBLE = op.scalar(op.TO_INTEGER, true);

export function selectToInteger(selector: Selector, inst: Inst): Value {
  const from = inst.args[0];
  const width = bitsOf(inst.type);
  const signed = inst.op === Op.FToS;
  let value = selector.value(from);
  if (signed && width >= 32) {
    return selector.define(
      convertBy(selector, writeToSigned, opcodeFor(op.TO_INTEGER, from.type), width / 8, value),
      GENERAL,
    );
  }
  // The limits of 32 bits and more are not all exact in single precision.
  const type = width < 32 ? from.type : Ty.F64;
  const bound = (limit: number): Value => constant(FLOAT, floatToBits(type, limit));
  if (from.type !== type) value = selector.unary(op.scalar(op.FCONVERT, false), 4, FLOAT, value);
  if (signed)
    value = selector.sse(op.ANDPS, value, selector.sse(opcodeFor(op.FCMP, type), value, value, Predicate.Ordered));
  const limit = 2 ** (signed ? width - 1 : width);
  // For an unsigned result this also turns NaN into 0.
  value = selector.sse(opcodeFor(op.FMAX, type), value, bound(signed ? -limit : 0));
  if (width === 64) return selector.define(convertBy(selector, writeToUnsigned, TRUNCATE_DOUBLE, 8, value), GENERAL);
  value = selector.sse(opcodeFor(op.FMIN, type), value, bound(limit - 1));
  return selector.unary(opcodeFor(op.TO_INTEGER, type), 8, GENERAL, value);
}

/** The processor gives the least integer for all that is out of range, which is right only below it. */
function writeToSigned(encoder: Encoder, inst: X64Inst): void {
  const { asm } = encoder;
  const dst = registerOf(inst.dst);
  const source = registerOf(inst.right);
  asm.emit(inst.opcode, inst.size, dst, source);
  asm.apply(op.CMP_IMM, inst.size, dst, 1);
  encoder.detour(Condition.Overflow, () => {
    asm.emit(op.XORPS, 4, SCRATCH, SCRATCH);
    asm.emit(op.ucomis(inst.opcode === TRUNCATE_DOUBLE), 4, SCRATCH, source);
    asm.jump(done, Condition.Above);
    asm.apply(op.NOT, inst.size, dst);
    asm.jump(done, Condition.NoParity);
    asm.emit(op.XOR, 4, dst, dst);
    asm.jump(done);
  });
  const done = asm.bind();
}

/** From a double that is not negative. */
function writeToUnsigned(encoder: Encoder, inst: X64Inst): void {
  const { asm, unit } = encoder;
  const dst = registerOf(inst.dst);
  const source = registerOf(inst.right);
  asm.emit(TRUNCATE_DOUBLE, 8, dst, source);
  asm.emit(op.TEST, 8, dst, dst);
  encoder.detour(Condition.Sign, () => {
    asm.emit(op.MOVAPS, 4, SCRATCH, source);
    asm.emit(op.scalar(op.FSUB, true), 4, SCRATCH, addressOf(unit.literal(floatToBits(Ty.F64, 2 ** 63), 8)));
    asm.emit(TRUNCATE_DOUBLE, 8, dst, SCRATCH);
    asm.apply(op.BTS_IMM, 8, dst, 63);
    asm.jump(done, Condition.AboveOrEqual);
    asm.set(dst, -1);
    asm.jump(done);
  });
  const done = asm.bind();
}

export function selectResize(selector: Selector, { args: [from] }: Inst): Value {
  return selector.unary(opcodeFor(op.FCONVERT, from.type), 4, FLOAT, sourceOf(selector, from));
}

/** Between a general register and an SSE one. */
export function selectBitcast(selector: Selector, { type, args: [from] }: Inst): Value {
  if (classOf(type) === GENERAL) return selector.extract(op.MOVD_FROM_SSE, sizeOf(type), selector.value(from));
  return selector.unary(op.MOVD_TO_SSE, sizeOf(type), FLOAT, sourceOf(selector, from));
}
