/**
 * A generated program. It shares nothing with the compiler, so that the two cannot share a mistake. Every name in it
 * is declared once. Operands and statement lists are writable, for the shrinker.
 */
import {
  BOOL,
  type DeclaredType,
  elementOf,
  type Field,
  type Generics,
  type IntType,
  pointee,
  type RecordType,
  type Scalar,
  same,
  type Type,
  USIZE,
  VOID,
} from "./types.ts";

export interface Program {
  readonly types: DeclaredType[];
  readonly constants: StmtOf<"let">[];
  readonly functions: Func[];
  /** It takes the world and the number 1, which the compiler cannot know, and returns the exit status. */
  readonly entry: Func;
  /** Whether its types, its functions and its entry are in three modules. */
  readonly isSplit: boolean;
}

export interface Func {
  readonly name: string;
  readonly owner: RecordType | null;
  /** The bound of `T`, if it has that parameter, and whether it has `N`. */
  readonly item: "Type" | "Digest<T>" | null;
  readonly hasLength: boolean;
  readonly params: readonly Field[];
  readonly result: Type;
  /** With `absent` it is not fallible, but can `check` a `Maybe`. */
  readonly raises: "nothing" | "absent" | "errors";
  /** Whether it has the C calling convention. */
  readonly exported: boolean;
  readonly body: Stmt[];
}

export type ArithmeticOp = "+" | "-" | "*" | "/" | "%" | "+%" | "+|" | "&" | "|" | "^" | "<<" | ">>";
export type CompareOp = "==" | "!=" | "<" | "<=" | ">" | ">=";
export type Builtin =
  "len" | "get" | "copyItems" | "fillItems" | "eqlBytes" | "show" | "heapItems" | MathFunction | BitFunction;
export type MathFunction = "sqrt" | "abs" | "floor" | "ceil" | "trunc" | "min" | "max";
export const BIT_COUNTS = ["popCount", "leadingZeros", "trailingZeros"] as const;
export const BIT_FUNCTIONS = [...BIT_COUNTS, "rotateLeft", "rotateRight", "byteSwap", "mulHigh"] as const;
export type BitFunction = (typeof BIT_FUNCTIONS)[number];
export const isBitFunction = (name: Builtin): name is BitFunction =>
  (BIT_FUNCTIONS as readonly string[]).includes(name);

export type Expr = { readonly type: Type } & (
  | { readonly kind: "literal"; readonly value: Scalar }
  | { readonly kind: "name"; readonly name: string }
  | { readonly kind: "field"; base: Expr; readonly index: number }
  | { readonly kind: "index"; base: Expr; index: Expr }
  | { readonly kind: "slice"; base: Expr; from: Expr | null; to: Expr | null }
  /** `view` turns an array into a span, and `present` a result into a `Maybe`. Neither is written. */
  | { readonly kind: "has" | "payload" | "borrow" | "view" | "present" | "cast" | "check"; base: Expr }
  | { readonly kind: "unary"; readonly op: "-" | "~" | "!"; base: Expr }
  | { readonly kind: "binary"; readonly op: ArithmeticOp | CompareOp | "&&" | "||"; left: Expr; right: Expr }
  /** The fields of a record, which are written in reverse if `backwards`, or the elements of an array. */
  | { readonly kind: "aggregate"; readonly parts: Expr[]; readonly backwards: boolean }
  | { readonly kind: "repeat"; base: Expr }
  /** A case of a choice, or `null`. */
  | { readonly kind: "variant"; readonly tag: number; base: Expr | null }
  | {
      readonly kind: "call";
      readonly callee: Func;
      readonly generics: Generics;
      readonly args: Expr[];
      readonly dotted: boolean;
    }
  /** `T.digest(base)` */
  | { readonly kind: "digest"; base: Expr }
  | { readonly kind: "builtin"; readonly name: Builtin; readonly args: Expr[] }
  | { readonly kind: "rescue"; base: Expr; fallback: Expr }
);

