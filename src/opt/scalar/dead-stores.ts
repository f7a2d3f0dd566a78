/**
 * Dead store elimination (DSE): removes writes to a slot that is never read, and those that their own block overwrites
 * or returns after. A trap in between does not matter, since it reads no memory. Preserves the graph.
 */
import type { Block, Func, Inst } from "../../mir/ir.ts";
import { OPS, Op } from "../../mir/opcodes.ts";
import { Ty } from "../../mir/types.ts";
import { Aliases, accessOf, type MemoryAccess, sourceOf } from "../analysis/alias.ts";
import { rootOf } from "../analysis/effects.ts";
import type { FunctionContext } from "../context.ts";
import { forEachInst, hasAccess } from "../support/insts.ts";

/** How many later writes to remember. */
const WINDOW = 16;

const isWrite = (op: Op): boolean => OPS[op].writes && hasAccess(op);

export function eliminateDeadStores(context: FunctionContext): boolean {
  const { func } = context;
  const writing = func.blocks.filter(({ insts }) => insts.some(({ op }) => isWrite(op)));
  if (writing.length === 0) return false;
  const aliases = new Aliases(context);
  const read = slotsRead(func);
  let changed = false;
  for (const block of writing) {
    const dead = deadWrites(block, aliases, read);
    if (dead.size === 0) continue;
    block.insts = block.insts.filter((inst) => !dead.has(inst));
    changed = true;
  }
  return changed;
}

/** The slots whose address is used for anything but writing. */
function slotsRead(func: Func): Set<Inst> {
  const read = new Set<Inst>();
  const note = (inst: Inst): void => {
    for (let at = 0; at < inst.args.length; at++) {
      if (inst.args[at].type !== Ty.Ptr) continue;
      const root = rootOf(inst.args[at]);
      const onlyWrites = at === 0 && (isWrite(inst.op) || (inst.op === Op.PtrAdd && rootOf(inst) === root));
      if (!onlyWrites) read.add(root);
    }
  };
  if (func.slots.length > 0) forEachInst(func, note);
  return read;
}

function deadWrites({ insts, terminator }: Block, aliases: Aliases, read: ReadonlySet<Inst>): Set<Inst> {
  const dead = new Set<Inst>();
  let overwritten: MemoryAccess[] = [];
  let frameEnds = terminator.op === Op.Return;
  for (let index = insts.length - 2; index >= 0; index--) {
    const inst = insts[index];
    if (isWrite(inst.op)) {
      const access = accessOf(inst);
      const unread = access.root.op === Op.Slot && (frameEnds || !read.has(access.root));
      if (unread || overwritten.some((later) => later.covers(access))) {
        dead.add(inst);
        continue;
      }
      if (overwritten.push(access) > WINDOW) overwritten.shift();
    }
    if (inst.op === Op.Load || inst.op === Op.Copy) {
      const access = inst.op === Op.Load ? accessOf(inst) : sourceOf(inst);
      if (overwritten.length > 0) overwritten = overwritten.filter((later) => !aliases.overlap(later, access));
      frameEnds = false;
    } else if (OPS[inst.op].reads) {
      overwritten = overwritten.filter((later) => !aliases.callReads(inst, later));
      frameEnds = false;
    }
  }
  return dead;
}
