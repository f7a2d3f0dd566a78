/**
 * Load combining: an integer that is put together from neighbouring bytes, in either order, becomes one load. Each
 * byte of the value is traced to the byte of memory that provides it. Preserves the graph.
 */
import type { Block, Inst } from "../../mir/ir.ts";
import { OPS, Op } from "../../mir/opcodes.ts";
import { integerOfSize, isInteger, sizeOf, Ty } from "../../mir/types.ts";
import { accessOf } from "../analysis/alias.ts";
import type { FunctionContext } from "../context.ts";
import { Builder } from "../support/builder.ts";

/** Enough for eight bytes that are each shifted, extended and joined in turn. */
const MAX_STEPS = 40;
/** How many instructions may lie between the first load and the finished value. */
const MAX_DISTANCE = 96;

/** A load, and the byte of the value at which it starts. */
interface ByteSource {
  readonly load: Inst;
  readonly byte: number;
}

interface WideLoad {
  /** The load with the lowest address. */
  readonly first: Inst;
  readonly type: Ty;
  readonly byte: number;
  readonly bigEndian: boolean;
}

const joinsBytes = ({ op, type }: Inst): boolean =>
  (op === Op.Or || op === Op.Add || op === Op.Xor) && type > Ty.I8 && isInteger(type);

export function mergeLoads({ func }: FunctionContext): boolean {
  let changed = false;
  for (const block of func.blocks) {
    const found = findWideLoads(block);
    if (found === null) continue;
    const { insts } = block;
    const out = new Builder(func, block, null);
    block.insts = [];
    for (const inst of insts) {
      const wide = found.get(inst);
      out.location = inst.location;
      if (wide === undefined) block.insts.push(inst);
      else inst.replacement = emitWideLoad(out, wide, inst.type);
    }
    changed = true;
  }
  if (changed) func.applyReplacements();
  return changed;
}

/** The parts of a wide load are found too. They are left with no user, and go as dead code. */
function findWideLoads({ insts }: Block): Map<Inst, WideLoad> | null {
  let found: Map<Inst, WideLoad> | null = null;
  let loads = 0;
  for (let index = 0; index < insts.length; index++) {
    const inst = insts[index];
    if (inst.op === Op.Load) loads++;
    else if (OPS[inst.op].writes) loads = 0;
    if (loads < 2 || !joinsBytes(inst) || (inst.args[0].op !== Op.Shl && inst.args[1].op !== Op.Shl)) continue;
    const pieces = piecesOf(inst);
    const wide = pieces !== null && areCurrent(pieces, insts, index) ? asWideLoad(pieces) : null;
    if (wide === null) continue;
    found ??= new Map();
    found.set(inst, wide);
  }
  return found;
}

/** Null unless the value is made of whole loads alone. */
function piecesOf(root: Inst): ByteSource[] | null {
  const pieces: ByteSource[] = [];
  let steps = 0;
  // `end` is the byte at which a narrower type on the way would cut the value off.
  const trace = (value: Inst, byte: number, end: number): boolean => {
    const { op, args } = value;
    const limit = Math.min(end, byte + sizeOf(value.type));
    if (++steps > MAX_STEPS || value.type === Ty.I1) return false;
    if (op === Op.Load) return byte + sizeOf(value.type) <= end && pieces.push({ load: value, byte }) > 0;
    if (op === Op.ZExt) return trace(args[0], byte, limit);
    if (joinsBytes(value)) return trace(args[0], byte, limit) && trace(args[1], byte, limit);
    const count = op === Op.Shl && args[1].op === Op.Const ? args[1].imm : -1;
    return count > 0 && count % 8 === 0 && trace(args[0], byte + count / 8, limit);
  };
  return trace(root, 0, 8) ? pieces.sort((a, b) => a.byte - b.byte) : null;
}

/** Whether all were loaded in this block since its last write. */
function areCurrent(pieces: readonly ByteSource[], insts: readonly Inst[], index: number): boolean {
  const unseen = new Set(pieces.map(({ load }) => load));
  for (let at = index - 1; at >= 0 && at >= index - MAX_DISTANCE && !OPS[insts[at].op].writes; at--) {
    if (unseen.delete(insts[at]) && unseen.size === 0) return true;
  }
  return false;
}

function asWideLoad(pieces: readonly ByteSource[]): WideLoad | null {
  const [{ load: lowest, byte }] = pieces;
  const start = accessOf(lowest);
  const bigEndian = accessOf(pieces[1].load).offset < start.offset;
  let size = 0;
  for (const piece of pieces) {
    const access = accessOf(piece.load);
    const isNext = access.offset === start.offset + (bigEndian ? -size : size) && piece.byte === byte + size;
    if (!isNext || !access.isBeside(start) || access.aliasClass !== start.aliasClass) return null;
    if (bigEndian && access.size > 1) return null;
    size += access.size;
  }
  if ((size & (size - 1)) !== 0) return null;
  return { first: bigEndian ? pieces[pieces.length - 1].load : lowest, type: integerOfSize(size), byte, bigEndian };
}

function emitWideLoad(out: Builder, { first, type, byte, bigEndian }: WideLoad, resultType: Ty): Inst {
  const loaded = out.load(type, first.args[0], first.imm, first.aliasClass);
  const ordered = bigEndian ? out.emit(Op.ByteSwap, type, [loaded]) : loaded;
  return out.withInt(Op.Shl, out.resize(ordered, resultType), 8 * byte);
}
