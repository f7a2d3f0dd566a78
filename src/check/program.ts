/**
 * The typed program: what the checker makes and lowering reads. Names are resolved, conversions are explicit, and
 * `meta` and constants are evaluated. A generic body appears once, with its parameters still in its types.
 */
import type { CFunction } from "../c/api.ts";
import type { SourceRange } from "../diagnostics/source.ts";
import type { ArithmeticOp, CompareOp } from "../syntax/ast.ts";
import type { Layouts } from "./layout.ts";
import type { IntType, Type, TypeTable } from "./types.ts";

export type { ArithmeticOp, CompareOp };

export interface Program {
  readonly types: TypeTable;
  readonly layouts: Layouts;
  /** The program's own functions and methods, without tests or library code. */
  readonly functions: readonly FunctionDecl[];
  readonly main: FunctionDecl | null;
  /** The function that `std.http.listen` serves requests with. Null unless the program calls that. */
  readonly requestHandler: FunctionDecl | null;
  readonly tests: readonly Test[];
  /** Every call of a library function from the program's own code. */
  readonly libraryCalls: readonly LibraryCall[];
  /** The symbols of the C functions that it calls. */
  readonly cSymbols: readonly string[];
  /** A library function that lowering itself needs, such as the remainder of floats. */
  libraryFunction(module: string, name: string): FunctionDecl;
  /** What a call of `func` with these concrete arguments runs. It differs only for a few functions of the library. */
  variantOf(func: FunctionDecl, typeArgs: readonly Type[]): FunctionDecl;
  /** The body of a function that has one. A library function is checked when this first asks for it. */
  body(func: FunctionDecl): Body;
}

export interface Test {
  /** One character per byte. */
  readonly label: string;
  readonly func: FunctionDecl;
}

export interface LibraryCall {
  readonly callee: FunctionDecl;
  readonly caller: FunctionDecl;
  /** The library's label for what it needs, such as `fs` or `memory`. */
  readonly capability: string;
  readonly range: SourceRange;
}

interface Declared {
  /** Unique among a program's declarations, and -1 for the unnamed array that a constant views. */
  readonly id: number;
  readonly name: string;
  readonly range: SourceRange;
}

export interface GenericParam extends Declared {
  /** The type of a static parameter; null for a type parameter. */
  readonly staticType: Type | null;
}

export interface RecordDecl extends Declared {
  readonly layout: "auto" | "extern" | "packed" | "opaque";
  readonly generics: readonly GenericParam[];
  readonly fields: readonly { readonly name: string; readonly type: Type }[];
  readonly methods: ReadonlyMap<string, FunctionDecl>;
}

export interface EnumDecl extends Declared {
  readonly backing: IntType;
  readonly cases: readonly string[];
}

export interface ChoiceDecl extends Declared {
  readonly cases: readonly { readonly name: string; readonly payload: Type | null }[];
}

export interface ConstantDecl extends Declared {
  /** Evaluated: only literals, constants, whole slices of constants, and the aggregates and conversions of these. */
  readonly value: Expr;
}

/**
 * Where a function's code comes from. The last four have no body: an operation of the compiler, a runtime call,
 * a method of an interface, and a function of a C header.
 */
export type Implementation = "source" | "intrinsic" | "runtime" | "import" | "interface" | "c";

export interface FunctionDecl extends Declared {
  /** As a program calls it, such as `std.fs.read`. */
  readonly title: string;
  readonly implementation: Implementation;
  /** The `std` module that declares it; null in the program's own code. */
  readonly libraryModule: string | null;
  readonly owner: RecordDecl | null;
  readonly isExportC: boolean;
  /** Those of its record, then its own. */
  readonly generics: readonly GenericParam[];
  readonly paramTypes: readonly Type[];
  readonly result: Type;
  /** Whether it is declared `raises`, fallible or not: the nameless error of an absent `Maybe` can leave either. */
  readonly raises: boolean;
  /** Set for a function of a C header. Its `paramTypes` are then those of one call's arguments. */
  readonly binding?: CBinding;
}

export interface CBinding {
  readonly func: CFunction;
  /** As the import spells it, and where it was found. */
  readonly header: string;
  readonly headerPath: string;
}

export interface Body {
  /** Indexed by `Local.index`, parameters first. */
  readonly locals: readonly Local[];
  readonly block: Block;
}

export interface Local {
  readonly index: number;
  readonly name: string;
  readonly type: Type;
  readonly mutable: boolean;
  readonly range: SourceRange;
  /** Whether it, or a part held inline, is borrowed or viewed anywhere. */
  addressTaken: boolean;
}

export interface Block {
  readonly stmts: readonly Stmt[];
  readonly range: SourceRange;
}

