/**
 * Full unrolling: replaces a loop of a small constant trip count by copies of its body. `simplify` removes what is
 * left.
 */
import type { Block, Inst } from "../../mir/ir.ts";
import { Op } from "../../mir/opcodes.ts";
import type { FunctionContext } from "../context.ts";
import { appendTo } from "../support/builder.ts";
import { Duplicator } from "../support/duplicate.ts";
import { keepOnlyEdge } from "../support/edges.ts";
import { evaluate } from "../support/evaluate.ts";
import { codeSize, copyOf, isConstant } from "../support/insts.ts";
import { type SimpleLoop, simpleLoops } from "../support/simple-loop.ts";

const MAX_ITERATIONS = 32;
/** The most code for all the iterations together. */
const MAX_UNROLLED = { speed: 260, size: 140 };
/** The same, where only the count and its test fold away. */
const MAX_UNFOLDED = 48;
/**
 * A loop that is in no other becomes code that runs once in each call, which is quicker than the loop only while the
 * function stays in the processor's cache of decoded instructions. So it makes no function larger than this.
 */
const MAX_FUNCTION_SIZE = 1000;
/** An iteration's own count, test and branch, which the copies do without. */
const OVERHEAD = 3;

export function unrollLoops(context: FunctionContext): boolean {
  const limit = MAX_UNROLLED[context.program.level === "speed" ? "speed" : "size"];
  let duplicator: Duplicator | null = null;
  let straightened = false;
  let functionSize = codeSize(context.func.blocks);
  for (const loop of simpleLoops(context)) {
    if (!loop.isInnermost || !loop.repeats || loop.latchExit === null) continue;
    const room = loop.isOutermost ? Math.max(MAX_FUNCTION_SIZE - functionSize, MAX_UNFOLDED) : limit;
    const most = usesCounter(loop) ? Math.min(limit, room) : MAX_UNFOLDED;
    const roundSize = Math.max(codeSize(loop.blocks) - OVERHEAD, 1);
    const iterations = countIterations(loop, Math.min(MAX_ITERATIONS, most / roundSize));
    if (iterations === null) continue;
    functionSize += (iterations - 1) * roundSize;
    if (loop.blocks.length === 1) {
      straighten(context, loop, iterations);
      straightened = true;
      continue;
    }
    duplicator ??= new Duplicator(context);
    for (let iteration = 0, from = loop.preheader; iteration < iterations; iteration++) {
      duplicator.copy(loop.blocks, from, false);
      from = duplicator.block(loop.latch);
    }
  }
  if (straightened) {
    context.func.applyReplacements();
    context.graphChanged();
  }
  return (duplicator?.finish() ?? false) || straightened;
}

/**
 * A loop of one block needs no new blocks or phis. Its iterations go in front of it, folded as they come, but for the
 * last: the block itself stays for that, and so do its values for their later uses.
 */
function straighten({ func }: FunctionContext, loop: SimpleLoop, iterations: number): void {
  const { header, preheader } = loop;
  const { phis, insts } = header;
  const values = new Map<Inst, Inst>();
  const current = (value: Inst): Inst => (value.block === header ? (values.get(value) as Inst) : value);
  let carried = phis.map((phi) => loop.firstValue(phi));
  appendTo(func, preheader, (out) => {
    for (let iteration = 1; iteration < iterations; iteration++) {
      for (let at = 0; at < phis.length; at++) values.set(phis[at], carried[at]);
      for (let index = 0; index < insts.length - 1; index++) {
        const copy = copyOf(func, insts[index]);
        const { args } = copy;
        for (let at = 0; at < args.length; at++) args[at] = current(args[at]);
        out.location = copy.location;
        if (copy.op !== Op.Check || !isConstant(args[0], 1)) values.set(insts[index], out.add(copy));
      }
      carried = phis.map((phi) => current(loop.nextValue(phi)));
    }
  });
  for (let at = 0; at < phis.length; at++) phis[at].replacement = carried[at];
  keepOnlyEdge(header, loop.latchExit as Block);
}

/** Whether an iteration does more with a value that starts as a constant than to step it and test it. */
function usesCounter(loop: SimpleLoop): boolean {
  const counters = loop.header.phis.filter((phi) => {
    const { op, args } = loop.nextValue(phi);
    return loop.firstValue(phi).op === Op.Const && args[0] === phi && op !== Op.Phi && args[1]?.op === Op.Const;
  });
  const own = [loop.latch.terminator.args[0], ...counters, ...counters.map((phi) => loop.nextValue(phi))];
  const uses = (inst: Inst): boolean => !own.includes(inst) && inst.args.some((arg) => own.indexOf(arg) > 0);
  return loop.blocks.some(({ insts }) => insts.some(uses));
}

/**
 * How many iterations it takes the latch to leave, found by running its test. Null if that is unknown or over `most`.
 */
function countIterations(loop: SimpleLoop, most: number): number | null {
  const { latch, header } = loop;
  const valueIn = (inst: Inst, carried: ReadonlyMap<Inst, bigint | null>): bigint | null =>
    evaluate(inst, (operand) => carried.get(operand));
  let carried = new Map(header.phis.map((phi) => [phi, valueIn(loop.firstValue(phi), new Map())]));
  for (let iterations = 1; iterations <= most; iterations++) {
    const known = carried;
    const test = valueIn(latch.terminator.args[0], known);
    if (test === null) return null;
    if (latch.succs[test === 1n ? 0 : 1] !== header) return iterations;
    carried = new Map(header.phis.map((phi) => [phi, valueIn(loop.nextValue(phi), known)]));
  }
  return null;
}
