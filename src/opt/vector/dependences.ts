/**
 * Dependence analysis, with run-time alias checks where it cannot tell: doing each access for several iterations at
 * once must keep the order of any two that touch the same bytes.
 */
import type { Inst } from "../../mir/ir.ts";
import { Op } from "../../mir/opcodes.ts";
import { Ty } from "../../mir/types.ts";
import { type Aliases, accessOf } from "../analysis/alias.ts";
import type { Affine } from "../analysis/recurrences.ts";
import type { CountedLoop } from "../counted/counted-loop.ts";
import type { Builder } from "../support/builder.ts";

/** Tests made before the loop cost time in every run of it. */
const MAX_TESTS = 10;

/** `addresses` is in the loop's order. What cannot be settled now becomes a test before the fast path. */
export function separate(
  counted: CountedLoop,
  addresses: ReadonlyMap<Inst, Affine>,
  lanes: number,
  aliases: Aliases,
): boolean {
  const { recurrences, limits } = counted;
  const { out } = recurrences;
  const accesses = [...addresses];
  // Accesses of the same two arrays share a test.
  const conditions = new Set<Inst>();
  let places = 0;
  for (const [index, [earlier, first]] of accesses.entries()) {
    for (const [later, second] of accesses.slice(index + 1)) {
      if (earlier.op === Op.Load && later.op === Op.Load) continue;
      if (!aliases.shareMemory(accessOf(earlier), accessOf(later))) continue;
      if (first.step.imm === 0 || second.step.imm === 0) {
        // The store must not reach the one address that the load reads in every iteration.
        const [load, fixed, moving] = first.step.imm === 0 ? [earlier, first, second] : [later, second, first];
        const place = out.withInt(Op.Add, numberOf(fixed, out), fixed.offset);
        keepApart(counted, moving, place, out.func.int(Ty.I64, accessOf(load).size));
        places++;
        continue;
      }
      if (first.step !== second.step) return false;
      // The order changes if the later access is ahead of the earlier one by less than a wide iteration.
      const lead = out.withInt(Op.Add, leadOf(second, first, out), -1);
      const isSafe = out.binary(Op.ULe, out.func.int(Ty.I64, lanes * Math.abs(first.step.imm) - 1), lead);
      if (isSafe.op === Op.Const && isSafe.imm === 0) return false;
      if (isSafe.op !== Op.Const) conditions.add(isSafe);
    }
  }
  limits.conditions.push(...conditions);
  return places + conditions.size <= MAX_TESTS;
}

/** Counts only the iterations in which a store stays out of some bytes, whose address is a number. */
export function keepApart(
  { recurrences: { out }, limits }: CountedLoop,
  stored: Affine,
  start: Inst,
  bytes: Inst,
): void {
  const before = out.withInt(Op.Add, start, 1 - Math.abs(stored.step.imm));
  limits.within({ ...stored, start: numberOf(stored, out) }, out.binary(Op.Add, start, bytes), before);
}

/** Like `keepApart`, for bytes that move on as the store does, and that it need avoid only within a wide iteration. */
export function keepDistance(
  { recurrences: { out }, limits }: CountedLoop,
  stored: Affine,
  start: Inst,
  bytes: Inst,
  lanes: number,
): void {
  const margin = lanes * stored.step.imm;
  const gap = out.withInt(Op.Add, out.binary(Op.Sub, numberOf(stored, out), start), stored.offset + margin);
  limits.conditions.push(out.binary(Op.ULe, out.withInt(Op.Add, bytes, 2 * margin), gap));
}

/**
 * The condition under which up to `lanes` iterations can be done a second time: no load reads what they have stored.
 */
export function canRepeat(
  { recurrences: { out } }: CountedLoop,
  addresses: ReadonlyMap<Inst, Affine>,
  lanes: number,
  aliases: Aliases,
): Inst {
  let condition = out.func.int(Ty.I1, 1);
  for (const [store, written] of addresses) {
    for (const [load, read] of store.op === Op.Store ? addresses : []) {
      // `separate` keeps the stores from a load of one place.
      if (load.op !== Op.Load || read.step.imm === 0 || !aliases.shareMemory(accessOf(store), accessOf(load))) continue;
      const reach = lanes * Math.abs(read.step.imm);
      const distance = out.withInt(Op.Add, leadOf(read, written, out), reach - 1);
      condition = out.binary(Op.And, condition, out.binary(Op.ULe, out.func.int(Ty.I64, 2 * reach - 1), distance));
    }
  }
  return condition;
}

/** By how many bytes one address is ahead of another that has the same step. */
function leadOf(one: Affine, other: Affine, out: Builder): Inst {
  const gap = out.binary(Op.Sub, numberOf(one, out), numberOf(other, out));
  return out.withInt(Op.Mul, out.withInt(Op.Add, gap, one.offset - other.offset), Math.sign(one.step.imm));
}

function numberOf({ start }: Affine, out: Builder): Inst {
  return out.emit(Op.Bitcast, Ty.I64, [start]);
}
