/**
 * If-conversion: replaces a branch around a little cheap code by selects, which cannot be mispredicted and can be
 * vectorised.
 */
import { type Block, type Func, type Inst, resolve } from "../../mir/ir.ts";
import { OPS, Op } from "../../mir/opcodes.ts";
import { isFloat, isVector, Ty } from "../../mir/types.ts";
import { accessOf } from "../analysis/alias.ts";
import { isBiased } from "../analysis/branch-bias.ts";
import type { FunctionContext } from "../context.ts";
import { commonInterval } from "../fold/intervals.ts";
import { appendTo, Builder } from "../support/builder.ts";
import { absorbSucc, addPred, incoming, removePred, removeUnreachable } from "../support/edges.ts";
import { insertBeforeTerminator, isDivision, isSpeculable } from "../support/insts.ts";
import { endOf, testEqualityFirst } from "./three-way.ts";

/** The most work, selects included, to do in place of a branch. */
const BUDGET = 7;
/** How far back to look for a load of the address that a conditional store writes. */
const LOOKBACK = 12;
const TOO_COSTLY = 1000;

export function convertIfs(context: FunctionContext): boolean {
  const { func } = context;
  const { order } = context.dominators();
  const repeats = order.map((block) => context.repeats(block));
  let changed = false;
  // Backwards, so that inner branches go first.
  for (let index = order.length - 1; index >= 0; index--) {
    const head = order[index];
    if (head.succs.length !== 2 || head.terminator.op !== Op.Branch) continue;
    if (hoistCommon(head)) changed = true;
    while (joinTests(context, head)) changed = true;
    const ordering = repeats[index] ? testEqualityFirst(func, head, isCheapSide) : null;
    if (sinkLoads(func, ordering ?? head) || ordering !== null) changed = true;
    if (convertDiamond(context, ordering ?? head)) changed = true;
  }
  if (!changed) return false;
  removeUnreachable(func);
  func.applyReplacements();
  context.graphChanged();
  return true;
}

/** Moves what both sides start with in front of the branch. */
function hoistCommon(head: Block): boolean {
  const first = head.succs[0];
  const second = head.succs[1];
  if (first.preds.length > 1 || second.preds.length > 1) return false;
  let count = 0;
  for (; isSameStep(first.insts[count], second.insts[count]); count++) {
    second.insts[count].replacement = first.insts[count];
    insertBeforeTerminator(head, first.insts[count]);
  }
  first.insts.splice(0, count);
  second.insts.splice(0, count);
  return count > 0;
}

function isSameStep(first: Inst, second: Inst): boolean {
  const { op, type, imm, aliasClass, args } = first;
  if (op !== second.op || type !== second.type || imm !== second.imm || aliasClass !== second.aliasClass) return false;
  const canMerge = OPS[op].pure || isDivision(op) || OPS[op].group === "access" || op === Op.Check;
  return canMerge && args.every((arg, at) => resolve(arg) === resolve(second.args[at]));
}

function costOf(inst: Inst): number {
  const { op, type } = inst;
  if (op === Op.Jump || op === Op.ZExt || op === Op.Trunc) return 0;
  if (!isSpeculable(inst) || isVector(type) || op === Op.FDiv || op === Op.FSqrt) return TOO_COSTLY;
  if (op === Op.Select) return selectCost(inst.args[0], inst.args[1], inst.args[2]);
  return isDivision(op) ? 5 : isFloat(type) ? 3 : 1;
}

/** The value that a store would replace, if `head` has just read it. Such a store can always be made. */
function valueBefore(store: Inst, head: Block): Inst | null {
  const access = accessOf(store);
  for (let at = head.insts.length - 2; at >= 0 && at >= head.insts.length - LOOKBACK; at--) {
    const inst = head.insts[at];
    if (OPS[inst.op].writes) return null;
    if (inst.op === Op.Load && inst.type === store.args[1].type && accessOf(inst).equals(access)) return inst;
  }
  return null;
}

/** The work of making a side's code unconditional, apart from its one store. */
function sideCost({ insts }: Block): number {
  if (insts.length > BUDGET * 2 || insts.filter(isStore).length > 1) return TOO_COSTLY;
  return insts.reduce((cost, inst) => cost + (isStore(inst) ? 1 : costOf(inst)), 0);
}

const isCheapSide = (side: Block): boolean => sideCost(side) <= 2 || soleLoad(side) !== null;

/** The load of a side that does nothing else. */
function soleLoad({ preds, phis, insts }: Block): Inst | null {
  const isLoad = preds.length === 1 && phis.length === 0 && insts.length === 2 && insts[0].op === Op.Load;
  return isLoad && insts[1].op === Op.Jump ? insts[0] : null;
}

