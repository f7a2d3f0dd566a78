/**
 * How many iterations of a loop are sure to meet some conditions. Every count is a lower bound, so a doubt costs only
 * speed.
 */
import type { Inst } from "../../mir/ir.ts";
import { Op } from "../../mir/opcodes.ts";
import { bitsOf, Ty } from "../../mir/types.ts";
import type { Affine, Recurrences, WidenedCounter } from "../analysis/recurrences.ts";
import { isConstant, isIntCompare, isSmall, opposite, upperBound } from "../support/insts.ts";
import type { SimpleLoop } from "../support/simple-loop.ts";

/** `value` is below `bound`, unsigned. */
interface Limit {
  readonly value: Affine;
  readonly bound: Inst;
}

export class IterationBound {
  /** They must hold before the loop. */
  readonly conditions: Inst[] = [];
  private readonly loop: SimpleLoop;
  private readonly recurrences: Recurrences;
  private readonly limits: Limit[] = [];
  private readonly used = new Set<Affine>();
  /** The counters that a limit already keeps from wrapping. */
  private readonly ordered = new Set<string>();

  constructor(loop: SimpleLoop, recurrences: Recurrences) {
    this.loop = loop;
    this.recurrences = recurrences;
  }

  /** Whether anything bounds the count. */
  get isBounded(): boolean {
    return this.limits.length > 0;
  }

  /** An upper bound on the count, from the bounds' forms alone. */
  get most(): number {
    const counts = this.limits.map(({ value: { start, step }, bound }) => {
      const rises = !isSmall(step) || step.imm > 0;
      return (
        Math.min(upperBound(bound), rises ? Number.POSITIVE_INFINITY : upperBound(start)) /
        (isSmall(step) ? Math.abs(step.imm) : 1)
      );
    });
    return Math.min(...counts);
  }

  /** Whether counting takes a division by a variable. */
  get divides(): boolean {
    return this.limits.some(({ value }) => !isSmall(value.step));
  }

  /** Counts only the iterations in which the recurrence is true to its instruction. */
  use(affine: Affine): Affine {
    this.used.add(affine);
    return affine;
  }

  /** Counts only the iterations where `test` is `truth`, or, if `late`, those that follow one. False if it cannot. */
  require(test: Inst, truth: boolean, late = false): boolean {
    const { loop, recurrences } = this;
    const { out } = recurrences;
    if (loop.isInvariant(test)) {
      this.conditions.push(truth ? test : out.withInt(Op.Xor, test, 1));
      return true;
    }
    if (!isIntCompare(test.op) || test.args[0].type === Ty.Ptr) return false;
    const op = truth ? test.op : opposite(test.op);
    const [left, right] = truth ? test.args : [test.args[1], test.args[0]];
    const isLesser = loop.isInvariant(right);
    const other = isLesser ? right : left;
    const counter = loop.isInvariant(other) && op !== Op.Eq ? recurrences.of(isLesser ? left : right) : null;
    if (counter === null || isConstant(counter.step, 0)) return false;
    const value = late ? recurrences.earlier(this.use(counter)) : this.use(counter);
    // The values that pass lie from `low` up to `high`, wrapping around.
    const signed = op === Op.SLt || op === Op.SLe;
    const least = out.func.constant(other.type, signed ? 1n << BigInt(bitsOf(other.type) - 1) : 0n);
    const includes = op === Op.SLe || op === Op.ULe;
    if (op === Op.Ne) this.within(value, out.withInt(Op.Add, other, 1), other);
    else if (isLesser) this.within(value, least, out.withInt(Op.Add, other, includes ? 1 : 0));
    else this.within(value, out.withInt(Op.Add, other, includes ? 0 : 1), least);
    if (op !== Op.Ne) this.ordered.add(keyOf(value, signed));
    return true;
  }

  /** Counts only the iterations where the value lies from `low` up to `high`, wrapping around. */
  within(value: Affine, low: Inst, high: Inst): void {
    const { out } = this.recurrences;
    const moved = { ...value, start: out.binary(Op.Sub, value.start, low) };
    this.limits.push({ value: moved, bound: out.binary(Op.Sub, high, low) });
  }

  /** The count as an `i64`, which is right once `conditions` hold. Nothing can be added after this. */
  count(): Inst {
    const { out } = this.recurrences;
    const counts = new Set<Inst>();
    for (const limit of this.limits) {
      this.conditions.push(out.binary(Op.ULt, this.recurrences.first(limit.value), limit.bound));
      counts.add(out.resize(this.countOf(limit), Ty.I64));
    }
    const count = [...counts].reduce((least, next) => out.select(out.binary(Op.ULt, next, least), next, least));
    for (const extension of new Set([...this.used].flatMap((affine) => affine.extensions)))
      this.forbidWrap(extension, count);
    return count;
  }

  /** A counter seldom wraps, so it is enough to test that it does not: its first and last values must fit its type. */
  private forbidWrap({ narrow, wide, signed }: WidenedCounter, count: Inst): void {
    if (narrow.offset === 0 && this.ordered.has(keyOf(narrow, signed))) return;
    const { recurrences } = this;
    const { out } = recurrences;
    const size = 2 ** bitsOf(narrow.step.type);
    const fits = (value: Inst): Inst => out.withInt(Op.ULt, out.withInt(Op.Add, value, signed ? size / 2 : 0), size);
    const lastIteration = out.withInt(Op.Add, count, -1);
    // The first keeps the product with the step from wrapping in its turn.
    this.conditions.push(
      out.withInt(Op.ULt, lastIteration, 2 ** 32),
      fits(recurrences.first(wide)),
      fits(recurrences.at(wide, lastIteration, out)),
    );
  }

  private countOf({ value, bound }: Limit): Inst {
    const { out } = this.recurrences;
    const { step } = value;
    const first = this.recurrences.first(value);
    if (isSmall(step) && step.imm < 0) return out.withInt(Op.Add, out.withInt(Op.UDiv, first, -step.imm), 1);
    const room = out.withInt(Op.Add, out.binary(Op.Sub, bound, first), -1);
    // A step of 0 counts as 1, and one that is negative as huge.
    const divisor = out.select(out.withInt(Op.Eq, step, 0), out.func.int(step.type, 1), step);
    return out.withInt(Op.Add, out.binary(Op.UDiv, room, divisor), 1);
  }
}

const keyOf = ({ start, offset, step }: Affine, signed: boolean): string =>
  `${start.id} ${offset} ${step.id} ${signed}`;
