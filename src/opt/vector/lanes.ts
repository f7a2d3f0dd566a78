/** Widening: a loop's values for several iterations at once. Each is as many vectors as its lanes fill. */
import type { DataObject, Inst, Module } from "../../mir/ir.ts";
import { Op } from "../../mir/opcodes.ts";
import { integerOfSize, laneCount, laneOf, sizeOf, Ty, vectorOf } from "../../mir/types.ts";
import type { VectorUnit } from "../../mir/vector-unit.ts";
import { fullBound } from "../analysis/ranges.ts";
import type { Affine } from "../analysis/recurrences.ts";
import type { CountedLoop } from "../counted/counted-loop.ts";
import type { FastLoop } from "../counted/fast-loop.ts";
import type { Builder } from "../support/builder.ts";

export type VectorParts = readonly Inst[];

/** The bytes of the vectors that both MIR and the unit have, the widest first. */
export function vectorSizes(vectors: VectorUnit | null): number[] {
  return [32, 16].filter((bytes) => vectors?.widths.includes(8 * bytes));
}

export class Lanes {
  private readonly counted: CountedLoop;
  private readonly fast: FastLoop;
  /** Builds in the loop. */
  readonly out: Builder;
  private readonly module: Module;
  private readonly count: number;
  /** Of each vector. */
  readonly bytes: number;
  /** Whether addresses fall, so that the lowest lane holds the last iteration. */
  private readonly falls: boolean;
  /** A condition is held as masks, in the width that was compared. A small integer may be held in narrower lanes. */
  private readonly values = new Map<Inst, VectorParts>();

  constructor(counted: CountedLoop, fast: FastLoop, module: Module, bytes: number, falls: boolean) {
    this.counted = counted;
    this.fast = fast;
    this.out = fast.top;
    this.module = module;
    this.count = fast.width;
    this.bytes = bytes;
    this.falls = falls;
  }

  /** The lanes that fill just one vector. */
  get narrowest(): Ty {
    return integerOfSize(Math.max(this.bytes / this.count, 1));
  }

  vectorOf(lane: Ty): Ty {
    return vectorOf(lane, this.bytes);
  }

  set(value: Inst, parts: VectorParts): void {
    this.values.set(value, parts);
  }

  /** For a value of the loop that is the same in all the lanes. */
  broadcast(value: Inst, scalar: Inst): void {
    const lane = value.type === Ty.I1 ? this.out.resize(scalar, this.narrowest, Op.SExt) : scalar;
    this.values.set(value, this.spread(lane, this.out));
  }

  /** A value that has been translated, or one from outside the loop, or a counter. */
  held(value: Inst): VectorParts {
    let parts = this.values.get(value);
    if (parts === undefined) {
      const { loop, recurrences } = this.counted;
      parts = loop.isInvariant(value) ? this.spread(value) : this.counter(recurrences.of(value) as Affine);
      this.values.set(value, parts);
    }
    return parts;
  }

  /**
   * The type of the lanes that hold it. One from outside the loop can be had in any at no cost, and gives the least.
   */
  heldIn(value: Inst): Ty {
    return this.counted.loop.isInvariant(value) ? this.narrowest : laneOf(this.held(value)[0].type);
  }

  /** The value in lanes of this type, extended with zeros or truncated. */
  as(value: Inst, lane: Ty): VectorParts {
    return this.counted.loop.isInvariant(value)
      ? this.spread(this.fast.front.resize(value, lane))
      : this.resize(this.held(value), lane, Op.ZWiden);
  }

  of(value: Inst): VectorParts {
    return this.as(value, value.type);
  }

  /** A condition as masks with the width of `type`. */
  mask(condition: Inst, type: Ty): VectorParts {
    const lane = integerOfSize(sizeOf(type));
    if (this.counted.loop.isInvariant(condition)) return this.spread(this.fast.front.resize(condition, lane, Op.SExt));
    return this.resize(this.held(condition), lane, Op.SWiden);
  }

  /** The vector with this integer in every lane. */
  splat(vector: Ty, value: number): Inst {
    return this.fast.front.emit(Op.Splat, vector, [this.counted.func.int(laneOf(vector), value)]);
  }

  withInt(op: Op, vector: Inst, value: number): Inst {
    return this.out.binary(op, vector, this.splat(vector.type, value));
  }

