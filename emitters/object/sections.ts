/** Code and data as any object format can hold them: sections, labels in them, and relocations. */

export enum Section {
  Text,
  ReadOnly,
  Writable,
  Zeroed,
  /** Defined by another object or a library, under the label's name. */
  External,
  /** Debug information, whose parts refer to each other. */
  Abbreviations,
  Lines,
  Ranges,
  /** The records that a table of unwind information points to. */
  Unwinding,
}

export class Label {
  readonly section: Section;
  readonly name: string;
  /** Final once the code is finished. */
  offset: number;
  /** In text: how many spans of variable size come before it. */
  spans: number;

  constructor(section: Section = Section.Text, name = "") {
    this.section = section;
    this.name = name;
    this.offset = -1;
    this.spans = 0;
  }
}

/** How a field of code or data gets `target + addend`. A slot is the import table's entry for an external target. */
export enum RelocationKind {
  /** 4 bytes: the distance from the field itself. */
  Relative,
  /** 4 bytes that the processor may sign-extend. */
  Absolute32,
  Absolute64,
  /** Like `Relative`, to the target's slot. */
  SlotRelative,

  // The others are fields of AArch64's instructions.
  /** Of `b` or `bl`. */
  Branch26,
  /** Of `adrp`: the distance in pages of 4 KiB. */
  Page,
  /** The offset in that page: of `add`, and of a load of 8 or of 16 bytes. */
  PageOffset,
  PageOffsetLoad8,
  PageOffsetLoad16,
  /** `Page` and `PageOffsetLoad8` of the target's slot. */
  SlotPage,
  SlotPageOffset,
}

export interface Relocation {
  readonly offset: number;
  readonly kind: RelocationKind;
  readonly target: Label;
  readonly addend: number;
}

export interface SectionContents {
  readonly size: number;
  readonly align: number;
  /** Empty for `Section.Zeroed`. */
  readonly bytes: Uint8Array;
  readonly relocations: readonly Relocation[];
}

export function alignUp(offset: number, align: number): number {
  return Math.ceil(offset / align) * align;
}

interface SectionItem {
  readonly label: Label;
  readonly size: number;
  readonly align: number;
  readonly bytes: Uint8Array | null;
  /** Their offsets count from the item. */
  readonly relocations: readonly Relocation[];
}

export class DataSection {
  private readonly section: Section;
  private readonly items: SectionItem[] = [];

  constructor(section: Section) {
    this.section = section;
  }

  add(size: number, align: number, bytes: Uint8Array | null, relocations: readonly Relocation[] = []): Label {
    const label = new Label(this.section);
    this.items.push({ label, size, align, bytes, relocations });
    return label;
  }

  /** The most aligned items go first, which leaves the least padding. */
  finish(): SectionContents {
    const items = this.items.sort((one, other) => other.align - one.align);
    let size = 0;
    for (const item of items) {
      item.label.offset = alignUp(size, item.align);
      size = item.label.offset + item.size;
    }
    const bytes = new Uint8Array(this.section === Section.Zeroed ? 0 : size);
    for (const item of items) if (item.bytes !== null) bytes.set(item.bytes, item.label.offset);
    const relocations = items.flatMap((item) =>
      item.relocations.map((relocation) => ({ ...relocation, offset: item.label.offset + relocation.offset })),
    );
    return { size, align: items[0]?.align ?? 1, bytes, relocations };
  }
}
