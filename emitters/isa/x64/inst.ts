/** The shared machine instruction, as x86-64 uses it. */
import type { Form as AnyForm, Instruction, MemoryOperand } from "../../codegen/inst.ts";
import type { Value } from "../../codegen/ir.ts";
import { Bank, bitOf, NO_REGISTER, type RegisterClass } from "../../codegen/registers.ts";
import { RSP, SCRATCH } from "./assemble/registers.ts";
import type { Encoder } from "./encode/encoder.ts";

export const GENERAL: RegisterClass = {
  bank: Bank.General,
  mask: 0xffff & ~bitOf(RSP),
  bytes: 8,
  scratch: NO_REGISTER,
};
export const FLOAT: RegisterClass = { bank: Bank.Vector, mask: 0xffff & ~bitOf(SCRATCH), bytes: 8, scratch: SCRATCH };
export const VECTOR: RegisterClass = { ...FLOAT, bytes: 16 };
export const WIDE: RegisterClass = { ...FLOAT, bytes: 32 };

/** The assembler's operand size for an instruction that takes `size` unless it works on 256 bits. */
export function sizeIn(registerClass: RegisterClass, size = 4): number {
  return registerClass === WIDE ? 32 : size;
}

/** What can stand in the `r/m` field. A value may be read from its spill slot, or a constant from memory. */
export type Source = Value | MemoryOperand;

export type X64Inst = Instruction<Encoder>;
export type Form = AnyForm<Encoder>;
