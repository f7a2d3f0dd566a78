/** The accesses and calls of a loop, and whether they can overlap in any two iterations. */
import type { Inst } from "../../mir/ir.ts";
import { OPS, Op } from "../../mir/opcodes.ts";
import { hasAccess } from "../support/insts.ts";
import type { SimpleLoop } from "../support/simple-loop.ts";
import { type Aliases, accessOf, type MemoryAccess, sourceOf } from "./alias.ts";

/** Each question is asked of every access, so a loop with more is left alone. */
const MAX_ACCESSES = 400;

export interface LoopAccess {
  readonly inst: Inst;
  readonly access: MemoryAccess;
  readonly writes: boolean;
}

export class LoopMemory {
  /** In the order of the blocks. */
  readonly accesses: LoopAccess[] = [];
  readonly calls: Inst[] = [];
  private readonly loop: SimpleLoop;
  private readonly aliases: Aliases;

  private constructor(loop: SimpleLoop, aliases: Aliases) {
    this.loop = loop;
    this.aliases = aliases;
  }

  static of(loop: SimpleLoop, aliases: Aliases): LoopMemory | null {
    const memory = new LoopMemory(loop, aliases);
    const { accesses: touches, calls } = memory;
    for (const { insts } of loop.blocks) {
      for (let at = 0; at < insts.length; at++) {
        const inst = insts[at];
        const { reads, writes } = OPS[inst.op];
        if (!reads && !writes) continue;
        if (inst.op === Op.Copy) touches.push({ inst, access: sourceOf(inst), writes: false });
        if (hasAccess(inst.op)) touches.push({ inst, access: accessOf(inst), writes });
        else calls.push(inst);
        if (touches.length + calls.length > MAX_ACCESSES) return null;
      }
    }
    return memory;
  }

  /** Whether the two can overlap in any iterations. One is a write. */
  conflict(first: MemoryAccess, second: MemoryAccess): boolean {
    const { loop, aliases } = this;
    const isFixed = loop.isInvariant(first.base) && (first.index === null || loop.isInvariant(first.index));
    return isFixed ? aliases.overlap(first, second) : aliases.shareMemory(first, second);
  }

  /** Whether anything but `except` can write there. */
  isWritten(access: MemoryAccess, except: Inst | null = null): boolean {
    if (this.calls.some((call) => this.aliases.callWrites(call, access))) return true;
    return this.accesses.some((other) => other.writes && other.inst !== except && this.conflict(access, other.access));
  }

  isSeenByCall(access: MemoryAccess): boolean {
    return this.calls.some((call) => this.aliases.callWrites(call, access) || this.aliases.callReads(call, access));
  }
}
