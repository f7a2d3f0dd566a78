/** A reduction as one vector of partial results, which are combined after the loop. */
import type { Inst } from "../../mir/ir.ts";
import { Op } from "../../mir/opcodes.ts";
import { laneCount, laneOf, Ty } from "../../mir/types.ts";
import type { CountedLoop } from "../counted/counted-loop.ts";
import type { FastLoop } from "../counted/fast-loop.ts";
import type { Builder } from "../support/builder.ts";
import { isIntCompare } from "../support/insts.ts";
import type { Lanes, VectorParts } from "./lanes.ts";
import type { Reduction, Term } from "./reductions.ts";

/** What must be in lanes for a term. A sum takes an extension's operand, and widens it as it adds it up. */
export function operandOf({ op }: Reduction, { value }: Term, { loop, recurrences }: CountedLoop): Inst {
  const isExtension = (value.op === Op.ZExt || value.op === Op.SExt) && !loop.isInvariant(value);
  const widens = op === Op.Add && isExtension && !loop.isInvariant(value.args[0]) && recurrences.of(value) === null;
  return widens ? value.args[0] : value;
}

export class Accumulator {
  private readonly reduction: Reduction;
  private readonly lanes: Lanes;
  private readonly total: Inst;

  /** Adds a wide iteration's terms at the end of the loop's header. */
  constructor(reduction: Reduction, counted: CountedLoop, fast: FastLoop, lanes: Lanes) {
    const { phi, op, terms } = reduction;
    const out = fast.top;
    const type = lanes.vectorOf(phi.type);
    this.reduction = reduction;
    this.lanes = lanes;
    const partial = fast.carry(
      isIntCompare(op) ? fast.front.emit(Op.Splat, type, [counted.loop.firstValue(phi)]) : this.identity(type),
    );
    let total = partial;
    for (const term of terms) {
      const operand = operandOf(reduction, term, counted);
      if (op === Op.Add) total = this.add(total, term, operand, out);
      else total = this.combine(total, this.fold(this.masked(lanes.of(operand), term, out), out), out);
    }
    partial.args.push(total);
    this.total = total;
  }

  /**
   * The scalar result, with that of the iterations before. Narrow lanes are many, so they are first combined in halves.
   */
  finish(earlier: Inst, out: Builder): Inst {
    const { op, phi } = this.reduction;
    const widen = op === Op.SLt || op === Op.SLe ? Op.SWiden : Op.ZWiden;
    let { total } = this;
    while (laneOf(total.type) < Ty.I32) {
      const halves = [0, 1].map((half) => out.emit(widen, total.type + 1, [total], half));
      total = this.fold(halves, out);
    }
    const values = Array.from({ length: laneCount(total.type) }, (_, at) =>
      out.emit(Op.Lane, laneOf(total.type), [total], at),
    );
    return this.combine(earlier, out.resize(this.fold(values, out), phi.type), out);
  }

  private add(total: Inst, term: Term, operand: Inst, out: Builder): Inst {
    const { lanes } = this;
    const isMask = operand.type === Ty.I1;
    const widen = isMask || (operand !== term.value && term.value.op === Op.SExt) ? Op.SWiden : Op.ZWiden;
    const given = widen === Op.SWiden && !isMask ? lanes.of(operand) : lanes.held(operand);
    let parts = this.masked(given[0].type > total.type ? lanes.mask(operand, laneOf(total.type)) : given, term, out);
    // Masks are 0 or -1, so a few of them add up in any width. Other values need a spare bit for each addition.
    if (!isMask && parts[0].type !== total.type) parts = lanes.resize(parts, laneOf(parts[0].type) + 1, widen);
    let sum = this.fold(parts, out);
    while (sum.type < total.type) sum = this.fold(lanes.resize([sum], laneOf(sum.type) + 1, widen), out);
    const subtracts = term.subtracted !== (isMask && term.value.op === Op.ZExt);
    return out.binary(subtracts ? Op.Sub : Op.Add, total, sum);
  }

  private masked(parts: VectorParts, { condition, when }: Term, out: Builder): VectorParts {
    if (condition === null) return parts;
    const { type } = parts[0];
    const { lanes } = this;
    // An iteration that does not count must give the identity: all ones for `And`, and otherwise 0.
    const setsOnes = this.reduction.op === Op.And;
    const tested = lanes.mask(condition, lanes.heldIn(condition));
    const wanted =
      when === setsOnes ? tested.map((mask) => out.binary(Op.Xor, mask, lanes.splat(mask.type, -1))) : tested;
    const masks = lanes.resize(wanted, laneOf(type), Op.SWiden);
    return parts.map((part, at) => out.binary(setsOnes ? Op.Or : Op.And, part, masks[at]));
  }

  private identity(type: Ty): Inst {
    return this.lanes.splat(type, this.reduction.op === Op.And ? -1 : 0);
  }

  /** As a tree, so that the steps can overlap. */
  private fold(values: VectorParts, out: Builder): Inst {
    if (values.length === 1) return values[0];
    const half = values.length / 2;
    return this.combine(this.fold(values.slice(0, half), out), this.fold(values.slice(half), out), out);
  }

  private combine(total: Inst, term: Inst, out: Builder): Inst {
    const { op, termFirst, keepsTerm } = this.reduction;
    if (!isIntCompare(op)) return out.binary(op, total, term);
    const test = termFirst ? out.binary(op, term, total) : out.binary(op, total, term);
    return keepsTerm ? out.select(test, term, total) : out.select(test, total, term);
  }
}
