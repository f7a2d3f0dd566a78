/** A `Copy` or `Fill` of a few known bytes is written out as loads and stores. */
import { type Inst, Op, type Profile, Ty } from "../../../src/backend/index.ts";
import type { MemoryOperand } from "../inst.ts";
import type { TextSection } from "../isa.ts";
import type { Selector } from "./selector.ts";

/** By the logarithm of their size. */
const CHUNK_TYPES = [Ty.I8, Ty.I16, Ty.I32, Ty.I64, Ty.I8x16];

export interface Chunk {
  readonly type: Ty;
  readonly offset: number;
}

/**
 * The widest accesses that cover its bytes, of which the last may overlap the one before. Null if it takes a routine.
 */
export function chunksOf({ op, args: [, , count] }: Inst, { optimization }: Profile): Chunk[] | null {
  const limit = optimization === "size-min" ? 32 : optimization === "speed" && op === Op.Fill ? 256 : 128;
  const bytes = count.imm;
  if (count.op !== Op.Const || bytes < 0 || bytes > limit) return null;
  const chunks: Chunk[] = [];
  for (let offset = 0; offset < bytes; ) {
    const left = Math.min(bytes - offset, 16);
    const rank = offset === 0 ? 31 - Math.clz32(left) : 32 - Math.clz32(left - 1);
    chunks.push({ type: CHUNK_TYPES[rank], offset: Math.min(offset, bytes - (1 << rank)) });
    offset += 1 << rank;
  }
  return chunks;
}

/** All is loaded before anything is stored, since the two may overlap. */
export function copyChunks<Asm extends TextSection, Enc>(
  selector: Selector<Asm, Enc>,
  chunks: readonly Chunk[],
  to: MemoryOperand,
  from: MemoryOperand,
): void {
  const values = chunks.map(({ type, offset }) => selector.load(type, from.plus(offset)));
  chunks.forEach(({ type, offset }, index) => {
    selector.store(type, to.plus(offset), values[index]);
  });
}
