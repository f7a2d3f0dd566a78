/** The symbol table (`mach-o/nlist.h`). */
import { Bytes } from "../bytes.ts";
import type { Procedure } from "../code.ts";
import type { Label } from "../sections.ts";
import { type HeaderWriter, LoadCommand } from "./macho.ts";

const N_EXT = 0x1;
const N_SECT = 0xe;
/** The text is always the first. */
export const TEXT_SECTION = 1;

/** As C's compiler spells it. That also keeps a name from starting with `l` or `L`, which would make it a label. */
export function symbolName(name: string): string {
  return `_${name}`;
}

export interface MachSymbol {
  readonly name: string;
  readonly global: boolean;
  /** Counted from 1. It is 0 for an import. */
  readonly section: number;
  readonly address: number;
  /** Its `n_desc`. */
  readonly description: number;
}

export function procedureSymbol({ symbol, start }: Procedure, textAddress: number, global: boolean): MachSymbol {
  const address = textAddress + start.offset;
  return { name: symbolName(symbol), global, section: TEXT_SECTION, address, description: 0 };
}

/** `library` counts an executable's libraries from 1. */
export function importSymbol({ name }: Label, library = 0): MachSymbol {
  return { name: symbolName(name), global: true, section: 0, address: 0, description: library << 8 };
}

export class SymbolTable {
  readonly entries: Uint8Array;
  readonly names: Uint8Array;
  private readonly indexes: Map<MachSymbol, number>;
  /** How many are local, defined for others, and imported. They lie in that order, and the last two by name. */
  private readonly counts: number[];

  constructor(symbols: readonly MachSymbol[]) {
    const globals = symbols.filter(({ global }) => global).sort((one, other) => (one.name < other.name ? -1 : 1));
    const groups = [
      symbols.filter(({ global }) => !global),
      globals.filter(({ section }) => section !== 0),
      globals.filter(({ section }) => section === 0),
    ];
    this.counts = groups.map(({ length }) => length);
    this.indexes = new Map(groups.flat().map((symbol, index) => [symbol, index]));
    const entries = new Bytes();
    const names = new Bytes().text(" ");
    for (const { name, global, section, address, description } of this.indexes.keys()) {
      entries.integers(4, names.length).integers(1, (section === 0 ? 0 : N_SECT) | (global ? N_EXT : 0), section);
      entries.integers(2, description).integers(8, address);
      names.text(name);
    }
    this.entries = entries.finish().bytes;
    this.names = names.align(8).finish().bytes;
  }

  get count(): number {
    return this.indexes.size;
  }

  get size(): number {
    return this.entries.length + this.names.length;
  }

  indexOf(symbol: MachSymbol): number {
    return this.indexes.get(symbol) as number;
  }

  addCommand(header: HeaderWriter, entriesOffset: number, namesOffset: number): void {
    header.addWords(LoadCommand.Symbols, entriesOffset, this.count, namesOffset, this.names.length);
  }

  /** The indirect symbols name the slots of the import table. */
  addDynamicCommand(header: HeaderWriter, indirectOffset = 0, indirectCount = 0): void {
    const [locals, definitions, imports] = this.counts;
    const groups = [0, locals, locals, definitions, locals + definitions, imports];
    const indirect = [indirectCount > 0 ? indirectOffset : 0, indirectCount];
    header.addWords(LoadCommand.DynamicSymbols, ...groups, 0, 0, 0, 0, 0, 0, ...indirect, 0, 0, 0, 0);
  }
}
