/**
 * Gives a small block's code to each predecessor that already decides its branch, as after inlining a function that
 * returns a `Bool`, a `Maybe` or an error. Loop headers are left alone, so the graph stays reducible.
 */
import { evaluateBinary } from "../../mir/evaluate.ts";
import type { Block, Inst } from "../../mir/ir.ts";
import { Op } from "../../mir/opcodes.ts";
import { Duplicator } from "../support/duplicate.ts";
import { keepOnlyEdge, targetFor } from "../support/edges.ts";
import { isIntCompare } from "../support/insts.ts";
import type { Unit } from "../support/unit.ts";

const MAX_COPIED = 6;
/** A copy costs as much as the block has edges. */
const MAX_EDGES = 64;

export function threadJumps(unit: Unit): boolean {
  const { innermost } = unit.loops();
  const limit = unit.program.level === "size-min" ? 2 : MAX_COPIED;
  let duplicator: Duplicator | null = null;
  for (const block of unit.dominators().order) {
    if (block.preds.length < 2 || block.succs.length < 2 || block.insts.length > limit) continue;
    if (innermost[block.id]?.header === block || block.succs.length > MAX_EDGES || block.preds.length > MAX_EDGES)
      continue;
    if (block.insts.some(({ op }) => op === Op.Call || op === Op.Runtime)) continue;
    for (let at = block.preds.length - 1; at >= 0; at--) {
      const value = valueFrom(block.terminator.args[0], block, at);
      if (value === null) continue;
      duplicator ??= new Duplicator(unit);
      const copy = duplicator.copy([block], block.preds[at], false);
      keepOnlyEdge(copy, targetFor(copy, value));
    }
  }
  return duplicator?.finish() ?? false;
}

/** The constant that a value is when `block` is entered from its predecessor number `at`. */
function valueFrom(value: Inst, block: Block, at: number): bigint | null {
  if (value.op === Op.Const) return value.value;
  if (value.block !== block) return testedBy(block.preds[at], block, value);
  if (value.op === Op.Phi) {
    const passed = value.args[at];
    return passed.op === Op.Const ? passed.value : testedBy(block.preds[at], block, passed);
  }
  if (!isIntCompare(value.op)) return null;
  const left = valueFrom(value.args[0], block, at);
  const right = left === null ? null : valueFrom(value.args[1], block, at);
  return left === null || right === null ? null : evaluateBinary(value.op, value.args[0].type, left, right);
}

/** The truth of a condition on an edge, if a branch on it has just led there. */
function testedBy(from: Block, to: Block, condition: Inst): bigint | null {
  const isLink = from.succs.length === 1 && from.preds.length === 1 && condition.block !== from;
  const tester = isLink ? from.preds[0] : from;
  const { terminator } = tester;
  if (terminator.op !== Op.Branch || terminator.args[0] !== condition) return null;
  return tester.succs[0] === (isLink ? from : to) ? 1n : 0n;
}
