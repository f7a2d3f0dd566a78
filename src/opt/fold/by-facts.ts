/** Rewrites that hold only where an operand is known to be small or not negative. */
import { unsigned } from "../../mir/evaluate.ts";
import type { Inst } from "../../mir/ir.ts";
import { Op } from "../../mir/opcodes.ts";
import { isInteger, Ty } from "../../mir/types.ts";
import type { Facts } from "../analysis/facts.ts";
import { EXACT, fullBound } from "../analysis/ranges.ts";
import { isIntCompare, isSmall } from "../support/insts.ts";
import type { FoldBuilder } from "./builder.ts";

export function foldByFacts(inst: Inst, facts: Facts, out: FoldBuilder): Inst | null {
  const { op, type, args } = inst;
  const { ranges } = facts;
  if (type > Ty.F64) return null;
  if (isIntCompare(op)) {
    const known = facts.decide(op, args[0], args[1]);
    if (known !== null) return out.func.int(Ty.I1, known ? 1 : 0);
  }
  switch (op) {
    case Op.SLt:
    case Op.SLe:
    case Op.SDiv:
    case Op.SRem:
      if (!ranges.isNonNegative(args[0]) || !ranges.isNonNegative(args[1])) return null;
      return out.binary(unsignedForm(op), args[0], args[1]);
    case Op.AShr:
      return ranges.isNonNegative(args[0]) ? out.binary(Op.LShr, args[0], args[1]) : null;
    case Op.SExt:
      return args[0].type !== Ty.I1 && ranges.isNonNegative(args[0]) ? out.emit(Op.ZExt, type, [args[0]]) : null;
    case Op.UToF:
      return args[0].type === Ty.I64 && ranges.isNonNegative(args[0]) ? out.emit(Op.SToF, type, [args[0]]) : null;
    case Op.ZExt: {
      const wide = args[0].op === Op.Trunc ? args[0].args[0] : null;
      return wide !== null && ranges.upper(wide) <= fullBound(args[0].type) ? out.resize(wide, type) : null;
    }
    case Op.And:
      return type !== Ty.I1 && isWithinMask(ranges.upper(args[0]), args[1]) ? args[0] : null;
    case Op.UDiv:
    case Op.URem:
      return foldDivision(inst, facts, out);
    case Op.Select: {
      const known = facts.truthOf(args[0]);
      return known === null ? null : args[known ? 1 : 2];
    }
    default:
      return null;
  }
}

function unsignedForm(op: Op): Op {
  return op === Op.SLt ? Op.ULt : op === Op.SLe ? Op.ULe : op === Op.SDiv ? Op.UDiv : Op.URem;
}

function isWithinMask(upper: number, mask: Inst): boolean {
  if (mask.op !== Op.Const || upper >= EXACT || !isInteger(mask.type)) return false;
  const bits = unsigned(mask.type, mask.value);
  return bits >= upper && (bits & (bits + 1n)) === 0n;
}

function foldDivision({ op, type, args }: Inst, facts: Facts, out: FoldBuilder): Inst | null {
  const left = args[0];
  const right = args[1];
  if (facts.decide(Op.ULt, left, right) === true) return op === Op.URem ? left : out.func.int(type, 0);
  const quotients = quotientsOf(left, right, facts);
  if (quotients !== null && quotients[0] === quotients[1]) {
    return op === Op.UDiv ? out.func.int(type, quotients[0]) : out.withInt(Op.Add, left, -quotients[0] * right.imm);
  }
  const limit = fullBound(Ty.I32);
  if (type !== Ty.I64 || facts.ranges.upper(left) > limit || facts.ranges.upper(right) > limit) return null;
  return out.resize(out.binary(op, out.resize(left, Ty.I32), out.resize(right, Ty.I32)), type);
}

/** The least and the greatest quotient by a constant. */
function quotientsOf(value: Inst, divisor: Inst, { ranges }: Facts): [number, number] | null {
  if (!isSmall(divisor) || divisor.imm <= 0 || ranges.upper(value) >= EXACT) return null;
  return [Math.floor(ranges.lower(value) / divisor.imm), Math.floor(ranges.upper(value) / divisor.imm)];
}

/** Whether `expandRemainder` can take it. */
export function isExpandable({ args }: Inst, facts: Facts): boolean {
  const quotients = quotientsOf(args[0], args[1], facts);
  if (quotients !== null && quotients[1] === quotients[0] + 1) return true;
  return facts.ranges.lower(args[1]) !== 0 && facts.decide(Op.ULe, args[0], args[1]) === true;
}

/** A remainder that wraps around at most once, as an index into a ring does, needs no division. */
export function expandRemainder({ type, args: [left, right] }: Inst, facts: Facts, out: FoldBuilder): Inst {
  const quotients = quotientsOf(left, right, facts);
  const wrapsOnce = quotients !== null && quotients[1] === quotients[0] + 1;
  const near = wrapsOnce ? out.withInt(Op.Add, left, -quotients[0] * right.imm) : left;
  const wrapped = wrapsOnce ? out.binary(Op.Sub, near, right) : out.func.int(type, 0);
  return out.emit(Op.Select, type, [out.binary(Op.ULt, near, right), near, wrapped]);
}
