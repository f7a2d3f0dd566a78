/** How large a callee would be once a call's constant arguments have decided some of its branches. It is an estimate. */
import { type Block, type Inst, resolve } from "../../mir/ir.ts";
import { Op } from "../../mir/opcodes.ts";
import { targetFor } from "../support/edges.ts";
import { evaluate } from "../support/evaluate.ts";
import { codeSize } from "../support/insts.ts";

/** Stops counting once the size is past `limit`. */
export function sizeWithArguments({ callee, args }: Inst, limit: number): number {
  const known = new Map<Inst, bigint>();
  for (const param of callee.params) {
    const arg = resolve(args[param.imm]);
    if (arg.op === Op.Const) known.set(param, arg.value);
  }
  if (known.size === 0) return Infinity;
  const constantOf = (value: Inst): bigint | null => evaluate(value, (operand) => known.get(operand));
  const reached = new Set<Block>([callee.blocks[0]]);
  let size = 0;
  for (const block of reached) {
    const { op, args: tested } = block.terminator;
    const decided = op === Op.Branch || op === Op.Switch ? constantOf(tested[0]) : null;
    size += codeSize([block]) - (decided === null ? 0 : 2);
    if (size > limit) break;
    for (const succ of decided === null ? block.succs : [targetFor(block, decided)]) reached.add(succ);
    // After a test that two lengths are equal, the work mostly lies on the side where they are.
    if (op === Op.Branch && (tested[0].op === Op.Eq || tested[0].op === Op.Ne)) {
      const [left, right] = tested[0].args;
      if (left.op === Op.Param && known.has(right)) known.set(left, known.get(left) ?? (known.get(right) as bigint));
      else if (right.op === Op.Param && known.has(left))
        known.set(right, known.get(right) ?? (known.get(left) as bigint));
    }
  }
  return size;
}
