/**
 * Scalar evolution, of affine recurrences only: the values of a loop that change by the same amount in every iteration.
 * All of it wraps, as MIR does.
 */
import type { Inst } from "../../mir/ir.ts";
import { Op } from "../../mir/opcodes.ts";
import { isInteger, Ty } from "../../mir/types.ts";
import type { Builder } from "../support/builder.ts";
import { isConstant, isSmall } from "../support/insts.ts";
import type { SimpleLoop } from "../support/simple-loop.ts";

/** In iteration `k`, counted from 0, the value is `start + offset + k * step`. A pointer's step is in bytes. */
export interface Affine {
  readonly start: Inst;
  /** Kept apart, so that neighbouring elements share their start. */
  readonly offset: number;
  readonly step: Inst;
  /** It holds only in the iterations before one of these wraps. */
  readonly extensions: readonly WidenedCounter[];
}

/** A counter that was widened as if it could not wrap in its own type. */
export interface WidenedCounter {
  readonly narrow: Affine;
  readonly wide: Affine;
  readonly signed: boolean;
}

const MAX_OFFSET = 2 ** 24;
const MAX_DEPTH = 12;

export class Recurrences {
  private readonly loop: SimpleLoop;
  /** Builds the starts and steps, in front of the loop. It must give one instruction for equal values. */
  readonly out: Builder;
  private readonly known = new Map<Inst, Affine | null>();

  constructor(loop: SimpleLoop, out: Builder) {
    this.loop = loop;
    this.out = out;
  }

  of(value: Inst, depth: number = MAX_DEPTH): Affine | null {
    let affine = this.known.get(value);
    if (affine === undefined) {
      const counts = value.type === Ty.Ptr || (isInteger(value.type) && value.type !== Ty.I1);
      affine = counts && depth > 0 ? this.derive(value, depth - 1) : null;
      this.known.set(value, affine);
    }
    return affine;
  }

  /** The address of a load or a store. */
  addressOf({ args, imm }: Inst): Affine | null {
    const pointer = this.of(args[0]);
    return pointer && this.shifted(pointer, imm);
  }

  first({ start, offset }: Affine, out: Builder = this.out): Inst {
    return out.plus(start, out.func.int(start.type === Ty.Ptr ? Ty.I64 : start.type, offset));
  }

  /** Its value in the iteration whose number is the `i64`. */
  at(affine: Affine, iteration: Inst, out: Builder): Inst {
    const { step } = affine;
    return out.plus(this.first(affine, out), out.binary(Op.Mul, out.resize(iteration, step.type), step));
  }

  /** The recurrence whose iteration 1 is this one's iteration 0. */
  earlier(affine: Affine): Affine {
    const { step } = affine;
    if (isSmall(step)) return this.shifted(affine, -step.imm);
    return { ...affine, start: this.out.plus(affine.start, this.negated(step)) };
  }

  private shifted(affine: Affine, by: number): Affine {
    const moved = { ...affine, offset: affine.offset + by };
    return Math.abs(moved.offset) < MAX_OFFSET ? moved : { ...moved, start: this.first(moved), offset: 0 };
  }

  private negated(value: Inst): Inst {
    return this.out.binary(Op.Sub, this.out.func.int(value.type, 0), value);
  }

  private derive(value: Inst, depth: number): Affine | null {
    const { op, type, args } = value;
    const { loop, out } = this;
    if (op === Op.Add && isSmall(args[1])) {
      const base = this.of(args[0], depth);
      return base && this.shifted(base, args[1].imm);
    }
    if (loop.isInvariant(value)) {
      return { start: value, offset: 0, step: out.func.int(type === Ty.Ptr ? Ty.I64 : type, 0), extensions: [] };
    }
    if (op === Op.Phi) return loop.isCarried(value) ? this.counter(value) : null;
    if (!LINEAR.includes(op)) return null;
    const left = this.of(args[0], depth);
    if (left === null) return null;
    if (op === Op.Trunc) return { ...left, start: out.resize(left.start, type), step: out.resize(left.step, type) };
    if (op === Op.ZExt || op === Op.SExt) return this.extended(left, op, type);
    const right = this.of(args[1], depth);
    if (right === null) return null;
    if (op === Op.Add) return this.sum(left, right);
    if (op === Op.Sub) return this.sum(left, this.scaled(right, out.func.int(type, -1)));
    if (op === Op.PtrAdd) return this.sum(left, this.scaled(right, out.func.int(Ty.I64, value.imm)));
    if (!loop.isInvariant(args[1]))
      return op === Op.Mul && loop.isInvariant(args[0]) ? this.scaled(right, args[0]) : null;
    return this.scaled(left, op === Op.Mul ? args[1] : out.binary(Op.Shl, out.func.int(type, 1), args[1]));
  }

  private counter(phi: Inst): Affine | null {
    const { loop, out } = this;
    const { op, args, imm } = loop.nextValue(phi);
    if (op !== Op.Add && op !== Op.Sub && op !== Op.PtrAdd) return null;
    const term = args[0] === phi ? args[1] : op === Op.Add && args[1] === phi ? args[0] : null;
    if (term === null || !loop.isInvariant(term)) return null;
    const step = op === Op.Add ? term : out.withInt(Op.Mul, term, op === Op.Sub ? -1 : imm);
    return { ...(this.of(loop.firstValue(phi)) as Affine), step };
  }

  private sum(left: Affine, right: Affine): Affine {
    const start = this.out.plus(left.start, right.start);
    const step = this.out.binary(Op.Add, left.step, right.step);
    const extensions = [...left.extensions, ...right.extensions];
    return this.shifted({ start, offset: left.offset, step, extensions }, right.offset);
  }

  private scaled(affine: Affine, factor: Inst): Affine {
    const { out } = this;
    const keepsOffset = isSmall(factor) && Math.abs(factor.imm * affine.offset) < MAX_OFFSET;
    const start = out.binary(Op.Mul, keepsOffset ? affine.start : this.first(affine), factor);
    const offset = keepsOffset ? (affine.offset * factor.imm) | 0 : 0;
    return { start, offset, step: out.binary(Op.Mul, affine.step, factor), extensions: affine.extensions };
  }

  private extended(narrow: Affine, op: Op, type: Ty): Affine | null {
    const { out } = this;
    if (!isSmall(narrow.step) || isConstant(narrow.step, 0)) return null;
    const wideAs = (wideType: Ty): Affine => ({
      start: out.resize(narrow.start, wideType, op),
      offset: narrow.offset,
      step: out.func.int(wideType, narrow.step.imm),
      extensions: [],
    });
    const extension = { narrow, wide: wideAs(Ty.I64), signed: op === Op.SExt };
    return { ...wideAs(type), extensions: [...narrow.extensions, extension] };
  }
}

const LINEAR: readonly Op[] = [Op.Add, Op.Sub, Op.Mul, Op.Shl, Op.PtrAdd, Op.Trunc, Op.ZExt, Op.SExt];
