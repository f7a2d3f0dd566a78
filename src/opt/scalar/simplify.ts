/**
 * Constant folding, dominator-based global value numbering (GVN), load forwarding and bounds-check elimination, in one
 * walk down the dominator tree. They share a walk because each keeps feeding the others.
 */
import type { Dominators } from "../../mir/dominators.ts";
import { unsigned } from "../../mir/evaluate.ts";
import { type Block, type Inst, resolve } from "../../mir/ir.ts";
import { OPS, Op } from "../../mir/opcodes.ts";
import { isInteger, Ty } from "../../mir/types.ts";
import type { Facts } from "../analysis/facts.ts";
import { assumeInductions } from "../analysis/induction.ts";
import { MemoryChain } from "../analysis/memory-chain.ts";
import { fullBound } from "../analysis/ranges.ts";
import type { FunctionContext } from "../context.ts";
import { isNegation } from "../fold/bitwise.ts";
import { expandRemainder, foldByFacts, isExpandable } from "../fold/by-facts.ts";
import { fold } from "../fold/fold.ts";
import { Builder } from "../support/builder.ts";
import { keepOnlyEdge, removePred, removeUnreachable, targetFor } from "../support/edges.ts";
import { isConstant, isDivision, isIntCompare, isSpeculable } from "../support/insts.ts";
import { replaceTwinPhis, soleValue, twinPhi } from "./phis.ts";
import { ValueTable } from "./value-table.ts";

export function simplify(context: FunctionContext): boolean {
  return new Simplifier(context, false).run();
}

/** `simplify`, with the rewrites that hide a value's range from any later walk. */
export function expandRemainders(context: FunctionContext): boolean {
  const repeatsRemainder = (block: Block): boolean =>
    block.insts.some(({ op }) => op === Op.URem) && context.repeats(block);
  return (
    context.mayExpandRemainders && context.func.blocks.some(repeatsRemainder) && new Simplifier(context, true).run()
  );
}

class Simplifier extends Builder {
  private readonly context: FunctionContext;
  private readonly facts: Facts;
  private readonly dominators: Dominators;
  private readonly values: ValueTable;
  private readonly memory: MemoryChain;
  private readonly expands: boolean;
  /** Those of loops. What their phis get from back edges is known only after the walk. */
  private readonly headers: Block[] = [];
  private changed = false;
  private edgeRemoved = false;

  constructor(context: FunctionContext, expands: boolean) {
    super(context.func, context.func.blocks[0], null);
    this.context = context;
    this.facts = context.program.facts;
    this.expands = expands;
    this.dominators = context.dominators();
    this.values = new ValueTable(this.dominators);
    this.memory = new MemoryChain(context, this);
  }

  run(): boolean {
    const { facts, dominators } = this;
    this.context.mayExpandRemainders = false;
    for (const param of this.func.params) facts.ranges.define(param);
    // Siblings come in reverse postorder, so all the ways into a block are settled before it is reached.
    const open: Block[] = [];
    for (const block of dominators.preorder()) {
      for (; open.length > 0 && open[open.length - 1] !== dominators.parent[block.id]; open.pop()) facts.leave();
      facts.enter();
      open.push(block);
      if (open.length === 1 || this.isEntered(block)) this.visit(block);
      else this.discard(block);
    }
    for (; open.length > 0; open.pop()) facts.leave();
    if (this.edgeRemoved) {
      removeUnreachable(this.func);
      this.context.graphChanged();
    }
    if (this.changed) {
      for (let index = 0; index < this.headers.length; index++) replaceTwinPhis(this.headers[index]);
      this.func.applyReplacements();
    }
    return this.changed || this.edgeRemoved;
  }

  override add(inst: Inst): Inst {
    const { op } = inst;
    const simpler = fold(inst, this) ?? foldByFacts(inst, this.facts, this);
    if (simpler !== null) return simpler;
    if (op === Op.URem && isExpandable(inst, this.facts)) {
      if (this.expands) return expandRemainder(inst, this.facts, this);
      this.context.mayExpandRemainders = true;
    }
    if (op === Op.Load) return this.memory.forward(inst) ?? this.place(inst);
    const { pure, writes } = OPS[op];
    if (!pure && op !== Op.Result && !isDivision(op)) {
      if (writes) this.memory.record(inst);
      return this.place(inst);
    }
    const earlier = this.values.find(inst, this.block);
    if (earlier === null) this.values.add(this.place(inst));
    else this.facts.ranges.refresh(earlier);
    // A division whose value is known must stay for its trap.
    return earlier === null && !pure && isDivision(op) && !isSpeculable(inst) ? inst : this.asKnown(earlier ?? inst);
  }

