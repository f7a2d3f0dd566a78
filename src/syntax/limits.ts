/** Limits on input. They let every later phase recurse over the syntax tree on Node's default stack. */
import type { Diagnostic } from "../diagnostics/diagnostic.ts";
import type { SourceRange } from "../diagnostics/source.ts";
import type { Expr } from "./ast.ts";

export const MAX_SOURCE_BYTES = 8 * 1024 * 1024;

/** Memory grows with tokens, not with bytes. A file of this many builds in a heap of 1 GiB. */
export const MAX_TOKENS = 2_000_000;

/** Blocks, brackets, prefix operators and types that are open at one point. */
export const MAX_NESTING = 256;

/** The height of an expression's tree. Each operator of a chain such as `a + b + c` or `a.b.c` adds one. */
export const MAX_EXPRESSION_DEPTH = 1024;

/** Syntax errors reported for one file. */
export const MAX_SYNTAX_ERRORS = 100;

export function sourceTooLarge(path: string, size: number, unit: "bytes" | "tokens"): Diagnostic {
  return {
    code: "PAR100",
    range: null,
    path,
    message: "this source file is too large",
    expected: `at most ${unit === "bytes" ? MAX_SOURCE_BYTES : MAX_TOKENS} ${unit}`,
    actual: `${size} ${unit}`,
    help: "split it into modules",
  };
}

export function nestedTooDeeply(range: SourceRange): Diagnostic {
  return {
    code: "PAR100",
    range,
    message: `this is nested too deeply: the limit is ${MAX_NESTING} levels`,
    help: "move the inner part into a function, a variable or an alias of its own",
  };
}

export function expressionTooDeep(range: SourceRange): Diagnostic {
  return {
    code: "PAR100",
    range,
    message: `this expression is too long: the limit is a depth of ${MAX_EXPRESSION_DEPTH} operations`,
    help: "compute parts of it in variables of their own",
  };
}

/** It is 0 for a name or a number. Walks level by level, because the tree may be far too high to recurse over. */
export function expressionDepth(root: Expr): number {
  let depth = 0;
  for (let level = operandsOf(root); level.length > 0; level = level.flatMap(operandsOf)) depth++;
  return depth;
}

function operandsOf(expr: Expr): readonly Expr[] {
  switch (expr.kind) {
    case "member":
      return [expr.base];
    case "index":
      return [expr.base, expr.index];
    case "slice":
      return [expr.base, expr.from, expr.to].filter((part) => part !== null);
    case "call":
      return [expr.callee, ...expr.args];
    case "binary":
      return [expr.left, expr.right];
    case "unary":
    case "cast":
    case "borrow":
    case "check":
    case "meta":
      return [expr.operand];
    case "rescue":
      return [expr.operand, expr.fallback];
    case "recordLiteral":
      return expr.fields.map((field) => field.value);
    case "array":
      return expr.elements;
    case "repeat":
      return [expr.value];
    default:
      return [];
  }
}
