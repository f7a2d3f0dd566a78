/** Syntax trees to trees of graph nodes that have no ids yet. Children are added in the order in which a graph lists them. */
import type { SourceRange } from "../../diagnostics/source.ts";
import type * as ast from "../../syntax/ast.ts";
import { Draft, type TextSpan } from "../draft.ts";
import { FLAGS } from "../model.ts";

export function typeText(type: ast.TypeArg | ast.Expr | null): string {
  switch (type?.kind) {
    case "namedType":
      return type.args === null ? type.name : `${type.name}<${type.args.map(typeText).join(", ")}>`;
    case "arrayType":
      return `[${typeText(type.length)}]${typeText(type.element)}`;
    case "constType":
      return `const ${typeText(type.inner)}`;
    case "number":
      return type.text;
    case "bool":
      return String(type.value);
    case "name":
      return type.name;
    case "member":
      return `${typeText(type.base)}.${type.name}`;
    default:
      return "";
  }
}

/** Where the next token starts that is no closing parenthesis. The syntax tree does not hold the places of operators. */
export function tokenAfter({ file: { text }, end }: Pick<SourceRange, "file" | "end">): number {
  if (text === null) return end;
  let at = skipBlanks(text, end);
  while (text[at] === ")") at = skipBlanks(text, at + 1);
  return at;
}

/** Past blanks, line ends and comments. */
export function skipBlanks(text: string, from: number): number {
  let at = from;
  while (at < text.length) {
    if (text.startsWith("//", at)) at = text.indexOf("\n", at) + 1 || text.length;
    else if (text[at] <= " ") at++;
    else break;
  }
  return at;
}

/** Adds the TypeRef that repeats the type of `owner`, and shares its place. */
export function withType(owner: Draft, edge: string): Draft {
  return owner.type === ""
    ? owner
    : owner.with(edge, new Draft("TypeRef", owner, { type: owner.type }).at(owner.offset));
}

/** A block has the place of its owner. */
export function withBlock(owner: Draft, edge: string, block: ast.Block): Draft {
  const node = new Draft("Block", block, { name: edge }).at(owner.offset);
  return owner.with(edge, node.withAll("statement", block.stmts.map(draftStmt)), edge === "else" ? 1 : 0);
}

function unlessEmpty(owner: Draft, edge: string, block: ast.Block | null): Draft {
  return block !== null && block.stmts.length > 0 ? withBlock(owner, edge, block) : owner;
}

const SIMPLE_STATEMENTS = {
  return: "Return",
  defer: "Defer",
  checkStmt: "Check",
  expr: "ExpressionStatement",
} as const;

function draftStmt(stmt: ast.Stmt): Draft {
  switch (stmt.kind) {
    case "let": {
      const content = { name: stmt.name.text, type: typeText(stmt.type), flags: stmt.mutable ? FLAGS.mutable : 0 };
      return withType(new Draft("Let", stmt, content).with("expr", draftExpr(stmt.value)), "declaredType");
    }
    case "assign":
      return new Draft("Assignment", stmt).with("target", draftExpr(stmt.target)).with("expr", draftExpr(stmt.value));
    case "if":
      return draftIf(stmt);
    case "while":
      return unlessEmpty(new Draft("While", stmt).with("expr", draftExpr(stmt.condition)), "then", stmt.body);
    case "for": {
      const node = new Draft("For", stmt, { name: stmt.name.text }).with("expr", draftExpr(stmt.from));
      return unlessEmpty(node.with("rangeEnd", draftExpr(stmt.to), 1), "then", stmt.body);
    }
    case "match":
      return new Draft("Match", stmt).with("expr", draftExpr(stmt.subject)).withAll("arm", stmt.arms.map(draftArm));
    case "raise":
      return new Draft("Raise", stmt, { name: stmt.error.text });
    case "break":
    case "continue":
      return new Draft(stmt.kind === "break" ? "Break" : "Continue", stmt);
    case "expect": {
      const callee = new Draft("Identifier", stmt, { name: "expect" });
      const call = new Draft("Call", stmt, { name: "expect" }).with("left", callee).with("arg", draftExpr(stmt.value));
      return new Draft("ExpressionStatement", stmt).with("expr", call);
    }
    default:
      return new Draft(SIMPLE_STATEMENTS[stmt.kind], stmt).with("expr", stmt.value && draftExpr(stmt.value));
  }
}

/** Each later branch lies in the `else` block of the one before it, and has the place of that `else`. */
function draftIf(stmt: ast.IfStmt): Draft {
  const { branches, file, end } = stmt;
  const nodes = branches.map(({ condition, body }, index) => {
    const offset = index === 0 ? stmt.start : tokenAfter(branches[index - 1].body);
    const start = index === 0 ? offset : tokenAfter({ file, end: offset + "else".length });
    return unlessEmpty(new Draft("If", { start, end }).at(offset).with("expr", draftExpr(condition)), "then", body);
  });
  for (const [index, node] of nodes.entries()) {
    const next = nodes.at(index + 1);
    if (next === undefined) unlessEmpty(node, "else", stmt.otherwise);
    else node.with("else", new Draft("Block", next, { name: "else" }).at(node.offset).with("statement", next), 1);
  }
  return nodes[0];
}

