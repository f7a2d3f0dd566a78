/**
 * Check widening: the bounds checks of `a[i]`, `a[i + 1]` and so on in one block become one or two, in the place of the
 * first. Only checks that end in the same trap are passed, and no call, so the output and the trap stay the same.
 * Preserves the graph.
 */
import type { Block, Inst } from "../../mir/ir.ts";
import { OPS, Op } from "../../mir/opcodes.ts";
import { Ty } from "../../mir/types.ts";
import type { FunctionContext } from "../context.ts";
import { Builder } from "../support/builder.ts";
import { isSmall, isSpeculable, upperBound } from "../support/insts.ts";

/** How many lengths and indexes to follow at once. */
const MAX_OPEN = 8;

/** Checks that `base + offset < length`. */
interface Group {
  readonly base: Inst;
  readonly length: Inst;
  readonly checks: Inst[];
  readonly offsets: number[];
}

export function mergeChecks({ func }: FunctionContext): boolean {
  let changed = false;
  for (const block of func.blocks) {
    const groups = groupsIn(block);
    if (groups.length === 0) continue;
    const groupOf = new Map(groups.flatMap((group) => group.checks.map((check) => [check, group])));
    const { insts } = block;
    const out = new Builder(func, block, null);
    block.insts = [];
    for (const inst of insts) {
      const group = groupOf.get(inst);
      out.location = inst.location;
      if (group === undefined) block.insts.push(inst);
      else if (inst === group.checks[0]) emitWideCheck(out, group);
    }
    changed = true;
  }
  return changed;
}

function groupsIn({ insts }: Block): Group[] {
  const groups: Group[] = [];
  let firstOpen = 0;
  let trap = -1;
  for (let at = 0; at < insts.length; at++) {
    const inst = insts[at];
    if (!OPS[inst.op].traps || isSpeculable(inst)) continue;
    if (inst.op !== Op.Check || inst.imm !== trap) firstOpen = groups.length;
    if (inst.op !== Op.Check) continue;
    trap = inst.imm;
    const { op, args } = inst.args[0];
    if (op !== Op.ULt || args[0].type !== Ty.I64) continue;
    const [base, offset] = split(args[0]);
    let group = groups
      .slice(Math.max(firstOpen, groups.length - MAX_OPEN))
      .find((open) => open.base === base && open.length === args[1]);
    if (group === undefined) {
      group = { base, length: args[1], checks: [], offsets: [] };
      groups.push(group);
    }
    group.checks.push(inst);
    group.offsets.push(offset);
  }
  return groups.filter(isWorthMerging);
}

function split(index: Inst): [Inst, number] {
  return index.op === Op.Add && isSmall(index.args[1]) ? [index.args[0], index.args[1].imm] : [index, 0];
}

const cannotWrap = ({ base, offsets }: Group): boolean =>
  upperBound(base) < 2 ** 63 && offsets.every((offset) => offset >= 0);

const least = (offsets: readonly number[]): number => offsets.reduce((a, b) => Math.min(a, b));
const greatest = (offsets: readonly number[]): number => offsets.reduce((a, b) => Math.max(a, b));

/** Indexes with no gap between them pass only if none wraps: the one before the wrap is below no length. */
function isWorthMerging(group: Group): boolean {
  const { offsets } = group;
  if (offsets.length < 2) return false;
  if (cannotWrap(group)) return true;
  return offsets.length > 2 && new Set(offsets).size === greatest(offsets) - least(offsets) + 1;
}

function emitWideCheck(out: Builder, group: Group): void {
  const { base, length, checks, offsets } = group;
  const check = (lesser: Inst, greater: Inst): void => {
    out.emit(Op.Check, Ty.Void, [out.binary(Op.ULt, lesser, greater)], checks[0].imm);
  };
  if (cannotWrap(group)) {
    check(out.withInt(Op.Add, base, greatest(offsets)), length);
    return;
  }
  const first = out.withInt(Op.Add, base, least(offsets));
  const reach = greatest(offsets) - least(offsets);
  if (length.op === Op.Const && length.value > reach) check(first, out.withInt(Op.Add, length, -reach));
  else {
    check(first, length);
    check(out.func.int(Ty.I64, reach), out.binary(Op.Sub, length, first));
  }
}
