/** Writes a loop's instructions for several rounds at once. A value is as many vectors as its lanes fill. */
import type { DataObject, Inst, Module } from "../../mir/ir.ts";
import { Op } from "../../mir/opcodes.ts";
import { bitsOf, integerOfSize, laneOf, sizeOf, TYPE_NAMES, Ty, vectorOf } from "../../mir/types.ts";
import type { CountedLoop } from "../counted/counted-loop.ts";
import type { FastLoop } from "../counted/fast-loop.ts";
import type { Affine } from "../loops/recurrences.ts";
import type { Builder } from "../support/builder.ts";

export type Parts = readonly Inst[];

export const VECTOR_BYTES = 16;

export class Lanes {
  private readonly counted: CountedLoop;
  private readonly fast: FastLoop;
  private readonly out: Builder;
  private readonly module: Module;
  private readonly count: number;
  /** Whether addresses fall, so that the lowest lane holds the last round. */
  private readonly falls: boolean;
  /** A condition is held as masks, in the width that was compared. */
  private readonly values = new Map<Inst, Parts>();

  constructor(counted: CountedLoop, fast: FastLoop, module: Module, count: number, falls: boolean) {
    this.counted = counted;
    this.fast = fast;
    this.out = fast.top;
    this.module = module;
    this.count = count;
    this.falls = falls;
  }

  /** A value that has been translated, or one from outside the loop, or a counter. */
  of(value: Inst): Parts {
    let parts = this.values.get(value);
    if (parts === undefined) {
      const { loop, recurrences, front } = this.counted;
      parts = loop.isInvariant(value) ? this.spread(value, front) : this.counter(recurrences.of(value) as Affine);
      this.values.set(value, parts);
    }
    return parts;
  }

  /** A condition as masks with the width of `type`. */
  mask(condition: Inst, type: Ty): Parts {
    const { loop, front } = this.counted;
    const lane = integerOfSize(sizeOf(type));
    if (loop.isInvariant(condition)) return this.spread(front.resize(condition, lane, Op.SExt), front);
    return this.resize(this.of(condition), lane, Op.SWiden);
  }

  /** The vector with this integer in every lane. */
  splat(vector: Ty, value: number): Inst {
    const { front, func } = this.counted;
    return front.emit(Op.Splat, vector, [func.int(laneOf(vector), value)]);
  }

  access(inst: Inst, address: Affine): void {
    const { out } = this;
    if (address.step.imm === 0) {
      const place = this.counted.recurrences.first(address, this.counted.front);
      this.values.set(
        inst,
        this.spread(this.counted.front.load(inst.type, place, 0, inst.aliasClass), this.counted.front),
      );
      return;
    }
    const [pointer, offset] = this.fast.address(address, this.falls ? this.count - 1 : 0);
    if (inst.op === Op.Store) {
      for (const [at, part] of this.of(inst.args[1]).entries())
        out.store(pointer, offset + at * VECTOR_BYTES, part, inst.aliasClass);
    } else {
      const load = (at: number): Inst =>
        out.load(vectorOf(inst.type), pointer, offset + at * VECTOR_BYTES, inst.aliasClass);
      this.values.set(inst, this.eachPart(inst.type, load));
    }
  }

  translate(inst: Inst): void {
    this.values.set(inst, this.compute(inst));
  }

  resize(parts: Parts, lane: Ty, widen: Op): Parts {
    const { out } = this;
    const { type } = parts[0];
    if (laneOf(type) === lane) return parts;
    const next =
      laneOf(type) < lane
        ? parts.flatMap((part) => [0, 1].map((half) => out.emit(widen, type + 1, [part], half)))
        : parts.flatMap((part, at) => (at % 2 === 0 ? out.emit(Op.Narrow, type - 1, [part, parts[at + 1]]) : []));
    return this.resize(next, lane, widen);
  }

