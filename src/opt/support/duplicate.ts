/**
 * Copies parts of a function. Each copied value becomes a variable with several definitions, and `finish` rebuilds
 * SSA form for all of them in one scan, so a pass that copies many parts stays linear. Until then, a block that
 * this made must not be copied itself.
 */
import type { Block, Func, Inst } from "../../mir/ir.ts";
import { Op } from "../../mir/opcodes.ts";
import { Ty } from "../../mir/types.ts";
import { addPred, incoming, redirect, removeUnreachable } from "./edges.ts";
import { copyOf } from "./insts.ts";
import { SsaBuilder } from "./ssa.ts";
import type { Unit } from "./unit.ts";

interface Variable {
  readonly original: Inst;
  readonly copies: Inst[];
  readonly users: Inst[];
  /** Which operand of each user it is. */
  readonly operands: number[];
}

export class Duplicator {
  private readonly unit: Unit;
  private readonly func: Func;
  /** By the original's id, for the latest copy. */
  private readonly values = new Map<number, Inst>();
  private readonly blocks = new Map<number, Block>();
  private readonly variables: Variable[] = [];
  private readonly variableOf: (Variable | null)[];
  private changed = false;

  constructor(unit: Unit) {
    this.unit = unit;
    this.func = unit.func;
    this.variableOf = new Array(unit.func.idLimit).fill(null);
  }

  /**
   * Copies a region that is entered only at its first block, and moves the edge from `pred` to the copy. Edges back
   * to the first block go to the copy's if `closed`, and to the original's otherwise.
   */
  copy(region: readonly Block[], pred: Block, closed: boolean): Block {
    const entry = region[0];
    const entering = incoming(entry, pred);
    this.values.clear();
    this.blocks.clear();
    for (const block of region) this.copyBlock(block);
    for (const block of region) {
      const copy = this.block(block);
      for (const { args } of copy.insts) for (let at = 0; at < args.length; at++) args[at] = this.value(args[at]);
      for (const succ of block.succs) {
        const target = succ === entry && !closed ? succ : (this.blocks.get(succ.id) ?? succ);
        copy.succs.push(target);
        addPred(
          target,
          copy,
          incoming(succ, block).map((value) => this.value(value)),
        );
      }
    }
    redirect(pred, entry, this.block(entry), entering);
    return this.block(entry);
  }

  /** The latest copy of a value, or the value itself if it is from outside the region. */
  value(original: Inst): Inst {
    return this.values.get(original.id) ?? original;
  }

  block(original: Block): Block {
    return this.blocks.get(original.id) as Block;
  }

  /** Makes `copy` one more definition of `original`. */
  define(original: Inst, copy: Inst): void {
    let variable = this.variableOf[original.id];
    if (variable === null) {
      variable = { original, copies: [], users: [], operands: [] };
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
    this.unit.graphChanged();
    if (!this.findUses()) return true;
    const ssa = new SsaBuilder(this.func, this.unit.dominators());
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
    this.blocks.set(block.id, copy);
    for (const phi of block.phis) this.record(phi, this.func.append(copy, Op.Phi, phi.type, [], 0, phi.location));
    for (const inst of block.insts) {
      const twin = copyOf(this.func, inst);
      twin.block = copy;
      copy.insts.push(twin);
      this.record(inst, twin);
    }
  }

  private record(original: Inst, copy: Inst): void {
    this.values.set(original.id, copy);
    if (original.type !== Ty.Void) this.define(original, copy);
  }

  private findUses(): boolean {
    let found = false;
    for (const block of this.func.blocks) {
      for (let index = 0; index < block.phis.length; index++) {
        const phi = block.phis[index];
        for (let at = 0; at < phi.args.length; at++) if (this.noteUse(phi, at, block.preds[at])) found = true;
      }
      for (let index = 0; index < block.insts.length; index++) {
        const inst = block.insts[index];
        for (let at = 0; at < inst.args.length; at++) if (this.noteUse(inst, at, block)) found = true;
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
