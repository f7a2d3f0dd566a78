/** The loop of a fast path: one counter, and the addresses that move with it. */
import type { Block, Inst } from "../../mir/ir.ts";
import { Op } from "../../mir/opcodes.ts";
import { Ty } from "../../mir/types.ts";
import type { Affine } from "../loops/recurrences.ts";
import type { Builder } from "../support/builder.ts";
import type { SharingBuilder } from "../support/draft.ts";
import { isSmall } from "../support/insts.ts";
import type { CountedLoop } from "./counted-loop.ts";

/** The steps that an addressing mode can scale an index by. */
const SCALES: readonly number[] = [1, 2, 4, 8];

export class FastLoop {
  /** Builds in the header, whose first predecessor is the way in. */
  readonly top: SharingBuilder;
  private readonly counted: CountedLoop;
  private readonly width: number;
  private readonly counter: Inst;
  /** Each phi that moves by itself, with what one pass adds to it. */
  private readonly moving: [Inst, Inst][] = [];
  private readonly pointers = new Map<string, Inst>();

  /** One pass does `width` rounds. */
  constructor(counted: CountedLoop, width: number) {
    this.counted = counted;
    this.width = width;
    this.top = counted.draft.builder();
    this.counter = this.advancing(counted.func.int(Ty.I64, 0), counted.func.int(Ty.I64, width));
  }

  get header(): Block {
    return this.top.block;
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

  /** A pointer and a byte offset for the address in this round of a pass. */
  address(affine: Affine, round: number): [Inst, number] {
    const { front, limits } = this.counted;
    const { start, offset, step } = limits.use(affine);
    const isNear = isSmall(step) && Math.abs(step.imm) < 2 ** 20;
    const scales = isNear && SCALES.includes(step.imm);
    if (scales) return [this.top.emit(Op.PtrAdd, Ty.Ptr, [start, this.counter], step.imm), offset + round * step.imm];
    const key = `${start.id} ${step.id}`;
    const pointer = this.pointers.get(key) ?? this.advancing(start, front.withInt(Op.Mul, step, this.width));
    this.pointers.set(key, pointer);
    if (isNear || round === 0) return [pointer, offset + (isNear ? round * step.imm : 0)];
    const [index, scale] = SCALES.includes(round) ? [step, round] : [front.withInt(Op.Mul, step, round), 1];
    return [this.top.emit(Op.PtrAdd, Ty.Ptr, [pointer, index], scale), offset];
  }

  /** Ends a pass in the builder's block, and leaves the builder after the loop. */
  close(out: Builder, rounds: Inst): void {
    for (const [phi, perPass] of this.moving) phi.args.push(out.plus(phi, perPass));
    const after = this.counted.draft.block();
    out.branch(out.binary(Op.Ne, this.counter.args[1], rounds), this.header, after);
    out.block = after;
  }
}
