/** Counts of bits, and byte swaps. */
import { bitsOf, type Inst, Op, sizeOf, Ty } from "../../../../src/backend/index.ts";
import { Role, type Value } from "../../../codegen/ir.ts";
import { constant } from "../../../codegen/select/builder.ts";
import { isConstant } from "../../../codegen/select/facts.ts";
import * as op from "../assemble/opcodes.ts";
import * as forms from "../encode/forms.ts";
import { GENERAL, type Source } from "../inst.ts";
import { sourceOf } from "./addresses.ts";
import { withConstant } from "./division.ts";
import { type Selector, wordSize } from "./selector.ts";

/** A bit scan of 0 leaves its destination as it was, so that starts as the answer for 0. */
function scan(selector: Selector, opcode: op.Opcode, size: number, value: Value, forZero: bigint): Value {
  const inst = selector.add(forms.scan, opcode, size);
  selector.start(inst, constant(GENERAL, forZero));
  return selector.define(selector.read(inst, value, Role.LateUse), GENERAL);
}

function count(selector: Selector, opcode: op.Opcode, size: number, source: Source): Value {
  return selector.define(selector.read(selector.add(forms.count, opcode, size), source), GENERAL);
}

/** The operand with no bit set above its width. */
function cleanSource(selector: Selector, inst: Inst): Source {
  return inst.type < Ty.I32 ? selector.zeroExtended(inst) : sourceOf(selector, inst);
}

/** `lzcnt` is not on every x86-64. `tzcnt` gives the same as the `bsf` that it is on the others. */
export function selectZeroCount(selector: Selector, { op: operation, type, args: [source] }: Inst): Value {
  const width = bitsOf(type);
  const size = wordSize(type);
  if (operation === Op.Clz && selector.hasAvx2) {
    const zeros = count(selector, op.LZCNT, size, cleanSource(selector, source));
    return width < 32 ? selector.modify(op.ADD_IMM, 4, zeros, width - 32) : zeros;
  }
  if (operation === Op.Clz) {
    const position = scan(selector, op.BSR, size, selector.zeroExtended(source), BigInt(2 * width - 1));
    return selector.modify(op.XOR_IMM, 4, position, width - 1);
  }
  const value = selector.value(source);
  const bounded = width < 32 ? selector.modify(op.OR_IMM, 4, value, 1 << width) : value;
  return selector.hasAvx2
    ? count(selector, op.TZCNT, size, bounded)
    : scan(selector, op.TZCNT, size, bounded, BigInt(width));
}

/** `width - 1 - clz x` is what `bsr` gives. Null for any other instruction, and with `lzcnt`, which is quicker. */
export function selectHighestBit(selector: Selector, { op: operation, type, args }: Inst): Value | null {
  if (selector.hasAvx2 || operation !== Op.Sub || type < Ty.I32) return null;
  let count = args[1];
  while (selector.isOwned(count, Op.Trunc) || selector.isOwned(count, Op.ZExt)) count = count.args[0];
  if (!selector.isOwned(count, Op.Clz) || !isConstant(args[0], bitsOf(count.type) - 1)) return null;
  // In 32 bits, a scan of 0 may clear the upper half of its destination.
  const size = Math.max(wordSize(type), wordSize(count.type));
  return scan(selector, op.BSR, size, selector.zeroExtended(count.args[0]), type === Ty.I64 ? -1n : 0xffffffffn);
}

/** Without `popcnt`, it sums bits in pairs, then in nibbles and in bytes, and the bytes by a product. */
export function selectPopulationCount(selector: Selector, { type, args: [source] }: Inst): Value {
  if (selector.hasSse4) return count(selector, op.POPCNT, wordSize(type), cleanSource(selector, source));
  // Hacker's Delight, 5-1.
  const size = selector.facts.valueBits(source) <= 32 ? 4 : 8;
  const ones = size === 8 ? 0x0101010101010101n : 0x01010101n;
  const masked = (value: Value, byte: bigint): Value => withConstant(selector, op.AND, size, value, ones * byte);
  const down = (value: Value, count: number): Value => selector.modify(op.SHR, size, value, count);
  const bits = type < Ty.I32 ? selector.zeroExtended(source) : selector.value(source);
  const pairs = selector.binary(op.SUB, size, bits, masked(down(bits, 1), 0x55n));
  const nibbles = selector.binary(op.ADD, size, masked(down(pairs, 2), 0x33n), masked(pairs, 0x33n));
  const bytes = masked(selector.binary(op.ADD, size, down(nibbles, 4), nibbles), 0x0fn);
  return type === Ty.I8 ? bytes : down(withConstant(selector, op.IMUL, size, bytes, ones), 8 * size - 8);
}

export function selectByteSwap(selector: Selector, { type, args }: Inst): Value {
  const value = selector.value(args[0]);
  if (type === Ty.I8) return value;
  return type === Ty.I16
    ? selector.modify(op.ROL, 2, value, 8)
    : selector.modify(0, sizeOf(type), value, 0, forms.byteSwap);
}
