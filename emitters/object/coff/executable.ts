/**
 * A console program, laid out as Microsoft's linker would: `.text`; `.rdata`, with the imports and the unwind
 * information; `.data`, with the zeroed data; `.pdata`; and any DWARF. Nothing that runs holds an absolute address, so
 * the loader can move it with no base relocations.
 */
import { hexBytes, utf8Bytes } from "#host";
import type { Profile } from "../../../src/backend/index.ts";
import { Bytes } from "../bytes.ts";
import type { ObjectCode, Procedure } from "../code.ts";
import { type Image, relocate } from "../format.ts";
import { alignUp, type Label, Section, type SectionContents } from "../sections.ts";
import {
  dwarfSections,
  FILE_HEADER_BYTES,
  SECTION_HEADER_BYTES,
  SymbolTable,
  totalSize,
  Usage,
  writeFileHeader,
  writeSectionHeader,
} from "./coff.ts";
import { type Directory, importTables } from "./imports.ts";
import { unwindTables } from "./unwind.ts";

const IMAGE_BASE = 0x140000000;
const PAGE_BYTES = 0x1000;
const FILE_ALIGNMENT = 0x200;
const OPTIONAL_HEADER_BYTES = 240;
const PE32_PLUS = 0x20b;
const LINKER_VERSION = [14, 0];
/** Windows 8: the least for Arm, and the last that needs no load configuration. */
const WINDOWS_VERSION = [6, 2];
const SUBSYSTEM_CONSOLE = 3;
/** `EXECUTABLE_IMAGE` and `LARGE_ADDRESS_AWARE`. */
const FILE_FLAGS = 0x22;
/** `HIGH_ENTROPY_VA`, `DYNAMIC_BASE`, `NX_COMPAT` and `TERMINAL_SERVER_AWARE`. */
const LOADER_FLAGS = 0x8160;
/** The stack is as large as on Linux. */
const STACK_RESERVE = 8 << 20;
const HEAP_RESERVE = 1 << 20;
const DIRECTORY_COUNT = 16;
const DIRECTORY = { imports: 1, exceptions: 3, importAddresses: 12 };

/** A section of the image, which may hold several of the program's. */
interface ImageSection {
  readonly name: string;
  readonly usage: Usage;
  readonly address: number;
  /** What the file has of it. The rest is zeros. */
  readonly stored: Bytes;
  size: number;
}

/** Sections follow each other in memory with no gap, and none is empty. */
class ImageLayout {
  readonly sections: ImageSection[] = [];
  /** From the image's base. */
  end = PAGE_BYTES;
  private readonly placed: { section: ImageSection; contents: SectionContents; address: number }[] = [];

  /** Adds to the last section if that has this name, and otherwise starts one. Returns the address. */
  add(name: string, usage: Usage, contents: SectionContents): number {
    const address = this.next(name, contents.align);
    if (contents.size === 0) return address;
    if (this.sections.at(-1)?.name !== name) this.sections.push({ name, usage, address, stored: new Bytes(), size: 0 });
    const section = this.sections[this.sections.length - 1];
    this.end = address + contents.size;
    section.size = this.end - section.address;
    this.placed.push({ section, contents, address });
    return address;
  }

  next(name: string, align: number): number {
    return alignUp(this.end, this.sections.at(-1)?.name === name ? align : PAGE_BYTES);
  }

  /** Fills in the sections, once each part's relocations are applied. */
  store(link: (contents: SectionContents, address: number, usage: Usage) => void): void {
    for (const { section, contents, address } of this.placed) {
      if (contents.bytes.length === 0) continue;
      link(contents, address, section.usage);
      section.stored.padTo(address - section.address).append(contents.bytes);
    }
    for (const { stored } of this.sections) stored.align(FILE_ALIGNMENT);
  }
}

