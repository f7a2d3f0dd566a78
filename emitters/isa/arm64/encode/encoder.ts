/** What AArch64's forms share as they write a function: moves, constants and the frame. No move changes the flags. */
import { FunctionEncoder } from "../../../codegen/encoder.ts";
import type { MemoryOperand } from "../../../codegen/inst.ts";
import { CONSTANT, FIRST_SLOT, isRegister, type Move, type Value } from "../../../codegen/ir.ts";
import { Bank } from "../../../codegen/registers.ts";
import { Label } from "../../../object/sections.ts";
import type { Assembler } from "../assemble/assembler.ts";
import * as neon from "../assemble/neon.ts";
import * as op from "../assemble/opcodes.ts";
import { SP, X2, ZR } from "../assemble/registers.ts";
import { GENERAL, VECTOR } from "../inst.ts";

export class Encoder extends FunctionEncoder<Assembler> {
  /** Instructions have one size, and the cores fetch across lines well enough. */
  protected alignLoop(): null {
    return null;
  }

  protected startBlock(): void {}

  protected setLocation(location: number): void {
    this.asm.set(X2, location);
  }

  protected callTrap(trap: Label): void {
    this.asm.call(trap);
    // Windows and gdb's `frame function` go by the return address itself, which must not be the next function's first.
    this.asm.emit(op.UDF);
  }

  protected writeMoves(moves: readonly Move[]): void {
    for (let index = 0; index < moves.length; index++)
      this.move(moves[index].to, moves[index].from, moves[index].value);
  }

  /** Moves between any two locations. */
  move(to: number, from: number, value: Value): void {
    if (to === from || to === CONSTANT) return;
    const { asm } = this;
    const { bank, scratch } = value.registerClass;
    if (!isRegister(to)) {
      const isZero = from === CONSTANT && value.constant === 0n && bank === Bank.General;
      const source = isRegister(from) ? from : isZero ? ZR : scratch;
      if (source === scratch) this.move(scratch, from, value);
      this.spill(false, source, to, value);
    } else if (from === CONSTANT) this.materialize(to, value);
    else if (!isRegister(from)) this.spill(true, to, from, value);
    else if (bank === Bank.General) asm.move(to, from);
    else asm.emit(neon.ORR, to, from, from);
  }

  private spill(loads: boolean, register: number, slot: number, { registerClass: { bank, bytes } }: Value): void {
    this.asm.access(
      op.access(bytes, loads, bank === Bank.Vector),
      register,
      SP,
      this.frame.spills[slot - FIRST_SLOT].offset,
    );
  }

  private materialize(to: number, { constant, registerClass }: Value): void {
    const { asm } = this;
    if (typeof constant !== "bigint") {
      const { anchor, offset } = constant as MemoryOperand;
      if (!(anchor instanceof Label)) asm.add(to, SP, (anchor?.offset ?? 0) + offset);
      else {
        asm.address(to, anchor);
        if (offset !== 0) asm.add(to, to, offset);
      }
    } else if (registerClass === GENERAL) asm.set(to, constant);
    else {
      const short = registerClass === VECTOR ? vectorNumber(constant) : floatNumber(BigInt.asUintN(64, constant));
      const { bytes } = registerClass;
      if (short !== null) asm.emit(short, to);
      else asm.loadFrom(op.access(bytes, true, true), to, this.unit.literal(constant, bytes));
    }
  }
}

function vectorNumber(bits: bigint): op.Opcode | null {
  const low = BigInt.asUintN(64, bits);
  return low === BigInt.asUintN(64, bits >> 64n) ? neon.moveNumber(low) : null;
}

/** A single has its bits in the low half, and `fmov` clears the rest. */
function floatNumber(bits: bigint): op.Opcode | null {
  return neon.moveNumber(bits) ?? op.fmovNumber(bits, bits >> 32n !== 0n);
}
