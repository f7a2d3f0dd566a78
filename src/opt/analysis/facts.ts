/**
 * Constraint elimination: what the dominating branches and checks say, as ranges and as which values are less than
 * which. Every step of a proof holds under wraparound, for the reason given beside it.
 */
import type { Inst } from "../../mir/ir.ts";
import { Op } from "../../mir/opcodes.ts";
import { isInteger, Ty } from "../../mir/types.ts";
import { isIntCompare, isSmall, opposite } from "../support/insts.ts";
import { EXACT, fullBound, Ranges, signedBound } from "./ranges.ts";

/** `lesser + gap <= greater`, without wrapping. The relations of one lesser value form a list, newest first. */
interface Relation {
  readonly lesser: Inst;
  readonly greater: Inst;
  readonly gap: number;
  readonly signed: boolean;
  readonly older: Relation | undefined;
}

/** These two bound the cost of a proof. */
const PROOF_DEPTH = 3;
const RELATIONS_TRIED = 5;

export class Facts {
  readonly ranges = new Ranges();
  private readonly newest: (Relation | undefined)[] = [];
  private readonly relations: Relation[] = [];
  /** Two entries per open scope: how far the ranges and the relations had got. */
  private readonly scopes: number[] = [];

  enter(): void {
    this.scopes.push(this.ranges.mark, this.relations.length);
  }

  /** Forgets what was assumed since the matching `enter`. */
  leave(): void {
    for (const count = this.scopes.pop() as number; this.relations.length > count; ) {
      const { lesser, older } = this.relations.pop() as Relation;
      this.newest[lesser.id] = older;
    }
    this.ranges.undo(this.scopes.pop() as number);
  }

  assume(condition: Inst, holds: boolean, depth: number = PROOF_DEPTH): void {
    const { op, args } = condition;
    this.ranges.narrow(condition, holds ? 1 : 0, holds ? 1 : 0);
    if (isIntCompare(op)) {
      if (holds) this.assumeCompare(op, args[0], args[1]);
      else this.assumeCompare(opposite(op), args[1], args[0]);
    } else if (op === (holds ? Op.And : Op.Or) && depth > 0) {
      this.assume(args[0], holds, depth - 1);
      this.assume(args[1], holds, depth - 1);
    }
  }

  assumeCompare(op: Op, left: Inst, right: Inst): void {
    if (!isInteger(left.type)) return;
    if (op === Op.Eq) {
      this.assumeOrder(left, right, 0);
      this.assumeOrder(right, left, 0);
    } else if (op === Op.Ne) {
      this.exclude(left, right);
      this.exclude(right, left);
    } else if (op === Op.ULt || op === Op.ULe) this.assumeOrder(left, right, op === Op.ULt ? 1 : 0);
    else this.assumeSignedOrder(left, right, op === Op.SLt ? 1 : 0);
  }

  /** Whether a condition holds here, or null if that is not known. */
  truthOf(condition: Inst): boolean | null {
    const lower = this.ranges.lower(condition);
    return lower === this.ranges.upper(condition) ? lower === 1 : null;
  }

  decide(op: Op, left: Inst, right: Inst): boolean | null {
    if (!isInteger(left.type)) return null;
    if (op === Op.Eq || op === Op.Ne) {
      if (this.proves(left, right, 1, 1) || this.proves(right, left, 1, 1)) return op === Op.Ne;
      return this.proves(left, right, 0, 1) && this.proves(right, left, 0, 1) ? op === Op.Eq : null;
    }
    const gap = op === Op.ULt || op === Op.SLt ? 1 : 0;
    if (op === Op.ULt || op === Op.ULe) {
      if (this.proves(left, right, gap, PROOF_DEPTH)) return true;
      return this.proves(right, left, 1 - gap, 1) ? false : null;
    }
    if (this.provesSigned(left, right, gap)) return true;
    return this.provesSigned(right, left, 1 - gap) ? false : null;
  }

  private assumeOrder(lesser: Inst, greater: Inst, gap: number): void {
    const { ranges } = this;
    const upper = ranges.upper(greater);
    this.narrow(lesser, 0, upper < EXACT ? upper - gap : upper);
    this.narrow(greater, ranges.lower(lesser) + gap, Number.POSITIVE_INFINITY);
    this.relate(lesser, greater, gap, false);
    if (lesser.op === Op.ZExt && greater.op === Op.ZExt && lesser.args[0].type === greater.args[0].type) {
      this.relate(lesser.args[0], greater.args[0], gap, false);
    }
    // `at + 4 <= length` and `4 <= length - at` both leave room after `at`, unless they wrap.
    if (lesser.op === Op.Add && isSmall(lesser.args[1]) && lesser.args[1].imm > 0) {
      const [value, { imm: term }] = lesser.args;
      if (this.hasRoom(value, term)) this.assumeRoom(value, greater, gap + term);
    } else if (greater.op === Op.Sub && isSmall(lesser) && lesser.imm >= 0) {
      const [whole, part] = greater.args;
      if (this.proves(part, whole, 0, 2)) this.assumeRoom(part, whole, gap + lesser.imm);
    }
  }

  private assumeRoom(lesser: Inst, greater: Inst, gap: number): void {
    const upper = this.ranges.upper(greater);
    if (upper < EXACT) this.narrow(lesser, 0, upper - gap);
    this.relate(lesser, greater, gap, false);
  }

  private narrow(value: Inst, lower: number, upper: number): void {
    this.ranges.narrow(value, lower, upper);
    if (value.op === Op.ZExt) this.ranges.narrow(value.args[0], lower, upper);
  }

