/** DWARF's line table (DWARF 4, section 6.2): which line each instruction came from, and where a debugger stops. */
import type { DebugSources, SourceFile, SourceRange } from "../../src/backend/index.ts";
import { Bytes } from "../object/bytes.ts";
import type { Procedure } from "../object/code.ts";
import { RelocationKind } from "../object/sections.ts";
import { ADDRESS_BYTES, At, type Attribute, VERSION } from "./entries.ts";

const LNS = { extended: 0, copy: 1, advancePc: 2, advanceLine: 3, setFile: 4, negateStmt: 6, setPrologueEnd: 10 };
const LNE = { endSequence: 1, setAddress: 2 };
/** How many operands each standard opcode of the line program has. */
const LNS_OPERANDS = [0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1];

/** The source files, numbered from 1 as they are met. */
export class FileTable {
  readonly numbers = new Map<SourceFile, number>();

  numberOf(file: SourceFile): number {
    if (!this.numbers.has(file)) this.numbers.set(file, this.numbers.size + 1);
    return this.numbers.get(file) as number;
  }

  declaration({ file, start }: SourceRange): Attribute[] {
    return [
      [At.DeclFile, this.numberOf(file)],
      [At.DeclLine, file.position(start).line],
    ];
  }
}

interface Row {
  readonly offset: number;
  readonly file: number;
  readonly line: number;
  readonly stops: boolean;
}

export function lineTable(functions: readonly Procedure[], files: FileTable, sources: DebugSources | undefined): Bytes {
  const sequences = functions.map((procedure) => rowsOf(procedure, files));
  const out = new Bytes();
  return out.counted(() => {
    out.integers(2, VERSION).counted(() => {
      // Instructions are counted in bytes, rows start as statements, and the special opcodes go unused.
      out.integers(1, 1, 1, 1, 0, 1, LNS_OPERANDS.length + 1, ...LNS_OPERANDS);
      // Folder 0 is that of the compilation, and folder 1 that of the library.
      const folders = [...files.numbers.keys()].map((file) => Number(sources?.inLibrary(file) === true));
      if (sources !== undefined && folders.includes(1)) out.text(sources.libraryDirectory);
      out.integers(1, 0);
      for (const [{ path }, number] of files.numbers) out.text(path).integers(1, folders[number - 1], 0, 0);
      out.integers(1, 0);
    });
    for (const [index, procedure] of functions.entries()) writeSequence(out, procedure, sequences[index]);
  });
}

/**
 * A function's first row is its declaration, and the second is where its prologue ends. A debugger stops where a
 * statement starts, and on the further lines of one that has several. It never stops in code that has no statement.
 */
function rowsOf({ lines, end }: Procedure, files: FileTable): Row[] {
  const all = lines.map(({ at, location: { file, start, statement } }) => ({
    offset: at.offset,
    file: files.numberOf(file),
    line: file.position(start).line,
    stops: statement === true,
  }));
  const body = all.findIndex(({ stops }) => stops);
  const starts = new Set(all.filter(({ stops }) => stops).map(({ line }) => line)).add(all[0].line);
  const rows = [{ ...all[0], stops: body >= 0 }];
  for (let index = Math.max(body, 1); index < all.length; index++) {
    const row = all[index];
    const last = rows[rows.length - 1];
    if (row.offset === (all[index + 1] ?? end).offset) continue;
    if (row.stops) rows.push(row);
    else if (row.line !== last.line || row.file !== last.file)
      rows.push({ ...row, stops: body >= 0 && !starts.has(row.line) });
  }
  return rows;
}

function writeSequence(out: Bytes, { start, end }: Procedure, rows: readonly Row[]): void {
  out.integers(1, LNS.extended, 1 + ADDRESS_BYTES, LNE.setAddress).refer(RelocationKind.Absolute64, start);
  let last: Row = { offset: start.offset, file: 1, line: 1, stops: true };
  for (const [index, row] of rows.entries()) {
    if (row.file !== last.file) out.integers(1, LNS.setFile).unsignedLeb(row.file);
    if (row.stops !== last.stops) out.integers(1, LNS.negateStmt);
    if (index === 1) out.integers(1, LNS.setPrologueEnd);
    out.integers(1, LNS.advancePc).unsignedLeb(row.offset - last.offset);
    out.integers(1, LNS.advanceLine).signedLeb(row.line - last.line);
    out.integers(1, LNS.copy);
    last = row;
  }
  out.integers(1, LNS.advancePc).unsignedLeb(end.offset - last.offset);
  out.integers(1, LNS.extended, 1, LNE.endSequence);
}
