/**
 * DWARF's entries for types. It has no form for a string of a given length, a span or a tagged union that both
 * debuggers show with no script, so each gets those in the forms that it knows from another language.
 */
import type { DebugField, DebugType } from "../../src/backend/index.ts";
import { ADDRESS_BYTES, At, type Attribute, EntryReference, type EntryWriter, Tag } from "./entries.ts";

/** `DW_ATE_`. A `char` is `UTF`, as gdb takes any other byte for a number. */
const ENCODINGS = { bool: 0x02, float: 0x04, signed: 0x05, unsigned: 0x07, char: 0x10 };

export type TypeOf<Kind extends DebugType["kind"]> = DebugType & { readonly kind: Kind };
type Sized = Pick<DebugType, "name" | "size">;

export abstract class TypeWriter {
  /** `DW_LANG_`. Zero has no code of its own. */
  abstract readonly language: number;
  /** By index. */
  readonly references: readonly EntryReference[];
  protected readonly entries: EntryWriter;
  private readonly types: readonly DebugType[];

  constructor(entries: EntryWriter, types: readonly DebugType[]) {
    this.entries = entries;
    this.types = types;
    this.references = types.map(() => new EntryReference());
  }

  protected abstract writeSequence(type: TypeOf<"sequence" | "text">, index: number): void;
  protected abstract writeMaybe(type: TypeOf<"maybe">): void;
  protected abstract writeChoice(type: TypeOf<"choice">): void;

  writeAll(): void {
    for (const [index, type] of this.types.entries()) {
      this.entries.bind(this.references[index]);
      this.write(type, index);
    }
  }

  private write(type: DebugType, index: number): void {
    const { entries } = this;
    switch (type.kind) {
      case "enum":
        this.writeEnum(type.name, type.backing, type.cases);
        break;
      case "array":
        entries.open(Tag.ArrayType, this.typed(type.element));
        entries.leaf(Tag.SubrangeType, [At.Count, type.length]);
        entries.close();
        break;
      case "reference":
        entries.leaf(Tag.ReferenceType, [At.ByteSize, type.size], this.typed(type.target));
        break;
      case "sequence":
      case "text":
        this.writeSequence(type, index);
        break;
      case "record":
        this.writeRecord(type, type.fields);
        break;
      case "maybe":
        this.writeMaybe(type);
        break;
      case "choice":
        this.writeChoice(type);
        break;
      default:
        entries.leaf(Tag.BaseType, ...sized(type), [At.Encoding, ENCODINGS[type.kind]]);
    }
  }

  protected typed(index: number): Attribute {
    return [At.Type, this.references[index]];
  }

  protected writeEnum(name: string, backing: number, cases: readonly string[]): void {
    const { entries } = this;
    const { size } = this.types[backing];
    entries.open(Tag.EnumerationType, ...sized({ name, size }), this.typed(backing), [At.EnumClass, true]);
    for (const [value, each] of cases.entries()) entries.leaf(Tag.Enumerator, [At.Name, each], [At.ConstValue, value]);
    entries.close();
  }

  protected writeRecord(type: Sized, fields: readonly DebugField[]): void {
    if (fields.length === 0) {
      this.entries.leaf(Tag.StructureType, ...sized(type));
      return;
    }
    this.entries.open(Tag.StructureType, ...sized(type));
    for (const { name, type: index, offset } of fields) this.writeMember(name, this.references[index], offset);
    this.entries.close();
  }

  protected writeMember(name: string, type: EntryReference, offset: number): void {
    this.entries.leaf(Tag.Member, [At.Name, name], [At.Type, type], [At.DataMemberLocation, offset]);
  }

  /** Gives the entry that the new name is for, which is yet to be written. */
  protected writeAlias(name: string): EntryReference {
    const target = new EntryReference();
    this.entries.leaf(Tag.Typedef, [At.Name, name], [At.Type, target]);
    return target;
  }

  protected writePointer(pointer: EntryReference, target: number): void {
    this.entries.bind(pointer).leaf(Tag.PointerType, this.typed(target), [At.ByteSize, ADDRESS_BYTES]);
  }
}

export function sized({ name, size }: Sized): Attribute[] {
  return [
    [At.Name, name],
    [At.ByteSize, size],
  ];
}
