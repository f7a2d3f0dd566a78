/** Registers are numbered as they are encoded, with the SSE registers after the general ones. Sets are bit masks. */
export const RAX = 0;
export const RCX = 1;
export const RDX = 2;
export const RBX = 3;
export const RSP = 4;
export const RBP = 5;
export const RSI = 6;
export const RDI = 7;
export const R8 = 8;
export const R9 = 9;
export const R10 = 10;
export const R11 = 11;
export const XMM0 = 16;
/** Never allocated: it carries moves from memory to memory, and breaks cycles. */
export const SCRATCH = 31;
export const NONE = -1;

export function setOf(...registers: number[]): number {
  return registers.reduce((set, register) => set | (1 << register), 0);
}

export const GENERAL_REGISTERS = 0xffff & ~(1 << RSP);
export const SSE_REGISTERS = 0x7fff << XMM0;
/** `rbx`, `rbp` and `r12` to `r15`. */
export const CALLEE_SAVED = setOf(RBX, RBP) | 0xf000;
export const CALLER_SAVED = (GENERAL_REGISTERS & ~CALLEE_SAVED) | SSE_REGISTERS;
