/**
 * Load forwarding. The accesses before a point form a chain, which branches at joins, and a load searches it for
 * the value at its address. The search has a budget, so the pass stays linear.
 */
import type { Dominators } from "../../mir/dominators.ts";
import { type Block, type Func, type Inst, resolve } from "../../mir/ir.ts";
import type { Loop, Loops } from "../../mir/loops.ts";
import { OPS, Op } from "../../mir/opcodes.ts";
import { isInteger, isVector, type Ty } from "../../mir/types.ts";
import { type Access, Aliases, accessOf } from "../support/alias.ts";
import type { Builder } from "../support/builder.ts";
import { hasAccess } from "../support/insts.ts";
import type { Unit } from "../support/unit.ts";
import { twinPhi } from "./phis.ts";

const SEARCH_BUDGET = 96;
const MAX_LOOP_BLOCKS = 64;
const MAX_JOINED = 8;

/** An instruction that touches memory, or, with `block` set, the start of a join or a loop. */
class Step {
  readonly inst: Inst | null;
  readonly access: Access | null;
  readonly isLoad: boolean;
  readonly block: Block | null;
  readonly earlier: Step | null;
  /** Of a loop: its writes, once they are needed. */
  writes: Step[] | null = null;
  /** Of a join: the load that last searched it, and what that found. */
  searchedBy: Inst | null = null;
  found: Inst | null = null;

  constructor(inst: Inst | null, block: Block | null, earlier: Step | null) {
    this.inst = inst;
    this.access = inst !== null && hasAccess(inst.op) ? accessOf(inst) : null;
    this.isLoad = inst !== null && inst.op === Op.Load;
    this.block = block;
    this.earlier = earlier;
  }
}

export class MemoryChain {
  private readonly func: Func;
  private readonly dominators: Dominators;
  private readonly loops: Loops;
  private readonly out: Builder;
  private readonly aliases: Aliases;
  /** By block id: the last step of a block that has been visited. */
  private readonly ends: (Step | null)[];
  private last: Step | null = null;
  /** The instructions of the block that is being rebuilt, as they were. */
  private original: readonly Inst[] = [];
  private budget = 0;

  /** Call it before the function changes. */
  constructor(unit: Unit, out: Builder) {
    this.func = unit.func;
    this.dominators = unit.dominators();
    this.loops = unit.loops();
    this.out = out;
    this.ends = new Array(unit.func.blockLimit).fill(null);
    this.aliases = new Aliases(unit);
  }

  enter(block: Block): void {
    this.original = block.insts;
    if (block.preds.length > 1) this.last = new Step(null, block, null);
    else this.last = block.preds.length === 0 ? null : this.ends[block.preds[0].id];
  }

  leave(block: Block): void {
    this.ends[block.id] = this.last;
  }

  record(inst: Inst): void {
    this.last = new Step(inst, null, this.last);
  }

  /** The value that the load would read, if it is at hand. Otherwise the load joins the chain. */
  forward(load: Inst): Inst | null {
    const step = new Step(load, null, this.last);
    this.budget = SEARCH_BUDGET;
    const value = this.search(this.last, load, step.access as Access);
    if (value === null) this.last = step;
    return value;
  }

  private search(from: Step | null, load: Inst, access: Access): Inst | null {
    const { base, offset } = access;
    // Writes come in runs to one object, so the last that proved to be elsewhere spares the next its test.
    let apart: Access | null = null;
    for (let step = from; step !== null && this.budget-- > 0; step = step.earlier) {
      const { inst, access: known } = step;
      if (inst === null) return this.searchJoin(step, load, access);
      if (known === null) {
        if (this.aliases.callWrites(inst, access)) return null;
      } else if (step.isLoad) {
        if (known.offset === offset && known.base === base && inst.type === load.type && known.equals(access))
          return inst;
      } else if (known.base === base) {
        const value = this.valueAfter(inst, known, load.type, access);
        if (value !== null || this.aliases.overlap(known, access)) return value;
      } else if (apart === null || apart.root !== known.root || apart.aliasClass !== known.aliasClass) {
        if (this.aliases.shareMemory(known, access)) return null;
        apart = known;
      }
    }
    return null;
  }

  /** What a store, copy or fill leaves where `access` reads, if that is at hand. */
  private valueAfter(inst: Inst, known: Access, type: Ty, access: Access): Inst | null {
    if (inst.op === Op.Fill) {
      const byte = inst.args[1];
      if (byte.op !== Op.Const || isVector(type) || !known.covers(access)) return null;
      return this.func.constant(type, (byte.value & 0xffn) * 0x0101010101010101n);
    }
    if (inst.op === Op.Copy) return null;
    const value = inst.args[1];
    if (value.type === type && known.equals(access)) return value;
    if (value.op !== Op.Const || !isInteger(type) || !known.covers(access)) return null;
    return this.func.constant(type, value.value >> BigInt(8 * (access.offset - known.offset)));
  }

  private clobbers({ inst, access: written }: Step, access: Access): boolean {
    return written === null ? this.aliases.callWrites(inst as Inst, access) : this.aliases.overlap(written, access);
  }

  private searchJoin(join: Step, load: Inst, access: Access): Inst | null {
    if (join.searchedBy !== load) {
      join.found = this.valueAtJoin(join, load, access);
      join.searchedBy = load;
    }
    return join.found;
  }

  private valueAtJoin(join: Step, load: Inst, access: Access): Inst | null {
    const block = join.block as Block;
    const { preds } = block;
    if (preds.length > MAX_JOINED || this.isFrom(block, access.base) || this.isFrom(block, access.index)) return null;
    let values: Inst[] | null = null;
    let agree = true;
    for (let at = 0; at < preds.length; at++) {
      if (this.dominators.dominates(block, preds[at])) continue;
      const found = this.search(this.ends[preds[at].id], load, access);
      if (found === null) return null;
      const value = resolve(found);
      if (values === null) values = [value];
      else values.push(value);
      agree &&= value === values[0];
    }
    const loop = this.loops.innermost[block.id];
    const isHeader = loop !== null && loop.header === block;
    if (values === null || (isHeader && this.loopClobbers(join, loop, access))) return null;
    if (agree) return values[0];
    if (isHeader) return null;
    return twinPhi(block, block.phis.length, values, null) ?? this.out.phi(block, load.type, values);
  }

  /** An address computed from a join on is in no earlier step. */
  private isFrom(join: Block, value: Inst | null): boolean {
    return value !== null && value.block !== null && this.dominators.dominates(join, value.block);
  }

  private loopClobbers(start: Step, loop: Loop, access: Access): boolean {
    if (loop.blocks.length > MAX_LOOP_BLOCKS) return true;
    if (start.writes === null) {
      start.writes = [];
      for (const block of loop.blocks) {
        const insts = block === this.out.block ? this.original : block.insts;
        for (const inst of insts) if (OPS[inst.op].writes) start.writes.push(new Step(inst, null, null));
      }
    }
    this.budget -= start.writes.length >> 2;
    return start.writes.length > SEARCH_BUDGET * 4 || start.writes.some((write) => this.clobbers(write, access));
  }
}
