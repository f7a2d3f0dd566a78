/** Edits of the control-flow graph that keep phis in step with predecessors. */
import { reversePostorder } from "../../mir/dominators.ts";
import { type Block, type Func, type Inst, NO_ARGS, resolve } from "../../mir/ir.ts";
import { Op } from "../../mir/opcodes.ts";
import { Ty } from "../../mir/types.ts";

/** Forgets `pred` on the side of `block` alone. The last predecessor takes its place. */
export function removePred(block: Block, pred: Block): void {
  const last = block.preds.length - 1;
  const index = block.preds.lastIndexOf(pred);
  block.preds[index] = block.preds[last];
  block.preds.pop();
  for (let at = 0; at < block.phis.length; at++) {
    const { args } = block.phis[at];
    args[index] = args[last];
    args.pop();
  }
}

/** What the phis of `block` receive from `pred`. */
export function incoming(block: Block, pred: Block): Inst[] {
  if (block.phis.length === 0) return NO_ARGS;
  const index = block.preds.lastIndexOf(pred);
  return block.phis.map((phi) => resolve(phi.args[index]));
}

export function addPred(block: Block, pred: Block, values: readonly Inst[]): void {
  block.preds.push(pred);
  for (let at = 0; at < block.phis.length; at++) block.phis[at].args.push(values[at]);
}

/** Moves an edge to a block that `from` does not yet lead to. */
export function redirect(from: Block, oldTarget: Block, target: Block, values: readonly Inst[]): void {
  removePred(oldTarget, from);
  from.succs[from.succs.indexOf(oldTarget)] = target;
  addPred(target, from, values);
}

/** Ends `block` in a jump to one of its successors. */
export function keepOnlyEdge(block: Block, kept: Block): void {
  for (const succ of block.succs) if (succ !== kept) removePred(succ, block);
  block.succs = [kept];
  const { terminator } = block;
  terminator.op = Op.Jump;
  terminator.args = NO_ARGS;
  terminator.payload = null;
}

/** The successor that a branch or switch takes for a constant. */
export function targetFor(block: Block, value: bigint): Block {
  const { terminator, succs } = block;
  if (terminator.op === Op.Branch) return succs[value === 0n ? 1 : 0];
  return succs[terminator.cases.find((entry) => entry.value === value)?.succ ?? 0];
}

/** Puts an empty block on an edge. */
export function splitEdge(func: Func, from: Block, to: Block): Block {
  const middle = func.addBlock();
  func.append(middle, Op.Jump, Ty.Void, NO_ARGS, 0, from.terminator.location);
  middle.preds.push(from);
  middle.succs.push(to);
  from.succs[from.succs.indexOf(to)] = middle;
  to.preds[to.preds.lastIndexOf(from)] = middle;
  return middle;
}

/** Gives the outgoing edges of `from` to `to`, which has none. */
export function moveSuccs(from: Block, to: Block): void {
  const { succs } = from;
  from.succs = [];
  to.succs = succs;
  for (const succ of succs) succ.preds[succ.preds.lastIndexOf(from)] = to;
}

/** Appends to `block` its only successor, of which it is the only predecessor. That one is left with no edges. */
export function absorbSucc(block: Block): void {
  const next = block.succs[0];
  for (const phi of next.phis) phi.replacement ??= phi.args[0];
  block.insts.pop();
  for (let at = 0; at < next.insts.length; at++) {
    next.insts[at].block = block;
    block.insts.push(next.insts[at]);
  }
  next.preds = [];
  moveSuccs(next, block);
}

/** Drops the blocks that cannot be reached, and lists the rest in reverse postorder. */
export function removeUnreachable(func: Func): void {
  const order = reversePostorder(func);
  if (order.length < func.blocks.length) {
    const reached: boolean[] = new Array(func.blockLimit).fill(false);
    for (let index = 0; index < order.length; index++) reached[order[index].id] = true;
    for (const block of func.blocks) {
      if (reached[block.id]) continue;
      for (const succ of block.succs) if (reached[succ.id]) removePred(succ, block);
    }
  }
  func.blocks = order;
}
