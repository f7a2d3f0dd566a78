/**
 * The common forms. Machine IR has three addresses where x86 has two, so a form first brings its left source into the
 * destination. Selection keeps the right source out of that register unless the operation commutes. A VEX form has
 * all three.
 */

import { CONSTANT, isRegister, type Operand } from "../../../codegen/ir.ts";
import type { CommonForms } from "../../../codegen/select/selector.ts";
import type { Label } from "../../../object/sections.ts";
import { Section } from "../../../object/sections.ts";
import { Address, addressOf, type RegisterOrMemory } from "../assemble/assembler.ts";
import * as op from "../assemble/opcodes.ts";
import { Condition } from "../assemble/opcodes.ts";
import { NONE, RBP, SCRATCH, XMM0 } from "../assemble/registers.ts";
import type { X64Inst } from "../inst.ts";
import type { Encoder } from "./encoder.ts";

export function registerOf(operand: Operand | null): number {
  return (operand as Operand).location;
}

function reads(rm: RegisterOrMemory, register: number): boolean {
  return typeof rm === "number" ? rm === register : rm.base === register || rm.index === register;
}

/** Returns the destination, which now holds the left source. */
function bringLeft(encoder: Encoder, inst: X64Inst): number {
  const dst = registerOf(inst.dst);
  const { location, value } = inst.left as Operand;
  if (dst !== location) encoder.move(dst, location, value, Math.max(inst.size, 4), inst.readsFlags);
  return dst;
}

/** `dst = left`, which is also how a constant is defined. */
function copy(encoder: Encoder, inst: X64Inst): void {
  const { left } = inst;
  const dst = inst.dst as Operand;
  encoder.move(dst.location, left === null ? CONSTANT : left.location, (left ?? dst).value, 8, false);
}

/** `dst = opcode right` */
export function unary(encoder: Encoder, inst: X64Inst): void {
  const dst = registerOf(inst.dst);
  const source = encoder.source(inst);
  const { asm } = encoder;
  const merges = (inst.opcode & op.MERGES) !== 0;
  if (merges && asm.usesVex && typeof source === "number" && source >= XMM0) {
    asm.vex(inst.opcode, inst.size, dst, source, source);
    return;
  }
  if (merges && source !== dst) asm.emit(op.XORPS, 4, dst, dst);
  asm.emit(inst.opcode, inst.size, dst, source, inst.immediate);
}

/** `dst = left opcode right`, in a VEX form. With a `/digit` there is no `left`. */
export function ternary(encoder: Encoder, inst: X64Inst): void {
  const dst = registerOf(inst.dst);
  let left = inst.left === null ? dst : inst.left.location;
  let source = encoder.source(inst);
  if (!isRegister(left)) {
    const swaps = (inst.opcode & op.COMMUTES) !== 0 && typeof source === "number";
    if (!swaps) encoder.move(SCRATCH, left, (inst.left as Operand).value, 8, true);
    left = swaps ? (source as number) : SCRATCH;
    if (swaps) source = encoder.operand(inst.left as Operand);
  }
  encoder.asm.vex(inst.opcode, inst.size, dst, left, source, inst.immediate);
}

/** `dst = index ? right : left`, in each lane. */
export function blend(encoder: Encoder, { opcode, size, dst, left, right, index }: X64Inst): void {
  const source = encoder.operand(right as Operand);
  encoder.asm.vex(opcode, size, registerOf(dst), registerOf(left), source, registerOf(index) << 4);
}

/** `dst = opcode right`, for a count of bits, which many processors make wait for its destination. */
export function count(encoder: Encoder, inst: X64Inst): void {
  const dst = registerOf(inst.dst);
  const source = encoder.source(inst);
  if (!reads(source, dst)) encoder.asm.emit(op.XOR, 4, dst, dst);
  encoder.asm.emit(inst.opcode, inst.size, dst, source);
}

/** `dst = opcode left`, where the destination is the `r/m` operand. */
export function extract(encoder: Encoder, inst: X64Inst): void {
  encoder.asm.emit(inst.opcode, inst.size, registerOf(inst.left), registerOf(inst.dst), inst.immediate);
}

/** `dst = left opcode right` */
export function binary(encoder: Encoder, inst: X64Inst): void {
  const { asm } = encoder;
  const { opcode, size } = inst;
  const dst = registerOf(inst.dst);
  const left = registerOf(inst.left);
  let source = encoder.source(inst);
  if (dst !== left) {
    if (reads(source, dst)) {
      if (source !== dst) asm.emit(op.MOV, size, dst, source);
      source = encoder.operand(inst.left as Operand);
    } else if (opcode === op.ADD && isRegister(left) && typeof source === "number") {
      // As a base, `rbp` and `r13` need an offset, which makes `lea` slower.
      asm.emit(op.LEA, size, dst, (left & 7) === RBP ? new Address(source, 0, left) : new Address(left, 0, source));
      return;
    } else bringLeft(encoder, inst);
  }
  asm.emit(opcode, size, dst, source, inst.immediate);
  if (dst < XMM0 && opcode !== op.IMUL) encoder.noteFlags(dst, size);
}

