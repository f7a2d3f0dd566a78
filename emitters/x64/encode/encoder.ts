/** Writes one allocated function: its blocks in order, with the moves that the allocator put between instructions. */
import type { Func, Location } from "../../../src/backend/index.ts";
import {
  CONSTANT,
  FIRST_SLOT,
  isRegister,
  type MachineBlock,
  type Move,
  type Operand,
  type Value,
} from "../../machine/ir.ts";
import { Address, type Assembler, addressOf, type RegisterOrMemory } from "../assemble/assembler.ts";
import * as op from "../assemble/opcodes.ts";
import { NONE, RAX, RSP, SCRATCH, XMM0 } from "../assemble/registers.ts";
import { Label } from "../assemble/sections.ts";
import type { Frame } from "../frame.ts";
import { GENERAL, type Place, VECTOR, type X64Inst } from "../inst.ts";
import type { Procedure, Unit } from "../unit.ts";

/** Code that is seldom run, and so is written after the last block. */
interface Detour {
  readonly start: Label;
  readonly location: Location | null;
  readonly write: () => void;
}

export class Encoder {
  readonly unit: Unit;
  readonly asm: Assembler;
  readonly frame: Frame;
  /** Whether to spend bytes on speed. */
  private readonly tuned: boolean;
  block: MachineBlock;
  /** Whether the frame is set up in this block. */
  framed = true;
  /** The block that this one falls into. */
  following: MachineBlock | null = null;
  /** The next instruction of the block, unless a move comes first. */
  next: X64Inst | null = null;
  /** The zero and sign flags describe this register, at this size, while the text is still this long. */
  private flagsRegister = NONE;
  private flagsSize = 0;
  private flagsLength = 0;
  private readonly procedure: Procedure;
  private readonly order: MachineBlock[];
  /** By block index. */
  private readonly labels: Label[];
  private readonly detours: Detour[] = [];
  private location: Location | null = null;

  constructor(unit: Unit, procedure: Procedure, frame: Frame, order: MachineBlock[], blockCount: number) {
    this.unit = unit;
    this.asm = unit.asm;
    this.frame = frame;
    this.tuned = unit.tunes(procedure.func as Func);
    this.procedure = procedure;
    this.order = order;
    this.block = order[0];
    this.labels = new Array(blockCount);
  }

  /** `prologue` is the block that sets up the frame, unless that is done on entry. */
  run(prologue: MachineBlock | null): void {
    const { asm, unit } = this;
    const order = this.order.filter((block) => this.needsCode(block));
    this.noteLocation(this.procedure.func?.location ?? null);
    if (prologue === null) this.frame.enter(unit);
    this.location = null;
    let loopEnd: Label | null = null;
    for (let index = 0; index < order.length; index++) {
      const block = order[index];
      this.block = block;
      this.following = index + 1 < order.length ? order[index + 1] : null;
      const { loop } = block;
      const inner = this.tuned && loop?.innermost === true;
      if (inner && loopEnd === null) loopEnd = asm.fitLines();
      asm.bind(this.labels[block.index]);
      if (block === prologue) this.frame.enter(unit);
      this.framed = prologue === null || !block.frameless;
      this.flagsRegister = NONE;
      this.writeBlock(block.insts as X64Inst[]);
      if (loopEnd !== null && this.following?.loop !== loop) {
        asm.bind(loopEnd);
        loopEnd = null;
      }
    }
    for (const { start, location, write } of this.detours) {
      asm.bind(start);
      this.noteLocation(location);
      write();
    }
  }

  /** A block that only traps is not written: jumps to it go to the trap itself. */
  private needsCode(block: MachineBlock): boolean {
    const { target } = block.insts[0] as X64Inst;
    const onlyTraps = block.insts.length === 1 && target !== null && block.index > 0 && !this.unit.profile.debugInfo;
    this.labels[block.index] = onlyTraps ? target : new Label();
    return !onlyTraps;
  }

  private writeBlock(insts: X64Inst[]): void {
    const { debugInfo } = this.unit.profile;
    for (let index = 0; index < insts.length; index++) {
      const inst = insts[index];
      const next = index + 1 < insts.length ? insts[index + 1] : null;
      if (debugInfo) this.noteLocation(inst.location);
      if (inst.before !== null) this.writeMoves(inst.before, inst.readsFlags);
      this.next = inst.after === null && next?.before === null ? next : null;
      inst.form(this, inst);
      if (inst.after !== null) this.writeMoves(inst.after, next?.readsFlags === true);
    }
  }

  private noteLocation(location: Location | null): void {
    if (location === null || location === this.location || !this.unit.profile.debugInfo) return;
    this.location = location;
    this.procedure.lines.push({ at: this.asm.bind(), location });
  }

  labelOf(block: MachineBlock): Label {
    return this.labels[block.index];
  }

  /** Continues at a successor. */
  goTo(block: MachineBlock): void {
    if (block !== this.following) this.asm.jump(this.labels[block.index]);
  }