/** Where each side loads one field, as in the descent of a tree, selects the address and loads once. */
function sinkLoads(func: Func, head: Block): boolean {
  const [first, second] = head.succs.map(soleLoad);
  const condition = resolve(head.terminator.args[0]);
  if (first === null || second === null || first.type !== second.type || isBiased(condition)) return false;
  if (endOf(head.succs[0]) !== endOf(head.succs[1]) || resolve(first.args[0]) !== resolve(second.args[0])) return false;
  if (isVector(first.type)) return false;
  const value = appendTo(func, head, (out) => {
    const offset = out.select(condition, func.int(Ty.I64, first.imm), func.int(Ty.I64, second.imm));
    const aliasClass = first.aliasClass === second.aliasClass ? first.aliasClass : 0;
    return out.load(first.type, out.plus(resolve(first.args[0]), offset), 0, aliasClass);
  });
  for (const side of head.succs) (side.insts.shift() as Inst).replacement = value;
  return true;
}

const isStore = ({ op }: Inst): boolean => op === Op.Store;

function selectCost(condition: Inst, ifTrue: Inst, ifFalse: Inst): number {
  if (ifTrue === ifFalse) return 0;
  // The lesser or the greater of two floats is one instruction.
  const isExtreme = condition.op === Op.FLt && condition.args.includes(ifTrue) && condition.args.includes(ifFalse);
  return isVector(ifTrue.type) ? TOO_COSTLY : isFloat(ifTrue.type) && !isExtreme ? 4 : 1;
}

/** What a place gets on each side, if the sides store to no more than one, and that can always be stored to. */
function storedValues(stores: readonly (Inst | undefined)[], head: Block): Inst[] | null {
  const [first, second] = stores;
  if (first === undefined && second === undefined) return [];
  if (first !== undefined && second !== undefined) {
    const isAlike = first.args[1].type === second.args[1].type && first.aliasClass === second.aliasClass;
    return isAlike && accessOf(first).equals(accessOf(second))
      ? [resolve(first.args[1]), resolve(second.args[1])]
      : null;
  }
  const before = valueBefore((first ?? second) as Inst, head);
  return before && stores.map((store) => resolve(store?.args[1] ?? before));
}

function convertDiamond(context: FunctionContext, head: Block): boolean {
  const first = head.succs[0];
  const second = head.succs[1];
  const join = endOf(first) === second ? second : endOf(second) === first ? first : endOf(first);
  if (join === head || head.succs.some((side) => side !== join && endOf(side) !== join)) return false;
  const sides = head.succs.filter((side) => side !== join);
  let cost = sides.reduce((sum, side) => sum + sideCost(side), 0);
  if (cost > BUDGET) return false;
  const stores = head.succs.map((side) => (side === join ? undefined : side.insts.find(isStore)));
  const stored = storedValues(stores, head);
  if (stored === null) return false;
  const condition = resolve(head.terminator.args[0]);
  const ifTrue = incoming(join, first === join ? head : first);
  const ifFalse = incoming(join, second === join ? head : second);
  for (let at = 0; at < ifTrue.length; at++) cost += selectCost(condition, ifTrue[at], ifFalse[at]);
  if (stored.length > 0) cost += selectCost(condition, stored[0], stored[1]);
  if (cost > BUDGET) return false;

  const out = new Builder(context.func, head, head.terminator.location);
  head.insts.pop();
  for (const side of sides) {
    for (const inst of side.insts.slice(0, -1)) if (!isStore(inst)) out.place(inst);
    removePred(join, side);
    side.succs = [];
  }
  const store = stores[0] ?? stores[1];
  if (store !== undefined) {
    store.args[1] = out.select(condition, stored[0], stored[1]);
    out.place(store);
  }
  if (sides.length === 1) removePred(join, head);
  const values = ifTrue.map((value, at) => out.select(condition, value, ifFalse[at]));
  head.succs = [];
  out.jumpWith(join, values);
  // A short join becomes part of the head at once, so that an enclosing branch can go too.
  if (join.preds.length === 1 && join.insts.length <= BUDGET) absorbSucc(head);
  return true;
}

/** Turns `a && b` or `a || b` into one test, where that is one comparison or lets the whole branch go. */
function joinTests(context: FunctionContext, head: Block): boolean {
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
    if (
      !isOneTest &&
      (endOf(other) !== shared ||
        other.insts.some(isStore) ||
        sideCost(other) + shared.phis.length > (isBiased(innerTest) ? 2 : 4))
    )
      continue;

    const branch = head.insts.pop() as Inst;
    const out = new Builder(context.func, head, branch.location);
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
