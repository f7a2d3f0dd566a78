/** Types for lldb. It shows every case of a variant at once, so a choice is a tag and a union, as in C. */
import { At, EntryReference, Tag } from "./entries.ts";
import { sized, type TypeOf, TypeWriter } from "./types.ts";

const LANG_C99 = 0x0c;

export class LldbTypes extends TypeWriter {
  readonly language = LANG_C99;

  /** It knows those of libc++ by their names. It merges types of one name, so each has a namespace of its own. */
  protected writeSequence(type: TypeOf<"sequence" | "text">, index: number): void {
    const { entries } = this;
    const { kind, name, size, element, length } = type;
    const pointer = new EntryReference();
    const slice = this.writeAlias(name);
    entries.open(Tag.Namespace, [At.Name, "std"]);
    entries.open(Tag.Namespace, [At.Name, `__zero${index}`]);
    entries
      .bind(slice)
      .open(Tag.StructureType, ...sized({ name: kind === "text" ? "string_view" : "span<T, 0>", size }));
    if (kind === "sequence") {
      entries.leaf(Tag.TemplateTypeParameter, this.typed(element));
      entries.leaf(Tag.TemplateValueParameter, this.typed(length.type), [At.ConstValue, 0]);
    }
    this.writeMember("__data_", pointer, type.pointer);
    this.writeMember("__size_", this.references[length.type], length.offset);
    entries.close();
    entries.close();
    entries.close();
    this.writePointer(pointer, element);
  }

  protected writeMaybe(type: TypeOf<"maybe">): void {
    this.writeRecord(type, [type.has, type.value]);
  }

  protected writeChoice(type: TypeOf<"choice">): void {
    const { entries } = this;
    const tag = new EntryReference();
    const union = new EntryReference();
    const payloads = type.cases.flatMap(({ name, payload }) => (payload === null ? [] : [{ name, ...payload }]));
    entries.open(Tag.StructureType, ...sized(type));
    this.writeMember("tag", tag, 0);
    if (payloads.length > 0) {
      const [{ offset }] = payloads;
      this.writeMember("payload", union, offset);
      entries.bind(union).open(Tag.UnionType, ...sized({ name: "Payload", size: type.size - offset }));
      for (const { name, type: index } of payloads) this.writeMember(name, this.references[index], 0);
      entries.close();
    }
    entries.bind(tag);
    const names = type.cases.map(({ name }) => name);
    this.writeEnum("Tag", type.tag, names);
    entries.close();
  }
}
