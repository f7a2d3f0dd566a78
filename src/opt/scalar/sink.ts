/**
 * Code sinking: a value that only one side of a branch uses is computed on that side, and one that only some cases of a
 * switch use is computed in each of those. No path does more work than before. Preserves the graph.
 */
import type { Dominators } from "../../mir/dominators.ts";
import type { Block, Func, Inst } from "../../mir/ir.ts";
import { OPS, Op } from "../../mir/opcodes.ts";
import type { FunctionContext } from "../context.ts";
import { copyOf } from "../support/insts.ts";

/** A value with more users stays. This and the next two keep the pass linear. */
const MAX_USERS = 16;
/** How many branches a value passes, at most. */
const MAX_MOVES = 4;
const MAX_SIDES = 256;
const MAX_COPIES = 6;

interface Use {
  readonly user: Inst;
  readonly operand: number;
  readonly older: Use | undefined;
  readonly count: number;
}

export function sinkValues(context: FunctionContext): boolean {
  return context.func.blocks.length > 1 && new Sinker(context).run();
}

/** A phi uses its operand at the end of the predecessor. */
function blockOf({ user, operand }: Use): Block {
  return user.op === Op.Phi ? (user.block as Block).preds[operand] : (user.block as Block);
}

class Sinker {
  private readonly context: FunctionContext;
  private readonly func: Func;
  private readonly dominators: Dominators;
  /** By id: the newest use of each value. Users are visited before what they use, so their places are final. */
  private readonly uses: (Use | undefined)[];
  /** What each block receives, last first. */
  private readonly arrivals = new Map<Block, Inst[]>();
  /** By block id: whether it writes memory, and whether it calls. */
  private readonly writes: boolean[];
  private readonly calls: boolean[];

  constructor(context: FunctionContext) {
    this.context = context;
    this.func = context.func;
    this.dominators = context.dominators();
    this.uses = new Array(this.func.idLimit).fill(undefined);
    this.writes = new Array(this.func.blockLimit).fill(false);
    this.calls = new Array(this.func.blockLimit).fill(false);
  }

  run(): boolean {
    const { order } = this.dominators;
    for (const { phis } of order) for (let at = 0; at < phis.length; at++) this.noteOperands(phis[at]);
    for (let index = order.length - 1; index >= 0; index--) this.visit(order[index]);
    for (const [block, arrived] of this.arrivals) block.insts = arrived.reverse().concat(block.insts);
    return this.arrivals.size > 0;
  }

  private visit(block: Block): void {
    const { insts, id } = block;
    const branches = block.succs.length > 1;
    let moved = false;
    for (let at = insts.length - 1; at >= 0; at--) {
      const inst = insts[at];
      const { pure, writes, group } = OPS[inst.op];
      const canMove = pure ? !this.calls[id] : inst.op === Op.Load && !this.writes[id];
      if (branches && canMove && this.sink(inst, block)) moved = true;
      else this.noteOperands(inst);
      if (writes) this.writes[id] = true;
      if (group === "call") this.calls[id] = true;
    }
    if (moved) block.insts = insts.filter((inst) => inst.block === block);
  }

  private noteOperands(user: Inst): void {
    for (let operand = 0; operand < user.args.length; operand++) {
      const { id, block } = user.args[operand];
      if (block === null || id >= this.uses.length) continue;
      const older = this.uses[id];
      this.uses[id] = { user, operand, older, count: (older?.count ?? 0) + 1 };
    }
  }

  private sink(inst: Inst, from: Block): boolean {
    const newest = this.uses[inst.id];
    if (newest === undefined || newest.count > MAX_USERS) return false;
    for (let use: Use | undefined = newest; use !== undefined; use = use.older) if (blockOf(use) === from) return false;
    const bySide = new Map<Block, Use[]>();
    for (let use: Use | undefined = newest; use !== undefined; use = use.older) {
      const side = this.sideOf(from, blockOf(use));
      if (side === null) return false;
      bySide.set(side, [...(bySide.get(side) ?? []), use]);
    }
    if (bySide.size > 1 && !this.mayCopy(from, bySide.size)) return false;
    let next: Inst | null = inst;
    for (const [side, uses] of bySide) {
      const value = next ?? copyOf(this.func, inst);
      next = null;
      for (const { user, operand } of uses) user.args[operand] = value;
      this.place(value, side, uses);
    }
    return true;
  }

  private mayCopy(from: Block, copies: number): boolean {
    const isDispatch = from.terminator.op === Op.Switch && this.context.repeats(from);
    return isDispatch && copies <= MAX_COPIES && 2 * copies <= from.succs.length + 1;
  }

  /** The successor through which alone `block` is reached, if it has no other way in. */
  private sideOf(from: Block, block: Block): Block | null {
    for (let at = 0; at < from.succs.length && at < MAX_SIDES; at++) {
      const side = from.succs[at];
      if (side.preds.length === 1 && this.dominators.dominates(side, block)) return side;
    }
    return null;
  }

  /** It passes no call, across which its operands would take more registers than it does. */
  private place(value: Inst, first: Block, uses: readonly Use[]): void {
    let block = first;
    for (let moves = 1; moves < MAX_MOVES && !(value.op === Op.Load ? this.writes : this.calls)[block.id]; moves++) {
      const side = block.succs.length > 1 ? this.sideOf(block, blockOf(uses[0])) : null;
      if (side === null || !uses.every((use) => this.dominators.dominates(side, blockOf(use)))) break;
      block = side;
    }
    value.block = block;
    const arrived = this.arrivals.get(block);
    if (arrived === undefined) this.arrivals.set(block, [value]);
    else arrived.push(value);
    this.noteOperands(value);
  }
}
