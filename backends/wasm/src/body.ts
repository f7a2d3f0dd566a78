/** What the writers of one function's code share: the assembler, and how to get a value onto the operand stack. */
import {
  type DataObject,
  type Func,
  type Inst,
  Op,
  type TrapCode,
  type TrapLocations,
  Ty,
} from "zero-compiler/backend";
import type { Assembler } from "./assembler.ts";
import { Opcode } from "./opcodes.ts";

/** Where the rest of the module is. */
export interface Symbols {
  indexOf(func: Func): number;
  addressOf(data: DataObject): number;
  /** The function behind a `Call` or `Runtime`. */
  calleeOf(call: Inst): Func;
  readonly trapLocations: TrapLocations | undefined;
  /** The function that writes a trap's line. */
  reporterOf(trap: TrapCode): Func;
}

export interface Body {
  readonly code: Assembler;
  push(value: Inst): void;
  /** Pushes the low 32 bits of a pointer. */
  pushAddress(pointer: Inst): void;
  /** Pushes an address, and returns the offset that an access must add to reach `pointer + offset`. */
  pushBase(pointer: Inst, offset: number): number;
  trap(trap: TrapCode, at: Inst): void;
}

/** Pushes an integer with the sign extended through its value type. */
export function pushSigned(body: Body, value: Inst): void {
  const { code } = body;
  if (value.op === Op.Const && value.type > Ty.I1 && value.type < Ty.I32) code.i32(value.imm);
  else if (value.type === Ty.I1) {
    code.i32(0);
    body.push(value);
    code.op(Op.Sub, Ty.I32);
  } else {
    body.push(value);
    if (value.type < Ty.I32) code.code(value.type === Ty.I8 ? Opcode.I32Extend8S : Opcode.I32Extend16S);
  }
}

export function pushOperands(body: Body, { args }: Inst): void {
  for (const arg of args) body.push(arg);
}
