/**
 * A static executable. One segment maps the headers, the code and the constants, and a second, if there is any
 * writable data, maps that. Sections are listed only for the sake of symbols.
 */
import { alignUp, type Code, type Procedure, RelocationKind } from "../../x64/index.ts";
import {
  type ElfSection,
  FileType,
  HEADER_BYTES,
  type Image,
  programSections,
  SEGMENT_BYTES,
  SHF_WRITE,
  SymbolTable,
  totalSize,
  writeHeader,
  writeSectionTable,
} from "./elf.ts";

const BASE_ADDRESS = 0x400000;
const PAGE_BYTES = 0x1000;
const PT_LOAD = 1;
const PT_GNU_STACK = 0x6474e551;
const PF_EXECUTE = 1;
const PF_WRITE = 2;
const PF_READ = 4;

export function writeExecutable(
  code: Code,
  start: Procedure,
  debug: readonly ElfSection[],
  withSymbols: boolean,
): Image {
  const program = programSections(code.sections);
  const [text, readOnly, data, zeroed] = program;
  const writes = totalSize([data, zeroed]) > 0;
  const segments = writes ? 3 : 2;
  let end = HEADER_BYTES + segments * SEGMENT_BYTES;
  for (const section of program) {
    section.offset = section.contents.size > 0 ? alignUp(end, section.contents.align) : end;
    // The two segments share a page of the file, but not of memory.
    section.address = BASE_ADDRESS + section.offset + ((section.flags & SHF_WRITE) !== 0 ? PAGE_BYTES : 0);
    end = section.offset + section.contents.size;
  }
  relocate([...program, ...debug]);

  const file = writeHeader(FileType.Executable, text.address + start.start.offset, segments);
  const segment = (
    type: number,
    flags: number,
    offset: number,
    address: number,
    stored: number,
    size: number,
  ): void => {
    file.integers(4, type, flags).integers(8, offset, address, address, stored, size, PAGE_BYTES);
  };
  const codeEnd = readOnly.offset + readOnly.contents.size;
  segment(PT_LOAD, PF_READ | PF_EXECUTE, 0, BASE_ADDRESS, codeEnd, codeEnd);
  if (writes) segment(PT_LOAD, PF_READ | PF_WRITE, data.offset, data.address, data.contents.size, end - data.offset);
  segment(PT_GNU_STACK, PF_READ | PF_WRITE, 0, 0, 0, 0);
  for (const section of [text, readOnly, data]) file.padTo(section.offset).append(section.contents.bytes);
  if (!withSymbols) return { bytes: file.finish().bytes, symbolCount: 0, debugBytes: 0 };

  const listed = program.filter(({ contents }) => contents.size > 0);
  const symbols = new SymbolTable();
  symbols.addProcedures(code.procedures, start, text.address);
  const descriptions = [...debug, ...symbols.finish(listed.length + debug.length + 1)];
  writeSectionTable(file, [...listed, ...descriptions]);
  return { bytes: file.finish().bytes, symbolCount: symbols.count - 1, debugBytes: totalSize(descriptions) };
}

function relocate(sections: readonly ElfSection[]): void {
  const addresses = new Map(sections.map(({ id, address }) => [id, address]));
  for (const { contents, address } of sections) {
    const { buffer, byteOffset, length } = contents.bytes;
    const view = new DataView(buffer, byteOffset, length);
    for (const { offset, kind, target, addend } of contents.relocations) {
      const value = (addresses.get(target.section) as number) + target.offset + addend;
      // The upper half of an 8-byte address stays zero.
      view.setInt32(offset, kind === RelocationKind.Relative ? value - address - offset : value, true);
    }
  }
}
