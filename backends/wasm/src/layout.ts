/** Linear memory, from the bottom: a gap, the stack of slots, data with contents, data of zeros, and the heap. */
import type { DataObject, Func, Inst } from "zero-compiler/backend";

export const PAGE_BYTES = 1 << 16;

/** No object starts below this, so a pointer that is at most this far before its object is not negative. */
export const LOWEST_ADDRESS = PAGE_BYTES;
export const STACK_TOP = LOWEST_ADDRESS + (16 << 20);
export const STACK_POINTER_GLOBAL = 0;

export function alignUp(offset: number, align: number): number {
  return Math.ceil(offset / align) * align;
}

export interface DataLayout {
  readonly addresses: ReadonlyMap<DataObject, number>;
  /** What memory holds from `STACK_TOP` on. */
  readonly contents: Uint8Array;
  readonly end: number;
}

export function layOutData(objects: readonly DataObject[]): DataLayout {
  const addresses = new Map<DataObject, number>();
  let end = STACK_TOP;
  const place = (data: DataObject): void => {
    const address = alignUp(end, data.align);
    addresses.set(data, address);
    end = address + data.size;
  };
  for (const data of objects) if (data.bytes !== null) place(data);
  const contents = new Uint8Array(end - STACK_TOP);
  for (const [{ bytes }, address] of addresses) contents.set(bytes as Uint8Array, address - STACK_TOP);
  for (const data of objects) if (data.bytes === null) place(data);
  return { addresses, contents, end };
}

export interface ShadowFrame {
  readonly offsets: ReadonlyMap<Inst, number>;
  readonly size: number;
}

export function layOutFrame({ slots }: Func): ShadowFrame {
  const offsets = new Map<Inst, number>();
  let end = 0;
  for (const inst of slots) {
    const offset = alignUp(end, inst.slot.align);
    offsets.set(inst, offset);
    end = offset + inst.slot.size;
  }
  return { offsets, size: alignUp(end, 16) };
}
