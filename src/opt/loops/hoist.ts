/** Moves what is the same in every round in front of the loop: arithmetic, loads, checks and divisions. */
import type { Block, Inst } from "../../mir/ir.ts";
import { Op } from "../../mir/opcodes.ts";
import { Aliases, accessOf, isAlwaysValid } from "../support/alias.ts";
import { insertBeforeTerminator, isDivision, isSpeculable } from "../support/insts.ts";
import type { Unit } from "../support/unit.ts";
import { FirstRound } from "./first-round.ts";
import { LoopMemory } from "./loop-memory.ts";
import { type SimpleLoop, simpleLoops } from "./shape.ts";

/** A hoisted value holds a register through the whole loop, which a rare path of a large one does not repay. */
const MAX_BLOCKS_FOR_RARE_PATHS = 12;

export function hoistInvariants(unit: Unit): boolean {
  const loops = simpleLoops(unit);
  const aliases = new Aliases(unit);
  let changed = false;
  for (const loop of loops) if (new Hoister(unit, loop, aliases).run()) changed = true;
  return changed;
}

class Hoister {
  private readonly unit: Unit;
  private readonly loop: SimpleLoop;
  private readonly aliases: Aliases;
  private memory: LoopMemory | null | undefined;
  private firstRound: FirstRound | undefined;

  constructor(unit: Unit, loop: SimpleLoop, aliases: Aliases) {
    this.unit = unit;
    this.loop = loop;
    this.aliases = aliases;
  }

  run(): boolean {
    const { loop, unit } = this;
    const { innermost } = unit.loops();
    let changed = false;
    for (const block of loop.blocks) {
      if (innermost[block.id]?.header === loop.header && this.hoistFrom(block)) changed = true;
    }
    return changed;
  }

  private hoistFrom(block: Block): boolean {
    const { loop } = this;
    const isRare =
      loop.blocks.length > MAX_BLOCKS_FOR_RARE_PATHS && !this.unit.dominators().dominates(block, loop.latch);
    let moved = false;
    for (let at = 0; at < block.insts.length - 1; at++) {
      const inst = block.insts[at];
      if (!this.hasInvariantOperands(inst) || (isRare && !isCostly(inst)) || !this.canMove(inst)) continue;
      insertBeforeTerminator(loop.preheader, inst);
      moved = true;
    }
    if (moved) block.insts = block.insts.filter((inst) => inst.block === block);
    return moved;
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
      if (isAlwaysValid(this.unit.func, access)) return true;
    } else if (inst.op !== Op.Check && !isDivision(inst.op)) return false;
    this.firstRound ??= new FirstRound(this.unit, this.loop, this.aliases);
    return this.firstRound.reach(inst);
  }
}

function isCostly({ op }: Inst): boolean {
  return isDivision(op) || op === Op.FDiv || op === Op.FSqrt;
}
