/**
 * A relocatable object. It lacks `MH_SUBSECTIONS_VIA_SYMBOLS`, and so a linker keeps each section in one piece: it
 * must, as calls and jumps within the text have no relocations.
 */
import type { Bytes } from "../bytes.ts";
import type { ObjectCode } from "../code.ts";
import type { Image } from "../format.ts";
import { alignUp } from "../sections.ts";
import {
  appendSections,
  dwarfSections,
  EXECUTE,
  FileType,
  HeaderWriter,
  place,
  programSections,
  READ,
  S_ATTR_DEBUG,
  type Segment,
  segmentOf,
  totalSize,
  WRITE,
} from "./macho.ts";
import { RELOCATION_BYTES, Relocator, writeRelocations } from "./relocations.ts";
import { SymbolTable } from "./symbols.ts";
import { compactSection, frameSection } from "./unwind.ts";

export function writeObject(code: ObjectCode): Image {
  const program = programSections(code);
  const [text, readOnly, data, zeroed] = program;
  const frames = frameSection(code, true);
  const unwinding = code.procedures.length > 0 ? [compactSection(code), frames] : [];
  const describing = [...dwarfSections(code, S_ATTR_DEBUG), ...unwinding];
  const named = new Set(text.contents.relocations.map(({ target }) => target.section));
  const sections = [text, readOnly, data, ...describing, zeroed].filter(
    (section) => section === text || section.contents.size > 0 || (section.id !== null && named.has(section.id)),
  );
  const segment = segmentOf("", READ | WRITE | EXECUTE, sections);
  place(segment, 0, writeHeader(code, segment, new SymbolTable([]), 0).length, 1);

  const relocator = new Relocator(code, program, sections);
  const tables = sections.map((section) => {
    if (section === frames) return relocator.ofFrames(section);
    return describing.includes(section) ? relocator.ofDescription(section) : relocator.ofProgram(section);
  });
  const symbols = new SymbolTable(relocator.symbols());
  const tablesOffset = alignUp(segment.offset + segment.storedBytes, 8);
  let end = tablesOffset;
  sections.forEach((section, index) => {
    section.relocationCount = tables[index].length;
    if (section.relocationCount > 0) section.relocationsOffset = end;
    end += RELOCATION_BYTES * section.relocationCount;
  });

  const file = writeHeader(code, segment, symbols, end);
  appendSections(file, sections);
  writeRelocations(file.padTo(tablesOffset), tables.flat(), symbols);
  return {
    bytes: file.append(symbols.entries).append(symbols.names).finish().bytes,
    symbolCount: code.procedures.length + code.imports.length,
    debugBytes: totalSize(describing) + symbols.size,
  };
}

function writeHeader(code: ObjectCode, segment: Segment, symbols: SymbolTable, symbolsOffset: number): Bytes {
  const header = new HeaderWriter(code, FileType.Object);
  header.addSegment(segment);
  header.addBuildVersion();
  symbols.addCommand(header, symbolsOffset, symbolsOffset + symbols.entries.length);
  symbols.addDynamicCommand(header);
  return header.finish();
}
