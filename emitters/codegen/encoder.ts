/** Writes one allocated function: its blocks in order, with the moves that the allocator put between instructions. */
import type { Func, Location } from "../../src/backend/index.ts";
import type { LineRow } from "../object/code.ts";
import { Label } from "../object/sections.ts";
import type { Frame } from "./frame.ts";
import type { Instruction } from "./inst.ts";
import type { MachineBlock, Move } from "./ir.ts";
import type { TextSection } from "./isa.ts";
import type { RegisterSet } from "./registers.ts";
import type { CompilationUnit } from "./unit.ts";

/** An instruction set's way to set up a frame that is laid out, and to take it down. */
export interface Prologue {
  /** All that a call of the function takes of the stack. */
  readonly bytes: number;
  /** The registers that it changes. */
  readonly clobbers: RegisterSet;
  /** How many steps it tells unwinders of. */
  readonly depth: number;
  enter(): void;
  leave(): void;
}

/** Code that is seldom run, and so is written after the last block. */
interface Detour {
  readonly start: Label;
  readonly location: Location | null;
  readonly origin: Location | null;
  readonly framed: boolean;
  readonly write: () => void;
}

export abstract class FunctionEncoder<Asm extends TextSection> {
  readonly unit: CompilationUnit<Asm>;
  readonly asm: Asm;
  readonly frame: Frame;
  readonly prologue: Prologue;
  /** Whether to spend bytes on speed. */
  protected readonly tuned: boolean;
  block!: MachineBlock;
  /** Whether the frame is set up in this block. */
  framed = true;
  /** The block that this one falls into. */
  following: MachineBlock | null = null;
  /** The next instruction of the block, unless a move comes first. */
  next: Instruction<this> | null = null;
  protected readonly func: Func;
  private lines: LineRow[] | null = null;
  /** By block index. */
  private labels: Label[] = [];
  private readonly detours: Detour[] = [];
  private readonly trapCalls = new Map<Label, Label>();
  /** That of the last row of `lines`, and that of the instruction being written. */
  private location: Location | null = null;
  private origin: Location | null = null;

  constructor(unit: CompilationUnit<Asm>, func: Func, frame: Frame, prologue: Prologue) {
    this.unit = unit;
    this.asm = unit.asm;
    this.func = func;
    this.frame = frame;
    this.prologue = prologue;
    this.tuned = unit.tunes(func);
  }

  protected abstract writeMoves(moves: readonly Move[], keepFlags: boolean): void;
  /**
   * Pads before an innermost loop, `sparingly` if the padding is run through and the loop, having branches, may soon
   * end. It may return a label, to be bound at the loop's end.
   */
  protected abstract alignLoop(sparingly: boolean): Label | null;
  /** Forgets what it knew of the flags. */
  protected abstract startBlock(): void;
  protected abstract callTrap(trap: Label): void;
  /** Puts a trap's location where `writeDeath` expects it. */
  protected abstract setLocation(location: number): void;

  /** `deferred` is the block that sets up the frame, unless that is done on entry. */
  run(blocks: MachineBlock[], blockCount: number, deferred: MachineBlock | null, lines: LineRow[]): void {
    const { asm, unit, prologue } = this;
    // A debugger steps over the runtime, which has no lines.
    this.lines = unit.profile.debugInfo && !unit.isRuntime(this.func) ? lines : null;
    this.labels = new Array(blockCount);
    const order = blocks.filter((block) => this.needsCode(block));
    this.noteLocation(this.func.location);
    if (deferred === null) prologue.enter();
    this.location = null;
    let loopEnd: Label | null = null;
    for (let index = 0; index < order.length; index++) {
      const block = order[index];
      this.block = block;
      this.following = index + 1 < order.length ? order[index + 1] : null;
      const { loop } = block;
      if (this.tuned && loop?.innermost === true && loopEnd === null)
        loopEnd = this.alignLoop(loop.header !== loop.last && order[index - 1]?.succs.includes(block) === true);
      asm.bind(this.labels[block.index]);
      this.framed = deferred === null || !block.frameless;
      unit.noteDepth(this.framed && block !== deferred ? prologue.depth : 0);
      if (block === deferred) prologue.enter();
      this.startBlock();
      this.writeBlock(block.insts as Instruction<this>[]);
      if (loopEnd !== null && this.following?.loop !== loop) {
        asm.bind(loopEnd);
        loopEnd = null;
      }
    }
    for (const { start, location, origin, framed, write } of this.detours) {
      asm.bind(start);
      unit.noteDepth(framed ? prologue.depth : 0);
      this.noteLocation(location);
      this.origin = origin;
      write();
    }
  }

  /** A block that only traps is not written: jumps to it go to the trap itself. */
  private needsCode(block: MachineBlock): boolean {
    const { target } = block.insts[0] as Instruction<this>;
    const onlyTraps = block.insts.length === 1 && target !== null && block.index > 0 && this.jumpsToTraps;
    this.labels[block.index] = onlyTraps ? target : new Label();
    return !onlyTraps;
  }

  private writeBlock(insts: Instruction<this>[]): void {
    for (let index = 0; index < insts.length; index++) {
      const inst = insts[index];
      const next = index + 1 < insts.length ? insts[index + 1] : null;
      if (this.lines !== null) this.noteLocation(inst.location);
      this.origin = inst.location;
      if (inst.before !== null) this.writeMoves(inst.before, inst.readsFlags);
      this.next = inst.after === null && next?.before === null ? next : null;
      inst.form(this, inst);
      if (inst.after !== null) this.writeMoves(inst.after, next?.readsFlags === true);
    }
  }

  private noteLocation(location: Location | null): void {
    if (location === null || location === this.location || this.lines === null) return;
    this.location = location;
    this.lines.push({ at: this.asm.bind(), location });
  }

  labelOf(block: MachineBlock): Label {
    return this.labels[block.index];
  }

  /** Continues at a successor. */
  goTo(block: MachineBlock): void {
    if (block !== this.following) this.asm.jump(this.labels[block.index]);
  }

  /** Which of a branch's two successors to jump to. The other follows, or is the less likely. */
  takenSuccessor(): number {
    const { following } = this;
    const { succs } = this.block;
    return succs[0] === following || (succs[1] !== following && succs[1].frequency > succs[0].frequency) ? 1 : 0;
  }

  /** The label of code that is written after the last block. */
  later(write: () => void): Label {
    const start = new Label();
    this.detours.push({ start, location: this.location, origin: this.origin, framed: this.framed, write });
    return start;
  }

  /** Whether a trap needs nothing of the code that ends in it. */
  protected get jumpsToTraps(): boolean {
    return !this.unit.callsTraps && this.unit.trapLocations === null;
  }

  /** Where to jump to end in a trap. With lines or locations, each check has a way of its own. */
  wayTo(trap: Label): Label {
    if (this.jumpsToTraps) return trap;
    const label = this.trapCalls.get(trap) ?? this.later(() => this.enterTrap(trap));
    if (this.lines === null && this.unit.trapLocations === null) this.trapCalls.set(trap, label);
    return label;
  }

  enterTrap(trap: Label): void {
    const { trapLocations, callsTraps } = this.unit;
    if (trapLocations !== null) this.setLocation(trapLocations.of(this.origin));
    if (callsTraps) this.callTrap(trap);
    else this.jumpToTrap(trap);
  }

  protected jumpToTrap(trap: Label): void {
    this.asm.jump(trap);
  }
}
