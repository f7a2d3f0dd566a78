/**
 * A function's stack frame. From the stack pointer up: the arguments of its calls, its spill slots and variables with
 * the smallest first, the registers that it saves, and the return address. There is no frame pointer.
 */
import { firstRegister } from "../machine/ir.ts";
import { Address, type Assembler } from "./assemble/assembler.ts";
import { ADD_IMM, CMP, Condition, SUB_IMM, TEST } from "./assemble/opcodes.ts";
import { R11, RSP } from "./assemble/registers.ts";
import { alignUp } from "./assemble/sections.ts";
import type { Unit } from "./unit.ts";

const WORD = 8;
const STACK_ALIGNMENT = 16;

export class FrameObject {
  readonly size: number;
  readonly align: number;
  /** From the stack pointer, once the frame is laid out. */
  offset = 0;

  constructor(size: number, align: number) {
    this.size = size;
    this.align = align;
  }
}

export class Frame {
  /** The arguments and results that registers have no room for: those of its calls, and its own. */
  readonly outgoing = new FrameObject(0, WORD);
  readonly incoming = new FrameObject(0, WORD);
  outgoingBytes = 0;
  /** Whether it needs the stack aligned as System V says, for itself or for a callee. */
  aligned = false;

  calls = false;
  spills: FrameObject[] = [];
  private readonly objects: FrameObject[] = [];
  private readonly saved: number[] = [];
  /** What the prologue subtracts from the stack pointer. */
  private size = 0;

  add(size: number, align: number): FrameObject {
    const object = new FrameObject(size, align);
    this.objects.push(object);
    return object;
  }

  /** With the return address. */
  get bytes(): number {
    return this.size + WORD * (this.saved.length + 1);
  }

  get empty(): boolean {
    return this.bytes === WORD;
  }

  layOut(spillSlots: number[], saved: number): void {
    this.spills = spillSlots.map((bytes) => this.add(bytes, bytes));
    for (let left = saved; left !== 0; left &= left - 1) this.saved.push(firstRegister(left));
    let end = this.outgoingBytes;
    for (const object of this.objects.sort((one, other) => one.size - other.size)) {
      object.offset = alignUp(end, object.align);
      end = object.offset + object.size;
      if (object.align === STACK_ALIGNMENT) this.aligned = true;
    }
    this.size = alignUp(end, WORD);
    if (this.aligned && (end > 0 || this.calls) && this.bytes % STACK_ALIGNMENT !== 0) this.size += WORD;
    this.incoming.offset = this.bytes;
  }

  /** The registers that the prologue changes. It needs one to touch the pages of a large frame in turn. */
  clobbers({ platform }: Unit): number {
    return this.size >= platform.stackGuardBytes ? 1 << R11 : 0;
  }

  enter(unit: Unit): void {
    const { asm } = unit;
    const { saved } = this;
    for (let index = 0; index < saved.length; index++) {
      asm.push(saved[index]);
      this.notePushed(unit, index + 1);
    }
    const rest = this.size % unit.platform.stackGuardBytes;
    if (this.size > rest) this.probe(asm, unit, this.size - rest);
    if (rest > 0) asm.apply(SUB_IMM, 8, RSP, rest);
    if (this.size > 0) this.noteWhole(unit);
  }

  private probe(asm: Assembler, unit: Unit, bytes: number): void {
    asm.lea(R11, new Address(RSP, -bytes));
    unit.noteFrame(this.bytes - this.size + bytes, this.saved, R11);
    const again = asm.bind();
    asm.apply(SUB_IMM, 8, RSP, unit.platform.stackGuardBytes);
    asm.emit(TEST, 4, RSP, new Address(RSP));
    asm.emit(CMP, 8, RSP, R11);
    asm.jump(again, Condition.NotEqual);
  }

  leave(unit: Unit): void {
    const { asm } = unit;
    if (this.size > 0) {
      asm.apply(ADD_IMM, 8, RSP, this.size);
      this.notePushed(unit, this.saved.length);
    }
    for (let index = this.saved.length - 1; index >= 0; index--) {
      asm.pop(this.saved[index]);
      this.notePushed(unit, index);
    }
  }

  /** Tells the unwinder that the code from here on has the whole frame. */
  noteWhole(unit: Unit): void {
    unit.noteFrame(this.bytes, this.saved);
  }

  private notePushed(unit: Unit, count: number): void {
    if (unit.profile.debugInfo) unit.noteFrame(WORD * (count + 1), this.saved.slice(0, count));
  }
}
