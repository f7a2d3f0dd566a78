/** Replaces a branch around a little cheap code by selects, which cannot be mispredicted and can be vectorised. */
import { type Block, type Inst, resolve } from "../../mir/ir.ts";
import { Op } from "../../mir/opcodes.ts";
import { isFloat, isVector, type Ty } from "../../mir/types.ts";
import { commonInterval } from "../fold/intervals.ts";
import { accessOf } from "../support/alias.ts";
import { Builder } from "../support/builder.ts";
import { absorbSucc, addPred, incoming, removePred, removeUnreachable } from "../support/edges.ts";
import { isDivision, isSpeculable } from "../support/insts.ts";
import type { Unit } from "../support/unit.ts";

/** The most work, selects included, to do in place of a branch. */
const BUDGET = 7;
/** How far back to look for a load of the address that a conditional store writes. */
const LOOKBACK = 12;
const TOO_COSTLY = 1000;

export function convertIfs(unit: Unit): boolean {
  const { func } = unit;
  const { order } = unit.dominators();
  let changed = false;
  // Backwards, so that inner branches go first.
  for (let index = order.length - 1; index >= 0; index--) {
    const head = order[index];
    if (head.succs.length !== 2 || head.terminator.op !== Op.Branch) continue;
    while (joinTests(unit, head)) changed = true;
    if (convertDiamond(unit, head)) changed = true;
  }
  if (!changed) return false;
  removeUnreachable(func);
  func.applyReplacements();
  unit.graphChanged();
  return true;
}

function costOf(inst: Inst): number {
  const { op, type } = inst;
  if (op === Op.Jump || op === Op.ZExt || op === Op.Trunc) return 0;
  if (!isSpeculable(inst) || isVector(type) || op === Op.FDiv || op === Op.FSqrt) return TOO_COSTLY;
  return isDivision(op) ? 5 : isFloat(type) ? 3 : 1;
}

/** The value that a store would replace, if `head` has just read it. Such a store can always be made. */
function valueBefore(store: Inst, head: Block): Inst | null {
  const access = accessOf(store);
  for (let at = head.insts.length - 2; at >= 0 && at >= head.insts.length - LOOKBACK; at--) {
    const inst = head.insts[at];
    if (inst.op >= Op.Store && inst.op <= Op.Runtime) return null;
    if (inst.op === Op.Load && inst.type === store.args[1].type && accessOf(inst).equals(access)) return inst;
  }
  return null;
}

/** Where a side of the branch leads after its own code, or the side itself if it has other ways in. */
function endOf(side: Block): Block {
  return side.preds.length === 1 && side.phis.length === 0 && side.terminator.op === Op.Jump ? side.succs[0] : side;
}

function sideCost(side: Block, head: Block): number {
  if (side.insts.length > BUDGET * 2) return TOO_COSTLY;
  let cost = 0;
  let stores = 0;
  for (const inst of side.insts) {
    if (inst.op !== Op.Store) cost += costOf(inst);
    else cost += stores++ === 0 && valueBefore(inst, head) !== null ? 2 + selectCost(inst.args[1].type) : TOO_COSTLY;
  }
  return cost;
}

function selectCost(type: Ty): number {
  return isVector(type) ? TOO_COSTLY : isFloat(type) ? 4 : 1;
}

function convertDiamond(unit: Unit, head: Block): boolean {
  const [first, second] = head.succs;
  const join = endOf(first) === second ? second : endOf(second) === first ? first : endOf(first);
  if (join === head || (first !== join && endOf(first) !== join) || (second !== join && endOf(second) !== join))
    return false;
  const sides = head.succs.filter((side) => side !== join);
  let cost = sides.reduce((sum, side) => sum + sideCost(side, head), 0);
  if (cost > BUDGET || sides.filter(({ insts }) => insts.some(({ op }) => op === Op.Store)).length > 1) return false;
  const ifTrue = incoming(join, first === join ? head : first);
  const ifFalse = incoming(join, second === join ? head : second);
  for (let at = 0; at < ifTrue.length; at++) if (ifTrue[at] !== ifFalse[at]) cost += selectCost(ifTrue[at].type);
  if (cost > BUDGET) return false;

  const replaced = sides
    .flatMap(({ insts }) => insts.filter(({ op }) => op === Op.Store))
    .map((store) => valueBefore(store, head) as Inst);
  const branch = head.insts.pop() as Inst;
  const condition = resolve(branch.args[0]);
  const out = new Builder(unit.func, head, branch.location);
  for (const side of sides) {
    for (const inst of side.insts.slice(0, -1)) {
      if (inst.op === Op.Store) {
        const stored = resolve(inst.args[1]);
        inst.args[1] =
          side === first ? out.select(condition, stored, replaced[0]) : out.select(condition, replaced[0], stored);
      }
      out.place(inst);
    }
    removePred(join, side);
    side.succs = [];
  }
  if (sides.length === 1) removePred(join, head);
  const values = ifTrue.map((value, at) => out.select(condition, value, ifFalse[at]));
  head.succs = [];
  out.jump(join);
  for (let at = 0; at < values.length; at++) join.phis[at].args.push(values[at]);
  // A short join becomes part of the head at once, so that an enclosing branch can go too.
  if (join.preds.length === 1 && join.insts.length <= BUDGET) absorbSucc(head);
  return true;
}

/** Turns `a && b` or `a || b` into one test, where that is one comparison or lets the whole branch go. */
function joinTests(unit: Unit, head: Block): boolean {
  for (let side = 0; side < 2; side++) {
    const inner = head.succs[side];
    const shared = head.succs[1 - side];
    if (inner.preds.length > 1 || inner.phis.length > 0 || inner.terminator.op !== Op.Branch || inner.insts.length > 3)
      continue;
    const sharedAt = inner.succs.indexOf(shared);
    if (sharedAt < 0 || inner.insts.slice(0, -1).some((inst) => costOf(inst) > 1)) continue;
    const other = inner.succs[1 - sharedAt];
    const passed = incoming(shared, inner);
    if (other === head || !incoming(shared, head).every((value, at) => value === passed[at])) continue;
    const outerTest = resolve(head.terminator.args[0]);
    const innerTest = resolve(inner.terminator.args[0]);
    const isOneTest = commonInterval(outerTest, side === 0, innerTest, sharedAt === 1) !== null;
    if (!isOneTest && (endOf(other) !== shared || sideCost(other, inner) + shared.phis.length > 2)) continue;

    const branch = head.insts.pop() as Inst;
    const out = new Builder(unit.func, head, branch.location);
    for (const inst of inner.insts.slice(0, -1)) out.place(inst);
    const holding = (test: Inst, holds: boolean): Inst => (holds ? test : out.withInt(Op.Xor, test, 1));
    branch.args[0] = out.binary(Op.And, holding(outerTest, side === 0), holding(innerTest, sharedAt === 1));
    out.place(branch);
    addPred(other, head, incoming(other, inner));
    removePred(other, inner);
    removePred(shared, inner);
    inner.succs = [];
    head.succs = [other, shared];
    return true;
  }
  return false;
}
