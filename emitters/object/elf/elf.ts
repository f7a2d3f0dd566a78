/** The structures that executables and objects share (System V ABI, chapter 4). */

import { latin1Bytes } from "#host";
import type { Profile } from "../../../src/backend/index.ts";
import { debugSections } from "../../debug/dwarf.ts";
import { GdbTypes } from "../../debug/gdb.ts";
import { frameTable } from "../../debug/unwind.ts";
import { Bytes } from "../bytes.ts";
import type { ObjectCode, Procedure } from "../code.ts";
import { sizeOf } from "../code.ts";
import { type Label, Section, type SectionContents } from "../sections.ts";

export const HEADER_BYTES = 64;
export const SEGMENT_BYTES = 56;
const SECTION_BYTES = 64;
const SYMBOL_BYTES = 24;
const MACHINES = { x86_64: 62, aarch64: 183 };

export enum FileType {
  Relocatable = 1,
  Executable = 2,
}

export enum SectionType {
  Bits = 1,
  Symbols = 2,
  Strings = 3,
  Relocations = 4,
  NoBits = 8,
}

export const SHF_WRITE = 1;
export const SHF_ALLOC = 2;
export const SHF_EXECINSTR = 4;
export const SHF_INFO_LINK = 0x40;

export class ElfSection {
  readonly name: string;
  readonly type: SectionType;
  readonly flags: number;
  readonly contents: SectionContents;
  /** Labels name it by this. Null if none can. */
  readonly id: Section | null;
  /** -1 until it has a place in the file. */
  offset = -1;
  address = 0;
  link = 0;
  info = 0;
  entryBytes = 0;

  constructor(name: string, type: SectionType, flags: number, contents: SectionContents, id: Section | null = null) {
    this.name = name;
    this.type = type;
    this.flags = flags;
    this.contents = contents;
    this.id = id;
  }
}

/** The text comes first. */
export function programSections(contents: readonly SectionContents[]): ElfSection[] {
  const section = (id: Section, name: string, flags: number, type = SectionType.Bits): ElfSection =>
    new ElfSection(name, type, SHF_ALLOC | flags, contents[id], id);
  return [
    section(Section.Text, ".text", SHF_EXECINSTR),
    section(Section.ReadOnly, ".rodata", 0),
    section(Section.Writable, ".data", SHF_WRITE),
    section(Section.Zeroed, ".bss", SHF_WRITE, SectionType.NoBits),
  ];
}

/** An object's unwind table is loaded, as C code may walk through its frames. */
export function describingSections(code: ObjectCode, profile: Profile, isObject: boolean): ElfSection[] {
  const sections = debugSections(code, GdbTypes).map(
    ({ name, contents, id }) => new ElfSection(`.${name}`, SectionType.Bits, 0, contents, id),
  );
  if (isObject) return [new ElfSection(".eh_frame", SectionType.Bits, SHF_ALLOC, frameTable(code, true)), ...sections];
  return profile.debugInfo
    ? [new ElfSection(".debug_frame", SectionType.Bits, 0, frameTable(code, false)), ...sections]
    : [];
}

enum SymbolType {
  None = 0,
  Function = 2,
  Section = 3,
}

/** The local symbols must be added before the global ones. */
export class SymbolTable {
  count = 1;
  private locals = 1;
  private readonly symbols = new Bytes().padTo(SYMBOL_BYTES);
  private readonly names = new Bytes().text("");

  private add(name: string, global: boolean, type: SymbolType, section: number, value: number, size: number): number {
    this.symbols.integers(4, name === "" ? 0 : this.names.length).integers(1, (global ? 0x10 : 0) | type, 0);
    this.symbols.integers(2, section).integers(8, value, size);
    if (name !== "") this.names.text(name);
    if (!global) this.locals++;
    return this.count++;
  }

  addSection(index: number): number {
    return this.add("", false, SymbolType.Section, index, 0, 0);
  }

  /** `base` is the address of the text, which is the first section. */
  addProcedures(procedures: readonly Procedure[], base: number): void {
    for (const global of [false, true]) {
      for (const procedure of procedures) {
        if (procedure.global !== global) continue;
        this.add(procedure.symbol, global, SymbolType.Function, 1, base + procedure.start.offset, sizeOf(procedure));
      }
    }
  }

  addUndefined({ name }: Label): number {
    return this.add(name, true, SymbolType.None, 0, 0, 0);
  }

  /** Its two sections, of which the first will be number `index`. */
  finish(index: number): ElfSection[] {
    const table = new ElfSection(".symtab", SectionType.Symbols, 0, this.symbols.finish(8));
    table.link = index + 1;
    table.info = this.locals;
    table.entryBytes = SYMBOL_BYTES;
    return [table, new ElfSection(".strtab", SectionType.Strings, 0, this.names.finish())];
  }
}

/** Starts a file. `writeSectionTable` completes the header. */
export function writeHeader({ processor }: ObjectCode, type: FileType, entry: number, segments: number): Bytes {
  const file = new Bytes().append(latin1Bytes("\x7fELF\x02\x01\x01")).padTo(16);
  file.integers(2, type, MACHINES[processor.name]).integers(4, 1);
  file.integers(8, entry, segments > 0 ? HEADER_BYTES : 0, 0).integers(4, 0);
  return file.integers(2, HEADER_BYTES, segments > 0 ? SEGMENT_BYTES : 0, segments, SECTION_BYTES, 0, 0);
}

const TABLE_OFFSET_FIELD = 40;
const SECTION_COUNT_FIELD = 60;
const NAMES_INDEX_FIELD = 62;

/** Appends the sections that have no place yet, and then the table of all. They are numbered from 1. */
export function writeSectionTable(file: Bytes, listed: readonly ElfSection[]): void {
  const names = new Bytes().text("");
  const nameOffsets = [...listed.map(({ name }) => name), ".shstrtab"].map((name) => {
    const offset = names.length;
    names.text(name);
    return offset;
  });
  const sections = [...listed, new ElfSection(".shstrtab", SectionType.Strings, 0, names.finish())];
  for (const section of sections) {
    if (section.offset >= 0) continue;
    section.offset = file.align(section.contents.align).length;
    file.append(section.contents.bytes);
  }
  file.align(8);
  file.patch(TABLE_OFFSET_FIELD, 8, file.length);
  file.patch(SECTION_COUNT_FIELD, 2, sections.length + 1);
  file.patch(NAMES_INDEX_FIELD, 2, sections.length);
  file.padTo(file.length + SECTION_BYTES);
  sections.forEach(({ type, flags, address, offset, contents, link, info, entryBytes }, index) => {
    file.integers(4, nameOffsets[index], type).integers(8, flags, address, offset, contents.size);
    file.integers(4, link, info).integers(8, contents.align, entryBytes);
  });
}

export function totalSize(sections: readonly ElfSection[]): number {
  return sections.reduce((sum, { contents }) => sum + contents.size, 0);
}