export function writeExecutable(code: ObjectCode, profile: Profile): Image {
  const layout = new ImageLayout();
  const addresses = new Map<Section, number>();
  const place = (id: Section, name: string, usage: Usage, contents = code.sections[id]): void => {
    addresses.set(id, layout.add(name, usage, contents));
  };
  const unwind = unwindTables(code);
  const dwarf = dwarfSections(code);
  place(Section.Text, ".text", Usage.Code);
  place(Section.ReadOnly, ".rdata", Usage.ReadOnly);
  const imports = importTables(code.imports, layout.next(".rdata", 8));
  layout.add(".rdata", Usage.ReadOnly, new Bytes().append(imports.bytes).finish(8));
  place(Section.Unwinding, ".rdata", Usage.ReadOnly, unwind.records);
  place(Section.Writable, ".data", Usage.Writable);
  place(Section.Zeroed, ".data", Usage.Writable);
  const exceptions = { address: layout.add(".pdata", Usage.ReadOnly, unwind.entries), size: unwind.entries.size };
  for (const { name, usage, contents } of dwarf) layout.add(name, usage, contents);

  const inImage = (label: Label): number =>
    imports.slots.get(label) ?? (addresses.get(label.section) as number) + label.offset;
  // DWARF names code by the address that the image asks for, and its own parts by their offsets.
  const inDwarf = (label: Label): number => (addresses.has(label.section) ? IMAGE_BASE + inImage(label) : label.offset);
  layout.store((contents, address, usage) =>
    relocate(code, contents, address, usage === Usage.Debug ? inDwarf : inImage),
  );

  const symbols = new SymbolTable(dwarf);
  if (profile.symbols) symbols.addProcedures(code.procedures);
  const directories = new Map([
    [DIRECTORY.imports, imports.descriptors],
    [DIRECTORY.exceptions, exceptions],
    [DIRECTORY.importAddresses, imports.addresses],
  ]);
  const table = symbols.count > 0 || dwarf.length > 0 ? symbols.finish() : new Uint8Array();
  const file = writeHeaders(code, layout, symbols, table.length > 0, directories);
  for (const { stored } of layout.sections) file.append(stored.finish().bytes);
  return {
    bytes: file.append(table).finish().bytes,
    symbolCount: symbols.count,
    debugBytes: totalSize(dwarf) + table.length + unwind.entries.size + unwind.records.size,
  };
}

/** The program that MS-DOS would run in its place, which ends with where the PE header is. */
function dosStub(): Bytes {
  const [headerBytes, stubBytes] = [64, 128];
  const file = new Bytes().append(utf8Bytes("MZ")).integers(2, stubBytes, 1, 0, headerBytes / 16, 0, 0xffff, 0, 0xb8);
  file.padTo(24).integers(2, headerBytes).padTo(60).integers(4, stubBytes);
  // push cs; pop ds; mov dx, 14; mov ah, 9; int 21h; mov ax, 4C01h; int 21h
  file.append(hexBytes("0e1fba0e00b409cd21b8014ccd21"));
  return file.text("This program cannot be run in DOS mode.\r\n$").padTo(stubBytes);
}

function writeHeaders(
  code: ObjectCode,
  { sections, end }: ImageLayout,
  symbols: SymbolTable,
  hasSymbols: boolean,
  directories: ReadonlyMap<number, Directory>,
): Bytes {
  const file = dosStub().append(utf8Bytes("PE\0\0"));
  const used = file.length + FILE_HEADER_BYTES + OPTIONAL_HEADER_BYTES + sections.length * SECTION_HEADER_BYTES;
  const headerBytes = alignUp(used, FILE_ALIGNMENT);
  const storedBytes = sections.reduce((sum, { stored }) => sum + stored.length, 0);
  writeFileHeader(file, code, {
    sections: sections.length,
    symbolsAt: hasSymbols ? headerBytes + storedBytes : 0,
    symbols: symbols.count,
    optionalBytes: OPTIONAL_HEADER_BYTES,
    flags: FILE_FLAGS,
  });

  const [text] = sections;
  const entry = text.address + (code.entry as Procedure).start.offset;
  file.integers(2, PE32_PLUS).integers(1, ...LINKER_VERSION);
  file.integers(4, text.stored.length, storedBytes - text.stored.length, 0, entry, text.address);
  file.integers(8, IMAGE_BASE).integers(4, PAGE_BYTES, FILE_ALIGNMENT);
  file.integers(2, ...WINDOWS_VERSION, 0, 0, ...WINDOWS_VERSION);
  file.integers(4, 0, alignUp(end, PAGE_BYTES), headerBytes, 0).integers(2, SUBSYSTEM_CONSOLE, LOADER_FLAGS);
  file.integers(8, STACK_RESERVE, PAGE_BYTES, HEAP_RESERVE, PAGE_BYTES).integers(4, 0, DIRECTORY_COUNT);
  for (let index = 0; index < DIRECTORY_COUNT; index++) {
    const { address, size } = directories.get(index) ?? { address: 0, size: 0 };
    file.integers(4, size === 0 ? 0 : address, size);
  }

  let offset = headerBytes;
  for (const { name, usage, address, size, stored } of sections) {
    writeSectionHeader(file, {
      name: symbols.headerName(name),
      address,
      size,
      offset: stored.length === 0 ? 0 : offset,
      stored: stored.length,
      relocationsAt: 0,
      relocations: 0,
      flags: usage,
    });
    offset += stored.length;
  }
  return file.padTo(headerBytes);
}
