/**
 * The untyped syntax tree, as the parser and the graph reader both build it. Every node is its own source range.
 * Strings hold one character per byte. Parentheses leave no node.
 */
import type { SourceFile, SourceRange } from "../diagnostics/source.ts";

export interface Module {
  readonly file: SourceFile;
  readonly decls: readonly Decl[];
  /** Only after syntax errors. */
  readonly damage?: Damage;
}

/** What syntax errors have cost a tree. */
export interface Damage {
  /** Text that the tree lacks, or may have misread. */
  readonly gaps: readonly SourceRange[];
  /** The names that it may have declared, at the top level or as members. */
  readonly lostNames: ReadonlySet<string>;
  readonly losesAnyName: boolean;
}

/** Modules that share one namespace. Each comes after those that it uses. */
export interface Package {
  readonly modules: readonly Module[];
  readonly imports: readonly Import[];
}

/** What a package takes from one of its dependencies. */
export interface Import {
  /** The first `use` that names the dependency. */
  readonly use: UseDecl;
  readonly from: Package;
  /** Those of its modules that the uses reach. Their `pub` names are visible. */
  readonly modules: readonly Module[];
}

export interface Name extends SourceRange {
  readonly text: string;
}

export type Decl = UseDecl | TestDecl | Item;
export type Item =
  ConstDecl | AliasDecl | RecordDecl | EnumDecl | ChoiceDecl | InterfaceDecl | FunctionDecl | CImportDecl;

interface Node<Kind extends string> extends SourceRange {
  readonly kind: Kind;
}

interface Named<Kind extends string> extends Node<Kind> {
  readonly name: Name;
  readonly isPublic: boolean;
}

export interface UseDecl extends Node<"use"> {
  readonly path: readonly string[];
  readonly alias: Name | null;
}

export interface TestDecl extends Node<"test"> {
  readonly label: string;
  readonly body: Block;
}

export interface CImportDecl extends Named<"cImport"> {
  readonly header: string;
}

export interface ConstDecl extends Named<"const"> {
  readonly type: TypeExpr | null;
  readonly value: Expr;
}

export interface AliasDecl extends Named<"alias"> {
  readonly type: TypeExpr;
}

export interface RecordDecl extends Named<"record"> {
  /** `opaque` is `extern type X` with no body. */
  readonly layout: "auto" | "extern" | "packed" | "opaque";
  readonly generics: readonly GenericParam[];
  readonly fields: readonly Field[];
  readonly methods: readonly FunctionDecl[];
}

export interface Field {
  readonly name: Name;
  readonly type: TypeExpr;
  readonly initial: Expr | null;
}

export interface EnumDecl extends Named<"enum"> {
  readonly backing: TypeExpr | null;
  readonly cases: readonly Name[];
}

export interface ChoiceDecl extends Named<"choice"> {
  readonly cases: readonly { readonly name: Name; readonly payload: TypeExpr | null }[];
}

export interface InterfaceDecl extends Named<"interface"> {
  readonly generics: readonly GenericParam[];
  readonly methods: readonly FunctionDecl[];
}

export interface FunctionDecl extends Named<"function"> {
  readonly isExportC: boolean;
  readonly generics: readonly GenericParam[];
  readonly params: readonly { readonly name: Name; readonly type: TypeExpr }[];
  readonly result: TypeExpr;
  readonly raises: Raises | null;
  /** Null in an interface. */
  readonly body: Block | null;
}

export interface Raises extends SourceRange {
  /** Null for plain `raises`. */
  readonly errors: readonly Name[] | null;
}

export interface GenericParam {
  readonly name: Name;
  readonly isStatic: boolean;
  /** What follows the colon: `Type`, an interface, or a static parameter's type. */
  readonly bound: TypeExpr | null;
}

export type TypeExpr = NamedType | ArrayType | ConstType;
/** A bare name is always a `NamedType`, though it may name a constant. A `MemberExpr` is `Enum.case`. */
export type TypeArg = TypeExpr | NumberExpr | BoolExpr | MemberExpr;

export interface NamedType extends Node<"namedType"> {
  readonly name: string;
  readonly args: readonly TypeArg[] | null;
}

export interface ArrayType extends Node<"arrayType"> {
  readonly length: NumberExpr | NameExpr;
  readonly element: TypeExpr;
}

export interface ConstType extends Node<"constType"> {
  readonly inner: TypeExpr;
}

export interface Block extends SourceRange {
  readonly stmts: readonly Stmt[];
}

export type Stmt =
  LetStmt | AssignStmt | IfStmt | WhileStmt | ForStmt | MatchStmt | ReturnStmt | RaiseStmt | JumpStmt | ExprStmt;

