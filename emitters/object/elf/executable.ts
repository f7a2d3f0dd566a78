/**
 * A static executable. One segment maps the headers, the code and the constants, and a second, if there is any
 * writable data, maps that. Sections are listed only for the sake of symbols.
 */

import type { Profile } from "../../../src/backend/index.ts";
import type { ObjectCode, Procedure } from "../code.ts";
import type { Image } from "../format.ts";
import { relocate } from "../format.ts";
import type { Label } from "../sections.ts";
import { alignUp } from "../sections.ts";
import {
  describingSections,
  type ElfSection,
  FileType,
  HEADER_BYTES,
  programSections,
  SEGMENT_BYTES,
  SHF_WRITE,
  SymbolTable,
  totalSize,
  writeHeader,
  writeSectionTable,
} from "./elf.ts";

const BASE_ADDRESS = 0x400000;
/** The largest page that a kernel for the processor may use. */
const PAGE_SIZES = { x86_64: 0x1000, aarch64: 0x10000 };
const PT_LOAD = 1;
const PT_GNU_STACK = 0x6474e551;
const PF_EXECUTE = 1;
const PF_WRITE = 2;
const PF_READ = 4;

export function writeExecutable(code: ObjectCode, profile: Profile): Image {
  const pageBytes = PAGE_SIZES[code.processor.name];
  const debug = describingSections(code, profile, false);
  const program = programSections(code.sections);
  const [text, readOnly, data, zeroed] = program;
  const writes = totalSize([data, zeroed]) > 0;
  const segments = writes ? 3 : 2;
  let end = HEADER_BYTES + segments * SEGMENT_BYTES;
  for (const section of program) {
    section.offset = section.contents.size > 0 ? alignUp(end, section.contents.align) : end;
    // The two segments share a page of the file, but not of memory.
    section.address = BASE_ADDRESS + section.offset + ((section.flags & SHF_WRITE) !== 0 ? pageBytes : 0);
    end = section.offset + section.contents.size;
  }
  link(code, [...program, ...debug]);

  const file = writeHeader(code, FileType.Executable, text.address + (code.entry as Procedure).start.offset, segments);
  const segment = (
    type: number,
    flags: number,
    offset: number,
    address: number,
    stored: number,
    size: number,
  ): void => {
    file.integers(4, type, flags).integers(8, offset, address, address, stored, size, pageBytes);
  };
  const codeEnd = readOnly.offset + readOnly.contents.size;
  segment(PT_LOAD, PF_READ | PF_EXECUTE, 0, BASE_ADDRESS, codeEnd, codeEnd);
  if (writes) segment(PT_LOAD, PF_READ | PF_WRITE, data.offset, data.address, data.contents.size, end - data.offset);
  segment(PT_GNU_STACK, PF_READ | PF_WRITE, 0, 0, 0, 0);
  for (const section of [text, readOnly, data]) file.padTo(section.offset).append(section.contents.bytes);
  if (!profile.symbols) return { bytes: file.finish().bytes, symbolCount: 0, debugBytes: 0 };

  const listed = program.filter(({ contents }) => contents.size > 0);
  const symbols = new SymbolTable();
  symbols.addProcedures(code.procedures, text.address);
  const descriptions = [...debug, ...symbols.finish(listed.length + debug.length + 1)];
  writeSectionTable(file, [...listed, ...descriptions]);
  return { bytes: file.finish().bytes, symbolCount: symbols.count - 1, debugBytes: totalSize(descriptions) };
}

function link(code: ObjectCode, sections: readonly ElfSection[]): void {
  const addresses = new Map(sections.map(({ id, address }) => [id, address]));
  const addressOf = ({ section, offset }: Label): number => (addresses.get(section) as number) + offset;
  for (const { contents, address } of sections) relocate(code, contents, address, addressOf);
}