  private compute({ op, type, args }: Inst): Parts {
    const { out } = this;
    if (op === Op.Select) {
      const [ifTrue, ifFalse] = [this.of(args[1]), this.of(args[2])];
      return this.mask(args[0], type).map((mask, at) => out.select(mask, ifTrue[at], ifFalse[at]));
    }
    if (args[0].type === Ty.I1) return this.fromMasks(op, type, args);
    const left = this.of(args[0]);
    if (op === Op.ZExt || op === Op.SExt || op === Op.Trunc)
      return this.resize(left, type, op === Op.SExt ? Op.SWiden : Op.ZWiden);
    if (op === Op.SToF) return this.resize(left, Ty.I32, Op.SWiden).map((part) => out.emit(op, Ty.F32x4, [part]));
    if (args.length === 1) return left.map((part) => out.emit(op, vectorOf(type), [part]));
    if (op === Op.RotL) {
      const shifted = (part: Inst, shift: Op, count: number): Inst =>
        out.binary(shift, part, this.splat(part.type, count));
      return left.map((part) =>
        out.binary(Op.Or, shifted(part, Op.Shl, args[1].imm), shifted(part, Op.LShr, bitsOf(type) - args[1].imm)),
      );
    }
    const right = this.of(args[1]);
    return left.map((part, at) => out.binary(op, part, right[at]));
  }

  private fromMasks(op: Op, type: Ty, args: readonly Inst[]): Parts {
    const { out } = this;
    if (op === Op.SExt) return this.mask(args[0], type);
    if (op === Op.ZExt)
      return this.mask(args[0], type).map((mask) => out.binary(Op.And, mask, this.splat(mask.type, 1)));
    const lane = laneOf(this.of(args[this.counted.loop.isInvariant(args[0]) ? 1 : 0])[0].type);
    const right = this.mask(args[1], lane);
    return this.mask(args[0], lane).map((mask, at) => out.binary(op, mask, right[at]));
  }

  private eachPart(lane: Ty, make: (at: number) => Inst): Parts {
    return Array.from({ length: (this.count * sizeOf(lane)) / VECTOR_BYTES }, (_, at) => make(at));
  }

  private spread(value: Inst, out: Builder): Parts {
    return this.eachPart(value.type, () => out.emit(Op.Splat, vectorOf(value.type), [value]));
  }

  private counter(affine: Affine): Parts {
    const { front, recurrences, limits, func } = this.counted;
    const { step } = limits.use(affine);
    const type = vectorOf(step.type);
    const splat = (value: Inst): Inst => front.emit(Op.Splat, type, [value]);
    const perLane = front.withInt(Op.Mul, step, this.falls ? -1 : 1);
    const numbers = front.load(type, func.address(laneNumbers(this.module, step.type)), 0, 0);
    const steps =
      perLane.op === Op.Const && perLane.imm === 1 ? numbers : front.binary(Op.Mul, numbers, splat(perLane));
    const lowest = recurrences.at(affine, func.int(Ty.I64, this.falls ? this.count - 1 : 0), front);
    const phi = this.fast.advancing(
      front.binary(Op.Add, splat(lowest), steps),
      splat(front.withInt(Op.Mul, step, this.count)),
    );
    const perPart = VECTOR_BYTES / sizeOf(step.type);
    return this.eachPart(step.type, (at) =>
      at === 0 ? phi : this.out.binary(Op.Add, phi, splat(front.withInt(Op.Mul, perLane, at * perPart))),
    );
  }
}

/** The data that holds 0, 1, 2 and so on in lanes of this type. */
function laneNumbers(module: Module, lane: Ty): DataObject {
  const name = `lanes.${TYPE_NAMES[lane]}`;
  let data = module.data.find((object) => object.name === name);
  if (data === undefined) {
    const size = sizeOf(lane);
    const bytes = Uint8Array.from({ length: VECTOR_BYTES }, (_, at) => (at % size === 0 ? at / size : 0));
    data = { name, size: VECTOR_BYTES, align: VECTOR_BYTES, writable: false, bytes };
    module.data.push(data);
  }
  return data;
}
