/**
 * Value range analysis: the unsigned range of each integer at the current point of a walk down the dominator tree.
 *
 * Bounds are doubles. One below `EXACT` is exact and inclusive. Above it, an upper bound is a power of two that the
 * value stays under, and a lower bound is cut down to `EXACT / 2`, so comparing two bounds never misleads.
 */
import { unsigned } from "../../mir/evaluate.ts";
import type { Inst } from "../../mir/ir.ts";
import { OPS, Op } from "../../mir/opcodes.ts";
import { bitsOf, Ty } from "../../mir/types.ts";
import { isSmall } from "../support/insts.ts";

export const EXACT = 2 ** 52;

/** By type: 2 to the power of its width. */
const MODULUS = [1, 2, 2 ** 8, 2 ** 16, 2 ** 32, 2 ** 64];

/** The upper bound of a value of which nothing is known. */
export function fullBound(type: Ty): number {
  return type >= Ty.I64 ? 2 ** 64 : MODULUS[type] - 1;
}

/** The upper bound of a value whose sign bit is clear. */
export function signedBound(type: Ty): number {
  return type >= Ty.I64 ? 2 ** 63 : MODULUS[type] / 2 - 1;
}

function powerAbove(value: number): number {
  let power = value < 2 ** 31 ? 2 ** (32 - Math.clz32(value)) : value < EXACT ? 2 ** 32 : EXACT;
  while (power <= value) power *= 2;
  return power;
}

/** How many bits a whole number below `EXACT` takes. */
const lengthOf = (value: number): number =>
  value < 2 ** 32 ? 32 - Math.clz32(value) : 64 - Math.clz32(value / 2 ** 32);

/** An upper bound for a result that was computed in doubles, and may have been rounded. */
const roundUp = (value: number): number => (value < EXACT ? value : powerAbove(value));

/** A constant's unsigned value, to the nearest double. */
function approximate({ type, imm, value }: Inst): number {
  return type > Ty.I32 ? Number(unsigned(type, value)) : imm < 0 ? imm + MODULUS[type] : imm;
}

export class Ranges {
  /** Two entries per id: the lower bound, then the upper. */
  private bounds = new Float64Array(1024);
  /** Three entries per change that `undo` takes back: the id and its earlier bounds. */
  private readonly trail: number[] = [];
  /** How much of the trail counts. To shorten the array itself would be a call into V8's runtime. */
  mark = 0;
  /** The result of `compute`. */
  private low = 0;
  private high = 0;

  lower(inst: Inst): number {
    if (inst.op !== Op.Const) return this.bounds[inst.id * 2];
    const { imm } = inst;
    return imm >= 0 && imm < 0x7fffffff ? imm : Math.min(approximate(inst), EXACT / 2);
  }

  upper(inst: Inst): number {
    if (inst.op !== Op.Const) return this.bounds[inst.id * 2 + 1];
    const { imm } = inst;
    return imm >= 0 && imm < 0x7fffffff ? imm : Math.min(roundUp(approximate(inst)), fullBound(inst.type));
  }

  /** Whether an integer that is not a constant can have only one value here. */
  isSingle({ id }: Inst): boolean {
    const { bounds } = this;
    return bounds[id * 2] === bounds[id * 2 + 1];
  }

  isNonNegative(inst: Inst): boolean {
    return this.upper(inst) <= signedBound(inst.type);
  }

  /** Gives a value the range that holds wherever it exists. */
  set(inst: Inst, lower: number, upper: number): void {
    const at = inst.id * 2;
    if (at >= this.bounds.length) {
      const grown = new Float64Array(at * 2 + 2);
      grown.set(this.bounds);
      this.bounds = grown;
    }
    this.bounds[at] = lower;
    this.bounds[at + 1] = upper;
  }

  /** Adds what holds from here down. Contradictions, which mean that the code never runs, are ignored. */
  narrow(inst: Inst, lower: number, upper: number): void {
    if (inst.op === Op.Const) return;
    const at = inst.id * 2;
    const oldLower = this.bounds[at];
    const oldUpper = this.bounds[at + 1];
    const newLower = Math.max(oldLower, Math.min(lower, EXACT / 2));
    const newUpper = Math.min(oldUpper, upper);
    if ((newLower === oldLower && newUpper === oldUpper) || newLower > newUpper) return;
    const { trail, mark } = this;
    trail[mark] = at;
    trail[mark + 1] = oldLower;
    trail[mark + 2] = oldUpper;
    this.mark = mark + 3;
    this.bounds[at] = newLower;
    this.bounds[at + 1] = newUpper;
  }