  access(inst: Inst, address: Affine): void {
    if (address.step.imm === 0) {
      const { front } = this.fast;
      const place = this.counted.recurrences.first(address, front);
      this.values.set(inst, this.spread(front.load(inst.type, place, 0, inst.aliasClass)));
      return;
    }
    this.accessAt(inst, ...this.fast.address(address, this.falls ? this.count - 1 : 0));
  }

  /** A load or a store of neighbouring elements, the lowest of which is at this place. */
  accessAt(inst: Inst, pointer: Inst, offset: number): void {
    const { out } = this;
    if (inst.op === Op.Store) {
      for (const [at, part] of this.of(inst.args[1]).entries())
        out.store(pointer, offset + at * this.bytes, part, inst.aliasClass);
    } else {
      const load = (at: number): Inst =>
        out.load(this.vectorOf(inst.type), pointer, offset + at * this.bytes, inst.aliasClass);
      this.values.set(inst, this.eachPart(inst.type, load));
    }
  }

  resize(parts: VectorParts, lane: Ty, widen: Op): VectorParts {
    const { out } = this;
    const { type } = parts[0];
    if (laneOf(type) === lane) return parts;
    const next =
      laneOf(type) < lane
        ? parts.flatMap((part) => [0, 1].map((half) => out.emit(widen, type + 1, [part], half)))
        : parts.flatMap((part, at) => (at % 2 === 0 ? out.emit(Op.Narrow, type - 1, [part, parts[at + 1]]) : []));
    return this.resize(next, lane, widen);
  }

  private eachPart(lane: Ty, make: (at: number) => Inst): VectorParts {
    return Array.from({ length: (this.count * sizeOf(lane)) / this.bytes }, (_, at) => make(at));
  }

  private spread(value: Inst, out: Builder = this.fast.front): VectorParts {
    return this.eachPart(value.type, () => out.emit(Op.Splat, this.vectorOf(value.type), [value]));
  }

  private counter(affine: Affine): VectorParts {
    const { recurrences, limits, func } = this.counted;
    const { fast, out } = this;
    const { front } = fast;
    const { step } = limits.use(affine);
    const type = this.vectorOf(step.type);
    const splat = (value: Inst): Inst => front.emit(Op.Splat, type, [value]);
    const perLane = front.withInt(Op.Mul, step, this.falls ? -1 : 1);
    const indexes = Array.from({ length: laneCount(type) }, (_, lane) => BigInt(lane));
    const numbers = front.load(type, func.address(constantData(this.module, indexes, this.bytes)), 0, 0);
    const steps =
      perLane.op === Op.Const && perLane.imm === 1 ? numbers : front.binary(Op.Mul, numbers, splat(perLane));
    const lowest = recurrences.at(affine, func.int(Ty.I64, this.falls ? this.count - 1 : 0), front);
    const start = front.binary(Op.Add, splat(lowest), steps);
    const moved = (): Inst => out.emit(Op.Splat, type, [out.binary(Op.Mul, out.resize(fast.counter, step.type), step)]);
    const first = fast.isTail
      ? out.binary(Op.Add, start, moved())
      : fast.advancing(start, splat(front.withInt(Op.Mul, step, this.count)));
    const perPart = this.bytes / sizeOf(step.type);
    return this.eachPart(step.type, (at) =>
      at === 0 ? first : out.binary(Op.Add, first, splat(front.withInt(Op.Mul, perLane, at * perPart))),
    );
  }
}

export function laneHolding(bound: number): Ty {
  return [Ty.I8, Ty.I16, Ty.I32].find((lane) => bound <= fullBound(lane)) ?? Ty.I64;
}

/** The data that holds a vector of these lanes. */
export function constantData(module: Module, lanes: readonly bigint[], size: number): DataObject {
  const laneBytes = size / lanes.length;
  const byteAt = (at: number): bigint => (lanes[Math.floor(at / laneBytes)] >> BigInt(8 * (at % laneBytes))) & 0xffn;
  const bytes = Uint8Array.from({ length: size }, (_, at) => Number(byteAt(at)));
  const name = `vector.${Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("")}`;
  let data = module.data.find((object) => object.name === name);
  if (data === undefined) {
    data = { name, size, align: 16, writable: false, bytes };
    module.data.push(data);
  }
  return data;
}
