/** Integer arithmetic, logic, shifts and extensions. */
import { bitsOf, type Inst, OPS, Op, sizeOf, Ty } from "../../../../src/backend/index.ts";
import type { Value } from "../../../codegen/ir.ts";
import { constant } from "../../../codegen/select/builder.ts";
import { isPowerOfTwo, log2Ceiling } from "../../../codegen/select/division.ts";
import { isConstant, shiftCount } from "../../../codegen/select/facts.ts";
import * as neon from "../assemble/neon.ts";
import * as op from "../assemble/opcodes.ts";
import { Shift } from "../assemble/opcodes.ts";
import { GENERAL } from "../inst.ts";
import { memoryOf } from "./addresses.ts";
import { isFlagged, selectCondition } from "./conditions.ts";
import { addNumber, foldedOperand, sized, withMask } from "./operands.ts";
import { type Selector, wordSize, ZERO } from "./selector.ts";

/** With a constant last, if the operation commutes. */
function operandsOf({ op: operation, args: [left, right] }: Inst): [Inst, Inst] {
  return OPS[operation].commutative && left.op === Op.Const ? [right, left] : [left, right];
}

/** `opcode left, right`, with the work of one of the two folded in if it can be. */
function withOperand(selector: Selector, opcode: op.Opcode, left: Inst, right: Inst, commutes: boolean): Value {
  const folded = foldedOperand(selector, opcode, right);
  if (folded !== null) return selector.integer(folded.opcode, selector.value(left), selector.value(folded.source));
  if (commutes) return withOperand(selector, opcode, right, left, false);
  return selector.integer(opcode, selector.value(left), selector.value(right));
}

export function selectSum(selector: Selector, inst: Inst): Value {
  const [left, right] = operandsOf(inst);
  const size = wordSize(inst.type);
  const adds = inst.op === Op.Add;
  const opcode = op.wide(adds ? op.ADD : op.SUB, size);
  if (right.op === Op.Const && op.withNumber(opcode, right.imm) !== null) {
    return addNumber(selector, size, selector.value(left), adds ? right.value : -right.value);
  }
  for (const [base, term] of adds
    ? [
        [left, right],
        [right, left],
      ]
    : [[left, right]]) {
    if (selector.isOwned(term, Op.Mul)) return product(selector, term, selector.value(base), !adds);
    if (adds && selector.isOwned(term, Op.ZExt) && isFlagged(selector, term.args[0])) {
      const condition = selectCondition(selector, term.args[0]);
      return selector.integer(
        op.when(op.wide(op.CSINC, size), condition ^ 1),
        selector.value(base),
        selector.value(base),
      );
    }
  }
  return withOperand(selector, opcode, left, right, adds);
}

/** `base` plus or minus a `Mul`. Two extensions of 32 bits are part of it. */
function product(selector: Selector, inst: Inst, base: Value, subtracts: boolean): Value {
  const [left, right] = operandsOf(inst);
  const isExtended = (factor: Inst): boolean =>
    factor.op === Op.SExt && factor.args[0].type === Ty.I32 && selector.isNear(factor);
  const isShort = right.op === Op.Const && Math.abs(right.imm) < 0x7fffffff;
  const long = isExtended(left) && (isShort || isExtended(right));
  const opcode = long ? op.SMADDL : op.wide(op.MADD, wordSize(inst.type));
  const [first, second] = long ? [left.args[0], isShort ? right : right.args[0]] : [left, right];
  return selector.integer(
    subtracts ? op.subtracting(opcode) : opcode,
    selector.value(first),
    selector.value(second),
    base,
  );
}

export function selectProduct(selector: Selector, inst: Inst): Value {
  const [left, right] = operandsOf(inst);
  const factor = right.op === Op.Const ? right.value : 0n;
  if (factor > 0n && (isPowerOfTwo(factor) || isPowerOfTwo(factor - 1n))) {
    return multiply(selector, wordSize(inst.type), selector.value(left), factor);
  }
  return product(selector, inst, ZERO, false);
}

