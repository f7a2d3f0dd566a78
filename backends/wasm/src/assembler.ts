/** Writes instructions, and keeps the stack of open scopes so that a branch can name one instead of counting. */
import { bitsOf, type Op, Ty } from "zero-compiler/backend";
import { Bytes } from "./bytes.ts";
import { isWide, Opcode, opcodeOf } from "./opcodes.ts";

const NO_RESULT = 0x40;

/** How many scopes are open around this one. */
export type ControlDepth = number;

export class Assembler extends Bytes {
  private depth = 0;

  code(code: number): this {
    return code > 0xff ? this.byte(code >> 8).unsigned(code & 0xff) : this.byte(code);
  }

  op(op: Op, type: Ty): this {
    return this.code(opcodeOf(op, type));
  }

  /** An instruction with one index, such as a local's. */
  indexed(code: Opcode, index: number): this {
    return this.code(code).unsigned(index);
  }

  /** A load or store that promises no alignment. */
  access(op: Op, type: Ty, offset: number): this {
    return this.op(op, type).byte(0).unsigned(offset);
  }

  /** A scalar with these low bits. */
  constant(type: Ty, bits: bigint): this {
    if (type === Ty.F32) return this.code(Opcode.F32Const).littleEndian(bits, 4);
    if (type === Ty.F64) return this.code(Opcode.F64Const).littleEndian(bits, 8);
    if (isWide(type)) return this.code(Opcode.I64Const).signed(BigInt.asIntN(64, bits));
    return this.code(Opcode.I32Const).signed(BigInt.asIntN(32, BigInt.asUintN(bitsOf(type), bits)));
  }

  i32(value: number): this {
    return this.constant(Ty.I32, BigInt(value));
  }

  open(code: Opcode.Block | Opcode.Loop | Opcode.If): ControlDepth {
    this.code(code).byte(NO_RESULT);
    return this.depth++;
  }

  close(): this {
    this.depth--;
    return this.code(Opcode.End);
  }

  /** Runs what `body` writes if the value on the stack is not 0. */
  when(body: () => void): void {
    this.open(Opcode.If);
    body();
    this.close();
  }

  branch(code: Opcode.Br | Opcode.BrIf, scope: ControlDepth): this {
    return this.code(code).label(scope);
  }

  label(scope: ControlDepth): this {
    return this.unsigned(this.depth - 1 - scope);
  }
}
