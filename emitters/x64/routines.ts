/** `Copy` and `Fill` of any size. Short ones take two accesses that may overlap, and long ones `rep`. */
import { Address, type Assembler } from "./assemble/assembler.ts";
import * as op from "./assemble/opcodes.ts";
import { Condition } from "./assemble/opcodes.ts";
import { RAX, RCX, RDI, RDX, RSI, setOf, XMM0 } from "./assemble/registers.ts";
import { Label } from "./assemble/sections.ts";
import type { Routine } from "./unit.ts";

const XMM1 = XMM0 + 1;
const XMM2 = XMM0 + 2;
/** From here on, the speed of `rep` makes up for its slow start. */
const REP_BYTES = 512;

/** The last `size` of the `rdx` bytes at `base`. */
function tail(base: number, size: number): Address {
  return new Address(base, -size, RDX);
}

/** Handles every count below 16, by calling `write` with the widest size that fits, and returns. */
function shortCounts(asm: Assembler, write: (size: number) => void): void {
  for (const size of [8, 4, 2, 1]) {
    const shorter = new Label();
    asm.apply(op.CMP_IMM, 4, RDX, size);
    asm.jump(shorter, Condition.Below);
    write(size);
    if (size > 1) asm.plain(op.RET);
    asm.bind(shorter);
  }
  asm.plain(op.RET);
}

/** (to, from, bytes) */
export const COPY: Routine = {
  name: "zero.copy",
  clobbers: setOf(RAX, RCX, RDX, RSI, RDI, XMM0, XMM1, XMM2),
  emit(asm) {
    const [short, ends, backwards, repeated] = [new Label(), new Label(), new Label(), new Label()];
    const moveChunk = (): void => {
      asm.emit(op.MOVUPS, 4, XMM2, new Address(RSI, 0, RCX));
      asm.emit(op.MOVUPS_STORE, 4, XMM2, new Address(RDI, 0, RCX));
    };
    asm.apply(op.CMP_IMM, 8, RDX, 16);
    asm.jump(short, Condition.Below);
    // Both ends are read first and written last, so the loops need not reach them exactly.
    asm.emit(op.MOVUPS, 4, XMM0, new Address(RSI));
    asm.emit(op.MOVUPS, 4, XMM1, tail(RSI, 16));
    asm.apply(op.CMP_IMM, 8, RDX, 32);
    asm.jump(ends, Condition.BelowOrEqual);
    asm.emit(op.MOV, 8, RAX, RDI);
    asm.emit(op.SUB, 8, RAX, RSI);
    asm.emit(op.CMP, 8, RAX, RDX);
    asm.jump(backwards, Condition.Below);
    // `rep` crawls when the source is only just ahead.
    asm.apply(op.CMP_IMM, 8, RAX, -64);
    const near = new Label();
    asm.jump(near, Condition.Above);
    asm.apply(op.CMP_IMM, 8, RDX, REP_BYTES);
    asm.jump(repeated, Condition.AboveOrEqual);
    asm.bind(near);
    asm.lea(RAX, new Address(RDX, -16));
    asm.set(RCX, 16);
    const up = asm.bind();
    moveChunk();
    asm.apply(op.ADD_IMM, 8, RCX, 16);
    asm.emit(op.CMP, 8, RCX, RAX);
    asm.jump(up, Condition.Below);
    asm.jump(ends);

    asm.bind(backwards);
    asm.lea(RCX, new Address(RDX, -32));
    const down = asm.bind();
    moveChunk();
    asm.apply(op.SUB_IMM, 8, RCX, 16);
    asm.jump(down, Condition.Above);
    asm.bind(ends);
    asm.emit(op.MOVUPS_STORE, 4, XMM0, new Address(RDI));
    asm.emit(op.MOVUPS_STORE, 4, XMM1, tail(RDI, 16));
    asm.plain(op.RET);

    asm.bind(repeated);
    asm.emit(op.MOV, 8, RCX, RDX);
    asm.plain(op.REP_MOVSB);
    asm.plain(op.RET);

    asm.bind(short);
    shortCounts(asm, (size) => {
      asm.emit(op.MOV, size, RAX, new Address(RSI));
      if (size > 1) asm.emit(op.MOV, size, RCX, tail(RSI, size));
      asm.emit(op.STORE, size, RAX, new Address(RDI));
      if (size > 1) asm.emit(op.STORE, size, RCX, tail(RDI, size));
    });
  },
};

/** (to, byte, bytes) */
export const FILL: Routine = {
  name: "zero.fill",
  clobbers: setOf(RAX, RCX, RDX, RDI, XMM0),
  emit(asm) {
    const [short, repeated] = [new Label(), new Label()];
    asm.emit(op.MOVZX8, 4, RAX, RSI);
    asm.apply(op.CMP_IMM, 8, RDX, REP_BYTES);
    asm.jump(repeated, Condition.AboveOrEqual);
    asm.set(RCX, 0x0101010101010101n);
    asm.emit(op.IMUL, 8, RAX, RCX);
    asm.apply(op.CMP_IMM, 4, RDX, 16);
    asm.jump(short, Condition.Below);
    asm.emit(op.MOVD_TO_SSE, 4, XMM0, RAX);
    asm.emit(op.PSHUFD, 4, XMM0, XMM0, 0);
    const again = asm.bind();
    asm.emit(op.MOVUPS_STORE, 4, XMM0, tail(RDI, 16));
    asm.apply(op.SUB_IMM, 4, RDX, 16);
    asm.apply(op.CMP_IMM, 4, RDX, 16);
    asm.jump(again, Condition.Above);
    asm.emit(op.MOVUPS_STORE, 4, XMM0, new Address(RDI));
    asm.plain(op.RET);

    asm.bind(repeated);
    asm.emit(op.MOV, 8, RCX, RDX);
    asm.plain(op.REP_STOSB);
    asm.plain(op.RET);

    asm.bind(short);
    shortCounts(asm, (size) => {
      asm.emit(op.STORE, size, RAX, new Address(RDI));
      if (size > 1) asm.emit(op.STORE, size, RAX, tail(RDI, size));
    });
  },
};
