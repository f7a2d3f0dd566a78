/**
 * Encodes instructions into one text section. It knows nothing of MIR or of object formats. Where a number does not fit
 * its field it uses the scratch registers, and it joins two neighbouring accesses into a pair.
 */
import { Label, type Relocation, RelocationKind, Section, type SectionContents } from "../../../object/sections.ts";
import { landing, relax, SpanDependent, writeRelaxed } from "./branches.ts";
import * as op from "./opcodes.ts";
import { encode, type Opcode } from "./opcodes.ts";
import { ADDRESS_SCRATCH, SP, ZR } from "./registers.ts";

const PAGE = 0x1000;

interface Fixup extends Relocation {
  readonly spans: number;
}

/** One at a constant offset from its base. `second` is the other register, once it is a pair. */
interface PairCandidate {
  readonly opcode: Opcode;
  readonly register: number;
  readonly second: number | null;
  readonly base: number;
  readonly offset: number;
}

export class Assembler {
  /** How many words of fixed size there are so far. */
  private count = 0;
  private words = new Int32Array(1024);
  private readonly spans: SpanDependent[] = [];
  private readonly fixups: Fixup[] = [];
  private readonly labels: Label[] = [];
  private alignment = 4;
  /** The last instruction, if it is an access and nothing can jump in after it. */
  private last: PairCandidate | null = null;

  emit(opcode: Opcode, d = 0, n = 0, m = 0, a = 0): void {
    if (this.count === this.words.length) {
      const larger = new Int32Array(4 * this.count);
      larger.set(this.words);
      this.words = larger;
    }
    this.words[this.count++] = encode(opcode, d, n, m, a);
    this.last = null;
  }

  /** Between general registers, neither of which is the stack pointer. */
  move(to: number, from: number): void {
    this.emit(op.wide(op.ORR, 8), to, ZR, from);
  }

  /** Sets a register to the low 64 bits of a number, in the fewest instructions of the plain kinds. */
  set(register: number, value: bigint | number): void {
    const bits = BigInt.asUintN(64, BigInt(value));
    const size = bits >> 32n === 0n ? 4 : 8;
    const parts = Array.from({ length: size / 2 }, (_, part) => Number((bits >> BigInt(16 * part)) & 0xffffn));
    const countOf = (filler: number): number => parts.filter((part) => part === filler).length;
    const filler = countOf(0xffff) > countOf(0) ? 0xffff : 0;
    const masked = parts.length - countOf(filler) > 1 ? op.withMask(op.ORR, size, bits) : null;
    if (masked !== null) {
      this.emit(masked, register, ZR);
      return;
    }
    const first = Math.max(
      parts.findIndex((part) => part !== filler),
      0,
    );
    this.emit(op.withPart(op.wide(filler === 0 ? op.MOVZ : op.MOVN, size), first, parts[first] ^ filler), register);
    for (let part = first + 1; part < parts.length; part++) {
      if (parts[part] !== filler) this.emit(op.withPart(op.wide(op.MOVK, size), part, parts[part]), register);
    }
  }

  /** `to = from + offset`. Either may be the stack pointer, which stays aligned throughout if the offset is. */
  add(to: number, from: number, offset: number): void {
    const add = op.wide(op.ADD, 8);
    if (to === from && this.stepAfterAccess(to, offset)) return;
    const low = offset % PAGE;
    const high = op.withNumber(add, offset - low);
    if (high === null) {
      this.set(ADDRESS_SCRATCH, offset);
      this.emit(op.extended(add, 8, false), to, from, ADDRESS_SCRATCH);
      return;
    }
    if (offset !== low) this.emit(high, to, from);
    if (low !== 0 || offset === 0) this.emit(op.withNumber(add, low) as Opcode, to, offset === low ? from : to);
  }

  /** Makes the last access move its base on, if it is at that base itself. */
  private stepAfterAccess(base: number, step: number): boolean {
    const { last } = this;
    if (last?.base !== base || last.offset !== 0 || base === SP || last.register === base || last.second === base)
      return false;
    const opcode =
      last.second === null ? op.postIndexed(last.opcode, step) : op.pair(last.opcode, step, op.Indexing.After);
    if (opcode === null) return false;
    this.count--;
    this.emit(opcode, last.register, base, 0, last.second ?? 0);
    return true;
  }

