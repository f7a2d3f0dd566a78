/** An object file. A relocation has no addend of its own: that is what its field holds. */
import { Bytes } from "../bytes.ts";
import type { ObjectCode, Processor } from "../code.ts";
import { type Image, patchNumber } from "../format.ts";
import { type Label, type Relocation, RelocationKind, Section, type SectionContents } from "../sections.ts";
import {
  type CoffSection,
  dwarfSections,
  FILE_HEADER_BYTES,
  SECTION_HEADER_BYTES,
  SymbolTable,
  totalSize,
  Usage,
  writeFileHeader,
  writeSectionHeader,
} from "./coff.ts";
import { unwindTables } from "./unwind.ts";

/** A header that counts this many relocations says that the first of them holds the true number. */
const RELOCATION_OVERFLOW = 0xffff;
const SCN_RELOCATION_OVERFLOW = 0x01000000;
const SCN_ALIGNMENT_UNIT = 0x00100000;

/** `Absolute32` is only in the unwind tables, which count from the image's base, and in DWARF. */
const RELOCATION_TYPES: Record<Processor["name"], Partial<Record<RelocationKind, number>>> = {
  x86_64: {
    [RelocationKind.Absolute64]: 1, // IMAGE_REL_AMD64_ADDR64
    [RelocationKind.Absolute32]: 3, // IMAGE_REL_AMD64_ADDR32NB
    [RelocationKind.Relative]: 4, // IMAGE_REL_AMD64_REL32
  },
  aarch64: {
    [RelocationKind.Absolute32]: 2, // IMAGE_REL_ARM64_ADDR32NB
    [RelocationKind.Branch26]: 3, // IMAGE_REL_ARM64_BRANCH26
    [RelocationKind.Page]: 4, // IMAGE_REL_ARM64_PAGEBASE_REL21
    [RelocationKind.PageOffset]: 6, // IMAGE_REL_ARM64_PAGEOFFSET_12A
    [RelocationKind.PageOffsetLoad8]: 7, // IMAGE_REL_ARM64_PAGEOFFSET_12L
    [RelocationKind.PageOffsetLoad16]: 7,
    [RelocationKind.Absolute64]: 14, // IMAGE_REL_ARM64_ADDR64
    [RelocationKind.Relative]: 17, // IMAGE_REL_ARM64_REL32
  },
};
/** `IMAGE_REL_AMD64_SECREL` and `IMAGE_REL_ARM64_SECREL`. */
const SECTION_RELATIVE = { x86_64: 11, aarch64: 8 };

/** The size of each kind of field that is a whole number. */
const NUMBER_BYTES: Partial<Record<RelocationKind, 4 | 8>> = {
  [RelocationKind.Relative]: 4,
  [RelocationKind.Absolute32]: 4,
  [RelocationKind.Absolute64]: 8,
};