export interface Arm {
  /** Values or case numbers, both included. Null for `_`. */
  readonly range: readonly [bigint, bigint] | null;
  readonly binding: string | null;
  guard: Expr | null;
  readonly body: Stmt[];
}

export type Stmt =
  | { readonly kind: "let"; readonly name: string; readonly type: Type; readonly mutable: boolean; value: Expr }
  | { readonly kind: "assign"; target: Expr; value: Expr }
  | { readonly kind: "if"; condition: Expr; readonly body: Stmt[]; readonly otherwise: Stmt[] }
  | { readonly kind: "while"; condition: Expr; readonly body: Stmt[] }
  | { readonly kind: "for"; readonly name: string; from: Expr; to: Expr; readonly body: Stmt[] }
  | { readonly kind: "match"; subject: Expr; readonly arms: Arm[] }
  | { readonly kind: "return"; value: Expr | null }
  | { readonly kind: "raise" | "break" | "continue" }
  | { readonly kind: "do" | "defer" | "expect"; value: Expr };

export type ExprOf<Kind extends Expr["kind"]> = Expr & { readonly kind: Kind };
export type StmtOf<Kind extends Stmt["kind"]> = Stmt & { readonly kind: Kind };

export const literal = (type: Type, value: Scalar): Expr => ({ kind: "literal", type, value });
export const size = (value: number): Expr => integer(USIZE, value);
export const named = (name: string, type: Type): Expr => ({ kind: "name", type, name });
export const builtin = (name: Builtin, type: Type, ...args: Expr[]): Expr => ({ kind: "builtin", type, name, args });
export const show = (world: Expr, value: Expr): Expr => builtin("show", VOID, world, value);
export const cast = (base: Expr, type: Type): Expr => (same(base.type, type) ? base : { kind: "cast", type, base });
export const binary = (left: Expr, op: ArithmeticOp, right: Expr): Expr => ({
  kind: "binary",
  type: left.type,
  op,
  left,
  right,
});
export const test = (left: Expr, op: CompareOp | "&&" | "||", right: Expr): Expr => ({
  kind: "binary",
  type: BOOL,
  op,
  left,
  right,
});
export const at = (base: Expr, index: Expr): Expr => ({
  kind: "index",
  type: elementOf(base.type) as Type,
  base,
  index,
});
export const aggregate = (type: Type, parts: Expr[], backwards = false): Expr => ({
  kind: "aggregate",
  type,
  parts,
  backwards,
});

/** The literal with the low bits of `value`. */
export function integer(type: IntType, value: number | bigint): Expr {
  return literal(type, (type.signed ? BigInt.asIntN : BigInt.asUintN)(type.bits, BigInt(value)));
}

export function field(base: Expr, index: number): Expr {
  return { kind: "field", type: (pointee(base.type) as RecordType).fields[index].type, base, index };
}

export function call(callee: Func, args: Expr[], type = callee.result, generics: Generics = {}): ExprOf<"call"> {
  return { kind: "call", type, callee, generics, args, dotted: false };
}

export function lengthOf(sequence: Expr): Expr {
  const type = pointee(sequence.type);
  if (type.kind !== "array") return builtin("len", USIZE, sequence);
  return type.length === null ? named("N", USIZE) : size(type.length);
}

export const assign = (target: Expr, value: Expr): Stmt => ({ kind: "assign", target, value });
export const perform = (value: Expr): Stmt => ({ kind: "do", value });
export const give = (value: Expr | null): Stmt => ({ kind: "return", value });
export const when = (condition: Expr, body: Stmt[], otherwise: Stmt[] = []): Stmt => ({
  kind: "if",
  condition,
  body,
  otherwise,
});

export function declare(name: string, type: Type, value: Expr, mutable: boolean): StmtOf<"let"> {
  return { kind: "let", name, type, mutable, value };
}

export function func(
  name: string,
  params: readonly Field[],
  result: Type,
  body: Stmt[],
  rest: Partial<Func> = {},
): Func {
  return {
    name,
    owner: null,
    item: null,
    hasLength: false,
    params,
    result,
    raises: "nothing",
    exported: false,
    body,
    ...rest,
  };
}
