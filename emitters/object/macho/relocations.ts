/**
 * An object's relocations, in the forms that clang writes (`mach-o/x86_64/reloc.h`, `mach-o/arm64/reloc.h`). An entry
 * has no addend: that is in the field, or for an instruction of AArch64 in an entry before it.
 */
import type { Bytes } from "../bytes.ts";
import type { ObjectCode, Procedure } from "../code.ts";
import { patchNumber, relocate } from "../format.ts";
import { type Label, type Relocation, RelocationKind, Section } from "../sections.ts";
import { addressIn, type MachSection } from "./macho.ts";
import { importSymbol, type MachSymbol, procedureSymbol, type SymbolTable, TEXT_SECTION } from "./symbols.ts";

export const RELOCATION_BYTES = 8;

const UNSIGNED = 0;
const SUBTRACTOR = { x86_64: 5, aarch64: 1 };
const X86_64 = { signed: 1, branch: 2, got: 4 };
/** `SIGNED_1`, `SIGNED_2` and `SIGNED_4`, by the addend that an immediate of that size after the field causes. */
const X86_64_BEFORE_IMMEDIATE: Readonly<Record<number, number>> = { [-1]: 6, [-2]: 7, [-4]: 8 };
const ARM64_ADDEND = 10;
const ARM64_FORMS: Partial<Record<RelocationKind, readonly [type: number, relative: boolean]>> = {
  [RelocationKind.Branch26]: [2, true], // BRANCH26
  [RelocationKind.Page]: [3, true], // PAGE21
  [RelocationKind.PageOffset]: [4, false], // PAGEOFF12, which takes its scale from the instruction
  [RelocationKind.PageOffsetLoad8]: [4, false],
  [RelocationKind.PageOffsetLoad16]: [4, false],
  [RelocationKind.SlotPage]: [5, true], // GOT_LOAD_PAGE21
  [RelocationKind.SlotPageOffset]: [6, false], // GOT_LOAD_PAGEOFF12
};

export interface RelocationEntry {
  readonly offset: number;
  readonly type: number;
  /** A symbol, a section's number, or an addend. */
  readonly operand: MachSymbol | number;
  readonly size: 4 | 8;
  readonly relative: boolean;
}

export function writeRelocations(out: Bytes, entries: readonly RelocationEntry[], symbols: SymbolTable): void {
  for (const { offset, type, operand, size, relative } of entries) {
    const isSymbol = typeof operand !== "number";
    out.integers(4, offset).integers(3, isSymbol ? symbols.indexOf(operand) : operand);
    out.integers(1, Number(relative) | (Math.log2(size) << 1) | (Number(isSymbol) << 3) | (type << 4));
  }
}

/** Turns the relocations of sections that have their addresses into entries, and fills in their fields. */
export class Relocator {
  private readonly code: ObjectCode;
  private readonly program: readonly MachSection[];
  private readonly listed: readonly MachSection[];
  private readonly procedures: Map<Procedure, MachSymbol>;
  private readonly imports: Map<Label, MachSymbol>;
  /** By section, and then by offset. */
  private readonly labels = new Map<MachSection, Map<number, MachSymbol>>();

  constructor(code: ObjectCode, program: readonly MachSection[], listed: readonly MachSection[]) {
    this.code = code;
    this.program = program;
    this.listed = listed;
    this.procedures = new Map(code.procedures.map((each) => [each, procedureSymbol(each, 0, each.global)]));
    this.imports = new Map(code.imports.map(({ label }) => [label, importSymbol(label)]));
  }

  /** With the labels that the entries so far need. */
  symbols(): MachSymbol[] {
    const labels = [...this.labels.values()].flatMap((byOffset) => [...byOffset.values()]);
    return [...this.procedures.values(), ...labels, ...this.imports.values()];
  }

  ofProgram(section: MachSection): RelocationEntry[] {
    if (section.id !== Section.Text)
      return entriesOf(section, (each, view) => this.jumpTableEntry(section, each, view));
    if (this.code.processor.name === "aarch64") return entriesOf(section, (each) => this.arm64Instruction(each));
    return entriesOf(section, (each, view) => this.x64Instruction(each, view));
  }

