/**
 * An executable's import tables:
 *
 *     a descriptor for each library, and an empty one
 *     the lookup table: for each library, where each of its names is, and a 0
 *     the address table: the same, until the loader fills it in. These are the slots
 *     the names of the functions, and of the libraries
 */
import { concatBytes } from "#host";
import { Bytes } from "../bytes.ts";
import type { Import } from "../code.ts";
import { alignUp, type Label } from "../sections.ts";

const DESCRIPTOR_BYTES = 20;
const SLOT_BYTES = 8;

/** A range of an image. */
export interface Directory {
  readonly address: number;
  readonly size: number;
}

export interface ImportTables {
  readonly bytes: Uint8Array;
  readonly descriptors: Directory;
  readonly addresses: Directory;
  readonly slots: ReadonlyMap<Label, number>;
}

/** `address` is a multiple of 8. Like all in the result, it counts from the image's base. */
export function importTables(imports: readonly Import[], address: number): ImportTables {
  const libraries = [...new Set(imports.map(({ library }) => library as string))];
  const descriptorBytes = DESCRIPTOR_BYTES * (libraries.length + 1);
  const tableBytes = SLOT_BYTES * (imports.length + libraries.length);
  const lookupAt = address + alignUp(descriptorBytes, SLOT_BYTES);
  const slotsAt = lookupAt + tableBytes;
  const namesAt = slotsAt + tableBytes;
  const [descriptors, table, names] = [new Bytes(), new Bytes(), new Bytes()];
  const slots = new Map<Label, number>();
  for (const library of libraries) {
    const first = table.length;
    for (const { label } of imports.filter((each) => each.library === library)) {
      slots.set(label, slotsAt + table.length);
      table.integers(SLOT_BYTES, namesAt + names.length);
      // The number before a name is only a hint of where the library has it.
      names.integers(2, 0).text(label.name).align(2);
    }
    table.integers(SLOT_BYTES, 0);
    descriptors.integers(4, lookupAt + first, 0, 0, namesAt + names.length, slotsAt + first);
    names.text(library).align(2);
  }
  const parts = [descriptors.padTo(lookupAt - address), table, table, names];
  return {
    bytes: concatBytes(parts.map((part) => part.finish().bytes)),
    descriptors: { address, size: descriptorBytes },
    addresses: { address: slotsAt, size: tableBytes },
    slots,
  };
}
