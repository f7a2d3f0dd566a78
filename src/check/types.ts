/** Zero's types. They are interned, so two types are the same exactly when they are `===`. Aliases are expanded. */
import type { ChoiceDecl, EnumDecl, GenericParam, RecordDecl } from "./program.ts";

interface Base<Kind extends string> {
  readonly kind: Kind;
  /** Unique within a program. */
  readonly id: number;
  /** Whether a generic parameter occurs in it. */
  readonly generic: boolean;
}

export interface IntType extends Base<"int"> {
  readonly name: string;
  readonly bits: 8 | 16 | 32 | 64;
  readonly signed: boolean;
  readonly min: bigint;
  readonly max: bigint;
}

export interface FloatType extends Base<"float"> {
  readonly name: string;
  readonly bits: 32 | 64;
}

/** `invalid` is the type of anything already reported. It matches every type, and never reaches lowering. */
export type SimpleType = Base<"bool" | "char" | "void" | "string" | "world" | "invalid">;

export interface ArrayType extends Base<"array"> {
  readonly element: Type;
  /** A `usize` value, or a static parameter. */
  readonly length: Type;
}

export interface SpanType extends Base<"span"> {
  readonly element: Type;
  readonly mutable: boolean;
}

export interface RefType extends Base<"ref"> {
  readonly inner: Type;
  readonly mutable: boolean;
}

export interface WrapperType extends Base<"maybe" | "owned" | "const"> {
  readonly inner: Type;
}

export interface RecordType extends Base<"record"> {
  readonly decl: RecordDecl;
  readonly args: readonly Type[];
}

export interface EnumType extends Base<"enum"> {
  readonly decl: EnumDecl;
}

export interface ChoiceType extends Base<"choice"> {
  readonly decl: ChoiceDecl;
}

/** A type parameter or a static parameter, inside the declaration that has it. */
export interface ParamType extends Base<"param"> {
  readonly param: GenericParam;
}

/** A static argument: an integer, a `Bool` as 0 or 1, or an enum's case number. It is the type of no value. */
export interface StaticValue extends Base<"value"> {
  readonly value: bigint;
}

export type Type =
  | IntType
  | FloatType
  | SimpleType
  | ArrayType
  | SpanType
  | RefType
  | WrapperType
  | RecordType
  | EnumType
  | ChoiceType
  | ParamType
  | StaticValue;

let primitiveCount = 0;

function int(name: string, bits: IntType["bits"], signed: boolean): IntType {
  const limit = 1n << BigInt(signed ? bits - 1 : bits);
  return {
    kind: "int",
    id: primitiveCount++,
    generic: false,
    name,
    bits,
    signed,
    min: signed ? -limit : 0n,
    max: limit - 1n,
  };
}

function float(name: string, bits: FloatType["bits"]): FloatType {
  return { kind: "float", id: primitiveCount++, generic: false, name, bits };
}

function simple(kind: SimpleType["kind"]): SimpleType {
  return { kind, id: primitiveCount++, generic: false };
}

export const I8 = int("i8", 8, true);
export const I16 = int("i16", 16, true);
export const I32 = int("i32", 32, true);
export const I64 = int("i64", 64, true);
export const ISIZE = int("isize", 64, true);
export const U8 = int("u8", 8, false);
export const U16 = int("u16", 16, false);
export const U32 = int("u32", 32, false);
export const U64 = int("u64", 64, false);
export const USIZE = int("usize", 64, false);
export const F32 = float("f32", 32);
export const F64 = float("f64", 64);
export const BOOL = simple("bool");
export const CHAR = simple("char");
export const VOID = simple("void");
export const STRING = simple("string");
export const WORLD = simple("world");
export const INVALID = simple("invalid");

/** Makes and interns the compound types of one program. */
export class TypeTable {
  /** Whether any `owned` type has been made. Without one, nothing can move. */
  hasOwned = false;
  private readonly interned = new Map<string, Type>();

  array(element: Type, length: Type): ArrayType {
    const generic = element.generic || length.generic;
    return this.intern(`[${length.id}]${element.id}`, (id) => ({ kind: "array", id, generic, element, length }));
  }

