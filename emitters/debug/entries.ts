/** DWARF's debugging information entries (DWARF 4, sections 2 and 7.5), and the abbreviations that they need. */
import { Bytes } from "../object/bytes.ts";
import { Label, RelocationKind, type Section } from "../object/sections.ts";

export const VERSION = 4;
export const ADDRESS_BYTES = 8;

export enum Tag {
  ArrayType = 0x01,
  EnumerationType = 0x04,
  FormalParameter = 0x05,
  LexicalBlock = 0x0b,
  Member = 0x0d,
  PointerType = 0x0f,
  ReferenceType = 0x10,
  CompileUnit = 0x11,
  StructureType = 0x13,
  Typedef = 0x16,
  UnionType = 0x17,
  Variant = 0x19,
  SubrangeType = 0x21,
  BaseType = 0x24,
  Enumerator = 0x28,
  Subprogram = 0x2e,
  TemplateTypeParameter = 0x2f,
  TemplateValueParameter = 0x30,
  VariantPart = 0x33,
  Variable = 0x34,
  Namespace = 0x39,
}

export enum At {
  Location = 0x02,
  Name = 0x03,
  ByteSize = 0x0b,
  StmtList = 0x10,
  LowPc = 0x11,
  HighPc = 0x12,
  Language = 0x13,
  Discr = 0x15,
  DiscrValue = 0x16,
  CompDir = 0x1b,
  ConstValue = 0x1c,
  Producer = 0x25,
  Artificial = 0x34,
  Count = 0x37,
  DataMemberLocation = 0x38,
  DeclFile = 0x3a,
  DeclLine = 0x3b,
  DiscrList = 0x3d,
  Encoding = 0x3e,
  FrameBase = 0x40,
  Type = 0x49,
  Ranges = 0x55,
  EnumClass = 0x6d,
}

const FORM = {
  addr: 0x01,
  string: 0x08,
  block: 0x09,
  udata: 0x0f,
  ref4: 0x13,
  secOffset: 0x17,
  exprloc: 0x18,
  flagPresent: 0x19,
};

/** Stands for an entry, which may be written before or after those that refer to it. */
export class EntryReference {
  offset = -1;
}

/** Bytes that are no expression. */
export class DataBlock {
  readonly bytes: Bytes;

  constructor(bytes: Bytes) {
    this.bytes = bytes;
  }
}

/** An offset into another section of debug information. */
export interface SectionOffset {
  readonly section: Section;
  readonly offset: number;
}

/** Its type gives its form. A `Label` is an address in the text, `Bytes` are an expression, and `true` is a flag. */
type AttributeValue = string | number | true | Label | EntryReference | Bytes | DataBlock | SectionOffset;
export type Attribute = readonly [At, AttributeValue];

export function referToSection(out: Bytes, { section, offset }: SectionOffset): void {
  const label = new Label(section);
  label.offset = 0;
  out.refer(RelocationKind.Absolute32, label, offset);
}

/** Writes the entries of one compilation unit, which starts its section. */
export class EntryWriter {
  private readonly out: Bytes;
  private readonly abbreviations = new Bytes();
  private readonly codes = new Map<string, number>();
  private readonly uses: [at: number, EntryReference][] = [];

  constructor(out: Bytes) {
    this.out = out;
  }

  /** Makes `reference` stand for the next entry. */
  bind(reference: EntryReference): this {
    reference.offset = this.out.length;
    return this;
  }

  leaf(tag: Tag, ...attributes: Attribute[]): void {
    this.write(tag, false, attributes);
  }

  /** Its children follow, up to `close`. */
  open(tag: Tag, ...attributes: Attribute[]): void {
    this.write(tag, true, attributes);
  }

  close(): void {
    this.out.integers(1, 0);
  }

  /** Fills in the references, and gives the table of abbreviations. */
  finish(): Bytes {
    for (const [at, { offset }] of this.uses) this.out.patch(at, 4, offset);
    return this.abbreviations.integers(1, 0);
  }

  private write(tag: Tag, hasChildren: boolean, attributes: readonly Attribute[]): void {
    // Each of these numbers is below 128, and so is its own LEB128.
    const abbreviation = [tag, Number(hasChildren)];
    for (const [at, value] of attributes) abbreviation.push(at, formOf(value));
    const key = String.fromCharCode(...abbreviation);
    let code = this.codes.get(key);
    if (code === undefined) {
      code = this.codes.size + 1;
      this.codes.set(key, code);
      this.abbreviations.unsignedLeb(code).integers(1, ...abbreviation, 0, 0);
    }
    this.out.unsignedLeb(code);
    for (const [, value] of attributes) this.writeValue(value);
  }

  private writeValue(value: AttributeValue): void {
    const { out } = this;
    if (typeof value === "string") out.text(value);
    else if (typeof value === "number") out.unsignedLeb(value);
    else if (value instanceof Label) out.refer(RelocationKind.Absolute64, value);
    else if (value instanceof Bytes) out.unsignedLeb(value.length).append(value.finish().bytes);
    else if (value instanceof DataBlock) this.writeValue(value.bytes);
    else if (value instanceof EntryReference) {
      this.uses.push([out.length, value]);
      out.integers(4, 0);
    } else if (value !== true) referToSection(out, value);
  }
}

function formOf(value: AttributeValue): number {
  if (typeof value === "string") return FORM.string;
  if (typeof value === "number") return FORM.udata;
  if (value instanceof Label) return FORM.addr;
  if (value instanceof Bytes) return FORM.exprloc;
  if (value instanceof DataBlock) return FORM.block;
  if (value instanceof EntryReference) return FORM.ref4;
  return value === true ? FORM.flagPresent : FORM.secOffset;
}
