/** Encodes instructions into one text section. It knows nothing of MIR or of object formats. */

import { Label, type Relocation, RelocationKind, Section, type SectionContents } from "../../../object/sections.ts";
import { LINE_BYTES, landing, relax, SpanDependent, writeInt32, writeRelaxed } from "./branches.ts";
import {
  BYTE_SOURCE,
  Condition,
  DIGIT_SHIFT,
  ESCAPED,
  ESCAPED_3A,
  ESCAPED_38,
  HAS_DIGIT,
  IMM,
  IMM8,
  LEA,
  MOV_IMM,
  ONLY_VEX,
  type Opcode,
  PREFIX_SHIFT,
  PREFIXES,
  SHORTENS,
  SSE,
  UNARY,
  VEX_W,
} from "./opcodes.ts";
import { NONE, RBP, RSP } from "./registers.ts";

/**
 * `label + base + index * scale + offset`. With a label alone it is relative to `rip`, and otherwise absolute.
 * An external label stands for its slot in the import table.
 */
export class Address {
  readonly base: number;
  readonly offset: number;
  readonly index: number;
  readonly scale: number;
  readonly label: Label | null;

  constructor(base: number, offset = 0, index = NONE, scale = 1, label: Label | null = null) {
    this.base = base;
    this.offset = offset;
    this.index = index;
    this.scale = scale;
    this.label = label;
  }
}

export function addressOf(label: Label, offset = 0): Address {
  return new Address(NONE, offset, NONE, 1, label);
}

/** What the `r/m` field names. */
export type RegisterOrMemory = number | Address;

interface Fixup extends Relocation {
  readonly spans: number;
}

const REX = 0x40;
const REX_W = 0x48;
const LONGEST_INSTRUCTION = 15;

export function fitsInt8(value: number): boolean {
  return value >= -128 && value < 128;
}

export class Assembler {
  /** Whether addresses fit in 32 bits and are known at link time. */
  readonly absolute: boolean;
  /** How many bytes of fixed size there are so far. */
  length = 0;
  /** Whether SSE instructions are written in their VEX forms. */
  usesVex = false;
  private bytes = new Uint8Array(4096);
  private readonly spans: SpanDependent[] = [];
  private readonly fixups: Fixup[] = [];
  private readonly labels: Label[] = [];
  /** By target, then by condition: where the last `leap` is. */
  private readonly relays = new Map<Label, Label[]>();
  private alignment = 1;

  constructor(absolute: boolean) {
    this.absolute = absolute;
  }

  /** `size` is that of the operands in bytes. SSE instructions take 4, 8 for a 64-bit general operand, or 32. */
  emit(opcode: Opcode, size: number, reg: number, rm: RegisterOrMemory, immediate = 0): void {
    if ((opcode & (this.usesVex ? SSE | ONLY_VEX : ONLY_VEX)) !== 0) {
      this.vex(opcode, size, reg, (opcode & HAS_DIGIT) === 0 ? reg : (rm as number), rm, immediate);
      return;
    }
    const bytes = this.reserve();
    let at = this.length;
    const named = (opcode & HAS_DIGIT) === 0;
    const field = named ? reg : (opcode >> DIGIT_SHIFT) & 7;
    let rex = (size === 8 ? REX_W : 0) | ((field & 8) >> 1);
    // Without a REX prefix, byte registers 4 to 7 would be `ah` to `bh`.
    if (size === 1 && named && reg >= 4) rex |= REX;
    if (typeof rm === "number") {
      rex |= (rm & 8) >> 3;
      if (rm >= 4 && (size === 1 || (opcode & BYTE_SOURCE) !== 0)) rex |= REX;
    } else rex |= (rm.base >= 8 ? 1 : 0) | (rm.index >= 8 ? 2 : 0);
    let primary = size === 1 ? opcode & 0xfe : opcode & 0xff;
    let immediateBytes = (opcode & IMM8) !== 0 ? 1 : (opcode & IMM) !== 0 ? Math.min(size, 4) : 0;
    if ((opcode & SHORTENS) !== 0 && size > 1 && fitsInt8(immediate)) {
      primary |= 2;
      immediateBytes = 1;
    }
    const prefix = size === 2 ? 0x66 : PREFIXES[(opcode >> PREFIX_SHIFT) & 3];
    if (prefix !== 0) bytes[at++] = prefix;
    if (rex !== 0) bytes[at++] = REX | rex;
    if ((opcode & ESCAPED) !== 0) bytes[at++] = 0x0f;
    if ((opcode & (ESCAPED_38 | ESCAPED_3A)) !== 0) bytes[at++] = (opcode & ESCAPED_38) !== 0 ? 0x38 : 0x3a;
    bytes[at++] = primary;
    this.length = at;
    this.operands(field, rm, immediate, immediateBytes);
  }