  span(element: Type, mutable: boolean): SpanType {
    const { generic } = element;
    return this.intern(`span ${mutable} ${element.id}`, (id) => ({ kind: "span", id, generic, element, mutable }));
  }

  ref(inner: Type, mutable: boolean): RefType {
    return this.intern(`ref ${mutable} ${inner.id}`, (id) => ({
      kind: "ref",
      id,
      generic: inner.generic,
      inner,
      mutable,
    }));
  }

  wrap(kind: WrapperType["kind"], inner: Type): WrapperType {
    this.hasOwned ||= kind === "owned";
    return this.intern(`${kind} ${inner.id}`, (id) => ({ kind, id, generic: inner.generic, inner }));
  }

  record(decl: RecordDecl, args: readonly Type[]): RecordType {
    const key = `record ${decl.id} ${args.map((arg) => arg.id).join()}`;
    return this.intern(key, (id) => ({ kind: "record", id, generic: args.some((arg) => arg.generic), decl, args }));
  }

  enum(decl: EnumDecl): EnumType {
    return this.intern(`enum ${decl.id}`, (id) => ({ kind: "enum", id, generic: false, decl }));
  }

  choice(decl: ChoiceDecl): ChoiceType {
    return this.intern(`choice ${decl.id}`, (id) => ({ kind: "choice", id, generic: false, decl }));
  }

  param(param: GenericParam): ParamType {
    return this.intern(`param ${param.id}`, (id) => ({ kind: "param", id, generic: true, param }));
  }

  value(value: bigint): StaticValue {
    return this.intern(`value ${value}`, (id) => ({ kind: "value", id, generic: false, value }));
  }

  /** Replaces each of `params` in `type` by the argument at its place. */
  substitute(type: Type, params: readonly GenericParam[], args: readonly Type[]): Type {
    if (!type.generic) return type;
    const inside = (part: Type): Type => this.substitute(part, params, args);
    switch (type.kind) {
      case "param":
        return args[params.indexOf(type.param)] ?? type;
      case "array":
        return this.array(inside(type.element), inside(type.length));
      case "span":
        return this.span(inside(type.element), type.mutable);
      case "ref":
        return this.ref(inside(type.inner), type.mutable);
      case "maybe":
      case "owned":
      case "const":
        return this.wrap(type.kind, inside(type.inner));
      case "record":
        return this.record(type.decl, type.args.map(inside));
      default:
        return type;
    }
  }

  fieldType(record: RecordType, index: number): Type {
    return this.substitute(record.decl.fields[index].type, record.decl.generics, record.args);
  }

  private intern<T extends Type>(key: string, make: (id: number) => T): T {
    let type = this.interned.get(key);
    if (type === undefined) {
      type = make(primitiveCount + this.interned.size);
      this.interned.set(key, type);
    }
    return type as T;
  }
}

/** The type without `owned` and `const`, which do not change how a value is held. */
export function unqualified(type: Type): Type {
  let bare = type;
  while (bare.kind === "owned" || bare.kind === "const") bare = bare.inner;
  return bare;
}

/** The type as a program would spell it. */
export function typeName(type: Type): string {
  switch (type.kind) {
    case "int":
    case "float":
      return type.name;
    case "char":
    case "invalid":
      return type.kind;
    case "bool":
    case "void":
    case "string":
    case "world":
      return type.kind[0].toUpperCase() + type.kind.slice(1);
    case "array":
      return `[${typeName(type.length)}]${typeName(type.element)}`;
    case "span":
      return `${type.mutable ? "MutSpan" : "Span"}<${typeName(type.element)}>`;
    case "ref":
      return `${type.mutable ? "mutref" : "ref"}<${typeName(type.inner)}>`;
    case "maybe":
      return `Maybe<${typeName(type.inner)}>`;
    case "owned":
      return `owned<${typeName(type.inner)}>`;
    case "const":
      return `const ${typeName(type.inner)}`;
    case "record":
      return type.args.length === 0 ? type.decl.name : `${type.decl.name}<${type.args.map(typeName).join(", ")}>`;
    case "enum":
    case "choice":
      return type.decl.name;
    case "param":
      return type.param.name;
    case "value":
      return String(type.value);
  }
}
