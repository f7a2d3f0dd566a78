/**
 * The loop of a fast path: one counter, and the addresses that move with it. Each *wide iteration* does several of the
 * original's.
 */
import type { Block, Inst } from "../../mir/ir.ts";
import { Op } from "../../mir/opcodes.ts";
import { Ty } from "../../mir/types.ts";
import type { Affine } from "../analysis/recurrences.ts";
import type { Builder } from "../support/builder.ts";
import { isSmall } from "../support/insts.ts";
import type { SharingBuilder } from "../support/tentative.ts";
import type { CountedLoop } from "./counted-loop.ts";

/** The steps that an addressing mode can scale an index by. */
const SCALES: readonly number[] = [1, 2, 4, 8];

export class FastLoop {
  /** Its first predecessor is the way in. */
  readonly header: Block;
  /** Builds in the header, until the body needs more blocks. */
  readonly top: SharingBuilder;
  /** Builds in a block that runs once before it. */
  readonly front: SharingBuilder;
  /** A wide iteration does this many of the original's. */
  readonly width: number;
  /** The first of those. */
  readonly counter: Inst;
  /** A tail may start at any iteration and step back, so all that moves in it is computed from the counter. */
  readonly isTail: boolean;
  private readonly counted: CountedLoop;
  /** Each phi that moves by itself, with what a wide iteration adds to it. */
  private readonly moving: [Inst, Inst][] = [];
  private readonly pointers = new Map<string, Inst>();

  constructor(counted: CountedLoop, width: number, front = counted.front, isTail = false) {
    this.counted = counted;
    this.width = width;
    this.front = front;
    this.isTail = isTail;
    this.top = counted.tentative.builder();
    this.header = this.top.block;
    const zero = counted.func.int(Ty.I64, 0);
    this.counter = isTail ? this.carry(zero) : this.advancing(zero, counted.func.int(Ty.I64, width));
  }

  /** A phi that still lacks its next value. */
  carry(first: Inst): Inst {
    return this.top.phi(this.header, first.type, [first]);
  }

  advancing(first: Inst, perPass: Inst): Inst {
    const phi = this.carry(first);
    this.moving.push([phi, perPass]);
    return phi;
  }

  /** A pointer and a byte offset for the address in this part of a wide iteration. */
  address(affine: Affine, iteration: number): [Inst, number] {
    const { front } = this;
    const { start, offset, step } = this.counted.limits.use(affine);
    const isNear = isSmall(step) && Math.abs(step.imm) < 2 ** 20;
    const scales = isNear && (this.isTail || SCALES.includes(step.imm));
    if (scales)
      return [this.top.emit(Op.PtrAdd, Ty.Ptr, [start, this.counter], step.imm), offset + iteration * step.imm];
    const key = `${start.id} ${step.id}`;
    const pointer = this.pointers.get(key) ?? this.advancing(start, front.withInt(Op.Mul, step, this.width));
    this.pointers.set(key, pointer);
    if (isNear || iteration === 0) return [pointer, offset + (isNear ? iteration * step.imm : 0)];
    const [index, scale] = SCALES.includes(iteration) ? [step, iteration] : [front.withInt(Op.Mul, step, iteration), 1];
    return [this.top.emit(Op.PtrAdd, Ty.Ptr, [pointer, index], scale), offset];
  }

  /** Ends the body in the builder's block, and leaves the builder after the loop. */
  close(out: Builder, iterations: Inst): void {
    for (const [phi, perPass] of this.moving) phi.args.push(out.plus(phi, perPass));
    const after = this.counted.tentative.block();
    out.branch(out.binary(Op.Ne, this.counter.args[1], iterations), this.header, after);
    out.block = after;
  }

  /** `close` for a tail, with the iterations at which its first, next and last wide iterations start. */
  closeTail(out: Builder, first: Inst, next: Inst, last: Inst): void {
    const { counter } = this;
    counter.args = [first, next];
    const after = this.counted.tentative.block();
    out.branch(out.binary(Op.Ne, counter, last), this.header, after);
    out.block = after;
  }
}
