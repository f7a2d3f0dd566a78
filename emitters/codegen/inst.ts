/** An instruction over virtual registers, with the fields that selection hands to encoding. */
import type { Location } from "../../src/backend/index.ts";
import { Label } from "../object/sections.ts";
import type { FrameObject } from "./frame.ts";
import { FIRST_SLOT, type MachineInst, type Move, type Operand, type Value } from "./ir.ts";
import { NO_REGISTERS, type RegisterSet } from "./registers.ts";

/** The condition that always holds, which follows the sixteen that a processor encodes. */
export const ALWAYS = 16;

/** `anchor + base + index * scale + offset`. One in the frame has no base. */
export class MemoryOperand {
  readonly anchor: FrameObject | Label | null;
  readonly base: Value | null;
  readonly index: Value | null;
  readonly scale: number;
  readonly offset: number;

  constructor(
    anchor: FrameObject | Label | null,
    base: Value | null,
    index: Value | null,
    scale: number,
    offset: number,
  ) {
    this.anchor = anchor;
    this.base = base;
    this.index = index;
    this.scale = scale;
    this.offset = offset;
  }

  plus(bytes: number): MemoryOperand {
    return new MemoryOperand(this.anchor, this.base, this.index, this.scale, this.offset + bytes);
  }
}

/** Writes an instruction's bytes once its operands have locations. It may take several real instructions. */
export type Form<Encoder> = (encoder: Encoder, inst: Instruction<Encoder>) => void;

export class Instruction<Encoder> implements MachineInst {
  readonly form: Form<Encoder>;
  readonly opcode: number;
  /** Of the operands, in bytes. */
  readonly size: number;
  readonly location: Location | null;
  operands: Operand | null;
  clobbers: RegisterSet;
  before: Move[] | null;
  after: Move[] | null;

  dst: Operand | null;
  /** The first source. */
  left: Operand | null;
  /** The second source, or the base of `memory`. */
  right: Operand | null;
  /** The third source, or the index of `memory`. */
  index: Operand | null;
  memory: MemoryOperand | null;
  immediate: number;
  condition: number;
  /** Whether it reads flags that were set before it, which no move in between may then change. */
  readsFlags: boolean;
  /** What it calls, or jumps to outside its function. */
  target: Label | null;

  constructor(form: Form<Encoder>, opcode: number, size: number, location: Location | null) {
    this.form = form;
    this.opcode = opcode;
    this.size = size;
    this.location = location;
    this.operands = null;
    this.clobbers = NO_REGISTERS;
    this.before = null;
    this.after = null;
    this.dst = null;
    this.left = null;
    this.right = null;
    this.index = null;
    this.memory = null;
    this.immediate = 0;
    this.condition = ALWAYS;
    this.readsFlags = false;
    this.target = null;
  }
}

/** Whether an allocated instruction, with its moves, needs its function's frame. */
export function usesFrame<Encoder>({ memory, operands, before, after }: Instruction<Encoder>): boolean {
  const inFrame = (where: unknown): boolean =>
    where instanceof MemoryOperand && where.anchor !== null && !(where.anchor instanceof Label);
  for (let operand = operands; operand !== null; operand = operand.next) {
    if (operand.location >= FIRST_SLOT || inFrame(operand.value.constant)) return true;
  }
  const moves = [...(before ?? []), ...(after ?? [])];
  return (
    inFrame(memory) || moves.some(({ from, to, value }) => Math.max(from, to) >= FIRST_SLOT || inFrame(value.constant))
  );
}