  override place(inst: Inst): Inst {
    if (inst.type !== Ty.Void) this.facts.ranges.define(inst);
    inst.block = this.block;
    this.block.insts.push(inst);
    return inst;
  }

  override phi(block: Block, type: Ty, args: Inst[]): Inst {
    const phi = super.phi(block, type, args);
    this.facts.ranges.define(phi);
    return phi;
  }

  private isEntered(block: Block): boolean {
    for (let at = 0; at < block.preds.length; at++) if (!this.dominators.dominates(block, block.preds[at])) return true;
    return false;
  }

  private discard(block: Block): void {
    for (const succ of block.succs) removePred(succ, block);
    block.succs = [];
  }

  private visit(block: Block): void {
    const { insts } = block;
    this.block = block;
    if (block.preds.length === 1) this.assumeEdge(block.preds[0], block);
    if (block.phis.length > 0) this.visitPhis(block);
    this.memory.enter(block);
    block.insts = [];
    for (let index = 0; index < insts.length; index++) {
      const inst = insts[index];
      const { op, args } = inst;
      for (let at = 0; at < args.length; at++) if (args[at].op !== Op.Const) args[at] = this.operand(args[at]);
      this.location = inst.location;
      if (index === insts.length - 1) this.visitTerminator(inst);
      else if (op === Op.Check) this.visitCheck(inst);
      else if (op === Op.Call) this.visitCall(inst, insts[index + 1]);
      else if ((op === Op.Copy || op === Op.Fill) && isEmptyTransfer(inst)) this.changed = true;
      else if (inst.replacement === null) this.replace(inst, this.add(inst));
    }
    this.memory.leave(block);
  }

  private replace(inst: Inst, value: Inst): void {
    if (value === inst) return;
    inst.replacement = value;
    this.changed = true;
  }

  private operand(value: Inst): Inst {
    const current = value.replacement === null ? value : resolve(value);
    const known = this.asKnown(current);
    if (known !== current) this.changed = true;
    return known;
  }

  /** The constant that a value must be here, if there is one. */
  private asKnown(value: Inst): Inst {
    const { type } = value;
    const { ranges } = this.facts;
    if (type < Ty.I1 || type > Ty.I64 || value.op === Op.Const || !ranges.isSingle(value)) return value;
    return this.func.int(type, ranges.lower(value));
  }

  private assumeEdge(from: Block, to: Block): void {
    const { terminator, succs } = from;
    if (terminator.op === Op.Branch) this.facts.assume(terminator.args[0], succs[0] === to);
    else if (terminator.op === Op.Switch && succs[0] !== to && terminator.cases.length <= MAX_CASES_ASSUMED) {
      const [subject] = terminator.args;
      const values = terminator.cases.filter(({ succ }) => succs[succ] === to);
      if (values.length === 1)
        this.facts.assumeCompare(Op.Eq, subject, this.func.constant(subject.type, values[0].value));
    }
  }

  private visitPhis(block: Block): void {
    const { ranges } = this.facts;
    let backEdges = 0;
    for (let at = 0; at < block.preds.length; at++) if (this.dominators.dominates(block, block.preds[at])) backEdges++;
    for (let index = 0; index < block.phis.length; index++) {
      const phi = block.phis[index];
      const sole = soleValue(phi) ?? twinPhi(block, index, phi.args, phi);
      if (sole !== null) this.replace(phi, sole);
      else if (!isInteger(phi.type)) ranges.define(phi);
      else this.joinRanges(phi, block);
    }
    if (backEdges > 0) this.headers.push(block);
    if (backEdges === 1 && block.preds.length === 2) assumeInductions(block, this.facts, this.dominators);
  }

