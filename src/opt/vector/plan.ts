/**
 * Loop vectorisation: the fast path that does the rounds of a loop without branches in the lanes of vectors. Each lane
 * does exactly what its round would, so floats keep their order: only integer reductions are regrouped.
 *
 * A loop that starts again and again also gets a vector epilogue, the tail, which takes what is left one 128-bit vector
 * at a time. Where a round can be done twice, the tail's last pass overlaps the one before, and leaves no round over.
 */
import type { Inst } from "../../mir/ir.ts";
import { Op } from "../../mir/opcodes.ts";
import { Ty } from "../../mir/types.ts";
import type { VectorUnit } from "../../mir/vector-unit.ts";
import type { CountedLoop, FastPath } from "../counted/counted-loop.ts";
import { FastLoop } from "../counted/fast-loop.ts";
import type { Aliases } from "../support/alias.ts";
import type { Builder } from "../support/builder.ts";
import { isConstant } from "../support/insts.ts";
import type { Program } from "../support/unit.ts";
import { Accumulator } from "./accumulator.ts";
import { scalarCost, WORTHWHILE } from "./costs.ts";
import { canRepeat, separate } from "./dependences.ts";
import { Lanes, vectorSizes } from "./lanes.ts";
import { Operations } from "./operations.ts";
import { findWork, type Work } from "./work.ts";

const TAIL_BYTES = 16;
/** A pass of a loop this small takes two vectors at a time, which halves the cost of the loop itself. */
const MAX_DOUBLED = 10;
/** After passes of fewer rounds, too few are left to repay a tail. */
const MIN_TAILED_WIDTH = 8;

interface VectorLoop {
  readonly fast: FastLoop;
  /** One for each reduction. */
  readonly accumulators: readonly Accumulator[];
}

/**
 * Every counted round goes through all of the loop's blocks, and has no effect but its stores. A plan that is given up
 * may leave blocks and limits behind, so each size of vector starts from a new `count`.
 */
export function planVectors(
  count: () => CountedLoop,
  aliases: Aliases,
  program: Program,
): [CountedLoop, FastPath] | null {
  for (const bytes of vectorSizes(program.vectors)) {
    const counted = count();
    const work = findWork(counted);
    if (work === null) return null;
    const path = plan(counted, work, bytes, aliases, program);
    if (path !== null) return [counted, path];
  }
  return null;
}

function plan(counted: CountedLoop, work: Work, bytes: number, aliases: Aliases, program: Program): FastPath | null {
  const { loop, limits, draft, func } = counted;
  const { insts, leastSize, addresses, reductions } = work;
  const narrowest = bytes / leastSize;
  const doubles = insts.length <= MAX_DOUBLED && leastSize > 1 && limits.most >= narrowest * 8;
  const width = doubles ? narrowest * 2 : narrowest;
  if (limits.most < width || !separate(counted, addresses, width, aliases)) return null;
  const main = translate(counted, work, new FastLoop(counted, width, draft.builder()), bytes, program);
  if (main === null) return null;

  let tail: VectorLoop | null = null;
  let takesAll = func.int(Ty.I1, 0);
  if (loop.repeats && width >= MIN_TAILED_WIDTH && vectorSizes(program.vectors).includes(TAIL_BYTES)) {
    const lanes = TAIL_BYTES / leastSize;
    const isIdempotent = reductions.every(({ op }) => op !== Op.Add && op !== Op.Xor);
    const repeats = isIdempotent ? canRepeat(counted, addresses, lanes, aliases) : takesAll;
    if (lanes < width || !isConstant(repeats, 0))
      tail = translate(counted, work, new FastLoop(counted, lanes, draft.builder(), true), TAIL_BYTES, program);
    if (tail !== null) takesAll = repeats;
  }

  const build = (out: Builder, rounds: Inst): Map<Inst, Inst> => {
    let totals = reductions.map(({ phi }) => loop.firstValue(phi));
    /** Runs a loop if it is `needed`, and adds what it found to the totals. */
    const run = ({ fast, accumulators }: VectorLoop, needed: Inst, close: () => void): void => {
      const [skip, join] = [draft.block(), draft.block()];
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
    const done = tail === null ? rounds : out.withInt(Op.And, rounds, -width);
    run(main, tail === null ? func.int(Ty.I1, 1) : out.withInt(Op.Ne, done, 0), () => main.fast.close(out, done));
    if (tail !== null) {
      const { fast } = tail;
      const last = fast.front.withInt(Op.Add, rounds, -fast.width);
      const bounded = (round: Inst, at: Builder): Inst =>
        isConstant(takesAll, 0) ? round : at.select(at.binary(Op.ULt, round, last), round, last);
      const first = bounded(done, fast.front);
      run(tail, out.binary(Op.Ne, done, rounds), () =>
        fast.closeTail(out, first, bounded(out.withInt(Op.Add, fast.counter, fast.width), out), last),
      );
    }
    return new Map(reductions.map(({ phi }, at) => [phi, totals[at]]));
  };
  return { width: (tail ?? main).fast.width, takesAll, definesAll: false, build };
}

/** Fills in the loop's pass. Null unless that is cheaper than its rounds. */
function translate(
  counted: CountedLoop,
  work: Work,
  fast: FastLoop,
  bytes: number,
  program: Program,
): VectorLoop | null {
  const { insts, addresses, reductions } = work;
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
