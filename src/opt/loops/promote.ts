/**
 * Scalar promotion: keeps memory that a loop writes in a register, and stores it when the loop ends. It moves the
 * accesses to a new slot, which scalar replacement then takes. No trap can see the difference, since a trap reads no
 * memory.
 */
import type { Block, Inst } from "../../mir/ir.ts";
import { OPS, Op } from "../../mir/opcodes.ts";
import { isVector, sizeOf } from "../../mir/types.ts";
import { Aliases, isAlwaysValid, valueType } from "../analysis/alias.ts";
import { type LoopAccess, LoopMemory } from "../analysis/loop-memory.ts";
import { MustExecute } from "../analysis/must-execute.ts";
import type { FunctionContext } from "../context.ts";
import { appendTo } from "../support/builder.ts";
import { splitEdge } from "../support/edges.ts";
import { type SimpleLoop, simpleLoops } from "../support/simple-loop.ts";

/** Each promotion takes a register, and a store on every way out. */
const MAX_PROMOTIONS = 8;
const MAX_EXITS = 12;

interface Promotion {
  readonly store: Inst;
  readonly address: Inst;
  readonly offset: number;
  readonly slot: Inst;
}

export function promoteStores(context: FunctionContext): boolean {
  const loops = simpleLoops(context);
  const aliases = new Aliases(context);
  const promoted: [SimpleLoop, Promotion[]][] = [];
  const taken = new Set<Block>();
  // Outer loops first, as they save the most. The loops inside one that changed would see stale facts.
  for (const loop of loops.reverse()) {
    const promotions = taken.has(loop.header) ? [] : promoteIn(context, loop, aliases);
    if (promotions.length === 0) continue;
    promoted.push([loop, promotions]);
    for (const block of loop.blocks) taken.add(block);
  }
  for (const [loop, promotions] of promoted) {
    for (const [from, to] of exitsOf(loop)) {
      appendTo(context.func, splitEdge(context.func, from, to), (out) => {
        for (const { store, address, offset, slot } of promotions) {
          out.store(address, offset, out.load(valueType(store), slot, 0, 0), store.aliasClass);
        }
      });
    }
  }
  if (promoted.length > 0) context.graphChanged();
  return promoted.length > 0;
}

function exitsOf({ blocks, has }: SimpleLoop): [Block, Block][] {
  const leaves = (succ: Block): boolean => !has(succ) && succ.insts[0].op !== Op.Trap;
  return blocks.flatMap((block) => block.succs.filter(leaves).map((succ): [Block, Block] => [block, succ]));
}

function promoteIn(context: FunctionContext, loop: SimpleLoop, aliases: Aliases): Promotion[] {
  const isCandidate = (inst: Inst): boolean => inst.op === Op.Store && loop.isInvariant(inst.args[0]);
  if (!loop.blocks.some(({ insts }) => insts.some(isCandidate))) return [];
  const memory = LoopMemory.of(loop, aliases);
  if (memory === null || exitsOf(loop).length > MAX_EXITS) return [];
  const mustExecute = new MustExecute(context, loop, aliases);
  const groups: [Inst, LoopAccess[]][] = [];
  const seen = new Set<Inst>();
  for (const { inst: store, access } of memory.accesses) {
    if (groups.length === MAX_PROMOTIONS || !isCandidate(store) || seen.has(store) || isVector(valueType(store)))
      continue;
    const group = memory.accesses.filter((other) => memory.conflict(access, other.access));
    for (const { inst } of group) seen.add(inst);
    const isAlike = ({ inst, access: other }: LoopAccess): boolean =>
      OPS[inst.op].group === "access" &&
      other.equals(access) &&
      valueType(inst) === valueType(store) &&
      inst.aliasClass === store.aliasClass;
    if (!group.every(isAlike) || memory.isSeenByCall(access)) continue;
    if (isAlwaysValid(context.func, access) || mustExecute.reach(group[0].inst)) groups.push([store, group]);
  }
  return groups.map(([store, group]) => {
    const type = valueType(store);
    const slot = context.func.addSlot({ size: sizeOf(type), align: sizeOf(type), variable: null });
    const promotion = { store, address: store.args[0], offset: store.imm, slot };
    appendTo(context.func, loop.preheader, (out) => {
      out.store(slot, 0, out.load(type, promotion.address, promotion.offset, store.aliasClass), store.aliasClass);
    });
    for (const { inst } of group) {
      inst.args[0] = slot;
      inst.imm = 0;
    }
    return promotion;
  });
}
