/**
 * Loop versioning by iteration range splitting, for an innermost loop whose trip count is known before it starts. A
 * *fast path* does the iterations that are sure to pass every check. The loop itself stays behind it to do the rest,
 * and so still traps in the very iteration that it would.
 */
import type { Block, Func, Inst } from "../../mir/ir.ts";
import { Op } from "../../mir/opcodes.ts";
import { Ty } from "../../mir/types.ts";
import { type Affine, Recurrences } from "../analysis/recurrences.ts";
import { Builder } from "../support/builder.ts";
import type { Duplicator } from "../support/duplicate.ts";
import { incoming, removePred } from "../support/edges.ts";
import type { SimpleLoop } from "../support/simple-loop.ts";
import { type SharingBuilder, TentativeCode } from "../support/tentative.ts";
import { IterationBound } from "./iteration-bound.ts";

/** A faster form of some iterations. */
export interface FastPath {
  /** It does a multiple of this many iterations, which is a power of two. */
  readonly width: number;
  /** Where this is true, it does any number of iterations from `width` up. It is computed before the loop. */
  readonly takesAll?: Inst;
  /** Whether it leaves every value of its last iteration defined, and not only what the loop carries. */
  readonly definesAll: boolean;
  /** Goes on from the builder, which is in `front`. Gives what each carried value that is no counter ends as. */
  build(out: Builder, iterations: Inst, duplicator: Duplicator): ReadonlyMap<Inst, Inst>;
}

export class CountedLoop {
  readonly func: Func;
  readonly loop: SimpleLoop;
  readonly tentative: TentativeCode;
  readonly recurrences: Recurrences;
  readonly limits: IterationBound;
  /** Builds in the block that runs just before the fast path. */
  readonly front: SharingBuilder;
  /** The checks and the ways out that none of the counted iterations takes. */
  readonly decided = new Set<Inst>();

  constructor(func: Func, loop: SimpleLoop) {
    this.func = func;
    this.loop = loop;
    this.tentative = new TentativeCode(func, loop.latch.terminator.location);
    this.recurrences = new Recurrences(loop, this.tentative.builder());
    this.limits = new IterationBound(loop, this.recurrences);
    this.front = this.tentative.builder();
  }

  /**
   * `isCertain` tells the blocks that every iteration passes: a check elsewhere may be meant to fail when it is
   * skipped.
   */
  decideTests(isCertain: (block: Block) => boolean): void {
    const { loop, limits, decided } = this;
    for (const block of loop.blocks.filter(isCertain)) {
      for (const inst of block.insts) {
        if (inst.op === Op.Check && limits.require(inst.args[0], true)) decided.add(inst);
      }
      const { terminator, succs } = block;
      if (terminator.op !== Op.Branch || succs.every(loop.has)) continue;
      if (limits.require(terminator.args[0], loop.has(succs[0]), block === loop.latch)) decided.add(terminator);
    }
  }

  /** The recurrence of a value that has one in every iteration, counted or not. */
  exact(value: Inst): Affine | null {
    const affine = this.recurrences.of(value);
    return affine !== null && affine.extensions.length === 0 ? affine : null;
  }

  /** `usedAfter` are the loop's values that code outside it uses. */
  install(path: FastPath, usedAfter: readonly Inst[], duplicator: Duplicator): void {
    const { loop, func, tentative, front, limits } = this;
    const { header, preheader, latch } = loop;
    const setup = this.recurrences.out;
    const firsts = header.phis.map((phi) => loop.firstValue(phi));
    const nexts = header.phis.map((phi) => loop.nextValue(phi));
    const counters = header.phis.map((phi) => this.exact(phi));
    const retests = this.decided.has(latch.terminator);
    const isKnownAfter = (value: Inst): boolean => this.exact(value) !== null || nexts.includes(value);
    // Otherwise the last iteration is left to the loop itself.
    const mayEnd = !retests || path.definesAll || usedAfter.every(isKnownAfter);

    const count = setup.withInt(Op.Add, limits.count(), mayEnd ? 0 : -1);
    const whole = setup.withInt(Op.And, count, -path.width);
    const iterations = path.takesAll === undefined ? whole : setup.select(path.takesAll, count, whole);
    const start = setup.block;
    const skip = tentative.block();
    const tests = new Builder(func, tentative.block(), setup.location);
    const firstTest = tests.block;
    for (const condition of new Set(limits.conditions)) {
      const next = tentative.block();
      tests.branch(condition, next, skip);
      tests.block = next;
    }
    const isEnough = mayEnd && path.width === 1 ? func.int(Ty.I1, 1) : tests.withInt(Op.Ne, whole, 0);
    tests.branch(isEnough, front.block, skip);

    const out = new Builder(func, tentative.block(), setup.location);
    const firstFast = out.block;
    const finals = path.build(out, iterations, duplicator);
    front.jump(firstFast);
    const ends = header.phis.map((phi, at) => {
      const counter = counters[at];
      return counter === null ? (finals.get(phi) as Inst) : this.recurrences.at(counter, iterations, out);
    });

    const resume = tentative.block();
    const resumed = firsts.map((first) => out.phi(resume, first.type, []));
    if (retests && mayEnd)
      this.retest(out, iterations, usedAfter, new Map(nexts.map((next, at) => [next, ends[at]])), resume, duplicator);
    else out.jump(resume);
    for (let at = 0; at < resumed.length; at++) resumed[at].args.push(ends[at], firsts[at]);
    out.block = skip;
    out.jump(resume);
    setup.jump(firstTest);

    out.block = resume;
    out.jumpWith(header, resumed);
    removePred(header, preheader);
    out.reopen(preheader);
    out.jump(start);
    tentative.keep();
    duplicator.touch();
  }

  /** Ends the fast path as its last iteration would: by the latch's test, which may leave the loop. */
  private retest(
    out: Builder,
    iterations: Inst,
    usedAfter: readonly Inst[],
    ends: ReadonlyMap<Inst, Inst>,
    resume: Block,
    duplicator: Duplicator,
  ): void {
    const { latch, latchExit, header } = this.loop;
    const exit = latchExit as Block;
    const lastIteration = out.withInt(Op.Add, iterations, -1);
    const last = (value: Inst): Inst | undefined => {
      const affine = this.exact(value);
      return affine === null ? ends.get(value) : this.recurrences.at(affine, lastIteration, out);
    };
    const test = latch.terminator.args[0];
    const lastOperand = (value: Inst): Inst =>
      this.recurrences.at(this.recurrences.of(value) as Affine, lastIteration, out);
    const outcome = this.loop.isInvariant(test)
      ? test
      : out.binary(test.op, lastOperand(test.args[0]), lastOperand(test.args[1]));
    const leaving = this.tentative.block();
    for (const value of usedAfter) {
      const final = last(value);
      if (final !== undefined) duplicator.define(value, out.phi(leaving, value.type, [final]));
    }
    if (latch.succs[0] === header) out.branch(outcome, resume, leaving);
    else out.branch(outcome, leaving, resume);
    out.block = leaving;
    out.jumpWith(exit, incoming(exit, latch));
  }
}
