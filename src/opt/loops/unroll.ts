/** Replaces a loop of a few known rounds by that many copies of its body. Simplifying then removes the loop itself. */
import type { Inst } from "../../mir/ir.ts";
import { Op } from "../../mir/opcodes.ts";
import { Duplicator } from "../support/duplicate.ts";
import { evaluate } from "../support/evaluate.ts";
import { codeSize } from "../support/insts.ts";
import type { Unit } from "../support/unit.ts";
import { type SimpleLoop, simpleLoops } from "./shape.ts";

const MAX_ROUNDS = 32;
/** The most code for all the rounds together. */
const MAX_UNROLLED = { speed: 260, size: 140 };
/** The same, where only the count and its test fold away. */
const MAX_UNFOLDED = 48;
/** A round's own count, test and branch, which the copies do without. */
const OVERHEAD = 3;

export function unrollLoops(unit: Unit): boolean {
  const limit = MAX_UNROLLED[unit.program.level === "speed" ? "speed" : "size"];
  let duplicator: Duplicator | null = null;
  for (const loop of simpleLoops(unit)) {
    if (!loop.isInnermost || !loop.repeats || loop.latchExit === null) continue;
    const most = usesCounter(loop) ? limit : MAX_UNFOLDED;
    const rounds = countRounds(loop, Math.min(MAX_ROUNDS, most / Math.max(codeSize(loop.blocks) - OVERHEAD, 1)));
    if (rounds === null) continue;
    duplicator ??= new Duplicator(unit);
    for (let round = 0, from = loop.preheader; round < rounds; round++) {
      duplicator.copy(loop.blocks, from, false);
      from = duplicator.block(loop.latch);
    }
  }
  return duplicator?.finish() ?? false;
}

/** Whether a round does more with a value that starts as a constant than to step it and test it. */
function usesCounter(loop: SimpleLoop): boolean {
  const counters = loop.header.phis.filter((phi) => {
    const { op, args } = loop.nextValue(phi);
    return loop.firstValue(phi).op === Op.Const && args[0] === phi && op !== Op.Phi && args[1]?.op === Op.Const;
  });
  const own = [loop.latch.terminator.args[0], ...counters, ...counters.map((phi) => loop.nextValue(phi))];
  const uses = (inst: Inst): boolean => !own.includes(inst) && inst.args.some((arg) => own.indexOf(arg) > 0);
  return loop.blocks.some(({ insts }) => insts.some(uses));
}

/** How many rounds it takes the latch to leave, found by running its test. Null if that is unknown or over `most`. */
function countRounds(loop: SimpleLoop, most: number): number | null {
  const { latch, header } = loop;
  const valueIn = (inst: Inst, carried: ReadonlyMap<Inst, bigint | null>): bigint | null =>
    evaluate(inst, (operand) => carried.get(operand));
  let carried = new Map(header.phis.map((phi) => [phi, valueIn(loop.firstValue(phi), new Map())]));
  for (let rounds = 1; rounds <= most; rounds++) {
    const known = carried;
    const test = valueIn(latch.terminator.args[0], known);
    if (test === null) return null;
    if (latch.succs[test === 1n ? 0 : 1] !== header) return rounds;
    carried = new Map(header.phis.map((phi) => [phi, valueIn(loop.nextValue(phi), known)]));
  }
  return null;
}
