/** Idiom recognition for rotations and byte swaps that are written with shifts. */
import type { Inst } from "../../mir/ir.ts";
import { OPS, Op } from "../../mir/opcodes.ts";
import { bitsOf, integerOfSize, sizeOf, Ty } from "../../mir/types.ts";
import { isConstant, isSmall } from "../support/insts.ts";
import { hasConstant } from "./arithmetic.ts";
import type { FoldBuilder } from "./builder.ts";

/** For an `Or`, a `Xor` or an `Add`, which are the same where their operands share no bit. */
export function asPermutation(inst: Inst, out: FoldBuilder): Inst | null {
  const left = inst.args[0];
  const right = inst.args[1];
  if (!movesBits(left) || !movesBits(right)) return null;
  // A byte swap may end in a rotation by half its width.
  return asByteSwap(inst, out) ?? asRotation(inst.op, left, right, out) ?? asRotation(inst.op, right, left, out);
}

function movesBits({ op }: Inst): boolean {
  const { group } = OPS[op];
  return group === "shift" || group === "logic" || group === "resize" || op === Op.Add;
}

function asRotation(join: Op, up: Inst, down: Inst, out: FoldBuilder): Inst | null {
  if (up.op !== Op.Shl || down.op !== Op.LShr || up.args[0] !== down.args[0]) return null;
  const width = bitsOf(up.type);
  const [value, count] = up.args;
  if (count.op === Op.Const && down.args[1].op === Op.Const) {
    const isWhole = count.imm > 0 && count.imm < width && count.imm + down.args[1].imm === width;
    return isWhole ? out.binary(Op.RotL, value, count) : null;
  }
  // By a count of 0 each half is the whole value, which only `Or` leaves as it is.
  if (join !== Op.Or) return null;
  const [left, right] = [lowBitsOf(count, width), lowBitsOf(down.args[1], width)];
  const cancels = negated(left, width) === right || negated(right, width) === left;
  return cancels ? out.binary(Op.RotL, value, count) : null;
}

/** The simplest integer that equals a count modulo the width. */
function lowBitsOf(count: Inst, width: number): Inst {
  let inner = count;
  for (;;) {
    const { op, args } = inner;
    const keeps = op === Op.And && isSmall(args[1]) && (~args[1].imm & (width - 1)) === 0;
    if (!keeps && (OPS[op].group !== "resize" || args[0].type === Ty.I1)) return inner;
    inner = args[0];
  }
}

/** The `n` of a count that is `-n` modulo the width. */
function negated({ op, args }: Inst, width: number): Inst | null {
  return op === Op.Sub && isSmall(args[0]) && args[0].imm % width === 0 ? lowBitsOf(args[1], width) : null;
}

/** The canonical rotation to the right is one to the left by `0 - n`, which is the form that selection knows. */
export function foldRotationCount(value: Inst, count: Inst, out: FoldBuilder): Inst | null {
  if (count.op === Op.Sub && isConstant(count.args[0], 0)) return null;
  const width = bitsOf(value.type);
  const right = negated(lowBitsOf(count, width), width);
  if (right === null) return null;
  return out.binary(Op.RotL, value, out.binary(Op.Sub, out.func.int(value.type, 0), out.resize(right, value.type)));
}

/** It is enough for a swap of 8 bytes in three steps, each of which uses the one before it twice. */
const MOST_STEPS = 96;
/** Where a byte comes from: `ZERO`, or an index into the source. */
const ZERO = -1;

/** Follows each byte of a value back, through shifts, masks and joins, to a byte of one source. */
class ByteTracer {
  source: Inst | null = null;
  private steps = 0;

  /** Null unless each byte is zero or one of the source's. */
  trace(inst: Inst): number[] | null {
    if (inst.type === Ty.I1 || ++this.steps > MOST_STEPS) return null;
    const size = sizeOf(inst.type);
    if (inst !== this.source) {
      const known = this.source;
      const bytes = this.through(inst, size);
      if (bytes !== null) return bytes;
      // Then it is a source itself, and whatever was found inside it is none.
      if (known !== null) return null;
      this.source = inst;
    }
    return bytesOf(size, (at) => at);
  }

  through({ op, args }: Inst, size: number): number[] | null {
    if (op === Op.Or || op === Op.Xor || op === Op.Add) {
      const left = args[1].op === Op.Const ? null : this.trace(args[0]);
      const right = left && this.trace(args[1]);
      if (left === null || right === null || left.some((from, at) => from !== ZERO && right[at] !== ZERO)) return null;
      return bytesOf(size, (at) => Math.max(left[at], right[at]));
    }
    const map = byteMap(op, size, args);
    const inner = map && this.trace(args[0]);
    return map === null || inner === null ? null : map.map((from) => inner[from] ?? ZERO);
  }
}

function bytesOf(size: number, byteAt: (at: number) => number): number[] {
  const bytes: number[] = [];
  for (let at = 0; at < size; at++) bytes.push(byteAt(at));
  return bytes;
}

/** For each byte of a result, the byte of the first operand that it is. One that the operand lacks is zero. */
function byteMap(op: Op, size: number, args: readonly Inst[]): number[] | null {
  if (op === Op.ZExt || op === Op.Trunc) return bytesOf(size, (at) => at);
  if (op === Op.ByteSwap) return bytesOf(size, (at) => size - 1 - at);
  if (args.length !== 2 || args[1].op !== Op.Const) return null;
  if (op === Op.And) {
    const mask = bytesOf(size, (at) => Number((args[1].value >> BigInt(8 * at)) & 0xffn));
    return mask.every((byte) => byte === 0 || byte === 0xff) ? mask.map((byte, at) => (byte === 0 ? ZERO : at)) : null;
  }
  const count = args[1].imm / 8;
  if (!Number.isInteger(count) || count < 0 || count >= size) return null;
  if (op === Op.RotL) return bytesOf(size, (at) => (at + size - count) % size);
  return op === Op.Shl || op === Op.LShr ? bytesOf(size, (at) => (op === Op.Shl ? at - count : at + count)) : null;
}

/** A swap of the low 2, 4 or 8 bytes of a value, with zeros above them. */
function asByteSwap(inst: Inst, out: FoldBuilder): Inst | null {
  if (inst.type < Ty.I16 || !(isBytePart(inst.args[0]) || isBytePart(inst.args[1]))) return null;
  const tracer = new ByteTracer();
  const bytes = tracer.through(inst, sizeOf(inst.type));
  if (bytes === null || tracer.source === null) return null;
  const size = bytes[0] + 1;
  if (size < 2 || size > bytes.length || (size & (size - 1)) !== 0) return null;
  if (bytes.some((from, at) => from !== (at < size ? size - 1 - at : ZERO))) return null;
  const type = integerOfSize(size);
  return out.resize(out.emit(Op.ByteSwap, type, [out.resize(tracer.source, type)]), inst.type);
}

/** A quick test that spares most sums the search: whether it moves by whole bytes, perhaps under a mask. */
function isBytePart(inst: Inst): boolean {
  const { op, args } = hasConstant(inst, Op.And) || OPS[inst.op].group === "resize" ? inst.args[0] : inst;
  return OPS[op].group === "shift" && args[1].op === Op.Const && (args[1].imm & 7) === 0;
}