/** By a positive factor. */
export function multiply(selector: Selector, size: number, value: Value, factor: bigint): Value {
  if (isPowerOfTwo(factor)) return shiftLeft(selector, size, value, log2Ceiling(factor));
  if (isPowerOfTwo(factor - 1n)) {
    return selector.integer(op.shifted(op.wide(op.ADD, size), Shift.Left, log2Ceiling(factor - 1n)), value, value);
  }
  return selector.integer(op.wide(op.MADD, size), value, constant(GENERAL, sized(factor, size)), ZERO);
}

/** The number of low bits that a constant keeps, if it keeps no others, and otherwise 0. */
function lowMaskWidth(mask: Inst): number {
  const bits = mask.op === Op.Const ? BigInt.asUintN(bitsOf(mask.type), mask.value) : 0n;
  return isPowerOfTwo(bits + 1n) ? log2Ceiling(bits + 1n) : 0;
}

export function selectLogic(selector: Selector, inst: Inst): Value {
  const [left, right] = operandsOf(inst);
  const width = bitsOf(inst.type);
  const size = wordSize(inst.type);
  const opcode = inst.op === Op.And ? op.AND : inst.op === Op.Or ? op.ORR : op.EOR;
  // Inverting a narrow integer would set the bits above it.
  const isNot = ({ op: operation, args }: Inst): boolean =>
    width >= 32 && operation === Op.Xor && isConstant(args[1], -1);
  if (isNot(inst)) return selector.integer(op.inverted(op.wide(op.ORR, size)), ZERO, selector.value(inst.args[0]));
  if (right.op === Op.Const) {
    const kept = inst.op === Op.And ? lowMaskWidth(right) : 0;
    if (kept > 0 && selector.isOwned(left, Op.LShr) && left.args[1].op === Op.Const) {
      const lowest = shiftCount(left.args[1]);
      return selector.integer(
        op.field(op.UBFM, size, lowest, Math.min(kept, width - lowest)),
        selector.value(left.args[0]),
      );
    }
    const mask = BigInt.asUintN(width, right.value);
    if (op.withMask(opcode, size, mask) !== null) return withMask(selector, opcode, size, selector.value(left), mask);
  }
  for (const [kept, flipped] of [
    [left, right],
    [right, left],
  ]) {
    if (isNot(flipped) && selector.isOwned(flipped, Op.Xor)) {
      return withOperand(selector, op.inverted(op.wide(opcode, size)), kept, flipped.args[0], false);
    }
  }
  return withOperand(selector, op.wide(opcode, size), left, right, true);
}

export function shiftLeft(selector: Selector, size: number, value: Value, count: number): Value {
  return selector.integer(op.placedField(op.UBFM, size, count, 8 * size - count), value);
}

export function selectShift(selector: Selector, inst: Inst): Value {
  const [source, amount] = inst.args;
  const width = bitsOf(inst.type);
  const size = wordSize(inst.type);
  if (inst.op === Op.RotL && width < 32) return rotateNarrow(selector, inst);
  if (amount.op === Op.Const) return shiftByNumber(selector, inst, shiftCount(amount));
  const rightCount = inst.op === Op.RotL ? selector.negatedCount(amount) : null;
  const count = countOf(selector, rightCount ?? amount);
  const by = (shift: Shift, value: Value, bits = count): Value =>
    selector.integer(op.wide(op.shiftBy(shift), size), value, bits);
  if (inst.op === Op.Shl) return by(Shift.Left, selector.value(source));
  if (rightCount !== null) return by(Shift.Rotate, selector.value(source));
  if (inst.op === Op.RotL) return by(Shift.Rotate, selector.value(source), selector.integer(op.SUB, ZERO, count));
  return by(inst.op === Op.AShr ? Shift.RightSigned : Shift.Right, selector.widened(source, inst.op === Op.AShr));
}

