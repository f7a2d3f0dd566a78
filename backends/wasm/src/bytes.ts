/** A growing buffer with the integer and vector encodings of the WebAssembly binary format. */
export class Bytes {
  length = 0;
  private buffer = new Uint8Array(64);

  byte(value: number): this {
    this.reserve(1);
    this.buffer[this.length++] = value;
    return this;
  }

  append(values: ArrayLike<number>): this {
    this.reserve(values.length);
    this.buffer.set(values, this.length);
    this.length += values.length;
    return this;
  }

  /** LEB128 of a number below 2^32. */
  unsigned(value: number): this {
    let rest = value;
    for (; rest > 0x7f; rest >>>= 7) this.byte((rest & 0x7f) | 0x80);
    return this.byte(rest);
  }

  signed(value: bigint): this {
    let rest = value;
    for (; rest < -0x40n || rest >= 0x40n; rest >>= 7n) this.byte(Number(rest & 0x7fn) | 0x80);
    return this.byte(Number(rest & 0x7fn));
  }

  littleEndian(value: bigint, size: number): this {
    for (let index = 0; index < size; index++) this.byte(Number((value >> BigInt(index * 8)) & 0xffn));
    return this;
  }

  /** The bytes after their count. */
  sized(contents: Uint8Array): this {
    return this.unsigned(contents.length).append(contents);
  }

  name(text: string): this {
    return this.sized(new TextEncoder().encode(text));
  }

  /** The items after their count. */
  vector<Item>(items: readonly Item[], write: (item: Item, index: number) => void): this {
    this.unsigned(items.length);
    items.forEach(write);
    return this;
  }

  section(id: number, write: (contents: Bytes) => void): this {
    const contents = new Bytes();
    write(contents);
    return this.byte(id).sized(contents.view());
  }

  view(): Uint8Array {
    return this.buffer.subarray(0, this.length);
  }

  private reserve(count: number): void {
    if (this.length + count <= this.buffer.length) return;
    const larger = new Uint8Array((this.length + count) * 2);
    larger.set(this.buffer);
    this.buffer = larger;
  }
}