  /** `reg = left opcode rm`, with a VEX prefix. An instruction with a `/digit` writes `left` instead. */
  vex(opcode: Opcode, size: number, reg: number, left: number, rm: RegisterOrMemory, immediate = 0): void {
    const bytes = this.reserve();
    let at = this.length;
    const field = (opcode & HAS_DIGIT) === 0 ? reg : (opcode >> DIGIT_SHIFT) & 7;
    const map = (opcode & ESCAPED_38) !== 0 ? 2 : (opcode & ESCAPED_3A) !== 0 ? 3 : 1;
    const w = size === 8 || (opcode & VEX_W) !== 0 ? 0x80 : 0;
    // R, X, B and the extra register are stored inverted.
    const r = (~field & 8) << 4;
    const xb =
      typeof rm === "number" ? 0x40 | ((~rm & 8) << 2) : (rm.index >= 8 ? 0 : 0x40) | (rm.base >= 8 ? 0 : 0x20);
    const extra = (opcode & UNARY) === 0 ? ~left & 15 : 15;
    const rest = (extra << 3) | (size === 32 ? 4 : 0) | ((opcode >> PREFIX_SHIFT) & 3);
    const isShort = map === 1 && w === 0 && xb === 0x60;
    bytes[at++] = isShort ? 0xc5 : 0xc4;
    if (!isShort) bytes[at++] = r | xb | map;
    bytes[at++] = (isShort ? r : w) | rest;
    bytes[at++] = opcode;
    this.length = at;
    this.operands(field, rm, immediate, (opcode & IMM8) !== 0 ? 1 : 0);
  }

  private operands(field: number, rm: RegisterOrMemory, immediate: number, immediateBytes: number): void {
    if (typeof rm === "number") this.bytes[this.length++] = 0xc0 | ((field & 7) << 3) | (rm & 7);
    else this.memory((field & 7) << 3, rm, immediateBytes);
    if (immediateBytes !== 0) this.integer(immediate, immediateBytes);
  }

  /** An instruction with a `/digit`. */
  apply(opcode: Opcode, size: number, rm: RegisterOrMemory, immediate = 0): void {
    this.emit(opcode, size, 0, rm, immediate);
  }

  private memory(field: number, { base, offset, index, scale, label }: Address, immediateBytes: number): void {
    const { bytes } = this;
    if (base === NONE && index === NONE && label !== null) {
      bytes[this.length++] = field | RBP;
      const kind = label.section === Section.External ? RelocationKind.SlotRelative : RelocationKind.Relative;
      this.refer(kind, label, offset - 4 - immediateBytes);
      return;
    }
    let offsetBytes = 4;
    if (base !== NONE && label === null && fitsInt8(offset)) offsetBytes = offset === 0 && (base & 7) !== RBP ? 0 : 1;
    const mod = base === NONE || offsetBytes === 0 ? 0 : offsetBytes === 1 ? 0x40 : 0x80;
    if (index === NONE && base !== NONE && (base & 7) !== RSP) bytes[this.length++] = mod | field | (base & 7);
    else {
      const scaled = index === NONE ? RSP << 3 : ((31 - Math.clz32(scale)) << 6) | ((index & 7) << 3);
      bytes[this.length++] = mod | field | RSP;
      bytes[this.length++] = scaled | (base === NONE ? RBP : base & 7);
    }
    if (label === null) this.integer(offset, offsetBytes);
    else this.refer(RelocationKind.Absolute32, label, offset);
  }

  /** An instruction with its register in the opcode's low bits. */
  private short(opcode: number, wide: boolean, register: number): void {
    const bytes = this.reserve();
    if (wide || register >= 8) bytes[this.length++] = (wide ? REX_W : REX) | (register >> 3);
    if ((opcode & ESCAPED) !== 0) bytes[this.length++] = 0x0f;
    bytes[this.length++] = opcode | (register & 7);
  }

  push(register: number): void {
    this.short(0x50, false, register);
  }

  pop(register: number): void {
    this.short(0x58, false, register);
  }

  bswap(size: number, register: number): void {
    this.short(ESCAPED | 0xc8, size === 8, register);
  }

