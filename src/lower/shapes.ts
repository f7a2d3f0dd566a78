/**
 * How a value of each concrete type is held. A *flat* value is a short list of scalars, its parts: SSA values in a
 * variable, an argument or a result, and one load or store each in memory. Any other value only ever lives in memory.
 */
import { type Layout, type Layouts, tagSize } from "../check/layout.ts";
import type { FunctionDecl } from "../check/program.ts";
import { type ChoiceType, type Type, type TypeTable, U8, unqualified, VOID } from "../check/types.ts";
import { integerOfSize, sizeOf, Ty } from "../mir/types.ts";
import { AliasClasses, ANY_CLASS } from "./alias-classes.ts";

/** With more, passing and copying the parts costs more than it saves. */
const MAX_PARTS = 8;

export interface ScalarPart {
  /** An `i1` is a byte in memory. */
  readonly type: Ty;
  readonly offset: number;
  /** That of the innermost record field that holds it. Without one, the value's place decides. */
  readonly aliasClass: number;
}

/** A field of a record, the payload of a `Maybe`, or that of one case of a choice. */
export interface MemberShape {
  readonly shape: TypeShape;
  readonly offset: number;
  /** Where its parts start among those of a flat record or `Maybe`. */
  readonly firstPart: number;
  readonly aliasClass: number;
}

export interface TypeShape {
  /** With `owned` and `const`, and without them. */
  readonly declared: Type;
  readonly type: Type;
  readonly size: number;
  readonly align: number;
  /** Null unless it is flat. A `Maybe` or a choice starts with its tag. */
  readonly parts: readonly ScalarPart[] | null;
  readonly members: readonly MemberShape[];
  /** The `drop` method of an `owned` record. */
  readonly dropMethod: FunctionDecl | null;
  /** Whether dropping it runs any code. */
  readonly drops: boolean;
}

/** The bytes that a scalar takes in memory. */
export function storedSize(type: Ty): number {
  return type === Ty.I1 ? 1 : sizeOf(type);
}

/** The type of the tag of a `Maybe` or a choice. */
export function tagType(type: Type): Ty {
  return type.kind === "choice" ? integerOfSize(tagSize(type.decl.cases.length)) : Ty.I1;
}

export function lengthOf(array: TypeShape): number {
  return array.type.kind === "array" && array.type.length.kind === "value" ? Number(array.type.length.value) : 0;
}

/** The types of the values that stand for it in MIR: its parts, or none. */
export function partTypes(shape: TypeShape): Ty[] {
  return shape.parts === null ? [] : shape.parts.map((part) => part.type);
}

const part = (type: Ty, offset = 0): ScalarPart => ({ type, offset, aliasClass: ANY_CLASS });

export class TypeShapes {
  readonly classes: AliasClasses;
  private readonly types: TypeTable;
  private readonly layouts: Layouts;
  private readonly known: (TypeShape | undefined)[] = [];
  private readonly writers = new Map<TypeShape, boolean>();

  constructor(types: TypeTable, layouts: Layouts) {
    this.types = types;
    this.layouts = layouts;
    this.classes = new AliasClasses(types);
  }

  /** The type has no generic parameter left. */
  of(type: Type): TypeShape {
    let shape = this.known[type.id];
    if (shape === undefined) {
      shape = this.compute(type);
      this.known[type.id] = shape;
    }
    return shape;
  }

  /** Of an array, a span or a string. */
  elementOf({ type }: TypeShape): TypeShape {
    return this.of(type.kind === "array" || type.kind === "span" ? type.element : U8);
  }

  /** Whether a function that is given such a value can write memory of its caller through it. */
  givesWriteAccess(shape: TypeShape): boolean {
    let writes = this.writers.get(shape);
    if (writes === undefined) {
      writes = [...this.within(shape, true)].some(({ type }) => "mutable" in type && type.mutable);
      this.writers.set(shape, writes);
    }
    return writes;
  }

  /** Notes that items of this shape lie in memory that an allocator also uses for other types. */
  shareWithBytes(item: TypeShape): void {
    for (const shape of this.within(item, false)) {
      if (shape === item) this.classes.shareWithBytes(this.classes.ofElement(item.type));
      if (shape.type.kind === "array") this.classes.shareWithBytes(this.classes.ofElement(shape.type.element));
      for (const member of shape.members) this.classes.shareWithBytes(member.aliasClass);
    }
  }