type Statement<Kind extends string, Fields = unknown> = {
  readonly kind: Kind;
  readonly range: SourceRange;
} & Readonly<Fields>;

export type Stmt =
  | Statement<"let", { local: Local; value: Expr }>
  | Statement<"assign", { target: Expr; value: Expr }>
  | Statement<
      "if",
      { branches: readonly { readonly condition: Expr; readonly body: Block }[]; otherwise: Block | null }
    >
  | Statement<"while", { condition: Expr; body: Block }>
  | Statement<"for", { local: Local; from: Expr; to: Expr; body: Block }>
  | Statement<"match", { subject: Expr; arms: readonly Arm[]; fallback: Block | null }>
  | Statement<"return", { value: Expr | null }>
  | Statement<"raise", { error: string }>
  | Statement<"break" | "continue">
  | Statement<"expr" | "defer" | "expect", { value: Expr }>;

/** Matches the values, or case numbers, from `low` to `high` inclusive. They may lie outside the subject's type. */
export interface Arm {
  readonly low: bigint;
  readonly high: bigint;
  readonly binding: Local | null;
  readonly guard: Expr | null;
  readonly body: Block;
}

type Expression<Kind extends string, Fields = unknown> = Statement<Kind, Fields> & { readonly type: Type };

/**
 * A place is a `local`, a `constant`, a `deref`, an `index` of a span or string, or a `field`, `index` or `payload`
 * of a place. A place of an owning type is moved where it is used as a value.
 */
export type Expr =
  /** An integer, `Bool`, `char` or enum case. In library code its type may be a numeric type parameter. */
  | Expression<"int", { value: bigint }>
  /** Already rounded to its type. */
  | Expression<"float", { value: number }>
  | Expression<"string", { bytes: string }>
  | Expression<"null">
  | Expression<"local", { local: Local }>
  | Expression<"constant", { constant: ConstantDecl }>
  | Expression<"static", { param: GenericParam }>
  /** What a reference points to. The checker adds it wherever a member or an index looks through one. */
  | Expression<"deref", { operand: Expr }>
  | Expression<"field", { base: Expr; index: number }>
  /** `base` is an array, span or string, and `index` has any integer type. */
  | Expression<"index", { base: Expr; index: Expr }>
  /** With no bounds it is also the conversion of an array to a span. */
  | Expression<"slice", { base: Expr; from: Expr | null; to: Expr | null }>
  /** `m.has` and `m.value`. */
  | Expression<"has" | "payload", { base: Expr }>
  /** An operand that is no place, like a sliced array that is none, gets a temporary until its statement ends. */
  | Expression<"borrow", { operand: Expr }>
  /** A change of type that keeps the bits: between views, references, `owned` and `const`, also inside `Maybe`. */
  | Expression<"convert", { operand: Expr }>
  /** A present `Maybe`. */
  | Expression<"present", { operand: Expr }>
  | Expression<"cast", { operand: Expr }>
  | Expression<"negate" | "not" | "complement", { operand: Expr }>
  | Expression<"arithmetic", { op: ArithmeticOp; left: Expr; right: Expr }>
  | Expression<"compare", { op: CompareOp; left: Expr; right: Expr }>
  | Expression<"and" | "or", { left: Expr; right: Expr }>
  /** Every field in declaration order, defaults included. */
  | Expression<"record", { fields: readonly Expr[] }>
  | Expression<"choice", { index: number; payload: Expr | null }>
  | Expression<"array", { elements: readonly Expr[] }>
  /** The count is the length of its type. */
  | Expression<"repeat", { value: Expr }>
  /** A receiver is the first argument. `typeArgs` go with `callee.generics`. */
  | Expression<"call", { callee: FunctionDecl; typeArgs: readonly Type[]; args: readonly Expr[] }>
  /** `T.method(...)` through an interface. `typeArgs` are the method's own. */
  | Expression<"interfaceCall", { owner: Type; method: string; typeArgs: readonly Type[]; args: readonly Expr[] }>
  /** `world.out.write`, `world.err.write` and `world.in.read`. A failure traps, so none has an error to handle. */
  | Expression<"stream", { stream: "in" | "out" | "err"; world: Expr; bytes: Expr }>
  /** `check` (no fallback) or `rescue` of a fallible `call` or `interfaceCall`. */
  | Expression<"handle", { call: Expr; fallback: Expr | null }>
  /** `check` (no fallback) or `rescue` of a `Maybe`. */
  | Expression<"unwrap", { operand: Expr; fallback: Expr | null }>;

export type ExprOf<Kind extends Expr["kind"]> = Expr & { readonly kind: Kind };
export type StmtOf<Kind extends Stmt["kind"]> = Stmt & { readonly kind: Kind };
export type CallExpr = ExprOf<"call" | "interfaceCall">;
