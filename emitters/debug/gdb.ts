/** Types for gdb, whose mode for Rust shows slices, strings and the active case of a tagged union. */
import type { DebugField, DebugType } from "../../src/backend/index.ts";
import { Bytes } from "../object/bytes.ts";
import { At, DataBlock, EntryReference, Tag } from "./entries.ts";
import { sized, type TypeOf, TypeWriter } from "./types.ts";

const LANG_RUST = 0x1c;
const DSC_RANGE = 1;

interface Variant {
  readonly name: string;
  readonly fields: readonly DebugField[];
}

export class GdbTypes extends TypeWriter {
  readonly language = LANG_RUST;

  /** It knows a slice by the names of its two fields, and a string by its own. */
  protected writeSequence(type: TypeOf<"sequence" | "text">): void {
    const { entries } = this;
    const { kind, name, size, length } = type;
    const pointer = new EntryReference();
    if (kind === "text") entries.bind(this.writeAlias(name));
    entries.open(Tag.StructureType, ...sized({ name: kind === "text" ? "&str" : name, size }));
    this.writeMember("data_ptr", pointer, type.pointer);
    this.writeMember("length", this.references[length.type], length.offset);
    entries.close();
    this.writePointer(pointer, type.element);
  }

  protected writeMaybe(type: TypeOf<"maybe">): void {
    this.writeVariants(type, type.has.type, [
      { name: "null", fields: [type.has] },
      { name: "present", fields: [type.has, type.value] },
    ]);
  }

  /** A field named `__0` makes the case a tuple, which is shown as `spilled(5)`. */
  protected writeChoice(type: TypeOf<"choice">): void {
    const variants = type.cases.map(({ name, payload }) => ({
      name,
      fields: payload === null ? [] : [{ name: "__0", ...payload }],
    }));
    this.writeVariants(type, type.tag, variants);
  }

  /** Each variant is a record of the whole value's size, and is chosen by the tag at the start. */
  private writeVariants(type: DebugType, tag: number, variants: readonly Variant[]): void {
    const { entries } = this;
    const discriminant = new EntryReference();
    const records = variants.map(() => new EntryReference());
    entries.open(Tag.StructureType, ...sized(type));
    entries.bind(discriminant);
    this.writeHidden(this.references[tag]);
    this.writeStandIns(discriminant, records);
    entries.open(Tag.VariantPart, [At.Discr, discriminant]);
    for (const [index, { name }] of variants.entries()) {
      entries.open(Tag.Variant, [At.DiscrValue, index]);
      this.writeMember(name, records[index], 0);
      entries.close();
    }
    entries.close();
    for (const [index, { name, fields }] of variants.entries()) {
      entries.bind(records[index]);
      this.writeRecord({ name, size: type.size }, fields);
    }
    entries.close();
  }

  /**
   * For an element of an array, gdb 13 counts the active members before the variant, and then takes that member of
   * all of them, active or not. It would show another case's payload, or abort. So each variant has a hidden member of
   * its type first, which is active for the later tags: both counts then lead to the same type.
   */
  private writeStandIns(discriminant: EntryReference, records: readonly EntryReference[]): void {
    const { entries } = this;
    for (const [index, record] of records.entries()) {
      const later = new Bytes()
        .integers(1, DSC_RANGE)
        .unsignedLeb(index + 1)
        .unsignedLeb(records.length);
      entries.open(Tag.VariantPart, [At.Discr, discriminant]);
      entries.open(Tag.Variant, [At.DiscrList, new DataBlock(later)]);
      this.writeHidden(record);
      entries.close();
      entries.close();
    }
  }

  private writeHidden(type: EntryReference): void {
    this.entries.leaf(Tag.Member, [At.Type, type], [At.DataMemberLocation, 0], [At.Artificial, true]);
  }
}
