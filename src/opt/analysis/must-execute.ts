/**
 * Must-execute analysis: what a loop is sure to do as soon as it is entered. A load or a check from there can also be
 * made in the preheader, once the checks before it have been: a trap then comes a little sooner, but with no output in
 * between.
 */
import type { Inst } from "../../mir/ir.ts";
import { OPS, Op } from "../../mir/opcodes.ts";
import type { FunctionContext } from "../context.ts";
import { appendTo } from "../support/builder.ts";
import { copyOf, isSpeculable } from "../support/insts.ts";
import type { SimpleLoop } from "../support/simple-loop.ts";
import { type Aliases, accessOf } from "./alias.ts";

/** How far into the loop to look, and how much to copy for the sake of one instruction. */
const MAX_SEEN = 200;
const MAX_COPIED = 14;

export class MustExecute {
  private readonly context: FunctionContext;
  private readonly loop: SimpleLoop;
  private readonly aliases: Aliases;
  /** The position of each instruction that is sure to be reached, unless a check before it fails. */
  private readonly positions = new Map<Inst, number>();
  /** In order: the checks and divisions that have not been made in front of the loop yet. */
  private readonly traps: Inst[] = [];
  private readonly writes: Inst[] = [];
  /** The copies in front of the loop. */
  private readonly copies = new Map<Inst, Inst>();

  constructor(context: FunctionContext, loop: SimpleLoop, aliases: Aliases) {
    this.context = context;
    this.loop = loop;
    this.aliases = aliases;
    const dominators = context.dominators();
    const { innermost } = context.loops();
    for (const block of loop.blocks) {
      if (innermost[block.id]?.header !== loop.header) return;
      const always = dominators.dominates(block, loop.latch);
      for (const inst of block.insts) {
        if (OPS[inst.op].group === "call" || this.positions.size > MAX_SEEN) return;
        const traps = OPS[inst.op].traps && !isSpeculable(inst);
        if (traps && !always) return;
        if (traps) this.traps.push(inst);
        if (OPS[inst.op].writes) this.writes.push(inst);
        if (always) this.positions.set(inst, this.positions.size);
      }
      if (!block.succs.every(loop.has)) return;
    }
  }

  /** Makes the checks that come before `inst` in front of the loop, or says that this cannot be done cheaply. */
  reach(inst: Inst): boolean {
    const position = this.positions.get(inst);
    if (position === undefined) return false;
    const before = this.traps.filter((trap) => (this.positions.get(trap) as number) < position);
    const needed = new Set<Inst>();
    if (!before.every((trap) => this.collect(trap, needed))) return false;
    if (inst.op === Op.Load && !this.collect(inst.args[0], needed)) return false;
    this.traps.splice(0, before.length + (this.traps[before.length] === inst ? 1 : 0));
    appendTo(this.context.func, this.loop.preheader, (out) => {
      for (const original of needed) {
        const copy = copyOf(out.func, original);
        copy.args = copy.args.map((arg) => this.valueOf(arg));
        this.copies.set(original, out.add(copy));
      }
    });
    return true;
  }

  /** What an operand of an instruction that has been reached is in the first iteration. */
  valueOf(value: Inst): Inst {
    if (this.loop.isInvariant(value)) return value;
    return this.loop.isCarried(value) ? this.loop.firstValue(value) : (this.copies.get(value) as Inst);
  }

  /** Whether the loop can have changed what a load reads before the load is first made. */
  isWrittenBefore(load: Inst): boolean {
    const position = this.positions.get(load) as number;
    const access = accessOf(load);
    return this.writes.some(
      (write) => (this.positions.get(write) ?? -1) < position && this.aliases.overlap(accessOf(write), access),
    );
  }

  /** Lists, operands first, what must be copied to get `inst` in front of the loop. */
  private collect(inst: Inst, needed: Set<Inst>): boolean {
    if (this.loop.isInvariant(inst) || this.loop.isCarried(inst) || this.copies.has(inst) || needed.has(inst))
      return true;
    if (!this.positions.has(inst) || (inst.op === Op.Load && this.isWrittenBefore(inst))) return false;
    return inst.args.every((arg) => this.collect(arg, needed)) && needed.add(inst).size <= MAX_COPIED;
  }
}
