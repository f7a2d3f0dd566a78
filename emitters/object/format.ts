/** What a file format offers, and the step of linking that all share. */
import type { Emission, Profile } from "../../src/backend/index.ts";
import type { ObjectCode } from "./code.ts";
import type { Label, SectionContents } from "./sections.ts";

export interface FileFormat {
  writeExecutable(code: ObjectCode, profile: Profile): Image;
  /** Its code works at any address. */
  writeObject(code: ObjectCode, profile: Profile): Image;
}

export interface Image {
  readonly bytes: Uint8Array;
  /** What goes beside it. */
  readonly files?: Emission["files"];
  readonly symbolCount: number;
  /** Those of the symbols, line tables and unwind tables. */
  readonly debugBytes: number;
}

/** Applies the relocations of a section at `address`. The address of an external label is that of its slot. */
export function relocate(
  { processor }: ObjectCode,
  { bytes, relocations }: SectionContents,
  address: number,
  addressOf: (label: Label) => number,
): void {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  for (const { offset, kind, target, addend } of relocations) {
    processor.patch(view, offset, kind, address + offset, addressOf(target) + addend);
  }
}

/** `Processor.patch` for the kinds whose field is a whole number. */
export function patchNumber(bytes: DataView, offset: number, size: 4 | 8, value: number): void {
  bytes.setInt32(offset, value, true);
  if (size === 8) bytes.setInt32(offset + 4, Math.floor(value / 2 ** 32), true);
}
