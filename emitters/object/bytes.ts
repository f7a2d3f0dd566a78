/** Little-endian records, for every file format and for DWARF. */
import { utf8Bytes } from "#host";
import { alignUp, type Label, type Relocation, RelocationKind, type SectionContents } from "./sections.ts";

export class Bytes {
  length = 0;
  private buffer = new Uint8Array(256);
  private readonly relocations: Relocation[] = [];

  /** Returns where the new bytes start. */
  private grow(count: number): number {
    const at = this.length;
    this.length += count;
    if (this.length > this.buffer.length) {
      const larger = new Uint8Array(this.length * 2);
      larger.set(this.buffer);
      this.buffer = larger;
    }
    return at;
  }

  /** Each value in `size` bytes. One may be negative. */
  integers(size: number, ...values: number[]): this {
    for (const value of values) this.patch(this.grow(size), size, value);
    return this;
  }

  patch(at: number, size: number, value: number): void {
    for (let index = 0, rest = value; index < size; index++, rest = Math.floor(rest / 256))
      this.buffer[at + index] = rest;
  }

  unsignedLeb(value: number): this {
    let rest = value;
    for (; rest >= 0x80; rest = Math.floor(rest / 0x80)) this.integers(1, rest | 0x80);
    return this.integers(1, rest);
  }

  signedLeb(value: number): this {
    let rest = value;
    for (; rest >= 0x40 || rest < -0x40; rest >>= 7) this.integers(1, rest | 0x80);
    return this.integers(1, rest & 0x7f);
  }

  append(bytes: Uint8Array): this {
    const at = this.grow(bytes.length);
    this.buffer.set(bytes, at);
    return this;
  }

  /** With a NUL after it. */
  text(text: string): this {
    return this.append(utf8Bytes(`${text}\0`));
  }

  /** Adds zeros. */
  padTo(offset: number): this {
    this.grow(offset - this.length);
    return this;
  }

  align(boundary: number): this {
    return this.padTo(alignUp(this.length, boundary));
  }

  refer(kind: RelocationKind, target: Label, addend = 0): this {
    const offset = this.grow(kind === RelocationKind.Absolute64 ? 8 : 4);
    this.relocations.push({ offset, kind, target, addend });
    return this;
  }

  /** Writes a 4-byte length, and then what it counts. */
  counted(write: () => void): this {
    const at = this.grow(4);
    write();
    this.patch(at, 4, this.length - at - 4);
    return this;
  }

  finish(align = 1): SectionContents {
    return { size: this.length, align, bytes: this.buffer.subarray(0, this.length), relocations: this.relocations };
  }
}
