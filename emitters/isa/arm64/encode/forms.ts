/** The forms. Most instructions are `plain`: selection has filled in every field but the registers. */
import type { FrameObject } from "../../../codegen/frame.ts";
import type { MemoryOperand } from "../../../codegen/inst.ts";
import { CONSTANT, type Operand } from "../../../codegen/ir.ts";
import type { CommonForms } from "../../../codegen/select/selector.ts";
import { type Label, Section } from "../../../object/sections.ts";
import * as neon from "../assemble/neon.ts";
import * as op from "../assemble/opcodes.ts";
import { SCRATCH, SP, ZR } from "../assemble/registers.ts";
import type { Arm64Inst } from "../inst.ts";
import type { Encoder } from "./encoder.ts";

/** The field of an absent operand stays as the opcode has it. */
export function registerOf(operand: Operand | null): number {
  return operand === null ? 0 : operand.location;
}

export function plain({ asm }: Encoder, { opcode, dst, left, right, index }: Arm64Inst): void {
  asm.emit(opcode, registerOf(dst), registerOf(left), registerOf(right), registerOf(index));
}

/** `dst = left + immediate` in 64 bits, which may become part of the access before it. */
export function advance({ asm }: Encoder, { dst, left, immediate }: Arm64Inst): void {
  asm.add(registerOf(dst), registerOf(left), immediate);
}

/** For an instruction that also reads its destination, which starts as `index`. */
export function accumulate(encoder: Encoder, { opcode, dst, left, right, index }: Arm64Inst): void {
  const { location, value } = index as Operand;
  encoder.move(registerOf(dst), location, value);
  encoder.asm.emit(opcode, registerOf(dst), registerOf(left), registerOf(right));
}

/** `dst = index ? left : right`, bit by bit. There is an instruction for whichever source `dst` already holds. */
export function blend(encoder: Encoder, { dst, left, right, index }: Arm64Inst): void {
  const [to, ones, zeros, mask] = [dst, left, right, index].map(registerOf);
  if (to === zeros) encoder.asm.emit(neon.BIT, to, ones, mask);
  else if (to === ones) encoder.asm.emit(neon.BIF, to, zeros, mask);
  else {
    encoder.move(to, mask, (index as Operand).value);
    encoder.asm.emit(neon.BSL, to, ones, zeros);
  }
}

/** A load into `dst`, or a store of `left`, or with neither of zero. */
export function access({ asm }: Encoder, { opcode, dst, left, right, index, memory }: Arm64Inst): void {
  const { anchor, scale, offset } = memory as MemoryOperand;
  const register = (dst ?? left)?.location ?? ZR;
  if (anchor !== null) asm.access(opcode, register, SP, (anchor as FrameObject).offset + offset);
  else if (index === null) asm.access(opcode, register, registerOf(right), offset);
  else asm.emit(op.withIndex(opcode, scale > 1), register, registerOf(right), index.location);
}

export function jump(encoder: Encoder): void {
  encoder.goTo(encoder.block.succs[0]);
}

/** The opcode is the branch to the first successor, and `left` what it tests. */
export function branch(encoder: Encoder, { opcode, left }: Arm64Inst): void {
  const { succs } = encoder.block;
  const taken = encoder.takenSuccessor();
  encoder.asm.branch(taken === 0 ? opcode : op.opposite(opcode), encoder.labelOf(succs[taken]), registerOf(left));
  encoder.goTo(succs[1 - taken]);
}

/** Likewise, to the trap `target`. */
export function trapIf(encoder: Encoder, { opcode, left, target }: Arm64Inst): void {
  encoder.asm.branch(opcode, encoder.wayTo(target as Label), registerOf(left));
}

function call({ asm, unit }: Encoder, inst: Arm64Inst): void {
  const target = inst.target as Label;
  if (target.section === Section.External && unit.platform.callsThroughSlots) {
    asm.loadFrom(op.LDR, SCRATCH, target);
    asm.emit(op.BLR, 0, SCRATCH);
  } else asm.call(target);
}

function systemCall({ asm }: Encoder): void {
  asm.emit(op.SVC);
}

export const COMMON_FORMS: CommonForms<Encoder> = {
  nothing() {},
  copy(encoder, { left, dst }) {
    const to = dst as Operand;
    encoder.move(to.location, left === null ? CONSTANT : left.location, (left ?? to).value);
  },
  trap(encoder, { target }) {
    encoder.enterTrap(target as Label);
  },
  leave({ asm, prologue, framed }) {
    if (framed) prologue.leave();
    asm.emit(op.RET);
  },
  variable: ({ asm }, { dst, target }) => asm.loadFrom(op.LDR, registerOf(dst), target as Label),
  call: ({ external }) => (external?.kind === "systemCall" ? systemCall : call),
};