  /** DWARF and the compact unwind table hold addresses in the text. */
  ofDescription(section: MachSection): RelocationEntry[] {
    this.resolve(section);
    return entriesOf(section, ({ offset, kind }) =>
      kind === RelocationKind.Absolute64 ? [entry(offset, UNSIGNED, TEXT_SECTION, 8)] : [],
    );
  }

  /** Linkers parse `__eh_frame`. On x86-64 they follow its distances, and on AArch64 they expect differences. */
  ofFrames(section: MachSection): RelocationEntry[] {
    this.resolve(section);
    if (this.code.processor.name === "x86_64") return [];
    return entriesOf(section, ({ offset, target }, view) => {
      patchNumber(view, offset, 8, -offset);
      return this.difference(offset, this.procedureAt(target), this.label(section, 0), 8);
    });
  }

  private resolve({ contents, address }: MachSection): void {
    relocate(this.code, contents, address, (label) => addressIn(this.program, label));
  }

  private x64Instruction({ offset, kind, target, addend }: Relocation, view: DataView): RelocationEntry[] {
    // Here a distance counts from the field's end.
    const stored = addend + 4;
    patchNumber(view, offset, 4, stored);
    let type = X86_64_BEFORE_IMMEDIATE[stored] ?? X86_64.signed;
    if (target.section === Section.External) type = kind === RelocationKind.SlotRelative ? X86_64.got : X86_64.branch;
    return [entry(offset, type, this.symbolOf(target), 4, true)];
  }

  private arm64Instruction({ offset, kind, target, addend }: Relocation): RelocationEntry[] {
    const [type, relative] = ARM64_FORMS[kind] as [number, boolean];
    const main = entry(offset, type, this.symbolOf(target), 4, relative);
    return addend === 0 ? [main] : [entry(offset, ARM64_ADDEND, addend, 4), main];
  }

  /** The distance from the table's start, which is `addend` before the field, to a place in a procedure. */
  private jumpTableEntry(
    section: MachSection,
    { offset, target, addend }: Relocation,
    view: DataView,
  ): RelocationEntry[] {
    const procedure = this.procedureAt(target);
    patchNumber(view, offset, 4, target.offset - procedure.address);
    return this.difference(offset, procedure, this.label(section, offset - addend), 4);
  }

  private difference(offset: number, to: MachSymbol, from: MachSymbol, size: 4 | 8): RelocationEntry[] {
    return [entry(offset, SUBTRACTOR[this.code.processor.name], from, size), entry(offset, UNSIGNED, to, size)];
  }

  private symbolOf(target: Label): MachSymbol {
    return this.imports.get(target) ?? this.label(this.program[target.section], target.offset);
  }

  /** Each item gets its own, as an addend on AArch64 has only 24 bits. A linker drops names that start with `l`. */
  private label(section: MachSection, offset: number): MachSymbol {
    const byOffset = this.labels.get(section) ?? new Map<number, MachSymbol>();
    const symbol = byOffset.get(offset) ?? {
      name: `l${section.name}.${offset}`,
      global: false,
      section: this.listed.indexOf(section) + 1,
      address: section.address + offset,
      description: 0,
    };
    this.labels.set(section, byOffset.set(offset, symbol));
    return symbol;
  }

  /** The one that holds a label of the text. */
  private procedureAt({ offset }: Label): MachSymbol {
    const { procedures } = this.code;
    let low = 0;
    for (let high = procedures.length; high - low > 1; ) {
      const middle = (low + high) >> 1;
      if (procedures[middle].start.offset <= offset) low = middle;
      else high = middle;
    }
    return this.procedures.get(procedures[low]) as MachSymbol;
  }
}

function entry(
  offset: number,
  type: number,
  operand: RelocationEntry["operand"],
  size: 4 | 8,
  relative = false,
): RelocationEntry {
  return { offset, type, operand, size, relative };
}

/** The last field comes first, as assemblers list them. */
function entriesOf(
  { contents }: MachSection,
  convert: (relocation: Relocation, view: DataView) => RelocationEntry[],
): RelocationEntry[] {
  const { bytes, relocations } = contents;
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  return relocations.toReversed().flatMap((relocation) => convert(relocation, view));
}
