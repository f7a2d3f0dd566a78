/**
 * Dead code elimination (DCE) by mark and sweep, of instructions and slots. Preserves the graph. Marks from the roots
 * because use counts never reach zero on a cycle of phis.
 */
import type { Inst } from "../../mir/ir.ts";
import { Op } from "../../mir/opcodes.ts";
import type { FunctionContext } from "../context.ts";
import { isSpeculable } from "../support/insts.ts";

export function eliminateDeadCode({ func }: FunctionContext): boolean {
  const live: boolean[] = new Array(func.idLimit).fill(false);
  const worklist: Inst[] = [];
  for (let index = 0; index < func.blocks.length; index++) {
    const { insts } = func.blocks[index];
    for (let at = 0; at < insts.length; at++) {
      const inst = insts[at];
      // A check or a division may have no user, yet its trap is observable.
      if (inst.op === Op.Load || inst.op === Op.Result || isSpeculable(inst)) continue;
      live[inst.id] = true;
      worklist.push(inst);
    }
  }
  for (let inst = worklist.pop(); inst !== undefined; inst = worklist.pop()) {
    for (let at = 0; at < inst.args.length; at++) {
      const arg = inst.args[at];
      if (live[arg.id]) continue;
      live[arg.id] = true;
      worklist.push(arg);
    }
  }
  let changed = sweep(func.slots, live);
  for (let index = 0; index < func.blocks.length; index++) {
    if (sweep(func.blocks[index].phis, live)) changed = true;
    if (sweep(func.blocks[index].insts, live)) changed = true;
  }
  return changed;
}

function sweep(insts: Inst[], live: readonly boolean[]): boolean {
  let kept = 0;
  for (let at = 0; at < insts.length; at++) if (live[insts[at].id]) insts[kept++] = insts[at];
  if (kept === insts.length) return false;
  insts.length = kept;
  return true;
}
