/** DWARF 4: one compilation unit, with the program's functions, their variables and their lines. */
import type { DebugType } from "../../src/backend/index.ts";
import { Bytes } from "../object/bytes.ts";
import { type ObjectCode, type Procedure, sizeOf } from "../object/code.ts";
import { RelocationKind, Section, type SectionContents } from "../object/sections.ts";
import { ADDRESS_BYTES, At, type Attribute, EntryWriter, referToSection, Tag, VERSION } from "./entries.ts";
import { FileTable, lineTable } from "./lines.ts";
import type { TypeWriter } from "./types.ts";
import { frameBase, VariableWriter } from "./variables.ts";

const RANGES_VERSION = 2;

/** A debugger looks for a result where C would have it. Only these are returned there. */
const SCALARS: readonly DebugType["kind"][] = ["signed", "unsigned", "float", "bool", "char", "enum", "reference"];

export interface DebugSection {
  /** Without its format's prefix, such as `debug_info`. */
  readonly name: string;
  readonly contents: SectionContents;
  /** Labels name it by this. Null if none does. */
  readonly id: Section | null;
}

/** The writer of types for the debugger that goes with a file format. */
export type Dialect = new (entries: EntryWriter, types: readonly DebugType[]) => TypeWriter;

/** None if no procedure has lines. A reference from one section to another is `Absolute32`. */
export function debugSections(code: ObjectCode, dialect: Dialect): DebugSection[] {
  const functions = code.procedures.filter(({ lines }) => lines.length > 0);
  if (functions.length === 0) return [];
  const files = new FileTable();
  const info = new Bytes();
  const entries = new EntryWriter(info);
  const types = new dialect(entries, code.debug?.types ?? []);
  const variables = new VariableWriter(entries, types.references, files, functions[0].start.offset);
  info.counted(() => {
    referToSection(info.integers(2, VERSION), { section: Section.Abbreviations, offset: 0 });
    info.integers(1, ADDRESS_BYTES);
    entries.open(Tag.CompileUnit, ...describeUnit(code, functions), [At.Language, types.language]);
    types.writeAll();
    for (const procedure of functions) {
      const attributes: Attribute[] = [
        [At.Name, procedure.name],
        [At.LowPc, procedure.start],
        [At.HighPc, sizeOf(procedure)],
        ...files.declaration(procedure.lines[0].location),
      ];
      const result = procedure.variables?.result ?? null;
      if (result !== null && code.debug !== undefined && SCALARS.includes(code.debug.types[result].kind))
        attributes.push([At.Type, types.references[result]]);
      if (procedure.variables === null || procedure.variables.variables.length === 0) {
        entries.leaf(Tag.Subprogram, ...attributes);
        continue;
      }
      entries.open(Tag.Subprogram, ...attributes, [At.FrameBase, frameBase()]);
      variables.write(procedure, procedure.variables);
      entries.close();
    }
    entries.close();
  });
  return [
    { name: "debug_abbrev", contents: entries.finish().finish(), id: Section.Abbreviations },
    { name: "debug_info", contents: info.finish(), id: null },
    { name: "debug_line", contents: lineTable(functions, files, code.debug?.sources).finish(), id: Section.Lines },
    { name: "debug_ranges", contents: variables.ranges.finish(), id: Section.Ranges },
  ].filter(({ contents }) => contents.size > 0);
}

function describeUnit({ debug }: ObjectCode, functions: readonly Procedure[]): Attribute[] {
  const [{ start }] = functions;
  const last = functions[functions.length - 1];
  const own = functions.findLast(({ lines }) => !debug?.sources.inLibrary(lines[0].location.file)) ?? last;
  return [
    [At.Name, own.lines[0].location.file.path],
    [At.LowPc, start],
    [At.HighPc, last.end.offset - start.offset],
    [At.Producer, "zero-compiler"],
    [At.CompDir, debug?.sources.directory ?? "."],
    [At.StmtList, { section: Section.Lines, offset: 0 }],
  ];
}

/** `debug_aranges`: which addresses the one compilation unit of `debugSections` covers. */
export function addressRanges({ procedures }: ObjectCode): SectionContents {
  const functions = procedures.filter(({ lines }) => lines.length > 0);
  const [{ start }] = functions;
  const out = new Bytes();
  out.counted(() => {
    out.integers(2, RANGES_VERSION).integers(4, 0).integers(1, ADDRESS_BYTES, 0);
    out.align(2 * ADDRESS_BYTES).refer(RelocationKind.Absolute64, start);
    out.integers(ADDRESS_BYTES, functions[functions.length - 1].end.offset - start.offset, 0, 0);
  });
  return out.finish();
}
