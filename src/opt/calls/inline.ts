/** Bottom-up inlining: a callee is already optimised when its calls are replaced, so its true size decides. */
import { type Block, type Func, type Inst, resolve } from "../../mir/ir.ts";
import { Op } from "../../mir/opcodes.ts";
import { rootOf } from "../analysis/effects.ts";
import type { FunctionContext, InlineSummary, OptimizationLevel } from "../context.ts";
import { Builder } from "../support/builder.ts";
import { removeUnreachable } from "../support/edges.ts";
import { codeSize } from "../support/insts.ts";
import { copyBody } from "./copy-body.ts";
import { sizeWithArguments } from "./inline-cost.ts";

/** A caller grows no further, so that no later phase meets a function of its own making that is too large. */
const MAX_CALLER_SIZE = 3000;
/** The slots of calls that follow one another add up once they are inlined. A recursion pays for them at each level. */
const FRAME_GROWTH = 16384;
const RECURSIVE_FRAME_GROWTH = 256;

/** The largest callee for a call that repeats, and what its arguments add, since they let more of it fold away. */
interface Allowance {
  readonly base: number;
  /** For each loop around the call. */
  readonly loop: number;
  readonly slotAddress: number;
  readonly constant: number;
  readonly onlyCall: number;
}

const ALLOWANCES: Partial<Record<OptimizationLevel, Allowance>> = {
  speed: { base: 70, loop: 40, slotAddress: 180, constant: 15, onlyCall: 400 },
  size: { base: 45, loop: 25, slotAddress: 60, constant: 8, onlyCall: 400 },
};
const MAX_DEPTH = 2;
/** The largest callee to copy for the sake of the little that its constant arguments leave of it. */
const MAX_FOLDED = 300;
/** The largest callee for a call that does not repeat, where there is a reason to inline it at all. */
const LIMIT_OUTSIDE_LOOPS = 30;
/** The largest slot that is likely to become values once nothing takes its address. */
const SMALL_SLOT = 64;

export function describeCallee(func: Func, callCount: number): InlineSummary {
  const callsItself = func.blocks.some(({ insts }) => insts.some((inst) => inst.payload === func));
  const frameBytes = func.slots.reduce((sum, { slot }) => sum + slot.size, 0);
  return { size: codeSize(func.blocks), frameBytes, callCount, callsItself };
}

export function inlineCalls(context: FunctionContext): boolean {
  const { func, program } = context;
  const chosen = new Map<Inst, Func>();
  let size = -1;
  let frameRoom = context.recursive ? RECURSIVE_FRAME_GROWTH : FRAME_GROWTH;
  for (const block of func.blocks) {
    for (let at = 0; at < block.insts.length; at++) {
      const call = block.insts[at];
      const callee = call.op === Op.Call ? program.callees.get(call.callee) : undefined;
      if (callee === undefined || callee.callsItself || callee.frameBytes > frameRoom) continue;
      if (callee.size > call.args.length + 3) {
        if (size < 0) size = codeSize(func.blocks);
        const limit = size + callee.size > MAX_CALLER_SIZE ? 0 : limitFor(call, callee, context);
        if (callee.size > limit && (limit === 0 || callee.size > MAX_FOLDED || sizeWithArguments(call, limit) > limit))
          continue;
        size += callee.size;
      }
      frameRoom -= callee.frameBytes;
      chosen.set(call, call.callee);
    }
  }
  return replaceCalls(context, chosen);
}

function limitFor(call: Inst, callee: InlineSummary, context: FunctionContext): number {
  const allowance = ALLOWANCES[context.program.level];
  const isOnlyCall = callee.callCount === 1;
  if (allowance === undefined) return isOnlyCall ? MAX_CALLER_SIZE : 0;
  if (call.callee.cold) return 0;
  if (!context.repeats(call.block as Block)) {
    const freesSlot = call.args.some((arg) => isSmallSlot(rootOf(arg)));
    // Even a call that runs once keeps its argument in memory through the caller's loops.
    return isOnlyCall || (freesSlot && context.loops().all.length > 0) ? LIMIT_OUTSIDE_LOOPS : 0;
  }
  if (isOnlyCall) return allowance.onlyCall;
  const constants = call.args.filter((arg) => resolve(arg).op === Op.Const).length;
  const takesSlot = call.args.some((arg) => rootOf(arg).op === Op.Slot);
  const depth = Math.min(context.loops().depth(call.block as Block), MAX_DEPTH);
  return (
    allowance.base + depth * allowance.loop + constants * allowance.constant + (takesSlot ? allowance.slotAddress : 0)
  );
}

const isSmallSlot = (root: Inst): boolean => root.op === Op.Slot && root.slot.size <= SMALL_SLOT;

/** Puts the given body in place of each call. */
export function replaceCalls(context: FunctionContext, bodies: ReadonlyMap<Inst, Func>): boolean {
  if (bodies.size === 0) return false;
  const { func } = context;
  for (const block of new Set([...bodies.keys()].map((call) => call.block as Block))) {
    const { insts, succs } = block;
    const out = new Builder(func, block, null);
    const results = new Map<Inst, Inst[]>();
    block.insts = [];
    block.succs = [];
    for (const inst of insts) {
      const body = inst.op === Op.Call ? bodies.get(inst) : undefined;
      const returned = inst.op === Op.Result ? results.get(inst.args[0]) : undefined;
      out.location = inst.location;
      if (body !== undefined) results.set(inst, copyBody(body, inst.args, out));
      else if (returned !== undefined) inst.replacement ??= returned[inst.imm];
      else out.place(inst);
    }
    out.block.succs = succs;
    if (out.block !== block) for (const { preds } of succs) preds[preds.lastIndexOf(block)] = out.block;
  }
  removeUnreachable(func);
  func.applyReplacements();
  context.graphChanged();
  return true;
}