  undo(mark: number): void {
    const { trail, bounds } = this;
    for (let at = this.mark - 3; at >= mark; at -= 3) {
      bounds[trail[at]] = trail[at + 1];
      bounds[trail[at] + 1] = trail[at + 2];
    }
    this.mark = mark;
  }

  /** Sets a new value's range from its operands'. */
  define(inst: Inst): void {
    this.compute(inst);
    this.set(inst, this.low, this.high);
  }

  /** Narrows an older value's range by what has been learnt of its operands since. */
  refresh(inst: Inst): void {
    this.compute(inst);
    this.narrow(inst, this.low, this.high);
  }

  private compute(inst: Inst): void {
    const { op, args, type } = inst;
    this.low = 0;
    this.high = fullBound(type);
    if (type <= Ty.I1 || type > Ty.I64) return;
    if (OPS[op].shape === "intBinary") this.computeBinary(op, type, args[0], args[1]);
    else if (op === Op.Clz || op === Op.Ctz || op === Op.PopCount) this.computeBitCount(op, bitsOf(type), args[0]);
    else if (op === Op.SignBits) this.high = 0xffff;
    else if (op === Op.Select) {
      this.low = Math.min(this.lower(args[1]), this.lower(args[2]));
      this.high = Math.max(this.upper(args[1]), this.upper(args[2]));
    } else if (op === Op.ZExt || (op === Op.Trunc && this.upper(args[0]) <= this.high)) {
      this.low = this.lower(args[0]);
      this.high = this.upper(args[0]);
    }
  }

  private computeBitCount(op: Op, width: number, value: Inst): void {
    const upper = this.upper(value);
    const most = upper < EXACT ? lengthOf(upper) : width;
    const fewest = lengthOf(this.lower(value));
    if (op === Op.Clz) this.within(width - most, width - fewest);
    else if (op === Op.PopCount) this.within(Math.min(fewest, 1), most);
    else this.within(0, fewest > 0 ? Math.max(most - 1, 0) : width);
  }

  private computeBinary(op: Op, type: Ty, left: Inst, right: Inst): void {
    const leftLow = this.lower(left);
    const leftHigh = this.upper(left);
    if (op === Op.Add && isSmall(right) && right.imm < 0) {
      if (leftLow >= -right.imm) this.within(leftLow + right.imm, leftHigh < EXACT ? leftHigh + right.imm : leftHigh);
      return;
    }
    const rightLow = this.lower(right);
    const rightHigh = this.upper(right);
    const isCount = rightHigh < bitsOf(type);
    switch (op) {
      case Op.Add:
        this.within(leftLow + rightLow, roundUp(leftHigh + rightHigh));
        break;
      case Op.Sub:
        if (leftLow >= rightHigh) this.within(leftLow - rightHigh, leftHigh < EXACT ? leftHigh - rightLow : leftHigh);
        break;
      case Op.Mul:
        this.within(leftLow * rightLow, roundUp(leftHigh * rightHigh));
        break;
      case Op.UMulHigh:
        // One factor is below 2^64, so the upper half is below the other, unless that is 0.
        this.within(0, Math.min(leftHigh, rightHigh < EXACT ? Math.max(rightHigh - 1, 0) : rightHigh));
        break;
      case Op.Shl:
        if (isCount) this.within(leftLow * 2 ** rightLow, roundUp(leftHigh * 2 ** rightHigh));
        break;
      case Op.LShr:
        this.within(0, isCount ? shrink(leftHigh, 2 ** rightLow) : leftHigh);
        break;
      case Op.UDiv:
        this.within(0, shrink(leftHigh, Math.max(rightLow, 1)));
        break;
      case Op.URem:
        this.within(0, Math.min(leftHigh, rightHigh < EXACT ? Math.max(rightHigh - 1, 0) : rightHigh));
        break;
      case Op.And:
        this.within(0, Math.min(leftHigh, rightHigh));
        break;
      case Op.Or:
      case Op.Xor: {
        const high = Math.max(leftHigh, rightHigh);
        this.within(op === Op.Or ? Math.max(leftLow, rightLow) : 0, high < EXACT ? powerAbove(high) - 1 : high);
        break;
      }
    }
  }

  /** Takes the bounds of the true result, unless it can wrap. */
  private within(lower: number, upper: number): void {
    if (upper > this.high) return;
    this.low = Math.min(lower, EXACT / 2);
    this.high = upper;
  }
}

/** An upper bound divided by a positive number. */
function shrink(bound: number, divisor: number): number {
  if (bound < EXACT) return Math.floor(bound / divisor);
  const power = (bound * 2) / powerAbove(divisor);
  return power <= EXACT ? power - 1 : power;
}