  /** Jumps forward, to where the caller binds the label. */
  skipIf(condition: op.Condition): Label {
    const label = new Label();
    this.asm.jump(label, condition);
    return label;
  }

  /** Jumps, if the condition holds, to code that is written later. */
  detour(condition: op.Condition, write: () => void): void {
    this.detours.push({ start: this.skipIf(condition), location: this.location, write });
  }

  /** A debugger needs a return address to tell where a trap came from. */
  trapIf(condition: op.Condition, trap: Label): void {
    if (!this.unit.profile.debugInfo) this.asm.leap(trap, condition);
    else if (condition === op.Condition.Always) this.asm.call(trap);
    else this.detour(condition, () => this.asm.call(trap));
  }

  noteFlags(register: number, size: number): void {
    this.flagsRegister = register;
    this.flagsSize = size;
    this.flagsLength = this.asm.length;
  }

  flagsDescribe(rm: RegisterOrMemory, size: number): boolean {
    return this.flagsRegister === rm && this.flagsSize === size && this.flagsLength === this.asm.length;
  }

  /** The instruction's second source. */
  source({ place, right, index }: X64Inst): RegisterOrMemory {
    if (place === null) return this.operand(right as Operand);
    return addressIn(place, right === null ? NONE : right.location, index === null ? NONE : index.location);
  }

  operand({ location, value }: Operand): RegisterOrMemory {
    if (location !== CONSTANT) return this.at(location);
    return addressOf(this.unit.literal(value.constant as bigint, value.registerClass.bytes));
  }

  private at(location: number): RegisterOrMemory {
    return location < FIRST_SLOT ? location : new Address(RSP, this.frame.spills[location - FIRST_SLOT].offset);
  }

  private writeMoves(moves: Move[], keepFlags: boolean): void {
    for (let index = 0; index < moves.length; index++) {
      const { from, to, value, swap } = moves[index];
      if (!swap) this.move(to, from, value, 8, keepFlags);
      else if (to < XMM0) this.asm.emit(op.XCHG, 8, to, from);
      else {
        this.asm.emit(op.MOVAPS, 4, SCRATCH, to);
        this.asm.emit(op.MOVAPS, 4, to, from);
        this.asm.emit(op.MOVAPS, 4, from, SCRATCH);
      }
    }
  }

  /** Moves between any two locations. Into a general register, a `size` of 4 drops the upper half. */
  move(to: number, from: number, value: Value, size: number, keepFlags: boolean): void {
    if (to === from || to === CONSTANT) return;
    const { asm } = this;
    const vector = value.registerClass === VECTOR;
    if (to < XMM0) {
      if (from !== CONSTANT) asm.emit(op.MOV, size, to, this.at(from));
      else if (typeof value.constant !== "bigint") asm.lea(to, addressIn(value.constant as Place, NONE, NONE));
      else if (value.constant === 0n && !keepFlags) asm.emit(op.XOR, 4, to, to);
      else asm.set(to, value.constant);
    } else if (to < FIRST_SLOT) {
      if (from === CONSTANT) this.loadSse(to, value);
      else asm.emit(isRegister(from) || vector ? op.MOVAPS : op.MOVSD, 4, to, this.at(from));
    } else if (from === CONSTANT && value.registerClass === GENERAL) this.storeConstant(to, value);
    else if (!isRegister(from)) {
      this.move(SCRATCH, from, value, size, keepFlags);
      this.move(to, SCRATCH, value, size, keepFlags);
    } else if (from < XMM0) asm.emit(op.STORE, 8, from, this.at(to));
    else asm.emit(vector ? op.MOVUPS_STORE : op.MOVSD_STORE, 4, from, this.at(to));
  }

  private loadSse(to: number, { constant, registerClass }: Value): void {
    if (constant === 0n) this.asm.emit(op.XORPS, 4, to, to);
    else if (constant === -1n) this.asm.emit(op.PCMPEQ[2], 4, to, to);
    else {
      const literal = this.unit.literal(constant as bigint, registerClass.bytes);
      this.asm.emit(registerClass === VECTOR ? op.MOVAPS : op.MOVSD, 4, to, addressOf(literal));
    }
  }

  private storeConstant(slot: number, value: Value): void {
    const { constant } = value;
    if (typeof constant === "bigint" && constant === BigInt.asIntN(32, constant)) {
      this.asm.apply(op.MOV_IMM, 8, this.at(slot), Number(constant));
      return;
    }
    this.asm.emit(op.MOVD_TO_SSE, 8, SCRATCH, RAX);
    this.move(RAX, CONSTANT, value, 8, true);
    this.move(slot, RAX, value, 8, true);
    this.asm.emit(op.MOVD_FROM_SSE, 8, SCRATCH, RAX);
  }
}

function addressIn({ anchor, scale, offset }: Place, base: number, index: number): Address {
  if (anchor === null || anchor instanceof Label) return new Address(base, offset, index, scale, anchor);
  // Only a pointer far outside its object can wrap here, and none of those is ever followed.
  return new Address(RSP, (anchor.offset + offset) | 0, index, scale, null);
}
