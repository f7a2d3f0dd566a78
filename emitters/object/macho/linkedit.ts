/** An executable's last segment, `__LINKEDIT`: the tables for dyld and for debuggers, and the signature. */
import { Bytes } from "../bytes.ts";
import type { ObjectCode } from "../code.ts";
import { type HeaderWriter, LoadCommand } from "./macho.ts";
import { SIGNATURE_ALIGNMENT } from "./signature.ts";
import { importSymbol, type MachSymbol, procedureSymbol, SymbolTable, TEXT_SECTION } from "./symbols.ts";

const BIND = { done: 0x00, library: 0x10, symbol: 0x40, type: 0x50, segment: 0x70, bind: 0x90 };
const BIND_TYPE_POINTER = 1;
/** The only library. */
const LIBSYSTEM_ORDINAL = 1;
/** Linkers define it at the header, and export it even from a stripped file. Nothing else is exported. */
const HEADER_SYMBOL = "__mh_execute_header";
const REFERENCED_DYNAMICALLY = 0x10;

export interface SegmentLayout {
  /** Of the header. */
  readonly address: number;
  /** From the header. */
  readonly textOffset: number;
  /** The number of the segment that starts with the import table. */
  readonly slotsSegment: number;
}

type Range = readonly [offset: number, size: number];

/** All but the signature, in the order that Apple's `strip` and `codesign` insist on. */
export class LinkEdit {
  readonly symbols: SymbolTable;
  readonly definitions: readonly MachSymbol[];
  private readonly out = new Bytes();
  private readonly slotCount: number;
  private readonly ranges: Record<"binds" | "exports" | "starts" | "entries" | "slots" | "names", Range>;

  constructor(code: ObjectCode, { address, textOffset, slotsSegment }: SegmentLayout, keepsSymbols: boolean) {
    const procedures = keepsSymbols ? code.procedures : [];
    this.definitions = [
      ...procedures.map((procedure) => procedureSymbol(procedure, address + textOffset, false)),
      { name: HEADER_SYMBOL, global: true, section: TEXT_SECTION, address, description: REFERENCED_DYNAMICALLY },
    ];
    const imports = code.imports.map(({ label }) => importSymbol(label, LIBSYSTEM_ORDINAL));
    const symbols = new SymbolTable([...this.definitions, ...imports]);
    this.symbols = symbols;
    this.ranges = {
      binds: this.add((out) => writeBinds(out, imports, slotsSegment)),
      exports: this.add(writeExports),
      starts: this.add((out) => writeStarts(out, code, textOffset)),
      entries: this.add((out) => out.append(symbols.entries)),
      slots: this.add((out) => out.integers(4, ...imports.map((symbol) => symbols.indexOf(symbol)))),
      names: this.add((out) => out.append(symbols.names)),
    };
    this.slotCount = imports.length;
  }

  private add(write: (out: Bytes) => void): Range {
    const start = this.out.length;
    write(this.out);
    return [start, this.out.align(8).length - start];
  }

  /** Up to where the signature starts. */
  get bytes(): Uint8Array {
    return this.out.align(SIGNATURE_ALIGNMENT).finish().bytes;
  }

  /** `base` is the segment's offset in the file. */
  addDyldCommands(header: HeaderWriter, base: number): void {
    const { binds, exports, entries, slots, names } = this.ranges;
    header.addWords(LoadCommand.DyldInfoOnly, 0, 0, ...inFile(binds, base), 0, 0, 0, 0, ...inFile(exports, base));
    this.symbols.addCommand(header, base + entries[0], base + names[0]);
    this.symbols.addDynamicCommand(header, base + slots[0], this.slotCount);
  }

  addCodeCommands(header: HeaderWriter, base: number): void {
    const { starts, entries } = this.ranges;
    header.addWords(LoadCommand.FunctionStarts, ...inFile(starts, base));
    header.addWords(LoadCommand.DataInCode, base + entries[0], 0);
  }
}

function inFile([offset, size]: Range, base: number): Range {
  return [size > 0 ? base + offset : 0, size];
}

/** dyld fills every slot before the program starts. Each bind moves on to the next slot. */
function writeBinds(out: Bytes, imports: readonly MachSymbol[], segment: number): void {
  if (imports.length === 0) return;
  out.integers(1, BIND.library | LIBSYSTEM_ORDINAL, BIND.type | BIND_TYPE_POINTER, BIND.segment | segment, 0);
  for (const { name } of imports) out.integers(1, BIND.symbol).text(name).integers(1, BIND.bind);
  out.integers(1, BIND.done);
}

/** A trie: the root with one edge, and a leaf whose two bytes are the symbol's flags and its offset. */
function writeExports(out: Bytes): void {
  const start = out.length;
  out.integers(1, 0, 1).text(HEADER_SYMBOL);
  out.integers(1, out.length + 1 - start).integers(1, 2, 0, 0, 0);
}

/** The distance from each procedure to the next, by which a debugger tells them apart without symbols. */
function writeStarts(out: Bytes, { procedures }: ObjectCode, textOffset: number): void {
  let previous = -textOffset;
  for (const { start } of procedures) {
    out.unsignedLeb(start.offset - previous);
    previous = start.offset;
  }
  out.integers(1, 0);
}
