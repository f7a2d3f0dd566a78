/**
 * The vector form of each operation. An integer that is known to be small is computed in narrower lanes than its
 * type has, so a sum of bytes takes half the instructions.
 */
import type { Inst } from "../../mir/ir.ts";
import { OPS, Op } from "../../mir/opcodes.ts";
import { bitsOf, isFloat, isInteger, laneOf, Ty } from "../../mir/types.ts";
import { fullBound, type Ranges, signedBound } from "../analysis/ranges.ts";
import { countBits, swapBytes } from "../expand.ts";
import type { Builder } from "../support/builder.ts";
import { isDivision, isIntCompare, isOperator, isSmall } from "../support/insts.ts";
import { divide } from "./division.ts";
import { type Lanes, laneHolding, type VectorParts } from "./lanes.ts";

/** How far to look into a value from outside the loop for its range. */
const RANGE_DEPTH = 3;

/** With operands and a result that fit narrower lanes as unsigned numbers, these give the same result there. */
const NARROWABLE: readonly Op[] = [Op.Add, Op.Sub, Op.Mul, Op.And, Op.Or, Op.Xor, Op.Shl, Op.LShr, Op.Select];

export function hasVectorForm({ op, type, args }: Inst): boolean {
  switch (OPS[op].group) {
    case "arithmetic":
    case "logic":
    case "float":
    case "resize":
      return true;
    case "division":
      return isSmall(args[1]) && args[1].imm > 1;
    case "shift":
      return args[1].op === Op.Const && args[1].imm > 0 && args[1].imm < bitsOf(type);
    case "bits":
      return op === Op.PopCount || (op === Op.ByteSwap && type <= Ty.I32);
    case "comparison":
      return args[0].type !== Ty.I1;
    case "conversion":
      if (op === Op.SToF) return type === Ty.F32 && args[0].type !== Ty.I64;
      return op === Op.Bitcast && (isFloat(type) || isFloat(args[0].type));
    case "select":
      return type !== Ty.I1;
    default:
      return op === Op.Load;
  }
}

export class Operations {
  private readonly lanes: Lanes;
  private readonly out: Builder;
  private readonly ranges: Ranges;
  private readonly measured = new Set<Inst>();

  constructor(lanes: Lanes, ranges: Ranges) {
    this.lanes = lanes;
    this.out = lanes.out;
    this.ranges = ranges;
  }

  /** Its operands have been translated. False if it has no cheap form after all. */
  translate(inst: Inst): boolean {
    this.upper(inst);
    const parts = isDivision(inst.op) ? divide(inst, this.upper(inst.args[0]), this.lanes) : this.compute(inst);
    if (parts !== null) this.lanes.set(inst, parts);
    return parts !== null;
  }

  private compute(inst: Inst): VectorParts {
    const { op, type, args } = inst;
    const { lanes, out } = this;
    if (op === Op.Select) {
      const lane = this.laneFor(inst, args.slice(1));
      const [ifTrue, ifFalse] = [lanes.as(args[1], lane), lanes.as(args[2], lane)];
      return lanes.mask(args[0], lane).map((mask, at) => out.select(mask, ifTrue[at], ifFalse[at]));
    }
    if (args[0].type === Ty.I1) return this.fromMasks(op, type, args);
    if (op === Op.ZExt) return lanes.held(args[0]);
    if (op === Op.Trunc) return lanes.as(args[0], Math.min(type, laneOf(lanes.held(args[0])[0].type)));
    if (op === Op.SExt) return lanes.resize(lanes.of(args[0]), type, Op.SWiden);
    if (op === Op.SToF) {
      return lanes
        .resize(lanes.of(args[0]), Ty.I32, Op.SWiden)
        .map((part) => out.emit(op, lanes.vectorOf(Ty.F32), [part]));
    }
    if (OPS[op].group === "bits") {
      const expand = op === Op.PopCount ? countBits : swapBytes;
      return lanes
        .of(args[0])
        .map((part) => expand(part, out, (bits) => out.emit(Op.Splat, part.type, [out.func.constant(type, bits)])));
    }
    if (args.length === 1) return lanes.of(args[0]).map((part) => out.emit(op, lanes.vectorOf(type), [part]));
    if (op === Op.RotL) {
      const count = args[1].imm;
      return lanes.of(args[0]).map((part) => {
        return out.binary(
          Op.Or,
          lanes.withInt(Op.Shl, part, count),
          lanes.withInt(Op.LShr, part, bitsOf(type) - count),
        );
      });
    }
    const lane = this.laneFor(inst, args);
    const right = lanes.as(args[1], lane);
    const inLanes = isIntCompare(op) ? this.comparison(inst, lane) : op;
    return lanes.as(args[0], lane).map((part, at) => out.binary(inLanes, part, right[at]));
  }

  /** The narrowest lanes that give the right result, but none narrower than an operand already has. */
  private laneFor(inst: Inst, operands: readonly Inst[]): Ty {
    const { op } = inst;
    const { type } = operands[0];
    if (!isInteger(type) || !(NARROWABLE.includes(op) || isIntCompare(op))) return type;
    const shifts = op === Op.Shl || op === Op.LShr;
    const needs = operands.map((value) => Math.max(laneHolding(this.upper(value)), this.lanes.heldIn(value)));
    if (!isIntCompare(op)) needs.push(laneHolding(this.upper(inst)));
    if (shifts) needs.push(laneHolding(2 ** operands[1].imm));
    // SSE2 neither shifts nor multiplies bytes.
    return Math.min(type, Math.max(...needs, this.lanes.narrowest, shifts || op === Op.Mul ? Ty.I16 : Ty.I8));
  }

  /** Signed comparisons are the cheap ones, and values in narrowed lanes are unsigned. */
  private comparison({ op, args }: Inst, lane: Ty): Op {
    if (op === Op.Eq || op === Op.Ne) return op;
    const strict = op === Op.SLt || op === Op.ULt;
    if (args.every((value) => this.upper(value) <= signedBound(lane))) return strict ? Op.SLt : Op.SLe;
    return lane === args[0].type ? op : strict ? Op.ULt : Op.ULe;
  }

  private fromMasks(op: Op, type: Ty, args: readonly Inst[]): VectorParts {
    const { lanes, out } = this;
    if (op === Op.SExt) return lanes.mask(args[0], type);
    const lane = Math.max(...args.map((value) => lanes.heldIn(value)));
    if (op === Op.ZExt) return lanes.mask(args[0], Math.min(lane, type)).map((mask) => lanes.withInt(Op.And, mask, 1));
    const right = lanes.mask(args[1], lane);
    return lanes.mask(args[0], lane).map((mask, at) => out.binary(op, mask, right[at]));
  }

  /** A bound that follows from the value's form alone. */
  private upper(value: Inst, depth: number = RANGE_DEPTH): number {
    if (value.op !== Op.Const && !this.measured.has(value)) {
      this.measured.add(value);
      const looksInside = depth > 0 && (isOperator(value.op) || value.op === Op.Select);
      if (looksInside) for (const arg of value.args) this.upper(arg, depth - 1);
      if (looksInside) this.ranges.define(value);
      else this.ranges.set(value, 0, fullBound(value.type));
    }
    return this.ranges.upper(value);
  }
}