function draftArm(arm: ast.Arm): Draft {
  const node = new Draft("MatchArm", arm, { name: arm.pattern.text, value: arm.binding?.text ?? "" })
    .with("rangeEnd", arm.rangeEnd && literal(arm.rangeEnd, arm.rangeEnd.text).at(arm.start))
    .with("guard", arm.guard && draftExpr(arm.guard));
  return withBlock(node, "body", arm.body);
}

function literal(at: TextSpan, value: string, type = ""): Draft {
  return new Draft("Literal", at, { type, value });
}

function operation(at: TextSpan, name: string, left: Draft, right: Draft): Draft {
  return new Draft("Call", at, { name }).with("left", left).with("right", right, 1);
}

/** A node whose `left` is written first, and which has the place of the token after that. */
function postfix(node: Draft, left: ast.Expr): Draft {
  return node.at(tokenAfter(left)).with("left", draftExpr(left));
}

function draftCall(call: ast.CallExpr): Draft {
  const typeArgs = call.typeArgs ?? [];
  const typeRefs = typeArgs.map((type) => new Draft("TypeRef", type, { type: typeText(type) }));
  const callee = draftExpr(call.callee).withAll("typeArg", typeRefs);
  const last = typeArgs.at(-1);
  const offset = last === undefined ? tokenAfter(call.callee) : afterTypeArgs(call, last.end);
  return new Draft(call.callee.kind === "member" ? "MethodCall" : "Call", call, { name: callee.name })
    .at(offset ?? call.start)
    .with("left", callee)
    .withAll("arg", call.args.map(draftExpr));
}

export function draftExpr(expr: ast.Expr): Draft {
  switch (expr.kind) {
    case "number":
    case "bool":
      return literal(expr, typeText(expr));
    case "null":
      return literal(expr, "null");
    case "char":
      return literal(expr, String(expr.byte), "char");
    case "string":
      return literal(expr, expr.bytes, "String");
    case "name":
      return new Draft("Identifier", expr, { name: expr.name });
    case "member":
      return postfix(new Draft("FieldAccess", expr, { name: expr.name }), expr.base).at(expr.end - expr.name.length);
    case "index":
      return postfix(new Draft("IndexAccess", expr), expr.base).with("right", draftExpr(expr.index), 1);
    case "slice": {
      const node = postfix(new Draft("Slice", expr), expr.base);
      return node.with("arg", expr.from && draftExpr(expr.from)).with("arg", expr.to && draftExpr(expr.to), 1);
    }
    case "call":
      return draftCall(expr);
    case "unary":
      if (expr.op === "!") return operation(expr, "==", draftExpr(expr.operand), literal(expr, "false"));
      return operation(expr, expr.op, literal(expr, "0"), draftExpr(expr.operand));
    case "binary":
      return postfix(new Draft("Call", expr, { name: expr.op }), expr.left).with("right", draftExpr(expr.right), 1);
    case "cast":
      return postfix(new Draft("Cast", expr, { name: typeText(expr.type) }), expr.operand);
    case "borrow":
      return new Draft("Borrow", expr, { flags: expr.mutable ? FLAGS.mutable : 0 }).with(
        "left",
        draftExpr(expr.operand),
      );
    case "check":
    case "meta":
      return new Draft(expr.kind === "check" ? "Check" : "Meta", expr).with("left", draftExpr(expr.operand));
    case "rescue": {
      const node = new Draft("Rescue", expr, { name: "err" });
      return node.with("left", draftExpr(expr.operand)).with("right", draftExpr(expr.fallback), 1);
    }
    case "recordLiteral": {
      const fields = expr.fields.map(({ name, value }) => {
        const span = { start: name.start, end: endWithParentheses(value, name.end) };
        return new Draft("FieldInit", span, { name: name.text }).with("value", draftExpr(value));
      });
      return new Draft("ShapeLiteral", expr, { name: expr.name.text })
        .at(tokenAfter(expr.name))
        .withAll("field", fields);
    }
    case "array":
      return new Draft("ArrayLiteral", expr).withAll("arg", expr.elements.map(draftExpr));
    case "repeat":
      return new Draft("ArrayLiteral", expr, { value: "repeat" }).withAll(
        "arg",
        [expr.value, expr.count].map(draftExpr),
      );
  }
}

/** The end of `value` with the parentheses that open between `from` and it. */
function endWithParentheses({ file: { text }, start, end }: ast.Expr, from: number): number {
  let closed = end;
  for (let at = from; text !== null && at < start; at++) {
    if (text[at] === "/") at = text.indexOf("\n", at);
    else if (text[at] === "(") closed = skipBlanks(text, closed) + 1;
  }
  return closed;
}

/** `end` is that of the last type argument, which the `>` follows. */
function afterTypeArgs({ file: { text } }: ast.CallExpr, end: number): number | undefined {
  return text === null ? undefined : skipBlanks(text, end) + 1;
}
