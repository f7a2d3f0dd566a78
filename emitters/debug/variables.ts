/** A function's parameters and locals. Each local is in a lexical block of its own, within that of the one before. */
import type { DebugVariable } from "../../src/backend/index.ts";
import { Bytes } from "../object/bytes.ts";
import type { FrameVariables, Procedure } from "../object/code.ts";
import { Section } from "../object/sections.ts";
import { ADDRESS_BYTES, At, type EntryReference, type EntryWriter, Tag } from "./entries.ts";
import type { FileTable } from "./lines.ts";

const OP = { deref: 0x06, fbreg: 0x91, callFrameCfa: 0x9c };

export function frameBase(): Bytes {
  return new Bytes().integers(1, OP.callFrameCfa);
}

export class VariableWriter {
  /** `debug_ranges`: the addresses of each block, which count from the unit's first. */
  readonly ranges = new Bytes();
  private readonly entries: EntryWriter;
  private readonly types: readonly EntryReference[];
  private readonly files: FileTable;
  private readonly base: number;

  constructor(entries: EntryWriter, types: readonly EntryReference[], files: FileTable, base: number) {
    this.entries = entries;
    this.types = types;
    this.files = files;
    this.base = base;
  }

  write(procedure: Procedure, { variables, parameterCount, offsets }: FrameVariables): void {
    const { entries, ranges } = this;
    const bounds = boundsOfScopes(procedure, variables);
    const open: number[] = [];
    for (const [index, variable] of variables.entries()) {
      if (index < parameterCount) this.writeVariable(Tag.FormalParameter, variable, offsets[index]);
      else if (bounds[index].length > 0) {
        for (; open.length > 0 && open.at(-1) !== variable.outer; open.pop()) entries.close();
        open.push(index);
        entries.open(Tag.LexicalBlock, [At.Ranges, { section: Section.Ranges, offset: ranges.length }]);
        for (const bound of bounds[index]) ranges.integers(ADDRESS_BYTES, bound - this.base);
        ranges.integers(ADDRESS_BYTES, 0, 0);
        this.writeVariable(Tag.Variable, variable, offsets[index]);
      }
    }
    for (; open.length > 0; open.pop()) entries.close();
  }

  private writeVariable(tag: Tag, { name, type, range, indirect }: DebugVariable, offset: number): void {
    const location = new Bytes().integers(1, OP.fbreg).signedLeb(offset);
    if (indirect) location.integers(1, OP.deref);
    const declared = this.files.declaration(range);
    this.entries.leaf(tag, [At.Name, name], ...declared, [At.Type, this.types[type]], [At.Location, location]);
  }
}

/** By variable: the offsets in the text where it comes into scope and leaves it, in turn. */
function boundsOfScopes({ lines, end }: Procedure, variables: readonly DebugVariable[]): number[][] {
  const bounds = variables.map((): number[] => []);
  let current = -1;
  const enter = (scope: number, offset: number): void => {
    // A variable comes after those around it, so the later of two is never around the other.
    for (let from = current, to = scope; from !== to; ) {
      const crossed = Math.max(from, to);
      if (bounds[crossed].at(-1) === offset) bounds[crossed].pop();
      else bounds[crossed].push(offset);
      if (crossed === from) from = variables[from].outer;
      else to = variables[to].outer;
    }
    current = scope;
  };
  for (const { at, location } of lines) enter(location.scope ?? -1, at.offset);
  enter(-1, end.offset);
  return bounds;
}
