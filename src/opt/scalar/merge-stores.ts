/**
 * Store merging: neighbouring stores of constants, or of the bytes of one integer in either order, become one store,
 * in the place of the last. A trap in between does not matter, since it reads no memory. Preserves the graph.
 */
import { unsigned } from "../../mir/evaluate.ts";
import type { Block, Inst } from "../../mir/ir.ts";
import { OPS, Op } from "../../mir/opcodes.ts";
import { bitsOf, integerOfSize, isInteger, Ty } from "../../mir/types.ts";
import { Aliases, accessOf, type MemoryAccess } from "../analysis/alias.ts";
import type { FunctionContext } from "../context.ts";
import { Builder } from "../support/builder.ts";

const WIDEST = 8;

/** A store of the bits of `source` from `shift` up, or with no source, of a constant. */
interface PartialStore {
  readonly store: Inst;
  readonly access: MemoryAccess;
  readonly source: Inst | null;
  readonly shift: number;
}

export function mergeStores(context: FunctionContext): boolean {
  let aliases: Aliases | undefined;
  let changed = false;
  for (const block of context.func.blocks) {
    let count = 0;
    for (let at = 0; at < block.insts.length; at++) if (isNarrowStore(block.insts[at])) count++;
    if (count < 2) continue;
    aliases ??= new Aliases(context);
    const groups = runsOf(block, aliases).flatMap(groupsOf);
    if (groups.length === 0) continue;
    rewrite(context, block, groups);
    changed = true;
  }
  return changed;
}

function isNarrowStore({ op, args }: Inst): boolean {
  return op === Op.Store && isInteger(args[1].type) && args[1].type !== Ty.I64;
}

function partOf(store: Inst): PartialStore {
  const access = accessOf(store);
  const stored = store.args[1];
  if (stored.op === Op.Const) return { store, access, source: null, shift: 0 };
  const wide = stored.op === Op.Trunc ? stored.args[0] : stored;
  const shift = (wide.op === Op.LShr || wide.op === Op.AShr) && wide.args[1].op === Op.Const ? wide.args[1].imm : 0;
  const isWithin = shift > 0 && shift + 8 * access.size <= bitsOf(wide.type);
  return isWithin ? { store, access, source: wide.args[0], shift } : { store, access, source: wide, shift: 0 };
}

/** Stores of one size, each next to the one before, with nothing between them that could see the difference. */
function runsOf({ insts }: Block, aliases: Aliases): PartialStore[][] {
  const runs: PartialStore[][] = [];
  let run: PartialStore[] = [];
  const end = (): void => {
    if (run.length > 1) runs.push(run);
    run = [];
  };
  for (const inst of insts) {
    if (isNarrowStore(inst)) {
      const part = partOf(inst);
      if (run.length > 0 && !continues(run, part)) end();
      run.push(part);
    } else if (run.length > 0 && (OPS[inst.op].reads || OPS[inst.op].writes)) {
      if (inst.op !== Op.Load || aliases.shareMemory(run[0].access, accessOf(inst))) end();
    }
  }
  end();
  return runs;
}

function continues(run: readonly PartialStore[], { access, source }: PartialStore): boolean {
  const last = run[run.length - 1];
  const step = access.offset - last.access.offset;
  if (source !== last.source || access.size !== last.access.size || Math.abs(step) !== access.size) return false;
  if (run.length > 1 && step !== run[1].access.offset - run[0].access.offset) return false;
  return access.isBeside(last.access) && access.aliasClass === last.access.aliasClass;
}

/** Cuts a run into the widest groups that one store can make. Each is in the order of the code. */
function groupsOf(run: readonly PartialStore[]): PartialStore[][] {
  const groups: PartialStore[][] = [];
  for (let start = 0; start < run.length; ) {
    let count = WIDEST / run[0].access.size;
    while (count > 1 && (start + count > run.length || !isOneValue(run.slice(start, start + count)))) count /= 2;
    if (count > 1) groups.push(run.slice(start, start + count));
    start += count;
  }
  return groups;
}

const byAddress = (group: readonly PartialStore[]): PartialStore[] =>
  group.toSorted((a, b) => a.access.offset - b.access.offset);

function isOneValue(group: readonly PartialStore[]): boolean {
  const parts = byAddress(group);
  const [{ source, shift, access }] = parts;
  const step = parts[1].shift < shift && access.size === 1 ? -8 : 8 * access.size;
  return source === null || parts.every((part, at) => part.shift === shift + at * step);
}

function rewrite({ func }: FunctionContext, block: Block, groups: readonly PartialStore[][]): void {
  const groupOf = new Map(groups.flatMap((group) => group.map(({ store }) => [store, group])));
  const { insts } = block;
  const out = new Builder(func, block, null);
  block.insts = [];
  for (const inst of insts) {
    const group = groupOf.get(inst);
    if (group === undefined) block.insts.push(inst);
    else if (inst === group[group.length - 1].store) {
      const parts = byAddress(group);
      const { args, imm, aliasClass } = parts[0].store;
      out.location = inst.location;
      out.store(args[0], imm, mergedValue(out, parts), aliasClass);
    }
  }
}

function mergedValue(out: Builder, parts: readonly PartialStore[]): Inst {
  const [{ source, shift, access }] = parts;
  const type = integerOfSize(access.size * parts.length);
  if (source === null) {
    const join = (bits: bigint, { store: { args } }: PartialStore): bigint =>
      (bits << BigInt(8 * access.size)) | unsigned(args[1].type, args[1].value);
    return out.func.constant(type, parts.reduceRight(join, 0n));
  }
  const lowest = Math.min(shift, parts[parts.length - 1].shift);
  const value = out.resize(out.withInt(Op.LShr, source, lowest), type);
  return lowest === shift ? value : out.emit(Op.ByteSwap, type, [value]);
}
