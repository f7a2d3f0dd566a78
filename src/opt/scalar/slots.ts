/** Finds the slots that scalar replacement can take, and the pieces that they fall into. */
import type { Block, Func, Inst } from "../../mir/ir.ts";
import { OPS, Op } from "../../mir/opcodes.ts";
import { integerOfSize, isVector, sizeOf, Ty } from "../../mir/types.ts";
import { accessOf, isAlwaysValid, MemoryAccess, sourceOf, valueType } from "../analysis/alias.ts";
import { rootOf } from "../analysis/effects.ts";
import type { FunctionContext } from "../context.ts";
import { Builder } from "../support/builder.ts";
import { forEachInst, isAddressOperand } from "../support/insts.ts";

/** The largest copy or fill to take apart. */
const MAX_TRANSFER = 192;

export interface SlotUses {
  /** Loads and stores. */
  readonly accesses: Inst[];
  /** Copies and fills. */
  readonly transfers: Inst[];
}

export interface Piece {
  readonly offset: number;
  readonly type: Ty;
  readonly accesses: readonly Inst[];
}

export function replaceableSlots({ func }: FunctionContext): Map<Inst, SlotUses> {
  const slots = new Map<Inst, SlotUses>();
  for (const slot of func.slots) slots.set(slot, { accesses: [], transfers: [] });
  const note = (inst: Inst): void => {
    for (let at = 0; at < inst.args.length; at++) {
      if (inst.args[at].type !== Ty.Ptr) continue;
      const root = rootOf(inst.args[at]);
      const uses = root.op === Op.Slot ? slots.get(root) : undefined;
      if (uses === undefined) continue;
      if (!isAddressOperand(inst, at) || !isPlain(func, inst, at)) slots.delete(root);
      else if (inst.op !== Op.PtrAdd) (OPS[inst.op].group === "access" ? uses.accesses : uses.transfers).push(inst);
    }
  };
  forEachInst(func, note);
  return slots;
}

function isPlain(func: Func, inst: Inst, operand: number): boolean {
  if (inst.op === Op.PtrAdd) return isAlwaysValid(func, new MemoryAccess(inst, 0, 0, 0));
  const access = operand === 0 ? accessOf(inst) : sourceOf(inst);
  if (!isAlwaysValid(func, access)) return false;
  if (OPS[inst.op].group === "access") return !isVector(valueType(inst));
  return access.size <= MAX_TRANSFER && (inst.op === Op.Copy || inst.args[1].op === Op.Const);
}

/** Groups the accesses that overlap. Null if a group is no scalar. */
export function piecesOf(accesses: readonly Inst[]): Piece[] | null {
  const sorted = accesses.map((inst) => ({ inst, offset: accessOf(inst).offset })).sort((a, b) => a.offset - b.offset);
  const pieces: Piece[] = [];
  for (let next = 0; next < sorted.length; ) {
    const { offset, inst: first } = sorted[next];
    const members: Inst[] = [];
    let end = offset + 1;
    for (; next < sorted.length && sorted[next].offset < end; next++) {
      members.push(sorted[next].inst);
      end = Math.max(end, sorted[next].offset + sizeOf(valueType(sorted[next].inst)));
    }
    const size = end - offset;
    if (size > 8 || (size & (size - 1)) !== 0) return null;
    const uniform = sizeOf(valueType(first)) === size && members.every((inst) => valueType(inst) === valueType(first));
    pieces.push({ offset, type: uniform ? valueType(first) : integerOfSize(size), accesses: members });
  }
  return pieces;
}

/** Rewrites the copies and fills of these slots as loads and stores that line up with their pieces. */
export function splitTransfers(func: Func, slots: ReadonlyMap<Inst, SlotUses>): boolean {
  const types = new Map<Inst, Map<number, Ty>>();
  const transfers = new Set<Inst>();
  for (const [slot, uses] of slots) {
    const pieces = uses.transfers.length > 0 ? piecesOf(uses.accesses) : null;
    // A slot that is only copied is better off in memory.
    if (pieces === null || (pieces.length === 0 && slot.slot.size > 32)) continue;
    types.set(slot, new Map(pieces.map(({ offset, type }) => [offset, type])));
    for (const transfer of uses.transfers) transfers.add(transfer);
  }
  for (const block of new Set([...transfers].map((transfer) => transfer.block as Block))) {
    const { insts } = block;
    const out = new Builder(func, block, null);
    block.insts = [];
    for (const inst of insts) {
      if (transfers.has(inst)) splitTransfer(out, inst, types);
      else block.insts.push(inst);
    }
  }
  return transfers.size > 0;
}

function splitTransfer(out: Builder, inst: Inst, types: ReadonlyMap<Inst, ReadonlyMap<number, Ty>>): void {
  const sides = inst.op === Op.Copy ? [accessOf(inst), sourceOf(inst)] : [accessOf(inst)];
  const { size } = sides[0];
  const typeAt = (at: number): Ty | undefined =>
    sides.map(({ base, offset }) => types.get(base)?.get(offset + at)).find((type) => type !== undefined);
  const alignedTo = (sides.find(({ base }) => types.has(base)) as MemoryAccess).offset;
  const values: { readonly at: number; readonly value: Inst }[] = [];
  out.location = inst.location;
  for (let at = 0; at < size; ) {
    let type = typeAt(at);
    if (type === undefined || at + sizeOf(type) > size) {
      let gap = 1;
      while (gap < 8 && at + gap < size && (alignedTo + at + gap) % 8 !== 0 && typeAt(at + gap) === undefined) gap++;
      type = integerOfSize(gap);
    }
    const source = inst.args[1];
    const value =
      inst.op === Op.Copy
        ? out.load(type, source, at, 0)
        : out.func.constant(type, (source.value & 0xffn) * 0x0101010101010101n);
    values.push({ at, value });
    at += sizeOf(type);
  }
  // All the loads come first, as the two sides may overlap.
  for (const { at, value } of values) out.store(inst.args[0], at, value, 0);
}
