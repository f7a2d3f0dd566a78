/** Traversals of the typed program, for the few questions that lowering asks before it gets to the code. */
import type { Block, Expr, ExprOf, Local, Stmt } from "../check/program.ts";
import { unqualified } from "../check/types.ts";

/** `inPlace` is true of an operand that is looked into, borrowed or assigned, and false of one used as a value. */
export type OperandVisitor = (operand: Expr, inPlace: boolean) => void;

/** An expression that names storage. Its base may still be a temporary. */
export type PlaceExpr = ExprOf<"local" | "constant" | "deref" | "field" | "index" | "payload">;

export function isPlaceExpr(expr: Expr): expr is PlaceExpr {
  const { kind } = expr;
  return (
    kind === "local" ||
    kind === "field" ||
    kind === "index" ||
    kind === "deref" ||
    kind === "payload" ||
    kind === "constant"
  );
}

/** What holds `expr` inline: `expr` without the fields, array indexes and payloads at its end. */
export function containerOf(expr: Expr): Expr {
  let root = expr;
  while (
    root.kind === "field" ||
    root.kind === "payload" ||
    (root.kind === "index" && unqualified(root.base.type).kind === "array")
  ) {
    root = root.base;
  }
  return root;
}

export function forEachOperand(expr: Expr, visit: OperandVisitor): void {
  if ("base" in expr) visit(expr.base, true);
  if ("operand" in expr) visit(expr.operand, expr.kind === "borrow" || expr.kind === "deref");
  for (const operand of valueOperands(expr)) if (operand !== null) visit(operand, false);
}

function valueOperands(expr: Expr): readonly (Expr | null)[] {
  switch (expr.kind) {
    case "index":
      return [expr.index];
    case "slice":
      return [expr.from, expr.to];
    case "arithmetic":
    case "compare":
    case "and":
    case "or":
      return [expr.left, expr.right];
    case "record":
      return expr.fields;
    case "choice":
      return [expr.payload];
    case "array":
      return expr.elements;
    case "repeat":
      return [expr.value];
    case "call":
    case "interfaceCall":
      return expr.args;
    case "stream":
      return [expr.world, expr.bytes];
    case "handle":
      return [expr.call, expr.fallback];
    case "unwrap":
      return [expr.fallback];
    default:
      return [];
  }
}

/** Whether `expr` or anything inside it passes `test`. */
export function contains(expr: Expr, test: (inner: Expr) => boolean): boolean {
  let found = test(expr);
  forEachOperand(expr, (operand) => {
    found ||= contains(operand, test);
  });
  return found;
}

/** Whether a `check` in it can leave the function. */
export function mayLeave(expr: Expr): boolean {
  return contains(expr, (inner) => (inner.kind === "handle" || inner.kind === "unwrap") && inner.fallback === null);
}

export function mentions(expr: Expr, local: Local): boolean {
  return contains(expr, (inner) => inner.kind === "local" && inner.local === local);
}

/** Visits each statement before those nested in it. */
export function forEachStatement(block: Block | null, visit: (stmt: Stmt) => void): void {
  if (block === null) return;
  for (const stmt of block.stmts) {
    visit(stmt);
    if (stmt.kind === "while" || stmt.kind === "for") forEachStatement(stmt.body, visit);
    else if (stmt.kind === "if") {
      for (const branch of stmt.branches) forEachStatement(branch.body, visit);
      forEachStatement(stmt.otherwise, visit);
    } else if (stmt.kind === "match") {
      for (const arm of stmt.arms) forEachStatement(arm.body, visit);
      forEachStatement(stmt.fallback, visit);
    }
  }
}

/** The expressions of a statement itself, without those of its blocks. */
export function forEachExpression(stmt: Stmt, visit: OperandVisitor): void {
  if (stmt.kind === "assign") visit(stmt.target, true);
  if ("value" in stmt && stmt.value !== null) visit(stmt.value, stmt.kind === "expr" || stmt.kind === "defer");
  else if (stmt.kind === "if") for (const branch of stmt.branches) visit(branch.condition, false);
  else if (stmt.kind === "while") visit(stmt.condition, false);
  else if (stmt.kind === "for") for (const bound of [stmt.from, stmt.to]) visit(bound, false);
  else if (stmt.kind === "match") {
    visit(stmt.subject, true);
    for (const arm of stmt.arms) if (arm.guard !== null) visit(arm.guard, false);
  }
}
