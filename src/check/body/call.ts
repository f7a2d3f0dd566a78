/** A call that is being typed. */
import type * as ast from "../../syntax/ast.ts";
import type { FunctionSymbol } from "../declare/symbols.ts";
import type { Expr } from "../program.ts";
import { INVALID, type Type } from "../types.ts";
import type { BodyChecker } from "./body.ts";
import { invalid } from "./checked.ts";

export interface PendingCall {
  readonly body: BodyChecker;
  readonly node: ast.CallExpr;
  readonly expected: Type | null;
}

export interface ResolvedCallee {
  readonly func: FunctionSymbol;
  /** The generic arguments of its record or interface, if the way it is named gives them. */
  readonly parentArgs?: readonly Type[];
  /** The `x` of `x.method(...)`, borrowed. */
  readonly receiver?: Expr;
  /** The `T` of `T.method(...)` through an interface. */
  readonly self?: Type;
  /** Arguments that are typed already, though not yet converted. */
  readonly typed?: readonly (Expr | undefined)[];
}

/** Gives up on a call that was reported, but still checks its arguments. */
export function abandon({ body, node }: PendingCall, typed: ResolvedCallee["typed"] = []): Expr {
  const operands = node.args.map((arg, index) => typed[index] ?? body.expr(arg, INVALID));
  return invalid(node, operands);
}
