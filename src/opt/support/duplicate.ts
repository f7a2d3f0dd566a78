/**
 * Block cloning with SSA repair. Each copied value becomes a variable with several definitions, and `finish` rebuilds
 * SSA form for all of them in one scan, so a pass that copies many parts stays linear. Until then, a block that
 * this made must not be copied itself.
 */
import { type Block, emptyList, type Func, type Inst } from "../../mir/ir.ts";
import { Op } from "../../mir/opcodes.ts";
import { Ty } from "../../mir/types.ts";
import type { FunctionContext } from "../context.ts";
import { addPred, incoming, redirect, removeUnreachable } from "./edges.ts";
import { copyOf } from "./insts.ts";
import { SsaUpdater } from "./ssa.ts";

interface CopiedValue {
  readonly original: Inst;
  readonly copies: Inst[];
  readonly users: Inst[];
  /** Which operand of each user it is. */
  readonly operands: number[];
}

export class Duplicator {
  private readonly context: FunctionContext;
  private readonly func: Func;
  /** By the original's id. Those of the latest copy have ids from `firstValue` and `firstBlock` on. */
  private readonly values: (Inst | null)[];
  private readonly blocks: (Block | null)[];
  private firstValue = 0;
  private firstBlock = 0;
  private readonly variables: CopiedValue[] = [];
  private readonly variableOf: (CopiedValue | null)[];
  private changed = false;

  constructor(context: FunctionContext) {
    this.context = context;
    this.func = context.func;
    this.variableOf = new Array(context.func.idLimit).fill(null);
    this.values = new Array(context.func.idLimit).fill(null);
    this.blocks = new Array(context.func.blockLimit).fill(null);
  }

  /**
   * Copies a region that is entered only at its first block, and moves the edge from `pred` to the copy. Edges back
   * to the first block go to the copy's if `closed`, and to the original's otherwise.
   */
  copy(region: readonly Block[], pred: Block, closed: boolean): Block {
    const entry = region[0];
    const entering = incoming(entry, pred);
    this.firstValue = this.func.idLimit;
    this.firstBlock = this.func.blockLimit;
    for (let index = 0; index < region.length; index++) this.copyBlock(region[index]);
    for (let index = 0; index < region.length; index++) this.connect(region[index], closed ? null : entry);
    redirect(pred, entry, this.block(entry), entering);
    return this.block(entry);
  }

  /** The latest copy of a value, or the value itself if it is from outside the region. */
  value(original: Inst): Inst {
    const copy = original.id < this.values.length ? this.values[original.id] : null;
    return copy !== null && copy.id >= this.firstValue ? copy : original;
  }

  /** Likewise for a block. */
  block(original: Block): Block {
    const copy = original.id < this.blocks.length ? this.blocks[original.id] : null;
    return copy !== null && copy.id >= this.firstBlock ? copy : original;
  }

  /** Makes `copy` one more definition of `original`. */
  define(original: Inst, copy: Inst): void {
    let variable = this.variableOf[original.id];
    if (variable === null) {
      const operands: number[] = [];
      variable = { original, copies: emptyList(), users: emptyList(), operands };
      this.variableOf[original.id] = variable;
      this.variables.push(variable);
    }
    variable.copies.push(copy);
  }

  /** For a change to the graph that copied no block. */
  touch(): void {
    this.changed = true;
  }

  /** Says whether anything changed. */
  finish(): boolean {
    if (!this.changed) return false;
    removeUnreachable(this.func);
    this.context.graphChanged();
    if (!this.findUses()) return true;
    const ssa = new SsaUpdater(this.func, this.context.dominators());
    for (const { original, copies, users, operands } of this.variables) {
      if (users.length === 0) continue;
      ssa.begin(original.type);
      ssa.define(original.block as Block, original);
      for (const copy of copies) ssa.define(copy.block as Block, copy);
      for (let index = 0; index < users.length; index++) {
        const block = users[index].block as Block;
        const at = operands[index];
        users[index].args[at] = users[index].op === Op.Phi ? ssa.atEnd(block.preds[at]) : ssa.atStart(block);
      }
    }
    return true;
  }

  private copyBlock(block: Block): void {
    const copy = this.func.addBlock();
    this.changed = true;
    while (this.blocks.length <= block.id) this.blocks.push(null);
    this.blocks[block.id] = copy;
    const { phis, insts } = block;
    for (let at = 0; at < phis.length; at++) {
      const phi = phis[at];
      this.record(phi, this.func.append(copy, Op.Phi, phi.type, [], 0, phi.location));
    }
    copy.insts = insts.slice();
    for (let at = 0; at < insts.length; at++) {
      const twin = copyOf(this.func, insts[at]);
      twin.block = copy;
      copy.insts[at] = twin;
      this.record(insts[at], twin);
    }
  }

  /** Gives a block's copy its operands and its edges. One to `kept` leads to the original. */
  private connect(block: Block, kept: Block | null): void {
    const copy = this.block(block);
    for (let index = 0; index < copy.insts.length; index++) {
      const { args } = copy.insts[index];
      for (let at = 0; at < args.length; at++) args[at] = this.value(args[at]);
    }
    copy.succs = block.succs.slice();
    for (let edge = 0; edge < block.succs.length; edge++) {
      const succ = block.succs[edge];
      const target = succ === kept ? succ : this.block(succ);
      const passed = incoming(succ, block);
      for (let at = 0; at < passed.length; at++) passed[at] = this.value(passed[at]);
      copy.succs[edge] = target;
      addPred(target, copy, passed);
    }
  }

  private record(original: Inst, copy: Inst): void {
    this.values[original.id] = copy;
    if (original.type !== Ty.Void) this.define(original, copy);
  }

  private findUses(): boolean {
    let found = false;
    for (const block of this.func.blocks) {
      const { phis, insts, preds } = block;
      for (let index = 0; index < phis.length; index++) {
        for (let at = 0; at < preds.length; at++) if (this.noteUse(phis[index], at, preds[at])) found = true;
      }
      for (let index = 0; index < insts.length; index++) {
        const { args } = insts[index];
        for (let at = 0; at < args.length; at++) {
          const home = args[at].block;
          if (home !== block && home !== null && this.noteUse(insts[index], at, block)) found = true;
        }
      }
    }
    return found;
  }

  private noteUse(user: Inst, operand: number, place: Block): boolean {
    const value = user.args[operand];
    if (value.block === place || value.id >= this.variableOf.length) return false;
    const variable = this.variableOf[value.id];
    if (variable === null) return false;
    variable.users.push(user);
    variable.operands.push(operand);
    return true;
  }
}
