/** A relocatable object, whose code works at any address. */

import type { Profile } from "../../../src/backend/index.ts";
import { Bytes } from "../bytes.ts";
import type { ObjectCode, Processor } from "../code.ts";
import type { Image } from "../format.ts";
import { type Label, RelocationKind, Section } from "../sections.ts";
import {
  describingSections,
  ElfSection,
  FileType,
  programSections,
  SectionType,
  SHF_INFO_LINK,
  SymbolTable,
  totalSize,
  writeHeader,
  writeSectionTable,
} from "./elf.ts";

const RELOCATION_BYTES = 24;
const R_X86_64_PLT32 = 4;

const RELOCATION_TYPES: Record<Processor["name"], Partial<Record<RelocationKind, number>>> = {
  x86_64: {
    [RelocationKind.Absolute64]: 1, // R_X86_64_64
    [RelocationKind.Relative]: 2, // R_X86_64_PC32
    [RelocationKind.SlotRelative]: 9, // R_X86_64_GOTPCREL
    [RelocationKind.Absolute32]: 10, // R_X86_64_32
  },
  aarch64: {
    [RelocationKind.Absolute64]: 257, // R_AARCH64_ABS64
    [RelocationKind.Absolute32]: 258, // R_AARCH64_ABS32
    [RelocationKind.Relative]: 261, // R_AARCH64_PREL32
    [RelocationKind.Page]: 275, // R_AARCH64_ADR_PREL_PG_HI21
    [RelocationKind.PageOffset]: 277, // R_AARCH64_ADD_ABS_LO12_NC
    [RelocationKind.Branch26]: 283, // R_AARCH64_CALL26
    [RelocationKind.PageOffsetLoad8]: 286, // R_AARCH64_LDST64_ABS_LO12_NC
    [RelocationKind.PageOffsetLoad16]: 299, // R_AARCH64_LDST128_ABS_LO12_NC
    [RelocationKind.SlotPage]: 311, // R_AARCH64_ADR_GOT_PAGE
    [RelocationKind.SlotPageOffset]: 312, // R_AARCH64_LD64_GOT_LO12_NC
  },
};

function relocationType({ processor }: ObjectCode, kind: RelocationKind, target: Label): number {
  if (kind === RelocationKind.Relative && target.section === Section.External) return R_X86_64_PLT32;
  return RELOCATION_TYPES[processor.name][kind] as number;
}

export function writeObject(code: ObjectCode, profile: Profile): Image {
  const debug = describingSections(code, profile, true);
  const sections = [...programSections(code.sections), ...debug];
  const symbols = new SymbolTable();
  const sectionSymbols = new Map(sections.map(({ id }, index) => [id, symbols.addSection(index + 1)]));
  symbols.addProcedures(code.procedures, 0);
  const imports = new Map<Label, number>();
  const symbolOf = (target: Label): number => {
    if (target.section !== Section.External) return sectionSymbols.get(target.section) as number;
    if (!imports.has(target)) imports.set(target, symbols.addUndefined(target));
    return imports.get(target) as number;
  };
  const tables = sections.flatMap(({ name, contents }, index) => {
    if (contents.relocations.length === 0) return [];
    const entries = new Bytes();
    for (const { offset, kind, target, addend } of contents.relocations) {
      entries.integers(8, offset).integers(4, relocationType(code, kind, target), symbolOf(target));
      entries.integers(8, addend + (target.section === Section.External ? 0 : target.offset));
    }
    const table = new ElfSection(`.rela${name}`, SectionType.Relocations, SHF_INFO_LINK, entries.finish(8));
    table.info = index + 1;
    table.entryBytes = RELOCATION_BYTES;
    return table;
  });
  // Without this note, a linker makes the stack executable.
  const stackNote = new ElfSection(".note.GNU-stack", SectionType.Bits, 0, new Bytes().finish());
  const listed = [...sections, ...tables, stackNote];
  for (const table of tables) table.link = listed.length + 1;
  const symbolSections = symbols.finish(listed.length + 1);
  const file = writeHeader(code, FileType.Relocatable, 0, 0);
  writeSectionTable(file, [...listed, ...symbolSections]);
  const symbolCount = code.procedures.length + imports.size;
  return { bytes: file.finish().bytes, symbolCount, debugBytes: totalSize([...debug, ...symbolSections]) };
}
