/** Packs a payload into the words of a flat choice, and takes it out again. The words are its little-endian memory. */
import type { Inst } from "../mir/ir.ts";
import { Op } from "../mir/opcodes.ts";
import { integerOfSize, Ty } from "../mir/types.ts";
import { flatParts } from "./places.ts";
import { placedParts, type ScalarPart, storedSize, type TypeShape } from "./shapes.ts";
import type { SsaBuilder } from "./ssa-builder.ts";

/** The index, among the choice's parts, of the word that holds `part`. */
function wordOf(choice: TypeShape, part: ScalarPart): number {
  return flatParts(choice).findLastIndex((word) => word.offset <= part.offset);
}

export function packChoice(builder: SsaBuilder, choice: TypeShape, index: number, payload: readonly Inst[]): Inst[] {
  const words = flatParts(choice);
  const values = words.map((word, at) => builder.int(word.type, at === 0 ? index : 0));
  placedParts(choice.members[index]).forEach((part, at) => {
    const wordIndex = wordOf(choice, part);
    const { type, offset } = words[wordIndex];
    if (type === part.type && offset === part.offset) {
      values[wordIndex] = payload[at];
      return;
    }
    const bits = builder.reinterpret(payload[at], bitsType(part));
    const shift = builder.int(type, (part.offset - offset) * 8);
    const placed = builder.binary(Op.Shl, builder.resize(bits, type, false), shift);
    values[wordIndex] = builder.binary(Op.Or, placed, values[wordIndex]);
  });
  return values;
}

export function unpackChoice(builder: SsaBuilder, choice: TypeShape, index: number, values: readonly Inst[]): Inst[] {
  return placedParts(choice.members[index]).map((part) => {
    const wordIndex = wordOf(choice, part);
    const { type, offset } = flatParts(choice)[wordIndex];
    if (type === part.type && offset === part.offset) return values[wordIndex];
    const shifted = builder.binary(Op.LShr, values[wordIndex], builder.int(type, (part.offset - offset) * 8));
    const bits = builder.resize(shifted, integerOfSize(storedSize(part.type)), false);
    return part.type === Ty.I1
      ? builder.binary(Op.Ne, bits, builder.int(Ty.I8, 0))
      : builder.reinterpret(bits, part.type);
  });
}

function bitsType(part: ScalarPart): Ty {
  return part.type === Ty.I1 ? Ty.I1 : integerOfSize(storedSize(part.type));
}