  private assumeSignedOrder(lesser: Inst, greater: Inst, gap: number): void {
    const nonNegative = this.ranges.isNonNegative(lesser);
    if (nonNegative || (lesser.op === Op.Const && lesser.imm + gap === 0))
      this.narrow(greater, 0, signedBound(greater.type));
    if (nonNegative) this.assumeOrder(lesser, greater, gap);
    else this.relate(lesser, greater, gap, true);
  }

  private exclude(value: Inst, other: Inst): void {
    const { ranges } = this;
    const excluded = ranges.upper(other);
    if (excluded !== ranges.lower(other)) return;
    if (ranges.lower(value) === excluded) this.narrow(value, excluded + 1, Number.POSITIVE_INFINITY);
    else if (ranges.upper(value) === excluded) this.narrow(value, 0, excluded - 1);
  }

  private relate(lesser: Inst, greater: Inst, gap: number, signed: boolean): void {
    // Ranges already say all there is about an unsigned comparison with a constant.
    if (!signed && (lesser.op === Op.Const || greater.op === Op.Const)) return;
    while (this.newest.length <= lesser.id) this.newest.push(undefined);
    const relation = { lesser, greater, gap, signed, older: this.newest[lesser.id] };
    this.newest[lesser.id] = relation;
    this.relations.push(relation);
  }

  private relationsOf(inst: Inst): Relation | undefined {
    return inst.id < this.newest.length ? this.newest[inst.id] : undefined;
  }

  private provesSigned(lesser: Inst, greater: Inst, gap: number): boolean {
    const { ranges } = this;
    if (ranges.isNonNegative(greater)) {
      if (lesser.op === Op.Const && lesser.imm < 0) return true;
      if (this.proves(lesser, greater, gap, 1)) return true;
    }
    let relation = this.relationsOf(lesser);
    for (let tried = 0; relation !== undefined && tried < RELATIONS_TRIED; tried++, relation = relation.older) {
      if (relation.signed && relation.greater === greater && relation.gap >= gap) return true;
    }
    return false;
  }

  /** Whether `lesser + gap <= greater` for the unsigned values as true integers. */
  private proves(lesser: Inst, greater: Inst, gap: number, depth: number): boolean {
    if (lesser === greater) return gap <= 0;
    const upper = this.ranges.upper(lesser);
    if (upper < EXACT && upper + gap <= this.ranges.lower(greater)) return true;
    if (depth === 0) return false;
    let relation = this.relationsOf(lesser);
    for (let tried = 0; relation !== undefined && tried < RELATIONS_TRIED; tried++, relation = relation.older) {
      // Above a value that is not negative, the signed order is the unsigned one.
      if (relation.signed && !this.ranges.isNonNegative(lesser)) continue;
      if (this.proves(relation.greater, greater, gap - relation.gap, depth - 1)) return true;
    }
    return (
      this.provesByLesser(lesser, greater, gap, depth - 1) || this.provesByGreater(lesser, greater, gap, depth - 1)
    );
  }

  private provesByLesser({ op, args }: Inst, greater: Inst, gap: number, depth: number): boolean {
    switch (op) {
      case Op.Add: {
        // Wrapping past the top only makes a sum smaller; wrapping below 0 must be ruled out.
        const term = args[1].imm;
        return (
          isSmall(args[1]) && this.ranges.lower(args[0]) >= -term && this.proves(args[0], greater, gap + term, depth)
        );
      }
      case Op.Sub:
        return (
          this.proves(args[1], args[0], 0, depth) &&
          this.proves(args[0], greater, gap - Math.min(this.ranges.lower(args[1]), 1), depth)
        );
      case Op.LShr:
      case Op.UDiv:
        return this.proves(args[0], greater, gap, depth);
      case Op.And:
        return this.proves(args[0], greater, gap, depth) || this.proves(args[1], greater, gap, depth);
      case Op.URem:
        // It has a value only if the divisor is not 0.
        return this.proves(args[1], greater, gap - 1, depth);
      case Op.ZExt:
        return this.proves(args[0], greater.op === Op.ZExt ? greater.args[0] : greater, gap, depth);
      case Op.Select:
        return this.provesBySelect(args, greater, gap, depth);
      default:
        return false;
    }
  }

  private provesBySelect([test, first, second]: Inst[], greater: Inst, gap: number, depth: number): boolean {
    const isMinimum = (test.op === Op.ULt || test.op === Op.ULe) && test.args[0] === first && test.args[1] === second;
    if (this.proves(first, greater, gap, depth)) return isMinimum || this.proves(second, greater, gap, depth);
    return isMinimum && this.proves(second, greater, gap, depth);
  }

  private provesByGreater(lesser: Inst, { op, args, type }: Inst, gap: number, depth: number): boolean {
    if (op !== Op.Add || !isSmall(args[1]) || type === Ty.I1) return false;
    const term = args[1].imm;
    // Wrapping below 0 only makes a sum larger; wrapping past the top must be ruled out.
    const fits = term < 0 || this.hasRoom(args[0], term);
    return fits && this.proves(lesser, args[0], gap - term, depth);
  }

  /** Whether adding a small positive number to the value cannot wrap. */
  hasRoom(value: Inst, term: number): boolean {
    const upper = this.ranges.upper(value);
    if (upper < EXACT ? upper + term <= fullBound(value.type) : upper < fullBound(value.type)) return true;
    const relation = this.relationsOf(value);
    return relation !== undefined && !relation.signed && relation.gap >= term && relation.greater.type === value.type;
  }
}
