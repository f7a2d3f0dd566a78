/** The table of the types that variables have, and of all that those hold or point to. */
import { tagSize } from "../../check/layout.ts";
import { BOOL, type RecordType, type Type, typeName, U8, U16, U32, USIZE } from "../../check/types.ts";
import type { DebugField, DebugLayout, DebugSources, DebugType } from "../../mir/debug.ts";
import { lengthOf, type TypeShape, type TypeShapes } from "../shapes.ts";

/** The paths of fields to a span of a container's storage, and to the number of elements in use. */
type SequenceFields = readonly [storage: string, length: string];

/** The library's containers are shown as what they hold, without their spare room. */
const SEQUENCES: Readonly<Record<string, SequenceFields>> = {
  List: ["block.room", "block.length"],
  Text: ["block.room", "block.length"],
  Vec: ["storage", "length"],
  FixedSet: ["items", "length"],
  FixedDeque: ["items", "length"],
};
const MAPS: Readonly<Record<string, Readonly<Record<string, SequenceFields>>>> = {
  Map: { keys: ["keys.block.room", "keys.block.length"], values: ["values.room", "values.length"] },
  FixedMap: { keys: ["keys", "length"], values: ["values", "length"] },
};

/** A type can point to ever larger instances of itself. Past these, what a pointer leads to has no fields. */
const MAX_POINTED_INSTANCES = 1024;
const MAX_POINTED_NAME = 400;

const TAGS: Readonly<Record<number, Type>> = { 1: U8, 2: U16, 4: U32 };

export class DebugTypes {
  private readonly shapes: TypeShapes;
  private readonly sources: DebugSources;
  private readonly indexes = new Map<Type, number>();
  /** By index: a type that is yet to be described, or a description. */
  private readonly entries: (TypeShape | DebugType)[] = [];
  private pointedInstances = 0;

  constructor(shapes: TypeShapes, sources: DebugSources) {
    this.shapes = shapes;
    this.sources = sources;
  }

  of({ type }: TypeShape): number {
    let index = this.indexes.get(type);
    if (index === undefined) {
      index = this.entries.push(this.shapes.of(type)) - 1;
      this.indexes.set(type, index);
    }
    return index;
  }

  finish(): DebugType[] {
    const types: DebugType[] = [];
    // The list grows meanwhile.
    for (const entry of this.entries) {
      types.push("kind" in entry ? entry : { name: typeName(entry.type), size: entry.size, ...this.layoutOf(entry) });
    }
    return types;
  }

  private named(type: Type): number {
    return this.of(this.shapes.of(type));
  }

  private pointedTo(shape: TypeShape): number {
    const { type } = shape;
    if (this.indexes.has(type)) return this.of(shape);
    const name = typeName(type);
    if (name.includes("<")) this.pointedInstances++;
    if (!name.includes("<") || (name.length <= MAX_POINTED_NAME && this.pointedInstances <= MAX_POINTED_INSTANCES)) {
      return this.of(shape);
    }
    return this.entries.push({ name: "...", size: shape.size, kind: "record", fields: [] }) - 1;
  }

  private layoutOf(shape: TypeShape): DebugLayout {
    const { type, members } = shape;
    const member = (index: number) => ({ type: this.of(members[index].shape), offset: members[index].offset });
    switch (type.kind) {
      case "int":
        return { kind: type.signed ? "signed" : "unsigned" };
      case "float":
      case "bool":
      case "char":
        return { kind: type.kind };
      case "enum":
        return { kind: "enum", backing: this.named(type.decl.backing), cases: type.decl.cases };
      case "array":
        return { kind: "array", element: this.of(this.shapes.elementOf(shape)), length: lengthOf(shape) };
      case "ref":
        return { kind: "reference", target: this.pointedTo(this.shapes.of(type.inner)) };
      case "string":
      case "span":
        return this.sequence(shape, 0, 8);
      case "maybe": {
        const has = { name: "has", type: this.named(BOOL), offset: 0 };
        return { kind: "maybe", has, value: { name: "value", ...member(0) } };
      }
      case "choice": {
        const cases = type.decl.cases.map(({ name, payload }, index) => ({ name, payload: payload && member(index) }));
        return { kind: "choice", tag: this.named(TAGS[tagSize(cases.length)]), cases };
      }
      case "record":
        return (
          this.container(shape, type) ?? {
            kind: "record",
            fields: type.decl.fields.map(({ name }, index) => ({ name, ...member(index) })),
          }
        );
      default:
        return { kind: "record", fields: [] };
    }
  }

  private sequence(span: TypeShape, pointer: number, length: number): DebugLayout {
    const element = this.shapes.elementOf(span);
    return {
      kind: element.type === U8 ? "text" : "sequence",
      element: this.pointedTo(element),
      pointer,
      length: { name: "length", type: this.named(USIZE), offset: length },
    };
  }

  private container(shape: TypeShape, { decl }: RecordType): DebugLayout | null {
    if (!this.sources.inLibrary(decl.range.file)) return null;
    const contents = ([storage, length]: SequenceFields): DebugLayout => {
      const span = follow(shape, storage);
      return this.sequence(span.shape, span.offset, follow(shape, length).offset);
    };
    if (decl.name in SEQUENCES) return contents(SEQUENCES[decl.name]);
    if (!(decl.name in MAPS)) return null;
    const fields = Object.entries(MAPS[decl.name]).map(([name, paths]): DebugField => {
      const { type } = this.shapes.elementOf(follow(shape, paths[0]).shape);
      const view = { name: `Span<${typeName(type)}>`, size: shape.size, ...contents(paths) };
      return { name, type: this.entries.push(view) - 1, offset: 0 };
    });
    return { kind: "record", fields };
  }
}

function follow(record: TypeShape, path: string): { shape: TypeShape; offset: number } {
  let shape = record;
  let offset = 0;
  for (const step of path.split(".")) {
    const { type, members } = shape;
    const member = type.kind === "record" && members[type.decl.fields.findIndex(({ name }) => name === step)];
    if (!member) throw new Error(`'${typeName(record.type)}' has no field '${path}' for a debugger to show`);
    shape = member.shape;
    offset += member.offset;
  }
  return { shape, offset };
}