export interface LetStmt extends Node<"let"> {
  readonly name: Name;
  readonly mutable: boolean;
  readonly type: TypeExpr;
  readonly value: Expr;
}

export interface AssignStmt extends Node<"assign"> {
  readonly target: Expr;
  readonly value: Expr;
}

/** `if` and each `else if` is one branch, so that a long chain does not nest. */
export interface IfStmt extends Node<"if"> {
  readonly branches: readonly { readonly condition: Expr; readonly body: Block }[];
  readonly otherwise: Block | null;
}

export interface WhileStmt extends Node<"while"> {
  readonly condition: Expr;
  readonly body: Block;
}

export interface ForStmt extends Node<"for"> {
  readonly name: Name;
  readonly from: Expr;
  readonly to: Expr;
  readonly body: Block;
}

export interface MatchStmt extends Node<"match"> {
  readonly subject: Expr;
  readonly arms: readonly Arm[];
}

export interface Arm extends SourceRange {
  /** As spelled, without a leading dot: a case name, `_`, `true`, `false` or a number. */
  readonly pattern: Name;
  readonly rangeEnd: Name | null;
  readonly binding: Name | null;
  readonly guard: Expr | null;
  readonly body: Block;
}

export interface ReturnStmt extends Node<"return"> {
  readonly value: Expr | null;
}

export interface RaiseStmt extends Node<"raise"> {
  readonly error: Name;
}

export type JumpStmt = Node<"break" | "continue">;

/** A statement that is one expression, alone or after a keyword. */
export interface ExprStmt extends Node<"expr" | "defer" | "checkStmt" | "expect"> {
  readonly value: Expr;
}

export type Expr =
  | NumberExpr
  | CharExpr
  | StringExpr
  | BoolExpr
  | NullExpr
  | NameExpr
  | MemberExpr
  | IndexExpr
  | SliceExpr
  | CallExpr
  | UnaryExpr
  | BinaryExpr
  | CastExpr
  | BorrowExpr
  | PrefixExpr
  | RescueExpr
  | RecordExpr
  | ArrayExpr
  | RepeatExpr;

/** An integer or float exactly as spelled. The checker validates it. */
export interface NumberExpr extends Node<"number"> {
  readonly text: string;
}

export interface CharExpr extends Node<"char"> {
  readonly byte: number;
}

export interface StringExpr extends Node<"string"> {
  readonly bytes: string;
}

export interface BoolExpr extends Node<"bool"> {
  readonly value: boolean;
}

export type NullExpr = Node<"null">;

export interface NameExpr extends Node<"name"> {
  readonly name: string;
}

export interface MemberExpr extends Node<"member"> {
  readonly base: Expr;
  readonly name: string;
}

export interface IndexExpr extends Node<"index"> {
  readonly base: Expr;
  readonly index: Expr;
}

export interface SliceExpr extends Node<"slice"> {
  readonly base: Expr;
  readonly from: Expr | null;
  readonly to: Expr | null;
}

export interface CallExpr extends Node<"call"> {
  readonly callee: Expr;
  readonly typeArgs: readonly TypeArg[] | null;
  readonly args: readonly Expr[];
}

export type UnaryOp = "-" | "+" | "!" | "~";

export interface UnaryExpr extends Node<"unary"> {
  readonly op: UnaryOp;
  readonly operand: Expr;
}

export type ArithmeticOp = "+" | "-" | "*" | "/" | "%" | "+%" | "+|" | "&" | "|" | "^" | "<<" | ">>";
export type CompareOp = "==" | "!=" | "<" | "<=" | ">" | ">=";
export type BinaryOp = ArithmeticOp | CompareOp | "&&" | "||";

export interface BinaryExpr extends Node<"binary"> {
  readonly op: BinaryOp;
  readonly left: Expr;
  readonly right: Expr;
}

export interface CastExpr extends Node<"cast"> {
  readonly operand: Expr;
  readonly type: TypeExpr;
}

export interface BorrowExpr extends Node<"borrow"> {
  readonly mutable: boolean;
  readonly operand: Expr;
}

export interface PrefixExpr extends Node<"check" | "meta"> {
  readonly operand: Expr;
}

export interface RescueExpr extends Node<"rescue"> {
  readonly operand: Expr;
  readonly fallback: Expr;
}

export interface RecordExpr extends Node<"recordLiteral"> {
  readonly name: Name;
  readonly fields: readonly { readonly name: Name; readonly value: Expr }[];
}

export interface ArrayExpr extends Node<"array"> {
  readonly elements: readonly Expr[];
}

export interface RepeatExpr extends Node<"repeat"> {
  readonly value: Expr;
  readonly count: NumberExpr | NameExpr;
}
