/**
 * The interpreter's memory. A pointer's high word numbers an object and its low word is an offset into it, so an
 * access that leaves its object, or outlives it, is always caught. Numbers are never used twice.
 */
import type { DataObject } from "../ir.ts";
import { Stop } from "./stop.ts";

/** What a slot holds until it is written: not zero, so that code which counts on zeros goes wrong. */
const ARBITRARY_BYTE = 0xa5;
const STACK_BYTES = 1 << 30;
const LARGEST_OBJECT = 0xffff_fff0;

/** Bytes that can be replaced by a longer copy under the objects that share them. */
class Backing {
  bytes: Uint8Array;
  view: DataView;

  constructor(bytes: Uint8Array) {
    this.bytes = bytes;
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  grow(size: number): void {
    const bytes = new Uint8Array(size);
    bytes.set(this.bytes);
    this.bytes = bytes;
    this.view = new DataView(bytes.buffer);
  }
}

export interface MemoryObject {
  readonly kind: "constant" | "variable" | "slot" | "mapping" | "piece";
  readonly storage: Backing;
  readonly start: number;
  readonly size: number;
}

export class Memory {
  private readonly objects = new Map<number, MemoryObject>();
  private readonly addresses = new Map<DataObject, bigint>();
  private readonly stack = new Backing(new Uint8Array(0));
  /** By the number of an object: those that were carved from it, and end with it. */
  private readonly pieces = new Map<number, number[]>();
  private stackTop = 0;
  private lastNumber = 0;

  addressOf(data: DataObject): bigint {
    let address = this.addresses.get(data);
    if (address === undefined) {
      const bytes = data.bytes === null ? new Uint8Array(data.size) : new Uint8Array(data.bytes);
      address = this.add(data.writable ? "variable" : "constant", bytes);
      this.addresses.set(data, address);
    }
    return address;
  }

  /** A pointer to a new object that holds these bytes. */
  add(kind: MemoryObject["kind"], bytes: Uint8Array): bigint {
    this.objects.set(++this.lastNumber, { kind, storage: new Backing(bytes), start: 0, size: bytes.length });
    return BigInt(this.lastNumber) << 32n;
  }

  map(size: bigint): bigint {
    return size <= 0n || size > LARGEST_OBJECT ? 0n : this.add("mapping", new Uint8Array(Number(size)));
  }

  unmap(pointer: bigint, size: bigint): void {
    const object = this.objects.get(Number(pointer >> 32n));
    if (object?.kind !== "mapping" || BigInt.asUintN(32, pointer) !== 0n || BigInt(object.size) !== size) {
      const number = Number(pointer >> 32n);
      const freed = object === undefined && number > 0 && number <= this.lastNumber;
      throw new Stop("fault", freed ? "frees memory a second time" : "unmaps what no map returned");
    }
    this.end(Number(pointer >> 32n));
  }

  /** The sizes of those that have not been given back. */
  mappings(): number[] {
    return [...this.objects.values()].filter(({ kind }) => kind === "mapping").map(({ size }) => size);
  }

  /** A pointer to a new object that shares `size` bytes of another. */
  carve(pointer: bigint, size: number): bigint {
    const [number, offset] = [Number(pointer >> 32n), Number(BigInt.asUintN(32, pointer))];
    const { storage, start } = this.access(number, offset, size, true);
    this.objects.set(++this.lastNumber, { kind: "piece", storage, start: start + offset, size });
    const pieces = this.pieces.get(number) ?? [];
    pieces.push(this.lastNumber);
    this.pieces.set(number, pieces);
    return BigInt(this.lastNumber) << 32n;
  }

  /** Ends the objects that were carved from these bytes. */
  endPieces(pointer: bigint, size: number): void {
    const number = Number(pointer >> 32n);
    const from = (this.objects.get(number)?.start ?? 0) + Number(BigInt.asUintN(32, pointer));
    const kept = (this.pieces.get(number) ?? []).filter((piece) => {
      const { start } = this.objects.get(piece) as MemoryObject;
      if (start < from || start >= from + size) return true;
      this.end(piece);
      return false;
    });
    this.pieces.set(number, kept);
  }

  private end(number: number): void {
    this.objects.delete(number);
    if (this.pieces.size === 0) return;
    for (const piece of this.pieces.get(number) ?? []) this.end(piece);
    this.pieces.delete(number);
  }

  /** The number of a new slot. */
  pushSlot(size: number): number {
    const { stack, stackTop: start } = this;
    this.stackTop += size;
    if (this.stackTop > STACK_BYTES) throw new Stop("stack-overflow");
    if (this.stackTop > stack.bytes.length) stack.grow(Math.min(this.stackTop * 2 + 1024, STACK_BYTES));
    stack.bytes.fill(ARBITRARY_BYTE, start, start + size);
    this.objects.set(++this.lastNumber, { kind: "slot", storage: stack, start, size });
    return this.lastNumber;
  }

  popSlot(number: number): void {
    this.stackTop -= (this.objects.get(number) as MemoryObject).size;
    this.end(number);
  }

  /** Ends a slot's object, and gives a pointer to a new one in its place. */
  renewSlot(pointer: bigint): bigint {
    const slot = this.objects.get(Number(pointer >> 32n)) as MemoryObject;
    this.end(Number(pointer >> 32n));
    slot.storage.bytes.fill(ARBITRARY_BYTE, slot.start, slot.start + slot.size);
    this.objects.set(++this.lastNumber, slot);
    return BigInt(this.lastNumber) << 32n;
  }

  /** The object, once it is sure that the access is allowed. */
  access(number: number, offset: number, size: number, writing: boolean): MemoryObject {
    const object = this.objects.get(number);
    if (object === undefined) {
      const freed = number > 0 && number <= this.lastNumber;
      throw new Stop("fault", freed ? "uses memory that was freed" : "uses a pointer to no object");
    }
    if (offset < 0 || size < 0 || offset + size > object.size) {
      throw new Stop("fault", `uses ${size} bytes at offset ${offset} of a ${object.kind} of ${object.size}`);
    }
    if (writing && object.kind === "constant") throw new Stop("fault", "writes to read-only data");
    return object;
  }

  /** A view of the program's own bytes. The pointer of an empty range can be anything. */
  range(pointer: bigint, length: bigint, writing: boolean): Uint8Array {
    if (length === 0n) return new Uint8Array(0);
    const offset = Number(BigInt.asUintN(32, pointer));
    const size = Number(length);
    const { storage, start } = this.access(Number(pointer >> 32n), offset, size, writing);
    return storage.bytes.subarray(start + offset, start + offset + size);
  }
}
