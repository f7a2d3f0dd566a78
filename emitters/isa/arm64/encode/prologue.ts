/**
 * A frame that suits Linux, macOS and Windows alike. The stack pointer is always a multiple of 16, and nothing is kept
 * below it. A leaf that saves no register only lowers it. Any other function has a frame record:
 *
 *     incoming arguments
 *     saved registers
 *     x29 and x30              <- x29
 *     the objects of `Frame`   <- sp
 */
import type { Prologue } from "../../../codegen/encoder.ts";
import { type Frame, STACK_ALIGNMENT } from "../../../codegen/frame.ts";
import { Bank, bankOf, NO_REGISTERS, type RegisterSet } from "../../../codegen/registers.ts";
import type { CompilationUnit } from "../../../codegen/unit.ts";
import { alignUp } from "../../../object/sections.ts";
import type { Assembler } from "../assemble/assembler.ts";
import * as op from "../assemble/opcodes.ts";
import { FP, LR, SCRATCH, SP, ZR } from "../assemble/registers.ts";

const WORD = 8;
/** The most that one instruction subtracts. */
const MAX_LEAF_BYTES = 4080;
/** So few probes are written out. */
const UNROLLED_PROBES = 3;

interface Save {
  readonly registers: readonly number[];
  readonly offset: number;
}

/** Pushes the frame record, in `bytes` of which it takes the lowest 16. */
export function pushRecord(unit: CompilationUnit<Assembler>, bytes: number): void {
  unit.asm.emit(op.pair(op.STR, -bytes, op.Indexing.Before) as op.Opcode, FP, SP, 0, LR);
  unit.noteStep({ kind: "push", registers: [FP, LR], bytes });
}

export function anchorRecord(unit: CompilationUnit<Assembler>): void {
  unit.asm.add(FP, SP, 0);
  unit.noteStep({ kind: "anchor", register: FP });
}

export class Arm64Prologue implements Prologue {
  readonly bytes: number;
  readonly clobbers = NO_REGISTERS;
  readonly depth: number;
  private readonly unit: CompilationUnit<Assembler>;
  private readonly saves: Save[] = [];
  /** The bytes of the record with the saved registers, or 0 for none, and those below. */
  private readonly record: number;
  private readonly size: number;
  /** So much may be left untouched, by this function and again by its caller, without passing the guard. */
  private readonly unprobed: number;

  constructor(unit: CompilationUnit<Assembler>, frame: Frame, saved: RegisterSet) {
    this.unit = unit;
    this.size = alignUp(frame.layOut(), STACK_ALIGNMENT);
    this.unprobed = unit.platform.stackGuardBytes / 4;
    let end = 2 * WORD;
    for (const bank of [Bank.General, Bank.Vector]) {
      for (const left = saved.list(bank); left.length > 0; ) {
        // Windows has unwind codes only for a pair of consecutive registers.
        const pairs = unit.platform.unwinding !== "windows" || left[1] === left[0] + 1;
        const registers = left.splice(0, pairs ? 2 : 1);
        this.saves.push({ registers, offset: end });
        end += WORD * registers.length;
      }
    }
    const calls = frame.calls || (frame.traps && unit.callsTraps);
    const isLeaf = !calls && this.saves.length === 0 && this.size <= Math.min(MAX_LEAF_BYTES, this.unprobed);
    this.record = isLeaf ? 0 : alignUp(end, STACK_ALIGNMENT);
    this.bytes = this.record + this.size;
    this.depth = isLeaf ? Math.sign(this.size) : this.saves.length + 2;
    frame.incoming.offset = this.bytes;
  }

  enter(): void {
    const { unit, size } = this;
    if (this.record > 0) {
      pushRecord(unit, this.record);
      for (const save of this.saves) {
        this.transfer(save, false);
        unit.noteStep({ kind: "save", ...save });
      }
      anchorRecord(unit);
      this.lower(unit.asm);
    } else if (size > 0) {
      unit.asm.add(SP, SP, -size);
      unit.noteStep({ kind: "allocate", bytes: size });
    }
  }

  /** A large frame is touched as it grows, so that it faults instead of passing the guard. */
  private lower(asm: Assembler): void {
    const interval = 2 * this.unprobed;
    const count = Math.floor(this.size / interval);
    const rest = this.size % interval;
    const step = (bytes: number): void => {
      asm.add(SP, SP, -bytes);
      if (bytes > this.unprobed) asm.emit(op.withOffset(op.STR, 0) as op.Opcode, ZR, SP);
    };
    if (count > UNROLLED_PROBES) {
      asm.set(SCRATCH, count);
      const again = asm.bind();
      step(interval);
      asm.add(SCRATCH, SCRATCH, -1);
      asm.branch(op.opposite(op.CBZ), again, SCRATCH);
    } else for (let done = 0; done < count; done++) step(interval);
    if (rest > 0) step(rest);
  }

  leave(): void {
    const { unit, saves, size } = this;
    const { asm } = unit;
    if (this.record > 0) {
      // To Windows, an epilogue is the prologue's mirror.
      if (size > 0 || unit.platform.unwinding === "windows") asm.add(SP, FP, 0);
      for (let index = saves.length - 1; index >= 0; index--) {
        unit.noteDepth(index + 2);
        this.transfer(saves[index], true);
      }
      unit.noteDepth(1);
      asm.emit(op.pair(op.LDR, this.record, op.Indexing.After) as op.Opcode, FP, SP, 0, LR);
    } else if (size > 0) asm.add(SP, SP, size);
    unit.noteDepth(0);
  }

  private transfer({ registers: [first, second], offset }: Save, loads: boolean): void {
    const single = op.access(WORD, loads, bankOf(first) === Bank.Vector);
    const opcode = second === undefined ? op.withOffset(single, offset) : op.pair(single, offset);
    this.unit.asm.emit(opcode as op.Opcode, first, SP, 0, second ?? 0);
  }
}
