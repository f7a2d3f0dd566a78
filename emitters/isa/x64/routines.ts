/** The routines. A short `Copy` or `Fill` takes a few accesses that may overlap, and a long one `rep`. */

import type { Routine } from "../../codegen/isa.ts";
import { RegisterSet } from "../../codegen/registers.ts";
import { Label } from "../../object/sections.ts";
import { Address, type Assembler } from "./assemble/assembler.ts";
import * as op from "./assemble/opcodes.ts";
import { Condition } from "./assemble/opcodes.ts";
import { NONE, R8, RAX, RCX, RDI, RDX, RSI, XMM0 } from "./assemble/registers.ts";

/** From here on, the speed of `rep` makes up for its slow start. */
const REP_COPY_BYTES = 512;
const REP_FILL_BYTES = 1024;
const PAGE_BYTES = 4096;
/** `rep` copies ten times slower when its two addresses are this near, even on different pages. */
const NEAR_BYTES = 64;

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

/** Below 16 bytes. The lengths of words are as good as random, so one branch tells them apart, and accesses overlap. */
function copyShort(asm: Assembler): void {
  const [bytes, none] = [new Label(), new Label()];
  asm.apply(op.SUB_IMM, 8, RDX, 4);
  asm.jump(bytes, Condition.Below);
  // Four words: the first and the last, and from 8 bytes on, those next to them.
  asm.lea(RAX, new Address(RDX, 4));
  asm.apply(op.AND_IMM, 4, RAX, 8);
  asm.apply(op.SHR, 4, RAX, 1);
  asm.emit(op.MOV, 4, RCX, RDX);
  asm.emit(op.SUB, 4, RCX, RAX);
  const word = (base: number, at: number): Address => new Address(base, 0, [NONE, RAX, RCX, RDX][at]);
  for (let at = 0; at < 4; at++) asm.emit(op.MOVD_TO_SSE, 4, XMM0 + at, word(RSI, at));
  for (let at = 0; at < 4; at++) asm.emit(op.MOVD_FROM_SSE, 4, XMM0 + at, word(RDI, at));
  asm.plain(op.RET);

  // The first byte, the middle one and the last.
  asm.bind(bytes);
  asm.apply(op.ADD_IMM, 4, RDX, 4);
  asm.jump(none, Condition.Equal);
  asm.emit(op.MOVZX8, 4, RAX, new Address(RSI));
  asm.emit(op.MOVZX8, 4, RCX, tail(RSI, 1));
  asm.emit(op.MOV, 4, R8, RDX);
  asm.apply(op.SHR, 4, R8, 1);
  asm.emit(op.MOVZX8, 4, RSI, new Address(RSI, 0, R8));
  asm.emit(op.STORE, 1, RAX, new Address(RDI));
  asm.emit(op.STORE, 1, RSI, new Address(RDI, 0, R8));
  asm.emit(op.STORE, 1, RCX, tail(RDI, 1));
  asm.bind(none);
  asm.plain(op.RET);
}

/** (to, from, bytes) */
export const COPY: Routine<Assembler> = {
  name: "zero.copy",
  clobbers: RegisterSet.of(RAX, RCX, RDX, RSI, RDI, R8).union(new RegisterSet(0, 0b111111)),
  emit(asm) {
    const [short, outer, ends, backwards, repeated] = Array.from({ length: 5 }, () => new Label());
    const load = (xmm: number, from: Address): void => asm.emit(op.MOVUPS, 4, XMM0 + xmm, from);
    const store = (xmm: number, to: Address): void => asm.emit(op.MOVUPS_STORE, 4, XMM0 + xmm, to);
    const moveChunk = (): void => {
      for (const half of [0, 1]) load(4 + half, new Address(RSI, 16 * half, RCX));
      for (const half of [0, 1]) store(4 + half, new Address(RDI, 16 * half, RCX));
    };
    asm.apply(op.CMP_IMM, 8, RDX, 16);
    asm.jump(short, Condition.Below);
    // 32 bytes at each end are read first and written last, so the loops need not reach them exactly.
    load(0, new Address(RSI));
    load(1, tail(RSI, 16));
    asm.apply(op.CMP_IMM, 8, RDX, 32);
    asm.jump(outer, Condition.BelowOrEqual);
    load(2, new Address(RSI, 16));
    load(3, tail(RSI, 32));
    asm.apply(op.CMP_IMM, 8, RDX, 64);
    asm.jump(ends, Condition.BelowOrEqual);
    asm.emit(op.MOV, 8, RAX, RDI);
    asm.emit(op.SUB, 8, RAX, RSI);
    asm.emit(op.CMP, 8, RAX, RDX);
    asm.jump(backwards, Condition.Below);
    const forwards = new Label();
    asm.apply(op.CMP_IMM, 8, RDX, REP_COPY_BYTES);
    asm.jump(forwards, Condition.Below);
    asm.apply(op.ADD_IMM, 4, RAX, NEAR_BYTES);
    asm.apply(op.TEST_IMM, 4, RAX, PAGE_BYTES - 2 * NEAR_BYTES);
    asm.jump(repeated, Condition.NotEqual);

    // Each loop starts where its stores are aligned.
    asm.bind(forwards);
    asm.lea(RAX, new Address(RDX, -32));
    asm.emit(op.MOV, 4, RCX, RDI);
    asm.apply(op.NEG, 4, RCX);
    asm.apply(op.AND_IMM, 4, RCX, 31);
    const up = asm.bind();
    moveChunk();
    asm.apply(op.ADD_IMM, 8, RCX, 32);
    asm.emit(op.CMP, 8, RCX, RAX);
    asm.jump(up, Condition.Below);
    asm.jump(ends);

    asm.bind(backwards);
    asm.lea(RCX, tail(RDI, 32));
    asm.apply(op.AND_IMM, 8, RCX, -32);
    asm.emit(op.SUB, 8, RCX, RDI);
    const down = asm.bind();
    moveChunk();
    asm.apply(op.SUB_IMM, 8, RCX, 32);
    asm.jump(down, Condition.Above);
    asm.bind(ends);
    store(2, new Address(RDI, 16));
    store(3, tail(RDI, 32));
    asm.bind(outer);
    store(0, new Address(RDI));
    store(1, tail(RDI, 16));
    asm.plain(op.RET);

    asm.bind(repeated);
    asm.emit(op.MOV, 8, RCX, RDX);
    asm.plain(op.REP_MOVSB);
    asm.plain(op.RET);

    asm.bind(short);
    copyShort(asm);
  },
};

/** (to, byte, bytes) */
export const FILL: Routine<Assembler> = {
  name: "zero.fill",
  clobbers: RegisterSet.of(RAX, RCX, RDX, RDI, XMM0),
  emit(asm) {
    const [short, repeated] = [new Label(), new Label()];
    asm.emit(op.MOVZX8, 4, RAX, RSI);
    asm.apply(op.CMP_IMM, 8, RDX, REP_FILL_BYTES);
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

/** (address, word) */
export const EXCHANGE: Routine<Assembler> = {
  name: "zero.exchange",
  clobbers: RegisterSet.of(RAX),
  emit(asm) {
    asm.emit(op.MOV, 8, RAX, RSI);
    asm.emit(op.XCHG, 8, RAX, new Address(RDI));
    asm.plain(op.RET);
  },
};
