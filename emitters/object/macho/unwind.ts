/**
 * The unwinder looks a procedure up in a compact table (`mach-o/compact_unwind_encoding.h`). A compact encoding cannot
 * describe a prologue that is deferred or half done, so each of ours only refers to an entry of `__eh_frame`.
 */
import { frameTable } from "../../debug/unwind.ts";
import { Bytes } from "../bytes.ts";
import { type ObjectCode, sizeOf } from "../code.ts";
import { RelocationKind, type SectionContents } from "../sections.ts";
import { MachSection, S_ATTR_DEBUG } from "./macho.ts";

const MODE_DWARF = { x86_64: 0x4000000, aarch64: 0x3000000 };
/** Given 0 in place of an offset that does not fit, the unwinder searches the whole section. */
const MAX_DWARF_OFFSET = 0xffffff;
/** Where an entry of `__eh_frame` has its procedure's address. */
const ADDRESS_FIELD = 8;
/** `S_COALESCED`, `S_ATTR_NO_TOC` and `S_ATTR_STRIP_STATIC_SYMS`. */
const FRAME_FLAGS = 0x6000000b;
const S_ATTR_LIVE_SUPPORT = 0x8000000;

const INFO_VERSION = 1;
const INFO_HEADER_BYTES = 28;
const INDEX_ENTRY_BYTES = 12;
const REGULAR_PAGE = 2;
const PAGE_HEADER_BYTES = 8;
const PAGE_ENTRIES = 511;
const FULL_PAGE_BYTES = 4096;

/** It must lie after the text. */
export function frameSection(code: ObjectCode, isObject: boolean): MachSection {
  const flags = FRAME_FLAGS | (isObject ? S_ATTR_LIVE_SUPPORT : 0);
  return new MachSection("__TEXT", "__eh_frame", flags, frameTable(code, true, 8));
}

/** For a linker. Without it, Apple's would derive a compact encoding from each procedure's last row, which is wrong. */
export function compactSection({ procedures, processor }: ObjectCode): MachSection {
  const out = new Bytes();
  for (const procedure of procedures) {
    out.refer(RelocationKind.Absolute64, procedure.start);
    out.integers(4, sizeOf(procedure), MODE_DWARF[processor.name]).integers(8, 0, 0);
  }
  return new MachSection("__LD", "__compact_unwind", S_ATTR_DEBUG, out.finish(8));
}

/** An executable's `__unwind_info`: an index of pages, and then the pages. `textOffset` counts from the header. */
export function unwindInfo(
  { procedures, processor }: ObjectCode,
  frames: SectionContents,
  textOffset: number,
): SectionContents {
  const entries = frames.relocations.map(({ offset, target }) => {
    const entry = offset - ADDRESS_FIELD;
    return [textOffset + target.offset, MODE_DWARF[processor.name] | (entry > MAX_DWARF_OFFSET ? 0 : entry)];
  });
  const pages = Array.from({ length: Math.ceil(entries.length / PAGE_ENTRIES) }, (_, page) =>
    entries.slice(page * PAGE_ENTRIES, (page + 1) * PAGE_ENTRIES),
  );
  const indexEnd = INFO_HEADER_BYTES + INDEX_ENTRY_BYTES * (pages.length + 1);
  // There are no common encodings, no personality routines and no exception tables.
  const out = new Bytes().integers(4, INFO_VERSION, INFO_HEADER_BYTES, 0, INFO_HEADER_BYTES, 0);
  out.integers(4, INFO_HEADER_BYTES, pages.length + 1);
  for (const [page, [[start]]] of pages.entries()) out.integers(4, start, indexEnd + page * FULL_PAGE_BYTES, indexEnd);
  out.integers(4, textOffset + procedures[procedures.length - 1].end.offset, 0, indexEnd);
  for (const page of pages) {
    out.integers(4, REGULAR_PAGE).integers(2, PAGE_HEADER_BYTES, page.length);
    out.integers(4, ...page.flat());
  }
  return out.finish(4);
}
