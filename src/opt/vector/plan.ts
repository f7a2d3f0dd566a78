/**
 * Loop vectorisation: the fast path that does the iterations of a loop without branches in the lanes of vectors. Each
 * lane does exactly what its iteration would, so floats keep their order: only integer reductions are regrouped.
 *
 * A loop that starts again and again also gets a vector epilogue, the tail, which takes what is left one 128-bit vector
 * at a time. Where an iteration can be done twice, the tail's last vector overlaps the one before, and leaves nothing
 * over.
 */
import type { Inst } from "../../mir/ir.ts";
import { Op } from "../../mir/opcodes.ts";
import { Ty } from "../../mir/types.ts";
import type { VectorUnit } from "../../mir/vector-unit.ts";
import type { Aliases } from "../analysis/alias.ts";
import type { ProgramContext } from "../context.ts";
import type { CountedLoop, FastPath } from "../counted/counted-loop.ts";
import { FastLoop } from "../counted/fast-loop.ts";
import type { Builder } from "../support/builder.ts";
import { isConstant } from "../support/insts.ts";
import { Accumulator } from "./accumulator.ts";
import { scalarCost, WORTHWHILE } from "./costs.ts";
import { canRepeat, separate } from "./dependences.ts";
import { Lanes, vectorSizes } from "./lanes.ts";
import { checkLegality, type Legality } from "./legality.ts";
import { Operations } from "./operations.ts";

const TAIL_BYTES = 16;
/** A loop this small takes two vectors at a time, which halves the cost of the loop itself. */
const MAX_DOUBLED = 10;
/** With fewer lanes, too few iterations are left to repay a tail. */
const MIN_TAILED_WIDTH = 8;

interface VectorLoop {
  readonly fast: FastLoop;
  /** One for each reduction. */
  readonly accumulators: readonly Accumulator[];
}

/**
 * Every counted iteration goes through all of the loop's blocks, and has no effect but its stores. A plan that is given
 * up may leave blocks and limits behind, so each size of vector starts from a new `count`.
 */
export function planVectors(
  count: () => CountedLoop,
  aliases: Aliases,
  program: ProgramContext,
): [CountedLoop, FastPath] | null {
  for (const bytes of vectorSizes(program.vectors)) {
    const counted = count();
    const legality = checkLegality(counted);
    if (legality === null) return null;
    const path = plan(counted, legality, bytes, aliases, program);
    if (path !== null) return [counted, path];
  }
  return null;
}

function plan(
  counted: CountedLoop,
  legality: Legality,
  bytes: number,
  aliases: Aliases,
  program: ProgramContext,
): FastPath | null {
  const { loop, limits, tentative, func } = counted;
  const { insts, leastSize, addresses, reductions } = legality;
  const narrowest = bytes / leastSize;
  const doubles = insts.length <= MAX_DOUBLED && leastSize > 1 && limits.most >= narrowest * 8;
  const width = doubles ? narrowest * 2 : narrowest;
  if (limits.most < width || !separate(counted, addresses, width, aliases)) return null;
  const main = translate(counted, legality, new FastLoop(counted, width, tentative.builder()), bytes, program);
  if (main === null) return null;

  let tail: VectorLoop | null = null;
  let takesAll = func.int(Ty.I1, 0);
  if (loop.repeats && width >= MIN_TAILED_WIDTH && vectorSizes(program.vectors).includes(TAIL_BYTES)) {
    const lanes = TAIL_BYTES / leastSize;
    const isIdempotent = reductions.every(({ op }) => op !== Op.Add && op !== Op.Xor);
    const repeats = isIdempotent ? canRepeat(counted, addresses, lanes, aliases) : takesAll;
    if (lanes < width || !isConstant(repeats, 0))
      tail = translate(counted, legality, new FastLoop(counted, lanes, tentative.builder(), true), TAIL_BYTES, program);
    if (tail !== null) takesAll = repeats;
  }

  const build = (out: Builder, iterations: Inst): Map<Inst, Inst> => {
    let totals = reductions.map(({ phi }) => loop.firstValue(phi));
    /** Runs a loop if it is `needed`, and adds what it found to the totals. */
    const run = ({ fast, accumulators }: VectorLoop, needed: Inst, close: () => void): void => {
      const [skip, join] = [tentative.block(), tentative.block()];
      out.branch(needed, fast.front.block, skip);
      fast.front.jump(fast.header);
      out.block = fast.header;
      close();
      const ends = accumulators.map((accumulator, at) => accumulator.finish(totals[at], out));
      totals = totals.map((total, at) => out.phi(join, total.type, [ends[at], total]));
      out.jump(join);
      out.block = skip;
      out.jump(join);
      out.block = join;
    };
    const done = tail === null ? iterations : out.withInt(Op.And, iterations, -width);
    run(main, tail === null ? func.int(Ty.I1, 1) : out.withInt(Op.Ne, done, 0), () => main.fast.close(out, done));
    if (tail !== null) {
      const { fast } = tail;
      const last = fast.front.withInt(Op.Add, iterations, -fast.width);
      const bounded = (iteration: Inst, at: Builder): Inst =>
        isConstant(takesAll, 0) ? iteration : at.select(at.binary(Op.ULt, iteration, last), iteration, last);
      const first = bounded(done, fast.front);
      run(tail, out.binary(Op.Ne, done, iterations), () =>
        fast.closeTail(out, first, bounded(out.withInt(Op.Add, fast.counter, fast.width), out), last),
      );
    }
    return new Map(reductions.map(({ phi }, at) => [phi, totals[at]]));
  };
  return { width: (tail ?? main).fast.width, takesAll, definesAll: false, build };
}

/** Fills in the loop's body. Null unless that is cheaper than the scalar iterations. */
function translate(
  counted: CountedLoop,
  legality: Legality,
  fast: FastLoop,
  bytes: number,
  program: ProgramContext,
): VectorLoop | null {
  const { insts, addresses, reductions } = legality;
  const falls = [...addresses.values()].some(({ step }) => step.imm < 0);
  const lanes = new Lanes(counted, fast, program.module, bytes, falls);
  const operations = new Operations(lanes, program.facts.ranges);
  for (const inst of insts) {
    const address = addresses.get(inst);
    fast.top.location = inst.location;
    if (address !== undefined) lanes.access(inst, counted.limits.use(address));
    else if (!operations.translate(inst)) return null;
  }
  const accumulators = reductions.map((reduction) => new Accumulator(reduction, counted, fast, lanes));
  const terms = reductions.flatMap((reduction) => reduction.terms);
  const before =
    insts.reduce((sum, inst) => sum + scalarCost(inst), 1) +
    terms.reduce((sum, term) => sum + (term.condition ? 3 : 1.5), 0);
  const after = fast.header.insts.reduce((sum, inst) => sum + (program.vectors as VectorUnit).cost(inst), 1);
  return after > before * fast.width * WORTHWHILE ? null : { fast, accumulators };
}
