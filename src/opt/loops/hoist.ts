/** Loop-invariant code motion (LICM): moves arithmetic, loads, checks and divisions into the preheader. */
import type { Block, Inst } from "../../mir/ir.ts";
import { OPS, Op } from "../../mir/opcodes.ts";
import { Aliases, accessOf, isAlwaysValid } from "../analysis/alias.ts";
import { LoopMemory } from "../analysis/loop-memory.ts";
import { MustExecute } from "../analysis/must-execute.ts";
import type { FunctionContext } from "../context.ts";
import { insertBeforeTerminator, isDivision, isSpeculable } from "../support/insts.ts";
import { type SimpleLoop, simpleLoops } from "../support/simple-loop.ts";

/** A hoisted value holds a register through the whole loop, which a rare path of a large one does not repay. */
const MAX_BLOCKS_FOR_RARE_PATHS = 12;
/** Unless it saves this much work. */
const RARE_PATH_COST = 4;

export function hoistInvariants(context: FunctionContext): boolean {
  const loops = simpleLoops(context);
  const aliases = new Aliases(context);
  let changed = false;
  for (const loop of loops) if (new Hoister(context, loop, aliases).run()) changed = true;
  return changed;
}

class Hoister {
  private readonly context: FunctionContext;
  private readonly loop: SimpleLoop;
  private readonly aliases: Aliases;
  private memory: LoopMemory | null | undefined;
  private mustExecute: MustExecute | undefined;

  constructor(context: FunctionContext, loop: SimpleLoop, aliases: Aliases) {
    this.context = context;
    this.loop = loop;
    this.aliases = aliases;
  }

  run(): boolean {
    const { loop, context } = this;
    const { innermost } = context.loops();
    let changed = false;
    for (const block of loop.blocks) {
      if (innermost[block.id]?.header === loop.header && this.hoistFrom(block)) changed = true;
    }
    return changed;
  }

  private hoistFrom(block: Block): boolean {
    const { loop } = this;
    const isRare =
      loop.blocks.length > MAX_BLOCKS_FOR_RARE_PATHS && !this.context.dominators().dominates(block, loop.latch);
    const worthMoving = isRare ? this.costlyChains(block) : null;
    let moved = false;
    for (let at = 0; at < block.insts.length - 1; at++) {
      const inst = block.insts[at];
      if (!this.hasInvariantOperands(inst) || worthMoving?.has(inst) === false || !this.canMove(inst)) continue;
      insertBeforeTerminator(loop.preheader, inst);
      moved = true;
    }
    if (moved) block.insts = block.insts.filter((inst) => inst.block === block);
    return moved;
  }

  /** The invariant values that take enough work to be worth a register, with what they are computed from. */
  private costlyChains({ insts }: Block): Set<Inst> {
    const costs = new Map<Inst, number>();
    const chosen = new Set<Inst>();
    for (const inst of insts) {
      if (!isSpeculable(inst) && !isDivision(inst.op)) continue;
      if (!inst.args.every((arg) => costs.has(arg) || this.loop.isInvariant(arg))) continue;
      const cost = inst.args.reduce((sum, arg) => sum + (costs.get(arg) ?? 0), costOf(inst));
      costs.set(inst, cost);
      if (cost >= RARE_PATH_COST) chosen.add(inst);
    }
    for (const { args } of chosen) for (const arg of args) if (costs.has(arg)) chosen.add(arg);
    return chosen;
  }

  private hasInvariantOperands({ args }: Inst): boolean {
    for (let at = 0; at < args.length; at++) if (this.loop.has(args[at].block)) return false;
    return true;
  }

  private canMove(inst: Inst): boolean {
    if (isSpeculable(inst)) return true;
    if (inst.op === Op.Load) {
      const access = accessOf(inst);
      if (this.memory === undefined) this.memory = LoopMemory.of(this.loop, this.aliases);
      if (this.memory === null || this.memory.isWritten(access)) return false;
      if (isAlwaysValid(this.context.func, access)) return true;
    } else if (inst.op !== Op.Check && !isDivision(inst.op)) return false;
    this.mustExecute ??= new MustExecute(this.context, this.loop, this.aliases);
    return this.mustExecute.reach(inst);
  }
}

function costOf({ op }: Inst): number {
  if (isDivision(op) || op === Op.FDiv || op === Op.FSqrt) return RARE_PATH_COST;
  return op === Op.Mul || op === Op.FMul ? 2 : OPS[op].group === "resize" || OPS[op].group === "comparison" ? 0 : 1;
}