/** The processor takes a count modulo the width itself, but only a width of 32 or 64. */
function countOf(selector: Selector, amount: Inst): Value {
  const width = bitsOf(amount.type);
  const count = selector.value(selector.unmaskedCount(amount));
  return width < 32 ? withMask(selector, op.AND, 4, count, BigInt(width - 1)) : count;
}

function shiftByNumber(selector: Selector, { op: operation, type, args: [source] }: Inst, count: number): Value {
  const width = bitsOf(type);
  const size = wordSize(type);
  if (operation === Op.Shl) {
    const kept = selector.isOwned(source, Op.And) ? lowMaskWidth(source.args[1]) : 0;
    if (kept === 0) return shiftLeft(selector, size, selector.value(source), count);
    return selector.integer(
      op.placedField(op.UBFM, size, count, Math.min(kept, 8 * size - count)),
      selector.value(source.args[0]),
    );
  }
  const value = selector.value(source);
  if (operation === Op.RotL) return selector.integer(op.extr(size, -count & (width - 1)), value, value);
  return selector.integer(op.field(operation === Op.AShr ? op.SBFM : op.UBFM, size, count, width - count), value);
}

/** With the number twice in a row, a rotation is a shift. */
function rotateNarrow(selector: Selector, { type, args: [source, amount] }: Inst): Value {
  const width = bitsOf(type);
  const value = selector.zeroExtended(source);
  const twice = selector.integer(op.shifted(op.ORR, Shift.Left, width), value, value);
  if (amount.op === Op.Const) return selector.integer(op.field(op.UBFM, 4, width - shiftCount(amount), width), twice);
  const moved = selector.integer(op.shiftBy(Shift.Left), twice, countOf(selector, amount));
  return selector.integer(op.field(op.UBFM, 4, width, width), moved);
}

export function selectBitCount(selector: Selector, { op: operation, type, args: [source] }: Inst): Value {
  const width = bitsOf(type);
  const size = wordSize(type);
  const count = (value: Value): Value => selector.integer(op.wide(op.CLZ, size), value);
  if (operation === Op.Clz) {
    const zeros = count(selector.widened(source, false));
    return width < 32 ? addNumber(selector, 4, zeros, BigInt(width - 32)) : zeros;
  }
  const value = selector.value(source);
  const bounded = width < 32 ? withMask(selector, op.ORR, 4, value, 1n << BigInt(width)) : value;
  return count(selector.integer(op.wide(op.RBIT, size), bounded));
}

/** Before Armv8.9, only a vector's bytes can be counted. The move into one clears the rest of it. */
export function selectPopulationCount(selector: Selector, { type, args: [source] }: Inst): Value {
  const size = wordSize(type);
  const bytes = selector.vector(
    op.wide(op.double(op.FMOV_FROM_GENERAL, size === 8), size),
    selector.widened(source, false),
  );
  return selector.integer(op.FMOV_TO_GENERAL, selector.vector(neon.ADDV, selector.vector(neon.CNT, bytes)));
}

export function selectHighProduct(selector: Selector, { op: operation, args: [left, right] }: Inst): Value {
  return selector.integer(operation === Op.SMulHigh ? op.SMULH : op.UMULH, selector.value(left), selector.value(right));
}

export function selectByteSwap(selector: Selector, { type, args }: Inst): Value {
  const value = selector.value(args[0]);
  return type === Ty.I8 ? value : selector.integer(op.rev(sizeOf(type)), value);
}

export function selectExtension(selector: Selector, { op: operation, type, args: [from] }: Inst): Value {
  if (operation === Op.ZExt) return selector.zeroExtended(from);
  if (from.type === Ty.I1) return selector.integer(op.wide(op.SUB, wordSize(type)), ZERO, selector.value(from));
  if (!selector.isFoldableLoad(from)) return selector.extendWithSign(from.type, selector.value(from), wordSize(type));
  const load = op.loadSigned(sizeOf(from.type), wordSize(type));
  return selector.define(selector.access(load, memoryOf(selector, from)), GENERAL);
}
