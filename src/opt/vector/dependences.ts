/** Makes sure that doing each access for several rounds at once keeps the order of any two that touch the same bytes. */
import type { Inst } from "../../mir/ir.ts";
import { Op } from "../../mir/opcodes.ts";
import { Ty } from "../../mir/types.ts";
import type { CountedLoop } from "../counted/counted-loop.ts";
import type { Affine } from "../loops/recurrences.ts";
import { type Aliases, accessOf } from "../support/alias.ts";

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
  const numberOf = (address: Affine): Inst => out.emit(Op.Bitcast, Ty.I64, [address.start]);
  let tests = 0;
  for (const [index, [earlier, first]] of accesses.entries()) {
    for (const [later, second] of accesses.slice(index + 1)) {
      if (earlier.op === Op.Load && later.op === Op.Load) continue;
      if (!aliases.shareMemory(accessOf(earlier), accessOf(later))) continue;
      if (first.step.imm === 0 || second.step.imm === 0) {
        // The store must not reach the one place that the load reads in every round.
        const [load, fixed, moving] = first.step.imm === 0 ? [earlier, first, second] : [later, second, first];
        const place = out.withInt(Op.Add, numberOf(fixed), fixed.offset);
        const [low, high] = [accessOf(load).size, 1 - Math.abs(moving.step.imm)].map((by) =>
          out.withInt(Op.Add, place, by),
        );
        limits.within({ ...moving, start: numberOf(moving) }, low, high);
        tests++;
        continue;
      }
      if (first.step !== second.step) return false;
      // The order changes if the later access is ahead of the earlier one by less than a pass.
      const direction = Math.sign(first.step.imm);
      const gap = out.withInt(
        Op.Add,
        out.binary(Op.Sub, numberOf(second), numberOf(first)),
        second.offset - first.offset,
      );
      const lead = out.withInt(Op.Add, out.withInt(Op.Mul, gap, direction), -1);
      const isSafe = out.binary(Op.ULe, out.func.int(Ty.I64, lanes * Math.abs(first.step.imm) - 1), lead);
      if (isSafe.op === Op.Const && isSafe.imm === 0) return false;
      if (isSafe.op === Op.Const) continue;
      limits.conditions.push(isSafe);
      tests++;
    }
  }
  return tests <= MAX_TESTS;
}
