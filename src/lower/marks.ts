/** The intrinsics that test 16 bytes at once: vector operations, or else calls of `std/_marks.0`. */
import type { Inst } from "../mir/ir.ts";
import { Op } from "../mir/opcodes.ts";
import { integerOfSize, Ty, vectorOf } from "../mir/types.ts";
import type { ModuleLowering } from "./module.ts";
import type { TypeShape } from "./shapes.ts";
import type { SsaBuilder } from "./ssa-builder.ts";

/** `item` is the type argument of `markEqual`. A span among `args` is a pointer and a length. */
export function lowerMarks(
  module: ModuleLowering,
  builder: SsaBuilder,
  name: string,
  item: TypeShape,
  args: readonly Inst[],
): Inst[] {
  if (module.signBits) return [builder.emit(Op.SignBits, Ty.I32, [markedLanes(builder, name, item, args)])];
  const operands =
    name === "markEqual"
      ? [...args.slice(0, 3), builder.resize(args[3], Ty.I64, false), builder.size(item.size)]
      : [...args];
  return builder.call(module.library("_marks", name), operands);
}

/** A vector of bytes whose top bits are the marks. */
function markedLanes(builder: SsaBuilder, name: string, item: TypeShape, args: readonly Inst[]): Inst {
  const load = (pointer: Inst, at: Inst, type = Ty.I8x16): Inst =>
    builder.emit(Op.Load, type, [builder.advance(pointer, at, 1)]);
  const splat = (scalar: Inst): Inst => builder.emit(Op.Splat, vectorOf(scalar.type), [scalar]);
  const lanewise = (op: Op, left: Inst, right: Inst): Inst => builder.emit(op, left.type, [left, right]);
  const unlessZero = (op: Op, vector: Inst, byte: Inst): Inst =>
    isConstant(byte, 0) ? vector : lanewise(op, vector, splat(byte));

  if (name === "markSame") {
    const [left, , right, , at, flipped] = args;
    return lanewise(Op.Eq, load(left, at), unlessZero(Op.Xor, load(right, at), flipped));
  }
  if (name === "markEqual") {
    const [bytes, , at, wanted] = args;
    const items = splat(builder.resize(wanted, integerOfSize(item.size), false));
    const equal = lanewise(Op.Eq, load(bytes, at, items.type), items);
    return items.type === Ty.I8x16 ? equal : builder.emit(Op.Bitcast, Ty.I8x16, [equal]);
  }
  // The range is moved to the bottom of the signed order, which is the only one that SSE2 has.
  const [bytes, , at, low, count] = args;
  const least = builder.int(Ty.I8, -128);
  const moved = unlessZero(Op.Add, load(bytes, at), builder.binary(Op.Sub, least, low));
  return isConstant(count, -128) ? moved : lanewise(Op.SLt, moved, splat(builder.binary(Op.Add, count, least)));
}

function isConstant(inst: Inst, value: number): boolean {
  return inst.op === Op.Const && inst.imm === value;
}
