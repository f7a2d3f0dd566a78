/**
 * A loop around one inner loop, seen as the one path that its counted iterations take, with how each of its values
 * differs between neighbouring iterations.
 */
import type { Block, Inst } from "../../mir/ir.ts";
import { Op } from "../../mir/opcodes.ts";
import { bitsOf, Ty } from "../../mir/types.ts";
import type { CountedLoop } from "../counted/counted-loop.ts";
import { isConstant, isSmall, isSpeculable } from "../support/insts.ts";

/** In the first iteration, a value is `start + k * step` after `k` repetitions of the inner loop. */
interface InnerRecurrence {
  readonly start: Inst;
  readonly step: Inst;
}

const LINEAR: readonly Op[] = [Op.Add, Op.Sub, Op.Mul, Op.Shl, Op.PtrAdd];
const MAX_DEPTH = 8;
/** The product of a count and a step below this cannot wrap. */
const NEAR = 2 ** 29;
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
  /** As an `i64`: the most times that the inner loop goes back to its start. */
  private repeats: Inst | null = null;

  private constructor(counted: CountedLoop, inner: Block) {
    this.counted = counted;
    this.inner = inner;
  }

  /** Null unless it carries only counters and has such a path. `leadsIn` tells the blocks before the inner loop. */
  static of(counted: CountedLoop, inner: Block, leadsIn: (block: Block) => boolean): Nest | null {
    const { loop, limits, decided } = counted;
    if (loop.header.phis.some((phi) => counted.exact(phi) === null)) return null;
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
    nest.repeats = nest.blocks.includes(inner) ? nest.countRepeats() : null;
    if (nest.repeats === null) return null;
    counted.decideTests((block) => nest.blocks.includes(block));
    for (const block of nest.blocks) {
      const { phis, insts, terminator } = block;
      if (block !== inner && terminator.op !== Op.Jump && !decided.has(terminator)) return null;
      if (block !== loop.header) nest.insts.push(...phis);
      nest.insts.push(...insts.filter((inst) => inst !== terminator && !decided.has(inst)));
    }
    for (const inst of nest.insts) nest.strides.set(inst, nest.derive(inst));
    return nest;
  }

  /** What a phi gets from the block before it on the path. */
  entering({ args, block }: Inst): Inst {
    return args[(block as Block).preds.indexOf(this.blocks[this.blocks.indexOf(block as Block) - 1])];
  }

  /** What a phi of the inner loop gets from that loop. */
  repeating({ args }: Inst): Inst {
    return args[this.inner.preds.indexOf(this.inner)];
  }

  /** How much greater it is in the next iteration, at the same point of the inner loop. Null if that is no constant. */
  stride(value: Inst): number | null {
    const { loop, recurrences } = this.counted;
    if (loop.isInvariant(value)) return 0;
    const step = recurrences.of(value)?.step;
    if (step !== undefined) return isSmall(step) ? step.imm : null;
    return this.strides.get(value) ?? null;
  }

  /**
   * Its values in the first iteration, as the inner loop starts and as it ends. Null unless it is linear in between.
   */
  extent(value: Inst): [first: Inst, last: Inst] | null {
    const line = this.lineOf(value, MAX_DEPTH);
    return line && this.ends(line);
  }

  private ends({ start, step }: InnerRecurrence): [Inst, Inst] {
    const { out } = this.counted.recurrences;
    const repeats = this.repeats as Inst;
    const isNear = out.withInt(Op.ULt, out.withInt(Op.Add, step, NEAR), 2 * NEAR);
    this.counted.limits.conditions.push(out.withInt(Op.ULt, repeats, NEAR), isNear);
    return [start, out.plus(start, out.binary(Op.Mul, repeats, step))];
  }

  private lineOf(value: Inst, depth: number): InnerRecurrence | null {
    const { loop, recurrences, limits, func } = this.counted;
    const { out } = recurrences;
    const { op, type, args, imm } = value;
    const level = (start: Inst): InnerRecurrence => ({ start, step: func.int(type === Ty.Ptr ? Ty.I64 : type, 0) });
    if (loop.isInvariant(value)) return level(value);
    const affine = recurrences.of(value);
    if (affine !== null) return level(recurrences.first(limits.use(affine)));
    if (depth === 0 || args.length === 0 || type === Ty.I1) return null;
    const left = this.lineOf(op === Op.Phi ? this.entering(value) : args[0], depth - 1);
    if (left === null || args[0].type === Ty.I1) return null;
    if (op === Op.Phi) {
      const step = value.block === this.inner ? this.stepOf(value) : null;
      return step === null ? null : { start: left.start, step };
    }
    if (op === Op.Trunc) return { start: out.resize(left.start, type), step: out.resize(left.step, type) };
    if (op === Op.ZExt || op === Op.SExt) return this.widened(left, args[0], type);
    const right = LINEAR.includes(op) ? this.lineOf(args[1], depth - 1) : null;
    if (right === null) return null;
    const start = out.emit(op, type, [left.start, right.start], imm);
    if (op === Op.Add || op === Op.Sub) return { start, step: out.binary(op, left.step, right.step) };
    if (op === Op.PtrAdd) return { start, step: out.binary(Op.Add, left.step, out.withInt(Op.Mul, right.step, imm)) };
    if (isConstant(right.step, 0)) return { start, step: out.binary(op, left.step, right.start) };
    return op === Op.Mul && isConstant(left.step, 0) ? { start, step: out.binary(op, left.start, right.step) } : null;
  }

  /**
   * Counts only the iterations in which a narrow value neither wraps nor is negative, so that an extension is linear.
   */
  private widened({ start, step }: InnerRecurrence, narrow: Inst, type: Ty): InnerRecurrence | null {
    const { recurrences, limits, func } = this.counted;
    const { out } = recurrences;
    const stride = this.stride(narrow);
    if (stride === null) return null;
    const as = (wide: Ty): InnerRecurrence => ({
      start: out.resize(start, wide, Op.SExt),
      step: out.resize(step, wide, Op.SExt),
    });
    const [zero, limit] = [func.int(Ty.I64, 0), func.int(Ty.I64, 2 ** (bitsOf(narrow.type) - 1))];
    for (const end of this.ends(as(Ty.I64))) {
      if (stride === 0) limits.conditions.push(out.binary(Op.ULt, end, limit));
      else limits.within({ start: end, offset: 0, step: func.int(Ty.I64, stride), extensions: [] }, zero, limit);
    }
    return as(type);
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
    const isIndex = (op === Op.ZExt || op === Op.SExt) && inst.type === Ty.I64 && args[0].type === Ty.I32;
    return isIndex && this.lineOf(inst, MAX_DEPTH) !== null ? left : null;
  }

  /** What each repetition adds to a counter of the inner loop, if that is the same in all iterations. */
  private stepOf(phi: Inst): Inst | null {
    const { op, args } = this.repeating(phi);
    return op === Op.Add && args[0] === phi && this.counted.loop.isInvariant(args[1]) ? args[1] : null;
  }

  /** Null unless the inner loop counts by one to a bound, alike in all iterations. It ends there at the latest. */
  private countRepeats(): Inst | null {
    const { inner } = this;
    const { loop, recurrences } = this.counted;
    const [test] = inner.terminator.args;
    if (inner.terminator.op !== Op.Branch || inner.succs[0] !== inner) return null;
    if (test.op !== Op.ULt && test.op !== Op.SLt && test.op !== Op.Ne) return null;
    const [counter, bound] = test.args;
    const phi = inner.phis.find((phi) => phi === counter || this.repeating(phi) === counter);
    const step = phi === undefined ? null : this.stepOf(phi);
    if (phi === undefined || step === null || !loop.isInvariant(bound) || !loop.isInvariant(this.entering(phi)))
      return null;
    if (!isConstant(step, 1) && !(isConstant(step, -1) && test.op === Op.Ne)) return null;
    const { out } = recurrences;
    const first = out.withInt(Op.Add, this.entering(phi), phi === counter ? 0 : step.imm);
    return out.resize(out.binary(Op.Mul, out.binary(Op.Sub, bound, first), step), Ty.I64);
  }
}
