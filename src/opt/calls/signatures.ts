/** Interprocedural constant propagation and dead argument elimination, for a function whose every call is known. */
import { type Block, type Func, type Inst, NO_ARGS, resolve } from "../../mir/ir.ts";
import { Op } from "../../mir/opcodes.ts";
import { Ty } from "../../mir/types.ts";
import type { CallNode } from "../analysis/call-graph.ts";
import { rootOf } from "../analysis/effects.ts";
import type { ProgramContext } from "../context.ts";
import { forEachInst, isShared, sharedIn } from "../support/insts.ts";

const MAX_ORIGINS = 8;

/** Replaces each parameter that gets the same constant from every call. */
export function propagateArguments(node: CallNode): boolean {
  const { func, sites } = node;
  if (node.fixed) return false;
  for (const param of func.params) {
    const value = commonValue(sites, param.imm, param);
    if (value !== null) param.replacement = sharedIn(func, value);
  }
  if (func.params.every((param) => param.replacement === null)) return false;
  func.applyReplacements();
  keepParams(node, (param) => param.replacement === null);
  return true;
}

/** The constant or data address that all the instructions have as this operand, apart from those that have `itself`. */
function commonValue(insts: readonly Inst[], operand: number, itself: Inst | null): Inst | null {
  let common: Inst | null = null;
  for (const inst of insts) {
    const value = resolve(inst.args[operand]);
    if (value === itself) continue;
    if (!isShared(value) || (common !== null && common.payload !== value.payload)) return null;
    common = value;
  }
  return common;
}

function keepParams({ func, sites }: CallNode, keep: (param: Inst) => boolean): void {
  const kept = func.params.filter(keep);
  if (kept.length === func.params.length) return;
  for (const site of sites) site.args = kept.length === 0 ? NO_ARGS : kept.map((param) => site.args[param.imm]);
  func.validBytes = kept.map((param) => func.validBytes[param.imm] ?? 0);
  func.params = kept;
  for (let index = 0; index < kept.length; index++) kept[index].imm = index;
}

/** Records the objects that each pointer parameter can point into. Its callers' origins must be known already. */
export function traceOrigins({ func, sites, fixed, mutual }: CallNode, { origins }: ProgramContext): void {
  if (fixed || mutual) return;
  for (const param of func.params) {
    if (param.type !== Ty.Ptr) continue;
    origins.delete(param);
    const objects = new Set<unknown>();
    const known = sites.every((site) => {
      const root = rootOf(site.args[param.imm]);
      const from =
        root === param ? [] : root.op === Op.Slot || root.op === Op.Data ? [root.payload] : origins.get(root);
      for (const object of from ?? []) objects.add(object);
      return from !== undefined && objects.size <= MAX_ORIGINS;
    });
    if (known) origins.set(param, [...objects]);
  }
}

/**
 * Gives the callers in which it has left replacements for constant results. They must not have been rewritten since
 * the call graph was made.
 */
export function trimSignature(node: CallNode, callerOf: (site: Inst) => Func): Func[] {
  const { func } = node;
  if (node.fixed || node.recursive) return [];
  const used = usedParams(func);
  keepParams(node, (param) => used[param.imm]);
  const returns = func.blocks.map((block) => block.terminator).filter(({ op }) => op === Op.Return);
  const constants = func.results.map((_, index) => commonValue(returns, index, null));
  if (constants.every((value) => value === null)) return [];
  const kept = constants.flatMap((value, index) => (value === null ? [index] : []));
  func.results = kept.map((index) => func.results[index]);
  for (const exit of returns) exit.args = kept.length === 0 ? NO_ARGS : kept.map((index) => exit.args[index]);
  const blocks = new Map(node.sites.map((site) => [site.block as Block, callerOf(site)]));
  for (const [block, caller] of blocks) {
    for (const inst of block.insts) {
      if (inst.op !== Op.Result || inst.args[0].payload !== func) continue;
      const constant = constants[inst.imm];
      if (constant === null) inst.imm = kept.indexOf(inst.imm);
      else inst.replacement = sharedIn(caller, constant);
    }
  }
  return [...blocks.values()];
}

function usedParams(func: Func): boolean[] {
  const used = func.params.map(() => false);
  const note = ({ args }: Inst): void => {
    for (let at = 0; at < args.length; at++) if (args[at].op === Op.Param) used[args[at].imm] = true;
  };
  forEachInst(func, note);
  return used;
}
