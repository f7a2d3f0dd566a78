/**
 * In `if a < b { .. } else if b < a { .. } else { leave }`, as in a binary search, tests for equality first. That is
 * seldom true, and it leaves a branch between the two orders that if-conversion can take.
 */
import type { Block, Func, Inst } from "../../mir/ir.ts";
import { Op } from "../../mir/opcodes.ts";
import { Builder } from "../support/builder.ts";
import { splitEdge } from "../support/edges.ts";

/** Where a side of a branch leads after its own code, or the side itself if it has other ways in. */
export function endOf(side: Block): Block {
  return side.preds.length === 1 && side.phis.length === 0 && side.terminator.op === Op.Jump ? side.succs[0] : side;
}

/** Given that `first` failed, which successor of a branch on `second` is taken for equal values. -1 if it is neither. */
function edgeIfEqual({ args: [a, b], op }: Inst, second: Inst): number {
  const isSwapped = second.args[0] === b && second.args[1] === a;
  if (second.op === op) return isSwapped ? 1 : -1;
  if (!isSwapped && (second.args[0] !== a || second.args[1] !== b)) return -1;
  return second.op === Op.Eq ? 0 : second.op === Op.Ne ? 1 : -1;
}

/** Gives the block that now branches between the two orders, or null. `isCheap` judges the code of a side. */
export function testEqualityFirst(func: Func, head: Block, isCheap: (side: Block) => boolean): Block | null {
  const less = head.terminator.args[0];
  const inner = head.succs[1];
  if ((less.op !== Op.ULt && less.op !== Op.SLt) || inner.preds.length > 1 || inner.phis.length > 0) return null;
  const { insts, terminator } = inner;
  if (terminator.op !== Op.Branch || insts.length !== 2 || insts[0] !== terminator.args[0]) return null;
  const equalAt = edgeIfEqual(less, insts[0]);
  if (equalAt < 0) return null;
  const [equal, greater] = [inner.succs[equalAt], inner.succs[1 - equalAt]];
  const join = endOf(greater);
  const sides = [head.succs[0], greater].filter((side) => side !== join);
  if (endOf(head.succs[0]) !== join || endOf(equal) === join || join === head || !sides.every(isCheap)) return null;

  const lesser = head.succs[0] === join ? splitEdge(func, head, join) : head.succs[0];
  const branch = head.insts.pop() as Inst;
  const out = new Builder(func, head, branch.location);
  // The second test may have other users. With none, it goes as dead code.
  out.place(insts.shift() as Inst);
  branch.args[0] = out.binary(Op.Eq, less.args[0], less.args[1]);
  out.place(branch);
  terminator.args[0] = less;
  head.succs = [equal, inner];
  inner.succs = [lesser, greater];
  equal.preds[equal.preds.indexOf(inner)] = head;
  lesser.preds[0] = inner;
  return inner;
}
