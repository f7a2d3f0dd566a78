/**
 * A loop around one inner loop, seen as the one path that its counted rounds take, with how each of its values differs
 * between neighbouring rounds.
 */
import type { Block, Inst } from "../../mir/ir.ts";
import { Op } from "../../mir/opcodes.ts";
import { bitsOf, isInteger, Ty } from "../../mir/types.ts";
import type { CountedLoop } from "../counted/counted-loop.ts";
import { isConstant, isSmall, isSpeculable } from "../support/insts.ts";

/** An index below this wraps in no type that is worth widening, and its product with a scale in none at all. */
const SMALL_BOUND = 2 ** 31;
const MAX_STRIDE = 2 ** 20;

export class Nest {
  /** The path, from the header to the latch. */
  readonly blocks: Block[] = [];
  /** The inner loop's only block. */
  readonly inner: Block;
  /** On the path, without the header's phis, the terminators and the checks that counting has decided. */
  readonly insts: Inst[] = [];
  private readonly counted: CountedLoop;
  private readonly strides = new Map<Inst, number | null>();

  private constructor(counted: CountedLoop, inner: Block) {
    this.counted = counted;
    this.inner = inner;
  }

  /** Null unless there is such a path, on which the inner loop is sure to end. `leadsIn` tells the blocks before that. */
  static of(counted: CountedLoop, inner: Block, leadsIn: (block: Block) => boolean): Nest | null {
    const { loop, limits, decided } = counted;
    const nest = new Nest(counted, inner);
    for (let block = loop.header; nest.blocks.push(block) && block !== loop.latch; ) {
      const { terminator, succs } = block;
      const next = succs.filter((succ) => succ !== block && loop.has(succ));
      if (next.length === 1) block = next[0];
      else {
        const way = terminator.op === Op.Branch ? succs.findIndex(leadsIn) : -1;
        if (way < 0 || !limits.require(terminator.args[0], way === 0)) return null;
        decided.add(terminator);
        block = succs[way];
      }
    }
    counted.decideTests((block) => nest.blocks.includes(block));
    for (const block of nest.blocks) {
      const { phis, insts, terminator } = block;
      if (block !== inner && terminator.op !== Op.Jump && !decided.has(terminator)) return null;
      if (block !== loop.header) nest.insts.push(...phis);
      nest.insts.push(...insts.filter((inst) => inst !== terminator && !decided.has(inst)));
    }
    for (const inst of nest.insts) nest.strides.set(inst, nest.derive(inst));
    return nest.blocks.includes(inner) && nest.innerEnds() ? nest : null;
  }

  /** What a phi gets from the block before it on the path. */
  entering({ args, block }: Inst): Inst {
    return args[(block as Block).preds.indexOf(this.blocks[this.blocks.indexOf(block as Block) - 1])];
  }

  /** What a phi of the inner loop gets from that loop. */
  repeating({ args }: Inst): Inst {
    return args[this.inner.preds.indexOf(this.inner)];
  }

  /** How much greater it is in the next round, at the same point of the inner loop. Null if that is no constant. */
  stride(value: Inst): number | null {
    const { loop, recurrences } = this.counted;
    if (loop.isInvariant(value)) return 0;
    const step = recurrences.of(value)?.step;
    if (step !== undefined) return isSmall(step) ? step.imm : null;
    return this.strides.get(value) ?? null;
  }

  /** The bound that its own block checks an index against. Only rounds where that is small are counted. */
  smallBoundOf(index: Inst, block: Block | null): Inst | null {
    const { loop, recurrences, limits } = this.counted;
    const check = block?.insts.find(
      ({ op, args: [test] }) =>
        op === Op.Check && test.op === Op.ULt && test.args[0] === index && loop.isInvariant(test.args[1]),
    );
    if (check === undefined || index.type !== Ty.I64) return null;
    const bound = check.args[0].args[1];
    limits.conditions.push(recurrences.out.withInt(Op.ULt, bound, SMALL_BOUND));
    return bound;
  }

  private derive(inst: Inst): number | null {
    const { op, args, imm } = inst;
    if (op === Op.Phi)
      return inst.block !== this.inner || this.stepOf(inst) !== null ? this.stride(this.entering(inst)) : null;
    const strides = args.map((arg) => this.stride(arg));
    if (strides.includes(null) || !(isSpeculable(inst) || op === Op.Load)) return null;
    if (strides.every((stride) => stride === 0)) return 0;
    const [left, right] = strides as number[];
    const bounded = (stride: number): number | null => (Math.abs(stride) < MAX_STRIDE && stride !== 0 ? stride : null);
    if (op === Op.Add || op === Op.Sub) return bounded(op === Op.Add ? left + right : left - right);
    if (op === Op.PtrAdd) return bounded(left + right * imm);
    if (op === Op.Trunc) return bounded(left);
    // An index that passes its check in every lane has not wrapped on the way.
    const extends32 = (op === Op.ZExt || op === Op.SExt) && left === 1 && bitsOf(args[0].type) === 32;
    return extends32 && this.counted.recurrences.of(inst) === null && this.smallBoundOf(inst, inst.block) !== null
      ? 1
      : null;
  }

  /** What each repetition adds to a counter of the inner loop, if that is the same in all rounds. */
  private stepOf(phi: Inst): Inst | null {
    const { op, args } = this.repeating(phi);
    const adds = (op === Op.Add || op === Op.PtrAdd) && (isInteger(phi.type) || phi.type === Ty.Ptr);
    return adds && args[0] === phi && this.counted.loop.isInvariant(args[1]) ? args[1] : null;
  }

  /** Whether it counts by one to a bound, alike in all rounds. */
  private innerEnds(): boolean {
    const { inner } = this;
    const [test] = inner.terminator.args;
    if (inner.terminator.op !== Op.Branch || inner.succs[0] !== inner || this.stride(test) !== 0) return false;
    if (test.op !== Op.ULt && test.op !== Op.SLt && test.op !== Op.Ne) return false;
    const [counter, bound] = test.args;
    const phi = inner.phis.find((phi) => phi === counter || this.repeating(phi) === counter);
    const step = phi === undefined || phi.type === Ty.Ptr ? null : this.stepOf(phi);
    return (
      step !== null && bound.block !== inner && (isConstant(step, 1) || (isConstant(step, -1) && test.op === Op.Ne))
    );
  }
}
