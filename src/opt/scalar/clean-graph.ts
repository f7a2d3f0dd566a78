/** CFG simplification: skips blocks that only jump, and merges blocks that always run in turn. */
import type { Block, Inst } from "../../mir/ir.ts";
import { Op } from "../../mir/opcodes.ts";
import type { FunctionContext } from "../context.ts";
import { absorbSucc, incoming, keepOnlyEdge, redirect, removePred, removeUnreachable } from "../support/edges.ts";
import { replaceTrivialPhis } from "./phis.ts";

export function cleanGraph(context: FunctionContext): boolean {
  const { func } = context;
  const replaced = replaceTrivialPhis(func);
  if (replaced) func.applyReplacements();
  if (func.blocks.length === 1) return replaced;
  const { order } = context.dominators();
  const { innermost } = context.loops();
  const isHeader = (block: Block): boolean => innermost[block.id]?.header === block;
  let changed = false;
  // Backwards, so that each edge moves once along a chain of empty blocks.
  for (let index = order.length - 1; index > 0; index--) {
    const block = order[index];
    if (block.insts.length > 1 || block.insts[0].op !== Op.Jump || isHeader(block)) continue;
    const target = block.succs[0];
    // The phis of a block that dominates nothing else are used by its target's phis alone.
    const keep = isHeader(target)
      ? block.preds.length > 1 || block.phis.length > 0
      : target.preds.length === 1 && block.phis.length > 0;
    if (!keep && bypass(block, target)) changed = true;
  }
  let absorbedPhis = false;
  for (let index = 0; index < order.length; index++) {
    const block = order[index];
    while (block.succs.length === 1 && block.succs[0].preds.length === 1 && block.terminator.op === Op.Jump) {
      absorbedPhis ||= block.succs[0].phis.length > 0;
      absorbSucc(block);
      changed = true;
    }
  }
  if (!changed) return replaced;
  removeUnreachable(func);
  context.graphChanged();
  if (replaceTrivialPhis(func) || absorbedPhis) func.applyReplacements();
  return true;
}

/** Sends the predecessors of an empty block straight to its target. */
function bypass(block: Block, target: Block): boolean {
  const passed = incoming(target, block);
  const count = block.preds.length;
  for (let at = count - 1; at >= 0; at--) {
    const pred = block.preds[at];
    const values = passed.map((value): Inst => (value.block === block ? value.args[at] : value));
    if (!pred.succs.includes(target)) redirect(pred, block, target, values);
    else if (
      pred.terminator.op === Op.Branch &&
      incoming(target, pred).every((value, index) => value === values[index])
    ) {
      keepOnlyEdge(pred, target);
    }
  }
  if (block.preds.length === 0) {
    removePred(target, block);
    block.succs = [];
  }
  return block.preds.length < count;
}
