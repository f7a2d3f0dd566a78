/** Replaces a loop of a few known rounds by that many copies of its body. Simplifying then removes the loop itself. */
import { evaluateBinary, evaluateUnary } from "../../mir/evaluate.ts";
import type { Inst } from "../../mir/ir.ts";
import { Op } from "../../mir/opcodes.ts";
import { Duplicator } from "../support/duplicate.ts";
import { codeSize, isSpeculable } from "../support/insts.ts";
import type { Unit } from "../support/unit.ts";
import { type SimpleLoop, simpleLoops } from "./shape.ts";

const MAX_ROUNDS = 32;
/** The most code for all the rounds together. */
const MAX_UNROLLED = { speed: 260, size: 48 };
/** A round's own count, test and branch, which the copies do without. */
const OVERHEAD = 3;
const MAX_DEPTH = 4;

export function unrollLoops(unit: Unit): boolean {
  const limit = MAX_UNROLLED[unit.program.level === "speed" ? "speed" : "size"];
  let duplicator: Duplicator | null = null;
  for (const loop of simpleLoops(unit)) {
    if (!loop.isInnermost || !loop.repeats || loop.latchExit === null) continue;
    const rounds = countRounds(loop, Math.min(MAX_ROUNDS, limit / Math.max(codeSize(loop.blocks) - OVERHEAD, 1)));
    if (rounds === null) continue;
    duplicator ??= new Duplicator(unit);
    for (let round = 0, from = loop.preheader; round < rounds; round++) {
      duplicator.copy(loop.blocks, from, false);
      from = duplicator.block(loop.latch);
    }
  }
  return duplicator?.finish() ?? false;
}

/** How many rounds it takes the latch to leave, found by running its test. Null if that is unknown or over `most`. */
function countRounds(loop: SimpleLoop, most: number): number | null {
  const { latch, header } = loop;
  let carried = new Map<Inst, bigint | null>(header.phis.map((phi) => [phi, evaluate(loop.firstValue(phi), null, 0)]));
  for (let rounds = 1; rounds <= most; rounds++) {
    const known = carried;
    const test = evaluate(latch.terminator.args[0], known, MAX_DEPTH);
    if (test === null) return null;
    if (latch.succs[test === 1n ? 0 : 1] !== header) return rounds;
    carried = new Map(header.phis.map((phi) => [phi, evaluate(loop.nextValue(phi), known, MAX_DEPTH)]));
  }
  return null;
}

function evaluate(inst: Inst, carried: ReadonlyMap<Inst, bigint | null> | null, depth: number): bigint | null {
  const { op, args } = inst;
  if (op === Op.Const) return inst.value;
  if (op === Op.Phi) return carried?.get(inst) ?? null;
  if (depth === 0 || op < Op.Add || op > Op.Trunc || !isSpeculable(inst)) return null;
  const left = evaluate(args[0], carried, depth - 1);
  if (left === null || args.length === 1)
    return left === null ? null : evaluateUnary(op, args[0].type, inst.type, left);
  const right = evaluate(args[1], carried, depth - 1);
  return right === null ? null : evaluateBinary(op, args[0].type, left, right);
}
