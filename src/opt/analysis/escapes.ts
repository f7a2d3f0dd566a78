/** Escape analysis: what a function does with the address of each of its slots, or with each pointer parameter. */
import type { Func, Inst } from "../../mir/ir.ts";
import { OPS, Op } from "../../mir/opcodes.ts";
import { Ty } from "../../mir/types.ts";
import { isAddressOperand } from "../support/insts.ts";
import { rootOf } from "./effects.ts";

/** Bits of a set. */
export const WRITTEN = 1;
/** A callee gets it, but keeps no copy of it. */
export const LENT = 2;
/** A copy of it may be anywhere, so anything may be done with it. */
export const CAPTURED = 4 | WRITTEN;

/** By parameter, for the functions that have been summarised. */
export type ParameterUses = ReadonlyMap<Inst, number>;

export const isCaptured = (uses: number): boolean => (uses & CAPTURED) === CAPTURED;

/** Adds to `found` the uses of the roots that have the opcode `leaf`. One that is only read gets no entry. */
export function findUses(func: Func, leaf: Op, known: ParameterUses, found: Map<Inst, number>): void {
  const scan = (insts: readonly Inst[]): void => {
    for (let index = 0; index < insts.length; index++) {
      const inst = insts[index];
      for (let at = inst.op === Op.Load ? 1 : 0; at < inst.args.length; at++) {
        if (inst.args[at].type !== Ty.Ptr) continue;
        const root = rootOf(inst.args[at]);
        const use = root.op === leaf ? useOf(inst, at, root, known) : 0;
        if (use !== 0) found.set(root, (found.get(root) ?? 0) | use);
      }
    }
  };
  for (const { phis, insts } of func.blocks) {
    if (phis.length > 0) scan(phis);
    scan(insts);
  }
}

function useOf(user: Inst, operand: number, root: Inst, known: ParameterUses): number {
  if (user.op === Op.Call) {
    const param = user.callee.params[operand];
    // A recursion that hands a parameter on to itself does nothing new with it.
    return param === root ? 0 : LENT | (known.get(param) ?? CAPTURED);
  }
  // It also escapes into a chain of offsets that is too long for `rootOf` to follow.
  if (!isAddressOperand(user, operand) || (user.op === Op.PtrAdd && rootOf(user) !== root)) return CAPTURED;
  return operand === 0 && OPS[user.op].writes ? WRITTEN : 0;
}

export function summarizeParameters(func: Func, known: Map<Inst, number>): void {
  const pointers = func.params.filter(({ type }) => type === Ty.Ptr);
  if (pointers.length === 0) return;
  const found = new Map<Inst, number>();
  findUses(func, Op.Param, known, found);
  for (const param of pointers) known.set(param, found.get(param) ?? 0);
}
