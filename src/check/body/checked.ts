/** A typed body, with what the checks of the whole program need to know about it. */
import type { Diagnostic } from "../../diagnostics/diagnostic.ts";
import type { SourceRange } from "../../diagnostics/source.ts";
import type * as ast from "../../syntax/ast.ts";
import type { Conformance } from "../declare/interfaces.ts";
import type { FunctionSymbol } from "../declare/symbols.ts";
import type { Body, Expr, ExprOf, Local } from "../program.ts";
import { INVALID, type Type } from "../types.ts";

export interface Variable extends Local {
  /** Of its block. That of the parameters is 1. */
  readonly depth: number;
  /** Its block. */
  readonly scope: SourceRange;
  readonly role: "parameter" | "variable" | "counter" | "payload";
}

/** A call of a function that is declared `raises`, which may or may not turn out to be fallible. */
export interface RaisingCall {
  readonly call: Expr;
  readonly callee: FunctionSymbol;
  handler: "none" | "check" | "rescue";
  /** Whether the handler was given the call's `Maybe`, on the guess that the callee is not fallible. */
  unwrapped: boolean;
}

export class Uses {
  readonly raised: ast.Name[] = [];
  readonly raisingCalls: RaisingCall[] = [];
  writesStream = false;
  /** Whether an absent `Maybe` under `check` makes it fail, as it does unless it returns a `Maybe` itself. */
  checksMaybe = false;
  /** Whether a syntax error hides if it can fail. */
  failsInDoubt = false;
  readonly libraryCalls: ExprOf<"call">[] = [];
  /** Calls whose callee has generic parameters, or is chosen by one. */
  readonly genericCalls: ExprOf<"call" | "interfaceCall">[] = [];
  readonly conformances: Conformance[] = [];
  /** The left operands of `==` and `!=` whose type is a generic parameter. */
  readonly compared: Expr[] = [];
  /** Records and arrays that are built or returned by a call. */
  readonly aggregates: Expr[] = [];
  /** Calls that give a view, a reference, a choice, an owned value or that of a generic parameter. */
  readonly results: Expr[] = [];
  /** Whether any expression reads a payload. */
  readsPayload = false;
}

export interface CheckedBody extends Body {
  readonly locals: readonly Variable[];
  readonly uses: Uses;
  readonly diagnostics: readonly Diagnostic[];
}

/** Stands for an expression that was reported. It keeps its operands, so that the flow analyses still see them. */
export function invalid(range: SourceRange, operands: readonly Expr[] = []): Expr {
  return { kind: "array", range, type: INVALID, elements: operands };
}

export function integer(range: SourceRange, type: Type, value: bigint): Expr {
  return { kind: "int", range, type, value };
}
