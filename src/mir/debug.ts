/**
 * What a debugger needs to show variables. It lies beside the code and changes none of it: each variable is in a slot,
 * and each `Location` says which are in scope. Types and variables refer to each other by index, so there is no cycle.
 */
import type { SourceFile, SourceRange } from "../diagnostics/source.ts";
import type { Func, Inst } from "./ir.ts";

export interface DebugInfo {
  readonly sources: DebugSources;
  readonly types: readonly DebugType[];
  /** Those that the compiler made up are not among them. */
  readonly functions: ReadonlyMap<Func, DebugFunction>;
}

/** The folders that the paths of source files are relative to. */
export interface DebugSources {
  readonly directory: string;
  readonly libraryDirectory: string;
  inLibrary(file: SourceFile): boolean;
}

export interface DebugFunction {
  /** In the order of their declarations, so the parameters first. */
  readonly variables: readonly DebugVariable[];
  readonly parameterCount: number;
  /** The type of its result. Null if that is `Void`, or if the function `raises`. */
  readonly result: number | null;
}

export interface DebugVariable {
  readonly name: string;
  readonly type: number;
  readonly range: SourceRange;
  /** The latest variable that was in scope at its declaration, or -1. */
  readonly outer: number;
  /** A `Slot` leaf. */
  readonly slot: Inst;
  /** Whether the slot holds the variable's address, and not its value. */
  readonly indirect: boolean;
}

export interface DebugField {
  readonly name: string;
  readonly type: number;
  readonly offset: number;
}

export type DebugType = { readonly name: string; readonly size: number } & DebugLayout;

export type DebugLayout =
  | { readonly kind: "signed" | "unsigned" | "float" | "bool" | "char" }
  /** The cases count from 0. */
  | { readonly kind: "enum"; readonly backing: number; readonly cases: readonly string[] }
  | { readonly kind: "array"; readonly element: number; readonly length: number }
  | { readonly kind: "reference"; readonly target: number }
  /** Holds a pointer to its elements and their number, as a span or a `List` does. Those of a `text` are bytes. */
  | {
      readonly kind: "sequence" | "text";
      readonly element: number;
      readonly pointer: number;
      readonly length: DebugField;
    }
  | { readonly kind: "record"; readonly fields: readonly DebugField[] }
  /** Its first byte is a `Bool`. */
  | { readonly kind: "maybe"; readonly has: DebugField; readonly value: DebugField }
  /** It starts with a tag, which is the index of a case. */
  | { readonly kind: "choice"; readonly tag: number; readonly cases: readonly DebugCase[] };

export interface DebugCase {
  readonly name: string;
  readonly payload: Omit<DebugField, "name"> | null;
}
