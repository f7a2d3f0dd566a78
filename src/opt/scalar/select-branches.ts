/**
 * Select-to-branch conversion: turns a select back into a branch where waiting for its condition would hold up
 * everything after it. A processor runs ahead past a branch, but a select makes the next address wait for the load that
 * was tested. This runs last, so that other passes see selects, and so that it sees the loops that a function has been
 * inlined into.
 */
import { type Block, type Func, type Inst, link, NO_ARGS } from "../../mir/ir.ts";
import { OPS, Op } from "../../mir/opcodes.ts";
import { Ty } from "../../mir/types.ts";
import { isBiased } from "../analysis/branch-bias.ts";
import type { FunctionContext } from "../context.ts";
import { appendTo, Builder } from "../support/builder.ts";
import { moveSuccs } from "../support/edges.ts";

/** How many operations to look back through. */
const DEPTH = 4;

/** A select, or the sum that folding makes of `if c { x = x + 1 }`. */
function conditionOf({ op, type, args }: Inst): Inst | null {
  if (type < Ty.I16 || type > Ty.Ptr) return null;
  if (op === Op.Select) return args[0];
  return op === Op.Add && args[1].op === Op.ZExt && args[1].args[0].type === Ty.I1 ? args[1].args[0] : null;
}

export function selectsToBranches(context: FunctionContext): boolean {
  const { func } = context;
  const counters = programCounters(context);
  const chosen = new Map<Block, Set<Inst>>();
  for (const block of func.blocks) {
    for (let at = 0; at < block.insts.length; at++) {
      const inst = block.insts[at];
      const condition = conditionOf(inst);
      if (condition === null || !context.repeats(block)) continue;
      if (
        counters.has(inst)
          ? loadsBehind(condition).length > 0 || condition.op === Op.Phi
          : advancesCursor(inst, condition)
      )
        chosen.set(block, (chosen.get(block) ?? new Set()).add(condition));
    }
  }
  if (chosen.size === 0) return false;
  for (const [block, conditions] of chosen) branchOn(func, block, conditions);
  func.applyReplacements();
  context.graphChanged();
  return true;
}

/** Calls `visit` on the value and on what it is computed from, as far as loads and phis. */
function walkBack(value: Inst, depth: number, visit: (inst: Inst) => void): void {
  visit(value);
  if (depth > 0 && OPS[value.op].pure) for (const arg of value.args) walkBack(arg, depth - 1, visit);
}

function loadsBehind(value: Inst): Inst[] {
  const loads: Inst[] = [];
  walkBack(value, DEPTH, (inst) => inst.op === Op.Load && loads.push(inst));
  return loads;
}

/** The values that can become the address of what a switch in a loop dispatches on, as in an interpreter. */
function programCounters(context: FunctionContext): Set<Inst> {
  const found = new Set<Inst>();
  for (const block of context.func.blocks) {
    const { op, args } = block.terminator;
    if (op === Op.Switch && context.repeats(block)) for (const load of loadsBehind(args[0])) found.add(load.args[0]);
  }
  for (const inst of found) {
    const { group } = OPS[inst.op];
    if (group !== "phi" && group !== "address" && group !== "resize" && group !== "select" && inst.op !== Op.Add)
      continue;
    for (const arg of inst.args) if (arg.type !== Ty.I1) found.add(arg);
  }
  return found;
}

/** Whether it steps a position by what it finds there, as a parser does, in a test that mostly goes one way. */
function advancesCursor(choice: Inst, condition: Inst): boolean {
  if (!isBiased(condition)) return false;
  const loads = loadsBehind(condition);
  const positions = new Set<Inst>();
  for (const { args } of loads) walkBack(args[0], DEPTH, (inst) => inst.op !== Op.Const && positions.add(inst));
  const isPosition = (value: Inst): boolean =>
    positions.has(value) || (value.op === Op.Add && value.args[1].op === Op.Const && positions.has(value.args[0]));
  return choice.op === Op.Add ? isPosition(choice.args[0]) : choice.args.some(isPosition);
}

/** Each run of choices on one of the conditions becomes the phis after one branch. */
function branchOn(func: Func, block: Block, conditions: ReadonlySet<Inst>): void {
  const { insts } = block;
  const tail = func.addBlock();
  moveSuccs(block, tail);
  const out = new Builder(func, block, null);
  block.insts = [];
  let open: { readonly condition: Inst; readonly ifTrue: Block; readonly ifFalse: Block } | null = null;
  // A call's results must stay in its block.
  const lastResults = new Map(insts.flatMap(({ op, args }, at) => (op === Op.Result ? [[args[0], at]] : [])));
  let awaited = -1;
  insts.forEach((inst, at) => {
    awaited = Math.max(awaited, lastResults.get(inst) ?? -1);
    const condition = conditionOf(inst);
    if (condition === null || !conditions.has(condition) || at < awaited) {
      out.place(inst);
      return;
    }
    const arms = inst.op === Op.Select ? inst.args.slice(1) : inst.args.slice(0, 1);
    out.location = inst.location;
    if (open?.condition !== condition || arms.some((arm) => (arm.replacement ?? arm).block === out.block)) {
      open = { condition, ifTrue: func.addBlock(), ifFalse: func.addBlock() };
      out.branch(condition, open.ifTrue, open.ifFalse);
      out.block = func.addBlock();
      for (const side of [open.ifTrue, open.ifFalse]) {
        func.append(side, Op.Jump, Ty.Void, NO_ARGS, 0, inst.location);
        link(side, out.block);
      }
    }
    if (inst.op === Op.Add) arms.unshift(appendTo(func, open.ifTrue, (side) => side.withInt(Op.Add, arms[0], 1)));
    inst.replacement = out.phi(out.block, inst.type, arms);
  });
  moveSuccs(tail, out.block);
  func.blocks.splice(func.blocks.lastIndexOf(tail), 1);
}