  /** A load or a store at any offset from a register or the stack pointer. */
  access(opcode: Opcode, register: number, base: number, offset: number): void {
    if (this.joinPair(opcode, register, base, offset)) return;
    const near = op.withOffset(opcode, offset);
    if (near !== null) {
      this.emit(near, register, base);
      this.last = { opcode, register, second: null, base, offset };
      return;
    }
    const low = offset & (PAGE - 1);
    const high = op.withNumber(op.wide(op.ADD, 8), offset - low);
    const rest = op.withOffset(opcode, low);
    if (high !== null && rest !== null) {
      this.emit(high, ADDRESS_SCRATCH, base);
      this.emit(rest, register, ADDRESS_SCRATCH);
    } else {
      this.set(ADDRESS_SCRATCH, offset);
      this.emit(op.withIndex(opcode, false), register, base, ADDRESS_SCRATCH);
    }
  }

  private joinPair(opcode: Opcode, register: number, base: number, offset: number): boolean {
    const { last } = this;
    if (last?.opcode !== opcode || last.second !== null || last.base !== base) return false;
    if (Math.abs(offset - last.offset) !== op.accessBytes(opcode)) return false;
    if (op.isLoad(opcode) && (last.register === base || last.register === register)) return false;
    const lowest = Math.min(offset, last.offset);
    const paired = op.pair(opcode, lowest);
    if (paired === null) return false;
    const [first, second] = offset > last.offset ? [last.register, register] : [register, last.register];
    this.count--;
    this.emit(paired, first, base, 0, second);
    this.last = { opcode, register: first, second, base, offset: lowest };
    return true;
  }

  /** The address of a label, wherever the program is loaded. */
  address(register: number, label: Label): void {
    this.refer(RelocationKind.Page, label, op.ADRP, register, 0);
    this.refer(RelocationKind.PageOffset, label, op.withNumber(op.wide(op.ADD, 8), 0) as Opcode, register, register);
  }

  /** Loads 8 or 16 bytes that are aligned, or for an external label its address from the import table. */
  loadFrom(opcode: Opcode, register: number, label: Label): void {
    const external = label.section === Section.External;
    const offset = op.accessBytes(opcode) === 8 ? RelocationKind.PageOffsetLoad8 : RelocationKind.PageOffsetLoad16;
    this.refer(external ? RelocationKind.SlotPage : RelocationKind.Page, label, op.ADRP, ADDRESS_SCRATCH, 0);
    const load = op.withOffset(opcode, 0) as Opcode;
    this.refer(external ? RelocationKind.SlotPageOffset : offset, label, load, register, ADDRESS_SCRATCH);
  }

  private refer(kind: RelocationKind, target: Label, opcode: Opcode, d: number, n: number): void {
    this.fixups.push({ offset: 4 * this.count, kind, target, addend: 0, spans: this.spans.length });
    this.emit(opcode, d, n);
  }

  call(target: Label): void {
    if (target.section === Section.External) this.refer(RelocationKind.Branch26, target, op.BL, 0, 0);
    else this.branch(op.BL, target);
  }

  jump(target: Label): void {
    this.branch(op.B, target);
  }

  /** Any branch within the text. `register` is the one that it tests. */
  branch(opcode: Opcode, target: Label, register = 0): void {
    this.spans.push(new SpanDependent(4 * this.count, target, opcode | register));
    this.last = null;
  }

  align(boundary: number): void {
    this.alignment = Math.max(this.alignment, boundary);
    this.spans.push(new SpanDependent(4 * this.count, null, boundary));
    this.last = null;
  }

  bind(label: Label = new Label()): Label {
    label.offset = 4 * this.count;
    label.spans = this.spans.length;
    this.labels.push(label);
    this.last = null;
    return label;
  }

  /** Sizes the branches, and gives every label its final offset. */
  finish(): SectionContents {
    const { spans, words, count } = this;
    relax(spans);
    const bytes = new Uint8Array(landing(spans, 4 * count, spans.length));
    const out = new DataView(bytes.buffer);
    for (let index = 0, from = 0, shift = 0; index <= spans.length; index++) {
      const to = index < spans.length ? spans[index].at / 4 : count;
      for (; from < to; from++) out.setInt32(4 * from + shift, words[from], true);
      if (index === spans.length) break;
      writeRelaxed(spans, spans[index], out);
      shift = spans[index].shift;
    }
    for (const label of this.labels) label.offset = landing(spans, label.offset, label.spans);
    const relocations = this.fixups.map(({ offset, kind, target, addend, spans: before }) => {
      return { offset: landing(spans, offset, before), kind, target, addend };
    });
    return { size: bytes.length, align: this.alignment, bytes, relocations };
  }
}