  private joinRanges(phi: Inst, block: Block): void {
    const { ranges } = this.facts;
    let lower = Number.POSITIVE_INFINITY;
    let upper = 0;
    for (let at = 0; at < phi.args.length; at++) {
      const value = resolve(phi.args[at]);
      const isVisited = value.block === null || !this.dominators.dominates(block, value.block);
      lower = Math.min(lower, isVisited ? ranges.lower(value) : 0);
      upper = Math.max(upper, isVisited ? ranges.upper(value) : this.boundByForm(value));
    }
    ranges.set(phi, lower, upper);
  }

  /** An upper bound that needs nothing known of the operands, for a value that comes round a loop. */
  private boundByForm({ op, type, args }: Inst): number {
    if (op === Op.ZExt) return fullBound(args[0].type);
    if ((op !== Op.And && op !== Op.URem) || args[1].op !== Op.Const) return fullBound(type);
    const constant = unsigned(type, args[1].value);
    return constant === 0n || constant > 0xffffffffn
      ? fullBound(type)
      : Number(op === Op.And ? constant : constant - 1n);
  }

  private truthOf(condition: Inst): boolean | null {
    const known = this.facts.truthOf(condition);
    // A comparison from this block was tried when it was made.
    if (known !== null || condition.block === this.block || !isIntCompare(condition.op)) return known;
    return this.facts.decide(condition.op, condition.args[0], condition.args[1]);
  }

  private visitCheck(check: Inst): void {
    if (this.truthOf(check.args[0]) === true) {
      this.changed = true;
      return;
    }
    this.place(check);
    this.facts.assume(check.args[0], true);
  }

  /** A function that touches nothing gives the same result again, and would have trapped the first time. */
  private visitCall(call: Inst, next: Inst): void {
    const effects = this.context.program.effects.get(call.callee);
    const isPure = effects !== undefined && effects.reads === 0 && effects.writes === 0 && !effects.external;
    if (isPure && call.callee.results.length === 1 && next.op === Op.Result && next.args[0] === call) {
      const earlier = this.values.find(call, this.block);
      const result =
        earlier && this.values.find(this.func.create(Op.Result, next.type, [earlier], 0, null), this.block);
      if (result !== null) {
        this.replace(next, result);
        return;
      }
      this.values.add(this.place(call));
    } else this.add(call);
  }

  /** Gives a successor's phis the truths that are known on the edge, so that no condition is kept in a register. */
  private passTruths(edge: number): void {
    const { terminator, succs } = this.block;
    const { phis, preds } = succs[edge];
    for (let index = 0; index < phis.length && preds.length <= MAX_PREDS_SEARCHED; index++) {
      if (phis[index].type !== Ty.I1) continue;
      const { args } = phis[index];
      const at = preds.indexOf(this.block);
      const passed = resolve(args[at]);
      if (passed.op === Op.Const) continue;
      const truth =
        terminator.op === Op.Branch && passed === terminator.args[0] ? edge === 0 : this.facts.truthOf(passed);
      if (truth === null) continue;
      args[at] = this.func.int(Ty.I1, truth ? 1 : 0);
      this.changed = true;
    }
  }

  private visitTerminator(terminator: Inst): void {
    const { block } = this;
    const { op, args } = terminator;
    this.place(terminator);
    if (op === Op.Branch && isNegation(args[0])) {
      args[0] = args[0].args[0];
      block.succs.reverse();
    }
    for (let at = 0; at < block.succs.length && at < 2; at++) if (block.succs[at].phis.length > 0) this.passTruths(at);
    if (op !== Op.Branch && op !== Op.Switch) return;
    const truth = op === Op.Branch ? this.truthOf(args[0]) : null;
    const subject = truth === null ? this.asKnown(args[0]) : this.func.int(Ty.I1, truth ? 1 : 0);
    if (subject.op !== Op.Const) return;
    keepOnlyEdge(block, targetFor(block, subject.value));
    this.edgeRemoved = true;
  }
}

const MAX_PREDS_SEARCHED = 16;
/** Looking a case up costs as much as there are cases. */
const MAX_CASES_ASSUMED = 32;

function isEmptyTransfer({ op, args }: Inst): boolean {
  return isConstant(args[2], 0) || (op === Op.Copy && args[0] === args[1]);
}
