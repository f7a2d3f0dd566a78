/** A frame is the pushed registers and one subtraction from the stack pointer. There is no frame pointer. */
import type { Prologue } from "../../../codegen/encoder.ts";
import { type Frame, type FrameObject, STACK_ALIGNMENT } from "../../../codegen/frame.ts";
import { Bank, NO_REGISTERS, RegisterSet } from "../../../codegen/registers.ts";
import type { CompilationUnit } from "../../../codegen/unit.ts";
import { alignUp } from "../../../object/sections.ts";
import { Address, type Assembler } from "../assemble/assembler.ts";
import * as op from "../assemble/opcodes.ts";
import { Condition } from "../assemble/opcodes.ts";
import { R11, RBP, RSP } from "../assemble/registers.ts";

const WORD = 8;

export class X64Prologue implements Prologue {
  readonly bytes: number;
  readonly clobbers: RegisterSet;
  readonly depth: number;
  private readonly unit: CompilationUnit<Assembler>;
  private readonly pushed: number[];
  private readonly vectors: { readonly register: number; readonly slot: FrameObject }[];
  /** What it subtracts from the stack pointer, and how much of that it touches as it goes. */
  private readonly size: number;
  private readonly probed: number;
  /** Windows must be able to undo a prologue by its table, so there the stack pointer moves in one step. */
  private readonly probesAhead: boolean;
  /**
   * Whether it starts with `push rbp` and `mov rbp, rsp`, though `rbp` stays free for values. Stepping into any other
   * prologue, gdb stops before the parameters are stored.
   */
  private readonly isClassic: boolean;

  constructor(unit: CompilationUnit<Assembler>, frame: Frame, saved: RegisterSet) {
    this.unit = unit;
    const general = saved.list(Bank.General);
    this.isClassic = unit.profile.debugInfo && unit.platform.unwinding !== "windows";
    this.pushed = this.isClassic ? [RBP, ...general.filter((register) => register !== RBP)] : general;
    this.vectors = saved.list(Bank.Vector).map((register) => ({ register, slot: frame.add(16, 16) }));
    const end = frame.layOut();
    const above = WORD * (this.pushed.length + 1);
    this.size = alignUp(end, WORD);
    if (frame.aligned && (end > 0 || frame.calls) && (this.size + above) % STACK_ALIGNMENT !== 0) this.size += WORD;
    this.bytes = this.size + above;
    frame.incoming.offset = this.bytes;
    this.probed = this.size - (this.size % unit.platform.stackGuardBytes);
    this.probesAhead = unit.platform.unwinding === "windows";
    this.clobbers = this.probed > 0 ? RegisterSet.of(R11) : NO_REGISTERS;
    const probeSteps = this.probed > 0 && !this.probesAhead ? 1 : 0;
    this.depth = this.pushed.length + probeSteps + Math.sign(this.size) + this.vectors.length;
  }

  enter(): void {
    const { unit, size, probed } = this;
    const { asm } = unit;
    for (const register of this.pushed) {
      asm.push(register);
      unit.noteStep({ kind: "push", registers: [register], bytes: WORD });
      if (register === RBP && this.isClassic) asm.emit(op.MOV, 8, RBP, RSP);
    }
    if (probed > 0 && this.probesAhead) this.probeAhead(asm);
    else if (probed > 0) this.probe(asm);
    const rest = this.probesAhead ? size : size - probed;
    if (rest > 0) asm.apply(op.SUB_IMM, 8, RSP, rest);
    if (size > 0) unit.noteStep({ kind: "allocate", bytes: size });
    for (const { register, slot } of this.vectors) {
      asm.emit(op.MOVUPS_STORE, 4, register, new Address(RSP, slot.offset));
      unit.noteStep({ kind: "save", registers: [register], offset: slot.offset });
    }
  }

  /** Linux before 4.20 grows the stack only near the stack pointer, so that moves along. */
  private probe(asm: Assembler): void {
    asm.lea(R11, new Address(RSP, -this.probed));
    this.unit.noteStep({ kind: "probe", register: R11, bytes: this.probed });
    const again = asm.bind();
    asm.apply(op.SUB_IMM, 8, RSP, this.unit.platform.stackGuardBytes);
    asm.emit(op.TEST, 4, RSP, new Address(RSP));
    asm.emit(op.CMP, 8, RSP, R11);
    asm.jump(again, Condition.NotEqual);
  }

  private probeAhead(asm: Assembler): void {
    asm.emit(op.XOR, 4, R11, R11);
    const again = asm.bind();
    asm.apply(op.SUB_IMM, 8, R11, this.unit.platform.stackGuardBytes);
    asm.emit(op.TEST, 4, RSP, new Address(RSP, 0, R11));
    asm.apply(op.CMP_IMM, 8, R11, -this.probed);
    asm.jump(again, Condition.NotEqual);
  }

  leave(): void {
    const { unit, pushed } = this;
    const { asm } = unit;
    for (const { register, slot } of this.vectors) asm.emit(op.MOVUPS, 4, register, new Address(RSP, slot.offset));
    if (this.size > 0) asm.apply(op.ADD_IMM, 8, RSP, this.size);
    unit.noteDepth(pushed.length);
    for (let index = pushed.length - 1; index >= 0; index--) {
      asm.pop(pushed[index]);
      unit.noteDepth(index);
    }
  }
}
