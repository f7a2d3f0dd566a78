/**
 * Jump threading: gives a small block's code to each predecessor that already decides its branch, as after inlining a
 * function that returns a `Bool`, a `Maybe` or an error. Loop headers are left alone, so the graph stays reducible.
 */
import type { Dominators } from "../../mir/dominators.ts";
import type { Block, Inst } from "../../mir/ir.ts";
import { OPS, Op } from "../../mir/opcodes.ts";
import type { FunctionContext } from "../context.ts";
import { Duplicator } from "../support/duplicate.ts";
import { keepOnlyEdge, targetFor } from "../support/edges.ts";
import { evaluate } from "../support/evaluate.ts";

const MAX_COPIED = 8;
/** A copy costs as much as the block has edges. */
const MAX_EDGES = 64;
/** How many dominators to search for an earlier test of the same condition. */
const MAX_ASCENT = 8;

export function threadJumps(context: FunctionContext): boolean {
  const dominators = context.dominators();
  const threaded = new Set<Block>();
  let duplicator: Duplicator | null = null;
  for (const block of dominators.order) {
    if (!isCopyable(context, block)) continue;
    const { preds } = block;
    for (let at = preds.length - 1; at >= 0; at--) {
      const value = evaluate(block.terminator.args[0], (operand) => {
        if (operand.block === block && operand.op !== Op.Phi) return undefined;
        const passed = operand.block === block ? operand.args[at] : operand;
        return passed.op === Op.Const ? passed.value : testedBefore(preds[at], block, passed, dominators, threaded);
      });
      if (value === null) continue;
      duplicator ??= new Duplicator(context);
      threaded.add(block);
      const copy = duplicator.copy([block], preds[at], false);
      keepOnlyEdge(copy, targetFor(copy, value));
    }
  }
  return duplicator?.finish() ?? false;
}

/** Tail duplication: each predecessor that computes the condition of a join's branch gets that branch for itself. */
export function threadConditions(context: FunctionContext): boolean {
  let duplicator: Duplicator | null = null;
  for (const block of context.dominators().order) {
    const condition = block.terminator.args[0];
    if (block.terminator.op !== Op.Branch || condition.op !== Op.Phi || condition.block !== block) continue;
    if (!isCopyable(context, block) || !context.repeats(block)) continue;
    for (let at = block.preds.length - 1; at >= 0 && block.preds.length > 1; at--) {
      const pred = block.preds[at];
      if (pred.succs.length > 1 || condition.args[at].block !== pred || condition.args[at].op === Op.Phi) continue;
      duplicator ??= new Duplicator(context);
      duplicator.copy([block], pred, false);
    }
  }
  return duplicator?.finish() ?? false;
}

function isCopyable(context: FunctionContext, block: Block): boolean {
  const { preds, succs, insts } = block;
  if (preds.length < 2 || succs.length < 2 || succs.length > MAX_EDGES || preds.length > MAX_EDGES) return false;
  if (insts.length > (context.program.level === "size-min" ? 2 : MAX_COPIED)) return false;
  return context.loops().innermost[block.id]?.header !== block && !insts.some(({ op }) => OPS[op].group === "call");
}

/** The truth of a condition on an edge, if a branch on it leads there. A threaded block no longer dominates. */
function testedBefore(
  from: Block,
  to: Block,
  condition: Inst,
  { parent }: Dominators,
  threaded: ReadonlySet<Block>,
): bigint | null {
  let [tester, next] = [from, to];
  for (let step = 0; step < MAX_ASCENT && tester.id < parent.length && !threaded.has(tester); step++) {
    const { terminator, succs } = tester;
    if (terminator.op === Op.Branch && terminator.args[0] === condition && (step === 0 || next.preds.length === 1)) {
      return succs[0] === next ? 1n : succs[1] === next ? 0n : null;
    }
    if (tester === condition.block) break;
    [tester, next] = [parent[tester.id], tester];
  }
  return null;
}