export function writeObject(code: ObjectCode): Image {
  const { entries, records } = unwindTables(code);
  const section = (id: Section, name: string, usage: Usage): CoffSection => ({
    name,
    usage,
    contents: code.sections[id],
    id,
  });
  const describing: CoffSection[] = [
    { name: ".xdata", usage: Usage.ReadOnly, contents: records, id: Section.Unwinding },
    { name: ".pdata", usage: Usage.ReadOnly, contents: entries, id: null },
    ...dwarfSections(code),
  ].filter(({ contents }) => contents.size > 0);
  const sections = [
    section(Section.Text, ".text", Usage.Code),
    section(Section.ReadOnly, ".rdata", Usage.ReadOnly),
    section(Section.Writable, ".data", Usage.Writable),
    section(Section.Zeroed, ".bss", Usage.Zeroed),
    ...describing,
  ];
  const symbols = new SymbolTable(sections);
  const targets = new Targets(code, sections, symbols);

  const headers = new Bytes();
  const bodyAt = FILE_HEADER_BYTES + sections.length * SECTION_HEADER_BYTES;
  const body = new Bytes();
  for (const { name, usage, contents } of sections) {
    const table = relocationTable(code, usage, contents, targets);
    const relocations = countInHeader(contents);
    const overflow = relocations === RELOCATION_OVERFLOW ? SCN_RELOCATION_OVERFLOW : 0;
    const offset = bodyAt + body.length;
    writeSectionHeader(headers, {
      name: symbols.headerName(name),
      address: 0,
      size: 0,
      offset: contents.bytes.length === 0 ? 0 : offset,
      stored: contents.size,
      relocationsAt: relocations === 0 ? 0 : offset + contents.bytes.length,
      relocations,
      flags: usage + SCN_ALIGNMENT_UNIT * (Math.log2(contents.align) + 1) + overflow,
    });
    body.append(contents.bytes).append(table);
  }

  const file = new Bytes();
  const symbolsAt = bodyAt + body.length;
  writeFileHeader(file, code, {
    sections: sections.length,
    symbolsAt,
    symbols: symbols.count,
    optionalBytes: 0,
    flags: 0,
  });
  file.append(headers.finish().bytes).append(body.finish().bytes).append(symbols.finish());
  return {
    bytes: file.finish().bytes,
    symbolCount: code.procedures.length + code.imports.length,
    debugBytes: totalSize(describing) + file.length - symbolsAt,
  };
}

function countInHeader({ relocations }: SectionContents): number {
  return Math.min(relocations.length, RELOCATION_OVERFLOW);
}

/** It also writes each addend into its field. */
function relocationTable(
  { processor }: ObjectCode,
  usage: Usage,
  contents: SectionContents,
  targets: Targets,
): Uint8Array {
  const { bytes, relocations } = contents;
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const table = new Bytes();
  if (relocations.length >= RELOCATION_OVERFLOW) table.integers(4, relocations.length + 1, 0).integers(2, 0);
  for (const relocation of relocations) {
    const { offset, kind, target, addend } = relocation;
    const size = NUMBER_BYTES[kind];
    const inSection = usage === Usage.Debug && kind === RelocationKind.Absolute32;
    const type = inSection ? SECTION_RELATIVE[processor.name] : (RELOCATION_TYPES[processor.name][kind] as number);
    table.integers(4, offset, size === undefined ? targets.exact(relocation) : targets.base(target)).integers(2, type);
    if (size === undefined) continue;
    // A relative field counts from its own end.
    const bias = kind === RelocationKind.Relative ? size : 0;
    patchNumber(view, offset, size, (target.section === Section.External ? 0 : target.offset) + addend + bias);
  }
  return table.finish().bytes;
}

/** Adds the symbols, and finds the one that a relocation names. */
class Targets {
  private readonly symbols: SymbolTable;
  private readonly sections = new Map<Section | null, { name: string; number: number; symbol: number }>();
  private readonly imports: ReadonlyMap<Label, number>;
  private readonly places = new Map<string, number>();

  constructor({ procedures, imports }: ObjectCode, sections: readonly CoffSection[], symbols: SymbolTable) {
    this.symbols = symbols;
    sections.forEach((section, index) => {
      const symbol = symbols.addSection(section, index + 1, countInHeader(section.contents));
      this.sections.set(section.id, { name: section.name, number: index + 1, symbol });
    });
    symbols.addProcedures(procedures);
    this.imports = new Map(imports.map(({ label }) => [label, symbols.addUndefined(label.name)]));
  }

  /** That of the import, or of the label's section. */
  base(target: Label): number {
    return this.imports.get(target) ?? (this.sections.get(target.section)?.symbol as number);
  }

  /** A field of an AArch64 instruction has room for an addend of at most 1 MiB, so its target gets a symbol. */
  exact({ target, addend }: Relocation): number {
    const section = this.sections.get(target.section);
    if (section === undefined) return this.base(target);
    const offset = target.offset + addend;
    const name = `$${section.name.slice(1)}.${offset}`;
    if (!this.places.has(name)) this.places.set(name, this.symbols.addData(name, section.number, offset));
    return this.places.get(name) as number;
  }
}
