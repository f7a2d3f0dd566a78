/**
 * Store-to-load forwarding and redundant load elimination, over a light form of memory SSA. The accesses before a point
 * form a chain, which branches at joins, and a load searches it for the value at its address. The search has a budget,
 * so the pass stays linear.
 */
import type { Dominators } from "../../mir/dominators.ts";
import { type Block, type Func, type Inst, resolve } from "../../mir/ir.ts";
import type { Loop, Loops } from "../../mir/loops.ts";
import { OPS, Op } from "../../mir/opcodes.ts";
import { isInteger, isVector, type Ty } from "../../mir/types.ts";
import type { FunctionContext } from "../context.ts";
import { twinPhi } from "../scalar/phis.ts";
import type { Builder } from "../support/builder.ts";
import { hasAccess } from "../support/insts.ts";
import { Aliases, accessOf, type MemoryAccess } from "./alias.ts";

const SEARCH_BUDGET = 96;
const MAX_LOOP_BLOCKS = 64;
const MAX_JOINED = 8;

/** An instruction that touches memory, or, with `block` set, the start of a join or a loop. */
class ChainNode {
  readonly inst: Inst | null;
  readonly access: MemoryAccess | null;
  readonly isLoad: boolean;
  readonly block: Block | null;
  readonly earlier: ChainNode | null;
  /** Of a loop: its writes, once they are needed. */
  writes: ChainNode[] | null = null;
  /** Of a join: the load that last searched it, and what that found. */
  searchedBy: Inst | null = null;
  found: Inst | null = null;

  constructor(inst: Inst | null, block: Block | null, earlier: ChainNode | null) {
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
  private readonly ends: (ChainNode | null)[];
  private last: ChainNode | null = null;
  /** The instructions of the block that is being rebuilt, as they were. */
  private original: readonly Inst[] = [];
  private budget = 0;

  /** Call it before the function changes. */
  constructor(context: FunctionContext, out: Builder) {
    this.func = context.func;
    this.dominators = context.dominators();
    this.loops = context.loops();
    this.out = out;
    this.ends = new Array(context.func.blockLimit).fill(null);
    this.aliases = new Aliases(context);
  }

  enter(block: Block): void {
    this.original = block.insts;
    if (block.preds.length > 1) this.last = new ChainNode(null, block, null);
    else this.last = block.preds.length === 0 ? null : this.ends[block.preds[0].id];
  }

  leave(block: Block): void {
    this.ends[block.id] = this.last;
  }

  record(inst: Inst): void {
    this.last = new ChainNode(inst, null, this.last);
  }

  /** The value that the load would read, if it is at hand. Otherwise the load joins the chain. */
  forward(load: Inst): Inst | null {
    const step = new ChainNode(load, null, this.last);
    this.budget = SEARCH_BUDGET;
    const value = this.search(this.last, load, step.access as MemoryAccess);
    if (value === null) this.last = step;
    return value;
  }

  private search(from: ChainNode | null, load: Inst, access: MemoryAccess): Inst | null {
    const { base, offset } = access;
    // Writes come in runs to one object, so the last that proved to be elsewhere spares the next its test.
    let apart: MemoryAccess | null = null;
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
  private valueAfter(inst: Inst, known: MemoryAccess, type: Ty, access: MemoryAccess): Inst | null {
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

  private clobbers({ inst, access: written }: ChainNode, access: MemoryAccess): boolean {
    return written === null ? this.aliases.callWrites(inst as Inst, access) : this.aliases.overlap(written, access);
  }

  private searchJoin(join: ChainNode, load: Inst, access: MemoryAccess): Inst | null {
    if (join.searchedBy !== load) {
      join.found = this.valueAtJoin(join, load, access);
      join.searchedBy = load;
    }
    return join.found;
  }

  private valueAtJoin(join: ChainNode, load: Inst, access: MemoryAccess): Inst | null {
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

  private loopClobbers(start: ChainNode, loop: Loop, access: MemoryAccess): boolean {
    if (loop.blocks.length > MAX_LOOP_BLOCKS) return true;
    if (start.writes === null) {
      start.writes = [];
      for (const block of loop.blocks) {
        const insts = block === this.out.block ? this.original : block.insts;
        for (const inst of insts) if (OPS[inst.op].writes) start.writes.push(new ChainNode(inst, null, null));
      }
    }
    this.budget -= start.writes.length >> 2;
    return start.writes.length > SEARCH_BUDGET * 4 || start.writes.some((write) => this.clobbers(write, access));
  }
}
