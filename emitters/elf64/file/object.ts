/** A relocatable object, whose code works at any address. */
import { type Code, type Label, type Procedure, RelocationKind, Section } from "../../x64/index.ts";
import { Bytes } from "./bytes.ts";
import {
  ElfSection,
  FileType,
  type Image,
  programSections,
  SectionType,
  SHF_INFO_LINK,
  SymbolTable,
  totalSize,
  writeHeader,
  writeSectionTable,
} from "./elf.ts";

const RELOCATION_BYTES = 24;
const R_X86_64_64 = 1;
const R_X86_64_PC32 = 2;
const R_X86_64_PLT32 = 4;
const R_X86_64_32 = 10;

function relocationType(kind: RelocationKind, target: Label): number {
  if (kind === RelocationKind.Relative) return target.section === Section.External ? R_X86_64_PLT32 : R_X86_64_PC32;
  return kind === RelocationKind.Absolute32 ? R_X86_64_32 : R_X86_64_64;
}

export function writeObject(code: Code, start: Procedure | null, debug: readonly ElfSection[]): Image {
  const sections = [...programSections(code.sections), ...debug];
  const symbols = new SymbolTable();
  const sectionSymbols = new Map(sections.map(({ id }, index) => [id, symbols.addSection(index + 1)]));
  symbols.addProcedures(code.procedures, start, 0);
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
      entries.integers(8, offset).integers(4, relocationType(kind, target), symbolOf(target));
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
  const file = writeHeader(FileType.Relocatable, 0, 0);
  writeSectionTable(file, [...listed, ...symbolSections]);
  const symbolCount = code.procedures.length + imports.size;
  return { bytes: file.finish().bytes, symbolCount, debugBytes: totalSize([...debug, ...symbolSections]) };
}
