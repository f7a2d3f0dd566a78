/** An x86-64 instruction over virtual registers. */
import type { Location } from "../../src/backend/index.ts";
import {
  FIRST_SLOT,
  type MachineInst,
  type Move,
  type Operand,
  type RegisterClass,
  type Value,
} from "../machine/ir.ts";
import { Condition, type Opcode } from "./assemble/opcodes.ts";
import { GENERAL_REGISTERS, SSE_REGISTERS } from "./assemble/registers.ts";
import { Label } from "./assemble/sections.ts";
import type { Encoder } from "./encode/encoder.ts";
import type { FrameObject } from "./frame.ts";

export const GENERAL: RegisterClass = { registers: GENERAL_REGISTERS, bytes: 8 };
export const FLOAT: RegisterClass = { registers: SSE_REGISTERS, bytes: 8 };
export const VECTOR: RegisterClass = { registers: SSE_REGISTERS, bytes: 16 };

/** `anchor + base + index * scale + offset`. One in the frame has no base. */
export class Place {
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

  plus(bytes: number): Place {
    return new Place(this.anchor, this.base, this.index, this.scale, this.offset + bytes);
  }
}

/** What can stand in the `r/m` field. A value may be read from its spill slot, or a constant from memory. */
export type Source = Value | Place;

/** Writes an instruction's bytes once its operands have locations. It may take several real instructions. */
export type Form = (encoder: Encoder, inst: X64Inst) => void;

export class X64Inst implements MachineInst {
  readonly form: Form;
  readonly opcode: Opcode;
  /** Of the operands, in bytes. */
  readonly size: number;
  readonly location: Location | null;
  operands: Operand | null;
  clobbers: number;
  before: Move[] | null;
  after: Move[] | null;

  dst: Operand | null;
  /** The first source. If there is a `dst`, the two would like to share a register. */
  left: Operand | null;
  /** The second source, or the base of `place`. */
  right: Operand | null;
  index: Operand | null;
  place: Place | null;
  immediate: number;
  condition: Condition;
  /** Whether it reads flags that were set before it, which no move in between may then change. */
  readsFlags: boolean;
  /** What it calls, or jumps to outside its function. */
  target: Label | null;

  constructor(form: Form, opcode: Opcode, size: number, location: Location | null) {
    this.form = form;
    this.opcode = opcode;
    this.size = size;
    this.location = location;
    this.operands = null;
    this.clobbers = 0;
    this.before = null;
    this.after = null;
    this.dst = null;
    this.left = null;
    this.right = null;
    this.index = null;
    this.place = null;
    this.immediate = 0;
    this.condition = Condition.Always;
    this.readsFlags = false;
    this.target = null;
  }
}

/** Whether an allocated instruction, with its moves, needs its function's frame. */
export function usesFrame({ place, operands, before, after }: X64Inst): boolean {
  const inFrame = (where: unknown): boolean =>
    where instanceof Place && where.anchor !== null && !(where.anchor instanceof Label);
  for (let operand = operands; operand !== null; operand = operand.next) {
    if (operand.location >= FIRST_SLOT || inFrame(operand.value.constant)) return true;
  }
  const moves = [...(before ?? []), ...(after ?? [])];
  return (
    inFrame(place) || moves.some(({ from, to, value }) => Math.max(from, to) >= FIRST_SLOT || inFrame(value.constant))
  );
}