  /** Sets a register to the low 64 bits of a number, and leaves the flags alone. */
  set(register: number, value: number | bigint): void {
    if (value < -0x80000000 || value > 0xffffffff) {
      this.short(0xb8, true, register);
      this.integer(Number(BigInt(value) & 0xffffffffn), 4);
      this.integer(Number(BigInt(value) >> 32n), 4);
    } else if (value < 0) this.apply(MOV_IMM, 8, register, Number(value));
    else {
      this.short(0xb8, false, register);
      this.integer(Number(value), 4);
    }
  }

  lea(register: number, address: Address): void {
    if (
      this.absolute &&
      address.label !== null &&
      address.base === NONE &&
      address.index === NONE &&
      address.offset >= 0
    ) {
      this.short(0xb8, false, register);
      this.refer(RelocationKind.Absolute32, address.label, address.offset);
    } else this.emit(LEA, 8, register, address);
  }

  /** An instruction with no operands, as its bytes. */
  plain(encoding: readonly number[]): void {
    const bytes = this.reserve();
    for (let index = 0; index < encoding.length; index++) bytes[this.length++] = encoding[index];
  }

  call(target: Label): void {
    this.reserve()[this.length++] = 0xe8;
    this.refer(RelocationKind.Relative, target, -4);
  }

  jump(target: Label, condition: Condition = Condition.Always): void {
    this.spans.push(new SpanDependent(this.length, target, condition, 0, null));
  }

  /** A jump that is seldom taken. To be short, it may go by way of the last one with the same target and condition. */
  leap(target: Label, condition: Condition): void {
    const span = new SpanDependent(this.length, target, condition, 0, null);
    const relays = this.relays.get(target) ?? [];
    this.relays.set(target, relays);
    span.relay = relays[condition] ?? null;
    relays[condition] = this.bind();
    this.spans.push(span);
  }

  align(boundary: number): void {
    this.alignment = Math.max(this.alignment, boundary);
    this.spans.push(new SpanDependent(this.length, null, Condition.Always, boundary, null));
  }

  /**
   * Pads by `most` bytes or fewer, so that a short loop from here on spans the fewest cache lines. The caller binds its
   * end.
   */
  fitLines(most: number): Label {
    const end = new Label();
    this.alignment = LINE_BYTES;
    this.spans.push(new SpanDependent(this.length, null, Condition.Always, most, end));
    return end;
  }

  bind(label: Label = new Label()): Label {
    label.offset = this.length;
    label.spans = this.spans.length;
    this.labels.push(label);
    return label;
  }

  private refer(kind: RelocationKind, target: Label, addend: number): void {
    this.fixups.push({ offset: this.length, kind, target, addend, spans: this.spans.length });
    this.length += 4;
  }

  private integer(value: number, count: number): void {
    for (let index = 0; index < count; index++) this.bytes[this.length++] = value >> (8 * index);
  }

  private reserve(): Uint8Array {
    if (this.length + LONGEST_INSTRUCTION > this.bytes.length) {
      const larger = new Uint8Array(this.bytes.length * 4);
      larger.set(this.bytes);
      this.bytes = larger;
    }
    return this.bytes;
  }

  /** Sizes the jumps, gives every label its final offset, and resolves the references within the text. */
  finish(): SectionContents {
    const { spans, bytes, labels, fixups } = this;
    relax(spans);
    const size = landing(spans, this.length, spans.length);
    const out = new Uint8Array(size);
    for (let index = 0, from = 0, shift = 0; index <= spans.length; index++) {
      for (const to = index < spans.length ? spans[index].at : this.length; from < to; from++)
        out[from + shift] = bytes[from];
      if (index === spans.length) break;
      writeRelaxed(spans, spans[index], out);
      shift = spans[index].shift;
    }
    for (let index = 0; index < labels.length; index++) {
      labels[index].offset = landing(spans, labels[index].offset, labels[index].spans);
    }
    const relocations: Relocation[] = [];
    for (let index = 0; index < fixups.length; index++) {
      const { kind, target, addend } = fixups[index];
      const offset = landing(spans, fixups[index].offset, fixups[index].spans);
      const local = kind === RelocationKind.Relative && target.section === Section.Text;
      if (local) writeInt32(out, offset, target.offset + addend - offset);
      else relocations.push({ offset, kind, target, addend });
    }
    return { size, align: this.alignment, bytes: out, relocations };
  }
}