/** `dst = opcode left`, by an instruction that changes its one operand. */
export function modify(encoder: Encoder, inst: X64Inst): void {
  const { asm } = encoder;
  const { opcode, size, immediate } = inst;
  const dst = registerOf(inst.dst);
  const left = registerOf(inst.left);
  if (dst !== left && isRegister(left)) {
    const doubles = opcode === op.SHL && immediate === 1;
    if (doubles || opcode === op.ADD_IMM) {
      asm.emit(op.LEA, size, dst, doubles ? new Address(left, 0, left) : new Address(left, immediate));
      return;
    }
  }
  bringLeft(encoder, inst);
  if (opcode === op.ADD_IMM && (immediate === 1 || immediate === -1))
    asm.apply(immediate > 0 ? op.INC : op.DEC, size, dst);
  else if (opcode === op.SHL && immediate === 1) asm.emit(op.ADD, size, dst, dst);
  else asm.apply(opcode, size, dst, immediate);
  if ((opcode & op.SHORTENS) !== 0) encoder.noteFlags(dst, size);
}

/** `dst = opcode right`, by a bit scan, which leaves `left` there if it finds no bit. */
export function scan(encoder: Encoder, inst: X64Inst): void {
  encoder.asm.emit(inst.opcode, inst.size, bringLeft(encoder, inst), encoder.source(inst));
}

export function byteSwap(encoder: Encoder, inst: X64Inst): void {
  encoder.asm.bswap(inst.size, bringLeft(encoder, inst));
}

/** `opcode left, right` for its effect on memory, flags or fixed registers. There may be no left. */
export function effect(encoder: Encoder, inst: X64Inst): void {
  encoder.asm.emit(
    inst.opcode,
    inst.size,
    inst.left === null ? 0 : inst.left.location,
    encoder.source(inst),
    inst.immediate,
  );
}

/** An `effect` that sets the flags for the next instruction. */
export function compare(encoder: Encoder, inst: X64Inst): void {
  const { asm, next } = encoder;
  const source = encoder.source(inst);
  const left = inst.left === null ? NONE : inst.left.location;
  const withZero = inst.opcode === op.CMP_IMM && inst.immediate === 0 && typeof source === "number";
  if (withZero && inst.condition !== Condition.Always && encoder.flagsDescribe(source, inst.size)) return;
  if (next?.form === setCondition && registerOf(next.dst) !== left && !reads(source, registerOf(next.dst))) {
    asm.emit(op.XOR, 4, registerOf(next.dst), registerOf(next.dst));
    next.immediate = CLEARED;
  }
  if (withZero) asm.emit(op.TEST, inst.size, source, source);
  else asm.emit(inst.opcode, inst.size, left, source, inst.immediate);
}

/** Marks a `setCondition` whose destination was cleared before the comparison, which spares it a false dependency. */
const CLEARED = 1;

/** `dst = condition ? 1 : 0` */
export function setCondition({ asm }: Encoder, inst: X64Inst): void {
  const dst = registerOf(inst.dst);
  asm.apply(op.setcc(inst.condition), 4, dst);
  if (inst.immediate !== CLEARED) asm.emit(op.MOVZX8, 4, dst, dst);
}

/** `dst = condition ? right : left`. SSE has no conditional move, so there it jumps over one. */
export function choose(encoder: Encoder, inst: X64Inst): void {
  const { asm } = encoder;
  const dst = registerOf(inst.dst);
  const flipped = dst === registerOf(inst.right);
  const other = (flipped ? inst.left : inst.right) as Operand;
  const condition = flipped ? inst.condition ^ 1 : inst.condition;
  if (!flipped) bringLeft(encoder, inst);
  if (dst < XMM0) asm.emit(op.cmov(condition), inst.size, dst, encoder.operand(other));
  else {
    const skip = encoder.skipIf(condition ^ 1);
    encoder.move(dst, other.location, other.value, 8, true);
    asm.bind(skip);
  }
}

export function trap(encoder: Encoder, inst: X64Inst): void {
  encoder.trapIf(inst.condition, inst.target as Label);
}

/** Marks a call or a return that the upper halves of the vector registers must be cleared for. */
export const CLEARS_UPPER = 1;

export function call({ asm, unit }: Encoder, inst: X64Inst): void {
  if (inst.immediate === CLEARS_UPPER) asm.plain(op.VZEROUPPER);
  const target = inst.target as Label;
  const indirect = target.section === Section.External && unit.platform.callsThroughSlots;
  if (indirect) asm.apply(op.CALL_INDIRECT, 4, addressOf(target));
  else asm.call(target);
}

function systemCall({ asm }: Encoder): void {
  asm.plain(op.SYSCALL);
}

export function jump(encoder: Encoder): void {
  encoder.goTo(encoder.block.succs[0]);
}

/** To the first successor if the condition holds. */
export function branch(encoder: Encoder, { condition }: X64Inst): void {
  const { succs } = encoder.block;
  const taken = encoder.takenSuccessor();
  encoder.asm.jump(encoder.labelOf(succs[taken]), condition ^ taken);
  encoder.goTo(succs[1 - taken]);
}

export const COMMON_FORMS: CommonForms<Encoder> = {
  nothing() {},
  copy,
  trap,
  leave({ asm, prologue, framed }, { immediate }) {
    if (immediate === CLEARS_UPPER) asm.plain(op.VZEROUPPER);
    if (framed) prologue.leave();
    asm.plain(op.RET);
  },
  variable: ({ asm }, { dst, target }) => asm.emit(op.MOV, 8, registerOf(dst), addressOf(target as Label)),
  call: ({ external }) => (external?.kind === "systemCall" ? systemCall : call),
};
