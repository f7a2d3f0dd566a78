/** Mod/ref summaries: what a call can read and write of its caller's memory. */
import { type Func, type Inst, resolve } from "../../mir/ir.ts";
import { OPS, Op } from "../../mir/opcodes.ts";
import { RuntimeCall } from "../../mir/runtime.ts";

/** `reads` and `writes` are sets of alias classes, each class hashed to one bit. */
export interface Effects {
  readonly reads: number;
  readonly writes: number;
  /** Whether it can make a runtime call or call C. */
  readonly external: boolean;
}

export const EVERY_CLASS = 0x3fffffff;
export const ANY_EFFECT: Effects = { reads: EVERY_CLASS, writes: EVERY_CLASS, external: true };
const OUTPUT: Effects = { reads: EVERY_CLASS, writes: 0, external: true };

export function classBits(aliasClass: number): number {
  return aliasClass === 0 ? EVERY_CLASS : 1 << (aliasClass % 30);
}

/** How far to follow a chain of address computations. */
const MAX_CHAIN = 32;

/** The pointer that an address is an offset from. */
export function rootOf(address: Inst): Inst {
  let root = address.replacement === null ? address : resolve(address);
  for (let step = 0; step < MAX_CHAIN && root.op === Op.PtrAdd; step++) root = resolve(root.args[0]);
  return root;
}

/** Any other operation that touches memory, and has no rule of its own, counts as a call that may do anything. */
export function effectsOfCall(call: Inst, known: ReadonlyMap<Func, Effects>): Effects {
  if (call.op === Op.Call) return known.get(call.callee) ?? ANY_EFFECT;
  if (call.op !== Op.Runtime) return ANY_EFFECT;
  return call.imm === RuntimeCall.WorldWrite || call.imm === RuntimeCall.Write ? OUTPUT : ANY_EFFECT;
}

/** Leaves out the function's own frame and read-only data, which no caller can see change. */
export function summarize(func: Func, known: ReadonlyMap<Func, Effects>): Effects {
  let reads = 0;
  let writes = 0;
  let external = false;
  for (const { insts } of func.blocks) {
    for (let index = 0; index < insts.length; index++) {
      const inst = insts[index];
      const { op } = inst;
      if (!OPS[op].reads && !OPS[op].writes) continue;
      if (op === Op.Load) reads |= touched(inst.args[0], inst.aliasClass);
      else if (op === Op.Store || op === Op.Copy || op === Op.Fill) {
        writes |= touched(inst.args[0], inst.aliasClass);
        if (op === Op.Copy) reads |= touched(inst.args[1], 0);
      } else if (op !== Op.Call || inst.callee !== func) {
        const effects = effectsOfCall(inst, known);
        reads |= effects.reads;
        writes |= effects.writes;
        external ||= effects.external;
      }
    }
  }
  return { reads, writes, external };
}

function touched(address: Inst, aliasClass: number): number {
  const root = rootOf(address);
  return root.op === Op.Slot || (root.op === Op.Data && !root.data.writable) ? 0 : classBits(aliasClass);
}
