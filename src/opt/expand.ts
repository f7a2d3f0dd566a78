/** Legalisation: rewrites the opcodes of the features that a backend lacks in terms of those that every backend has. */
import type { Inst, Module } from "../mir/ir.ts";
import { OP_FEATURES, Op } from "../mir/opcodes.ts";
import { bitsOf, isVector, laneOf } from "../mir/types.ts";
import { repeatedField } from "./fold/population.ts";
import { Builder } from "./support/builder.ts";

/** Folding would find the opcode again in its expansion. */
class PlainBuilder extends Builder {
  override add(inst: Inst): Inst {
    return this.place(inst);
  }
}

/** It runs after the shared passes, which are thus free to make any opcode. */
export function expandOpcodes(module: Module, features: readonly string[]): void {
  const lacking = [...OP_FEATURES].flatMap(([op, feature]) => (features.includes(feature) ? [] : op));
  if (lacking.length === 0) return;
  for (const func of module.functions) {
    const blocks = func.blocks.filter(({ insts }) => insts.some(({ op }) => lacking.includes(op)));
    for (const block of blocks) {
      const out = new PlainBuilder(func, block, null);
      for (const inst of block.insts.splice(0)) {
        out.location = inst.location;
        if (lacking.includes(inst.op)) inst.replacement = expand(inst, out);
        else out.place(inst);
      }
    }
    if (blocks.length > 0) func.applyReplacements();
  }
}

function expand({ op, type, args }: Inst, out: Builder): Inst {
  if (op === Op.PopCount) return countBits(args[0], out, (bits) => out.func.constant(type, bits));
  return highProduct(args[0], args[1], op === Op.SMulHigh, out);
}

/** Gives a constant of the operand's type, which may be a vector. */
type ConstantMaker = (bits: bigint) => Inst;

/** Sums neighbouring fields of 1, 2 and 4 bits, and then the bytes (Hacker's Delight, 5-1). */
export function countBits(value: Inst, out: Builder, constant: ConstantMaker): Inst {
  const width = bitsOf(laneOf(value.type));
  const down = (sums: Inst, count: number): Inst => out.binary(Op.LShr, sums, constant(BigInt(count)));
  const low = (sums: Inst, field: number): Inst => out.binary(Op.And, sums, constant(repeatedField(field, width)));
  const pairs = out.binary(Op.Sub, value, low(down(value, 1), 1));
  const nibbles = out.binary(Op.Add, low(pairs, 2), low(down(pairs, 2), 2));
  let sums = low(out.binary(Op.Add, nibbles, down(nibbles, 4)), 4);
  if (width === 8) return sums;
  // Few vector units multiply wide lanes quickly.
  if (!isVector(value.type)) return down(out.binary(Op.Mul, sums, constant(0x0101010101010101n)), width - 8);
  for (let count = 8; count < width; count *= 2) sums = out.binary(Op.Add, sums, down(sums, count));
  return out.binary(Op.And, sums, constant(0x7fn));
}

/** Swaps neighbouring bytes, then neighbouring pairs of them, and so on. */
export function swapBytes(value: Inst, out: Builder, constant: ConstantMaker): Inst {
  const width = bitsOf(laneOf(value.type));
  let swapped = value;
  for (let field = 8; field < width; field *= 2) {
    const low = (part: Inst): Inst =>
      2 * field === width ? part : out.binary(Op.And, part, constant(repeatedField(field, width)));
    const count = constant(BigInt(field));
    swapped = out.binary(Op.Or, out.binary(Op.Shl, low(swapped), count), low(out.binary(Op.LShr, swapped, count)));
  }
  return swapped;
}

/** Long multiplication of the 32-bit halves (Hacker's Delight, 8-2). Neither partial sum overflows. */
function highProduct(left: Inst, right: Inst, signed: boolean, out: Builder): Inst {
  const high = (value: Inst): Inst => out.withInt(signed ? Op.AShr : Op.LShr, value, 32);
  const low = (value: Inst): Inst => out.binary(Op.And, value, out.func.constant(value.type, 0xffffffffn));
  const [leftHigh, leftLow, rightHigh, rightLow] = [high(left), low(left), high(right), low(right)];
  const carry = out.withInt(Op.LShr, out.binary(Op.Mul, leftLow, rightLow), 32);
  const first = out.binary(Op.Add, out.binary(Op.Mul, leftHigh, rightLow), carry);
  const second = out.binary(Op.Add, out.binary(Op.Mul, leftLow, rightHigh), low(first));
  return out.binary(Op.Add, out.binary(Op.Add, out.binary(Op.Mul, leftHigh, rightHigh), high(first)), high(second));
}