  /** The shape, all that it holds inline, and if asked all that those point to. */
  within(root: TypeShape, followPointers: boolean): Set<TypeShape> {
    const found = new Set([root]);
    for (const { type, members } of found) {
      for (const member of members) found.add(member.shape);
      if (type.kind === "array" || (type.kind === "span" && followPointers)) found.add(this.of(type.element));
      if (type.kind === "ref" && followPointers) found.add(this.of(type.inner));
      // A type can point to ever larger instances of itself. Stop there, and assume the worst.
      if (followPointers && found.size > 1000) return found.add(this.of(this.types.span(U8, true)));
    }
    return found;
  }

  private compute(declared: Type): TypeShape {
    const type = unqualified(declared);
    const layout = this.layouts.of(type);
    const members = this.membersOf(type, layout);
    const dropMethod = type.kind === "record" && isOwned(declared) ? (type.decl.methods.get("drop") ?? null) : null;
    const drops =
      dropMethod !== null ||
      members.some((member) => member.shape.drops) ||
      (type.kind === "array" && this.of(type.element).drops);
    // A `drop` method needs its payload at an address, not packed into words.
    const all = type.kind === "choice" && drops ? null : partsOf(type, layout, members);
    const parts = all !== null && all.length <= MAX_PARTS ? all : null;
    return { declared, type, size: layout.size, align: layout.align, parts, members, dropMethod, drops };
  }

  private membersOf(type: Type, { offsets }: Layout): MemberShape[] {
    const payload = (inner: Type): MemberShape => ({
      shape: this.of(inner),
      offset: offsets[1],
      firstPart: 1,
      aliasClass: ANY_CLASS,
    });
    if (type.kind === "maybe") return [payload(type.inner)];
    if (type.kind === "choice") return type.decl.cases.map((entry) => payload(entry.payload ?? VOID));
    if (type.kind !== "record") return [];
    let nextPart = 0;
    return offsets.map((offset, index) => {
      const shape = this.of(this.types.fieldType(type, index));
      const firstPart = nextPart;
      nextPart += shape.parts?.length ?? 0;
      return { shape, offset, firstPart, aliasClass: this.classes.ofField(type, index) };
    });
  }
}

function isOwned(type: Type): boolean {
  return type.kind === "owned" || (type.kind === "const" && isOwned(type.inner));
}

function partsOf(type: Type, layout: Layout, members: readonly MemberShape[]): ScalarPart[] | null {
  if (members.some((member) => member.shape.parts === null)) return null;
  switch (type.kind) {
    case "int":
    case "char":
    case "enum":
      return [part(integerOfSize(layout.size))];
    case "float":
      return [part(type.bits === 32 ? Ty.F32 : Ty.F64)];
    case "bool":
      return [part(Ty.I1)];
    case "ref":
      return [part(Ty.Ptr)];
    case "string":
    case "span":
      return [part(Ty.Ptr), part(Ty.I64, 8)];
    case "array":
      return null;
    case "maybe":
      return [part(Ty.I1), ...members.flatMap(placedParts)];
    case "choice":
      return choiceParts(type, layout, members);
    default:
      return members.flatMap(placedParts);
  }
}

/** The parts of a member, as parts of what holds it. */
export function placedParts(member: MemberShape): ScalarPart[] {
  return (member.shape.parts ?? []).map(({ type, offset, aliasClass }) => ({
    type,
    offset: member.offset + offset,
    aliasClass: aliasClass === ANY_CLASS ? member.aliasClass : aliasClass,
  }));
}

/**
 * The tag, then the payloads' memory as words of the choice's alignment. A word has the type that all cases keep
 * there, or else is an integer that they pack their parts into.
 */
function choiceParts(
  type: ChoiceType,
  { size, align, offsets }: Layout,
  members: readonly MemberShape[],
): ScalarPart[] | null {
  const start = offsets[1];
  if (start % align !== 0 || size - start > align * MAX_PARTS) return null;
  const words: (Ty | undefined)[] = Array.from({ length: (size - start) / align });
  for (const { type: held, offset } of members.flatMap(placedParts)) {
    const within = offset % align;
    if (within + storedSize(held) > align) return null;
    const index = (offset - within - start) / align;
    words[index] = within === 0 && (words[index] ?? held) === held ? held : integerOfSize(align);
  }
  const payload = words.map((word, index) => part(word ?? integerOfSize(align), start + index * align));
  return [part(tagType(type)), ...payload];
}
