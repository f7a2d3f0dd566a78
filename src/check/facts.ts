/** Questions about types. Those that look inside records are remembered, and need types that do not contain themselves. */
import type { Generic } from "./declare/symbols.ts";
import type { GenericParam } from "./program.ts";
import { type Type, type TypeTable, U8, unqualified } from "./types.ts";

export class TypeFacts {
  private readonly types: TypeTable;
  private readonly owning: (boolean | undefined)[] = [];
  private readonly dropping: (boolean | undefined)[] = [];
  private readonly pointing: (boolean | undefined)[] = [];
  private readonly nesting: (boolean | undefined)[] = [];
  private readonly sizes: (number | undefined)[] = [];

  constructor(types: TypeTable) {
    this.types = types;
  }

  /** The types of what a value of `type` holds inline. */
  members(type: Type): readonly Type[] {
    switch (type.kind) {
      case "array":
        return [type.element];
      case "maybe":
      case "owned":
      case "const":
        return [type.inner];
      case "record":
        return type.decl.fields.map((_, index) => this.types.fieldType(type, index));
      case "choice":
        return type.decl.cases.flatMap(({ payload }) => payload ?? []);
      default:
        return [];
    }
  }

  /** Whether it is `owned`, or holds something that is. */
  owns(type: Type): boolean {
    this.owning[type.id] ??= type.kind === "owned" || this.members(type).some((member) => this.owns(member));
    return this.owning[type.id] === true;
  }

  /** Whether dropping a value calls any `drop`. */
  drops(type: Type): boolean {
    const held = unqualified(type);
    const hasOwn = type.kind === "owned" && held.kind === "record" && held.decl.methods.has("drop");
    this.dropping[type.id] ??= hasOwn || this.members(type).some((member) => this.drops(member));
    return this.dropping[type.id] === true;
  }

  /** Whether a value may hold a reference or a view, and so carry a loan. */
  points(type: Type): boolean {
    return this.pointing[type.id] ?? this.findPointer(type);
  }

  private findPointer(type: Type): boolean {
    const points =
      type.kind === "ref" ||
      type.kind === "span" ||
      type.kind === "string" ||
      (type.kind === "param" && !isNumber(type)) ||
      this.members(type).some((member) => this.points(member));
    this.pointing[type.id] = points;
    return points;
  }

  /** Whether it holds a pointer to something that holds one. */
  nests(type: Type): boolean {
    const pointee = pointeeOf(type);
    this.nesting[type.id] ??=
      pointee === null ? this.members(type).some((member) => this.nests(member)) : this.points(pointee);
    return this.nesting[type.id] === true;
  }

  /** How many names and constructors it has when written out. */
  writtenSize(type: Type): number {
    this.sizes[type.id] ??= argumentsOf(type).reduce((sum, part) => sum + this.writtenSize(part), 1);
    return this.sizes[type.id] as number;
  }
}

/** The types and static values that `type` is spelled with. */
export function argumentsOf(type: Type): readonly Type[] {
  switch (type.kind) {
    case "array":
      return [type.element, type.length];
    case "span":
      return [type.element];
    case "ref":
    case "maybe":
    case "owned":
    case "const":
      return [type.inner];
    case "record":
      return type.args;
    default:
      return [];
  }
}

/** Whether a generic parameter in `type` passes `test`. */
export function mentions(type: Type, test: (param: GenericParam) => boolean): boolean {
  if (!type.generic) return false;
  return type.kind === "param" ? test(type.param) : argumentsOf(type).some((part) => mentions(part, test));
}

export function withoutConst(type: Type): Type {
  return type.kind === "const" ? withoutConst(type.inner) : type;
}

export function isInteger(type: Type): boolean {
  return type.kind === "int" || (type.kind === "param" && (type.param as Generic).bound === "Integer");
}

export function isNumber(type: Type): boolean {
  return (
    isInteger(type) || type.kind === "float" || (type.kind === "param" && (type.param as Generic).bound === "Number")
  );
}

/** `String`, `Span<u8>` or `MutSpan<u8>`. */
export function isBytes(type: Type): boolean {
  return type.kind === "string" || (type.kind === "span" && withoutConst(type.element) === U8);
}

/** `mutref` or `MutSpan`. */
export function isWritable(type: Type): boolean {
  const pointer = unqualified(type);
  return (pointer.kind === "ref" || pointer.kind === "span") && pointer.mutable;
}

export function hasEquality(type: Type): boolean {
  const { kind } = type;
  return kind === "bool" || kind === "char" || kind === "enum" || isNumber(type) || isBytes(type);
}

/** What a reference points to, or the elements of a view. Null for any other type. */
export function pointeeOf(type: Type): Type | null {
  return type.kind === "ref" ? type.inner : type.kind === "array" ? null : elementOf(type);
}

/** What indexing a value of `type` gives, or null if it cannot be indexed. */
export function elementOf(type: Type): Type | null {
  return type.kind === "array" || type.kind === "span" ? type.element : type.kind === "string" ? U8 : null;
}
