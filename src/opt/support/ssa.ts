/**
 * Builds SSA form for one variable after another. Phis may stand on the iterated dominance frontier of a variable's
 * definitions (Cytron et al., 1991), and are made only where a lookup reaches one.
 */
import type { Dominators } from "../../mir/dominators.ts";
import type { Block, Func, Inst } from "../../mir/ir.ts";
import { Op } from "../../mir/opcodes.ts";
import { Ty } from "../../mir/types.ts";

/** What is known of a block. Each part holds only for the variable whose number is beside it. */
class BlockState {
  readonly frontier: Block[] = [];
  joins = 0;
  defines = 0;
  atEnd: Inst | null = null;
  knows = 0;
  atStart: Inst | null = null;
}

/** Of passing a block, which unlike an operand leaves no work for later phases. */
const STEP_COST = 1 / 8;

export class SsaUpdater {
  private readonly func: Func;
  private readonly parent: readonly Block[];
  private readonly states: BlockState[];
  private readonly unspread: Block[] = [];
  private readonly unfilled: Inst[] = [];
  private variable = 0;
  private type = Ty.Void;

  constructor(func: Func, { order, parent }: Dominators) {
    this.func = func;
    this.parent = parent;
    this.states = new Array(func.blockLimit);
    for (let index = 0; index < order.length; index++) this.states[order[index].id] = new BlockState();
    for (let index = 0; index < order.length; index++) {
      const join = order[index];
      if (join.preds.length < 2) continue;
      for (let at = 0; at < join.preds.length; at++) {
        for (let runner = join.preds[at]; runner !== parent[join.id]; runner = parent[runner.id]) {
          const { frontier } = this.states[runner.id];
          if (frontier.length > 0 && frontier[frontier.length - 1] === join) break;
          frontier.push(join);
        }
      }
    }
  }

  /** Starts the next variable. All of its definitions come before any lookup. */
  begin(type: Ty): void {
    this.variable++;
    this.type = type;
    if (this.unspread.length > 0) this.unspread.length = 0;
  }

  /** Sets its value at the end of a block. An unreachable block is ignored. */
  define(block: Block, value: Inst): void {
    const state = this.states[block.id];
    if (state === undefined) return;
    state.defines = this.variable;
    state.atEnd = value;
    this.unspread.push(block);
  }

  atEnd(block: Block): Inst {
    const state = this.states[block.id];
    return state.defines === this.variable ? (state.atEnd as Inst) : this.atStart(block);
  }

  /** Zero where no definition reaches. */
  atStart(block: Block): Inst {
    this.spread();
    const value = this.lookUp(block);
    for (let phi = this.unfilled.pop(); phi !== undefined; phi = this.unfilled.pop()) {
      for (const pred of (phi.block as Block).preds) {
        const state = this.states[pred.id];
        phi.args.push(state.defines === this.variable ? (state.atEnd as Inst) : this.lookUp(pred));
      }
    }
    return value;
  }

  /**
   * What `atStart` would cost for these blocks, in operands of phis, without making any. It stops once that passes
   * `limit`. The variable cannot be looked up afterwards.
   */
  measure(blocks: Block[], limit: number): number {
    const { states, variable } = this;
    let cost = this.spread() * STEP_COST;
    for (let block = blocks.pop(); block !== undefined && cost <= limit; block = blocks.pop()) {
      const state = states[block.id];
      if (state.knows === variable || block.preds.length === 0) continue;
      state.knows = variable;
      if (state.joins === variable) {
        cost += block.preds.length;
        if (cost <= limit) for (const pred of block.preds) if (states[pred.id].defines !== variable) blocks.push(pred);
      } else {
        const above = this.parent[block.id];
        cost += STEP_COST;
        if (states[above.id].defines !== variable) blocks.push(above);
      }
    }
    return cost;
  }

  /** Marks where phis may stand, and gives the number of those blocks. */
  private spread(): number {
    let count = 0;
    for (let block = this.unspread.pop(); block !== undefined; block = this.unspread.pop()) {
      const { frontier } = this.states[block.id];
      for (let at = 0; at < frontier.length; at++) {
        const state = this.states[frontier[at].id];
        if (state.joins === this.variable) continue;
        state.joins = this.variable;
        this.unspread.push(frontier[at]);
        count++;
      }
    }
    return count;
  }

  private lookUp(start: Block): Inst {
    let top = start;
    let value = this.startValue(top);
    while (value === null) {
      top = this.parent[top.id];
      value = this.startValue(top);
    }
    for (let block = start; ; block = this.parent[block.id]) {
      this.states[block.id].knows = this.variable;
      this.states[block.id].atStart = value;
      if (block === top) return value;
    }
  }

  /** Null if it is whatever the block's dominator starts with. */
  private startValue(block: Block): Inst | null {
    const state = this.states[block.id];
    if (state.knows === this.variable) return state.atStart;
    if (state.joins === this.variable) {
      const phi = this.func.append(block, Op.Phi, this.type, [], 0, block.insts[0].location);
      this.unfilled.push(phi);
      return phi;
    }
    if (block.preds.length === 0) return this.func.int(this.type, 0);
    const above = this.states[this.parent[block.id].id];
    return above.defines === this.variable ? above.atEnd : null;
  }
}
