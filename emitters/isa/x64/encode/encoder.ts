/** What x86-64's forms share as they write a function: operands, moves, and what is known of the flags. */

import { FunctionEncoder } from "../../../codegen/encoder.ts";
import type { MemoryOperand } from "../../../codegen/inst.ts";
import { CONSTANT, FIRST_SLOT, isRegister, type Move, type Operand, type Value } from "../../../codegen/ir.ts";
import type { RegisterClass } from "../../../codegen/registers.ts";
import { Label } from "../../../object/sections.ts";
import { Address, type Assembler, addressOf, type RegisterOrMemory } from "../assemble/assembler.ts";
import * as op from "../assemble/opcodes.ts";
import { NONE, R8, RAX, RSP, SCRATCH, XMM0 } from "../assemble/registers.ts";
import { GENERAL, sizeIn, VECTOR, WIDE, type X64Inst } from "../inst.ts";

export class Encoder extends FunctionEncoder<Assembler> {
  /** The zero and sign flags describe this register, at this size, while the text is still this long. */
  private flagsRegister = NONE;
  private flagsSize = 0;
  private flagsLength = 0;

  override run(...args: Parameters<FunctionEncoder<Assembler>["run"]>): void {
    this.asm.usesVex = this.unit.cpuOf(this.func) === "x86-64-v3";
    super.run(...args);
    this.asm.usesVex = false;
  }

  protected alignLoop(sparingly: boolean): Label {
    return this.asm.fitLines(sparingly ? 20 : 64);
  }

  protected startBlock(): void {
    this.flagsRegister = NONE;
  }

  /** Jumps forward, to where the caller binds the label. */
  skipIf(condition: op.Condition): Label {
    const label = new Label();
    this.asm.jump(label, condition);
    return label;
  }

  /** Jumps, if the condition holds, to code that is written later. */
  detour(condition: op.Condition, write: () => void): void {
    this.asm.jump(this.later(write), condition);
  }

  trapIf(condition: op.Condition, trap: Label): void {
    if (this.jumpsToTraps) this.asm.leap(trap, condition);
    else if (condition === op.Condition.Always) this.enterTrap(trap);
    else this.asm.jump(this.wayTo(trap), condition);
  }

  protected override jumpToTrap(trap: Label): void {
    this.asm.leap(trap, op.Condition.Always);
  }

  protected setLocation(location: number): void {
    this.asm.set(RAX, location);
  }

  protected callTrap(trap: Label): void {
    this.asm.call(trap);
    // Windows and gdb's `frame function` go by the return address itself, which must not be the next function's first.
    this.asm.plain(op.INT3);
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
  source({ memory, right, index }: X64Inst): RegisterOrMemory {
    if (memory === null) return this.operand(right as Operand);
    return addressIn(memory, right === null ? NONE : right.location, index === null ? NONE : index.location);
  }

  operand({ location, value }: Operand): RegisterOrMemory {
    if (location !== CONSTANT) return this.at(location);
    return addressOf(this.unit.literal(value.constant as bigint, value.registerClass.bytes));
  }

  private at(location: number): RegisterOrMemory {
    return location < FIRST_SLOT ? location : new Address(RSP, this.frame.spills[location - FIRST_SLOT].offset);
  }

  protected writeMoves(moves: readonly Move[], keepFlags: boolean): void {
    for (let index = 0; index < moves.length; index++) {
      const { from, to, value, swap } = moves[index];
      if (swap) this.asm.emit(op.XCHG, 8, to, from);
      else this.move(to, from, value, 8, keepFlags);
    }
  }

  /** Moves between any two locations. Into a general register, a `size` of 4 drops the upper half. */
  move(to: number, from: number, value: Value, size: number, keepFlags: boolean): void {
    if (to === from || to === CONSTANT) return;
    const { asm } = this;
    const { registerClass } = value;
    if (to < XMM0) {
      if (from !== CONSTANT) asm.emit(op.MOV, size, to, this.at(from));
      else if (typeof value.constant !== "bigint") asm.lea(to, addressIn(value.constant as MemoryOperand, NONE, NONE));
      else if (value.constant === 0n && !keepFlags) asm.emit(op.XOR, 4, to, to);
      else if (this.pushes(to, value.constant)) asm.plain(op.pushAndPop(to, Number(value.constant)));
      else asm.set(to, value.constant);
    } else if (to < FIRST_SLOT) {
      if (from === CONSTANT) this.loadSse(to, value);
      else if (isRegister(from)) asm.emit(op.MOVAPS, sizeIn(registerClass), to, from);
      else this.load(to, registerClass, this.at(from));
    } else if (from === CONSTANT && value.registerClass === GENERAL) this.storeConstant(to, value);
    else if (!isRegister(from)) {
      this.move(SCRATCH, from, value, size, keepFlags);
      this.move(to, SCRATCH, value, size, keepFlags);
    } else if (from < XMM0) asm.emit(op.STORE, 8, from, this.at(to));
    else asm.emit(registerClass.bytes > 8 ? op.MOVUPS_STORE : op.MOVSD_STORE, sizeIn(registerClass), from, this.at(to));
  }

  /** The shortest way to set a register is slow and moves the stack pointer, so it is only for the runtime. */
  private pushes(register: number, value: bigint): boolean {
    const { unit } = this;
    return register < R8 && value >= -128n && value < 128n && !unit.recordsUnwinding && unit.isRuntime(this.func);
  }

  private loadSse(to: number, { constant, registerClass }: Value): void {
    if (constant === 0n) this.asm.emit(op.XORPS, 4, to, to);
    else if (constant === -1n) this.asm.emit(op.PCMPEQ[2], sizeIn(registerClass), to, to);
    else this.load(to, registerClass, addressOf(this.unit.literal(constant as bigint, registerClass.bytes)));
  }

  /** The stack is aligned only to 16, which is too little for `vmovaps` of 256 bits. */
  private load(to: number, registerClass: RegisterClass, from: RegisterOrMemory): void {
    const opcode = registerClass === WIDE ? op.MOVUPS : registerClass === VECTOR ? op.MOVAPS : op.MOVSD;
    this.asm.emit(opcode, sizeIn(registerClass), to, from);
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

function addressIn({ anchor, scale, offset }: MemoryOperand, base: number, index: number): Address {
  if (anchor === null || anchor instanceof Label) return new Address(base, offset, index, scale, anchor);
  // Only a pointer far outside its object can wrap here, and none of those is ever followed.
  return new Address(RSP, (anchor.offset + offset) | 0, index, scale, null);
}
