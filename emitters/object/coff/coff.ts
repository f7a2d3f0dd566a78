/** The structures that executables and objects share (Microsoft's "PE Format"). */
import { concatBytes, utf8Bytes } from "#host";
import { debugSections } from "../../debug/dwarf.ts";
import { GdbTypes } from "../../debug/gdb.ts";
import { Bytes } from "../bytes.ts";
import type { ObjectCode, Procedure } from "../code.ts";
import type { Section, SectionContents } from "../sections.ts";

export const FILE_HEADER_BYTES = 20;
export const SECTION_HEADER_BYTES = 40;
const SYMBOL_BYTES = 18;
const SHORT_NAME_BYTES = 8;
const MACHINES = { x86_64: 0x8664, aarch64: 0xaa64 };

/** The combinations of `IMAGE_SCN_` flags that sections have. */
export enum Usage {
  Code = 0x60000020,
  ReadOnly = 0x40000040,
  Writable = 0xc0000040,
  Zeroed = 0xc0000080,
  Debug = 0x42000040,
}

export interface CoffSection {
  readonly name: string;
  readonly usage: Usage;
  readonly contents: SectionContents;
  /** Labels name it by this. Null if none can. */
  readonly id: Section | null;
}

export function dwarfSections(code: ObjectCode): CoffSection[] {
  return debugSections(code, GdbTypes).map(({ name, contents, id }) => ({
    name: `.${name}`,
    usage: Usage.Debug,
    contents,
    id,
  }));
}

export function totalSize(sections: readonly CoffSection[]): number {
  return sections.reduce((sum, { contents }) => sum + contents.size, 0);
}

enum StorageClass {
  External = 2,
  Static = 3,
}

const TYPE_FUNCTION = 0x20;
/** The text is the first section. */
const TEXT_NUMBER = 1;

/** The symbols, and after them the strings: the long names of sections and of symbols. */
export class SymbolTable {
  /** Auxiliary records count too. */
  count = 0;
  private readonly symbols = new Bytes();
  private readonly strings = new Bytes().integers(4, 0);
  private readonly offsets = new Map<string, number>();

  /** A section's header has room for only seven digits of an offset, so the sections' names go first. */
  constructor(sections: readonly CoffSection[]) {
    for (const { name } of sections) this.headerName(name);
  }

  /** What a section's header holds for its name. */
  headerName(name: string): string {
    return name.length <= SHORT_NAME_BYTES ? name : `/${this.offsetOf(name)}`;
  }

  private offsetOf(name: string): number {
    if (!this.offsets.has(name)) {
      this.offsets.set(name, this.strings.length);
      this.strings.text(name);
    }
    return this.offsets.get(name) as number;
  }

  private add(name: string, section: number, value: number, type: number, storage: StorageClass, extra = 0): number {
    const { symbols } = this;
    const start = symbols.length;
    if (utf8Bytes(name).length > SHORT_NAME_BYTES) symbols.integers(4, 0, this.offsetOf(name));
    else symbols.append(utf8Bytes(name)).padTo(start + SHORT_NAME_BYTES);
    symbols.integers(4, value).integers(2, section, type).integers(1, storage, extra);
    this.count += 1 + extra;
    return start / SYMBOL_BYTES;
  }

  addSection({ name, contents }: CoffSection, number: number, relocations: number): number {
    const index = this.add(name, number, 0, 0, StorageClass.Static, 1);
    this.symbols.integers(4, contents.size).integers(2, relocations);
    this.symbols.padTo(this.count * SYMBOL_BYTES);
    return index;
  }

  addProcedures(procedures: readonly Procedure[]): void {
    for (const { symbol, start, global } of procedures) {
      this.add(symbol, TEXT_NUMBER, start.offset, TYPE_FUNCTION, global ? StorageClass.External : StorageClass.Static);
    }
  }

  addData(name: string, section: number, offset: number): number {
    return this.add(name, section, offset, 0, StorageClass.Static);
  }

  addUndefined(name: string): number {
    return this.add(name, 0, 0, TYPE_FUNCTION, StorageClass.External);
  }

  finish(): Uint8Array {
    this.strings.patch(0, 4, this.strings.length);
    return concatBytes([this.symbols.finish().bytes, this.strings.finish().bytes]);
  }
}

export interface FileHeader {
  readonly sections: number;
  /** Where the symbols are in the file, and how many records they take. */
  readonly symbolsAt: number;
  readonly symbols: number;
  readonly optionalBytes: number;
  readonly flags: number;
}

/** Its time stamp is 0, so that a build can be repeated. */
export function writeFileHeader(file: Bytes, { processor }: ObjectCode, header: FileHeader): void {
  file.integers(2, MACHINES[processor.name], header.sections).integers(4, 0, header.symbolsAt, header.symbols);
  file.integers(2, header.optionalBytes, header.flags);
}

export interface SectionHeader {
  readonly name: string;
  /** In memory. Both are 0 in an object. */
  readonly address: number;
  readonly size: number;
  /** In the file. */
  readonly offset: number;
  readonly stored: number;
  readonly relocationsAt: number;
  readonly relocations: number;
  readonly flags: number;
}

export function writeSectionHeader(file: Bytes, header: SectionHeader): void {
  file.append(utf8Bytes(header.name.padEnd(SHORT_NAME_BYTES, "\0")));
  file.integers(4, header.size, header.address, header.stored, header.offset, header.relocationsAt, 0);
  file.integers(2, header.relocations, 0).integers(4, header.flags);
}
