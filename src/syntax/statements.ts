/** Parses blocks and statements. */
import type { Arm, Block, Expr, IfStmt, Name, Stmt, TypeExpr } from "./ast.ts";
import { ABANDONED, type Cursor } from "./cursor.ts";
import { parseExpression } from "./expressions.ts";
import { expectItemEnd, type ItemGrammar, parseBracedItems } from "./recovery.ts";
import { parseType } from "./types.ts";

const STATEMENTS: ItemGrammar<Stmt> = {
  item(cursor) {
    const stmt = parseStatement(cursor);
    expectItemEnd(cursor);
    return stmt;
  },
  bodyAfter(keyword) {
    if (keyword === "match") return parseArms;
    return keyword === "if" || keyword === "else" || keyword === "while" || keyword === "for" ? parseBlock : null;
  },
  holdsMethods: false,
  salvage: salvageStatement,
};

const ARMS: ItemGrammar<Arm> = { item: parseArm, bodyAfter: () => parseBlock, holdsMethods: false };

export function parseBlock(cursor: Cursor): Block {
  const { file, start } = cursor;
  const stmts = parseBracedItems(cursor, STATEMENTS);
  return { file, start, end: cursor.previousEnd, stmts };
}

/** A binding keeps its name and type, and any other statement its bodies. `null` stands for each lost expression. */
function salvageStatement(cursor: Cursor, first: number, bodies: readonly unknown[]): Stmt | null {
  const { kinds } = cursor;
  const range = cursor.rangeFrom(cursor.starts[first]);
  const lost: Expr = { kind: "null", ...range };
  if (kinds[first] === "match") return { kind: "match", ...range, subject: lost, arms: bodies.flat() as Arm[] };
  if (kinds[first] !== "let" && kinds[first] !== "var") {
    const blocks = bodies.filter((body): body is Block => !Array.isArray(body));
    return { kind: "if", ...range, branches: blocks.map((body) => ({ condition: lost, body })), otherwise: null };
  }
  if (kinds[first + 1] !== "name") return null;
  const { index: resume, nesting } = cursor;
  cursor.moveTo(first + 1);
  const name = cursor.spelling();
  let type: TypeExpr = { kind: "namedType", ...range, name: "", args: null };
  try {
    if (cursor.accept(":")) type = parseType(cursor);
  } catch (thrown) {
    if (thrown !== ABANDONED) throw thrown;
  }
  cursor.moveTo(resume);
  cursor.nesting = nesting;
  return { kind: "let", ...range, name, mutable: kinds[first] === "var", type, value: lost };
}

function parseHead(cursor: Cursor): Expr {
  return parseExpression(cursor, false);
}

function parseStatement(cursor: Cursor): Stmt {
  const { file, start, kind } = cursor;
  switch (kind) {
    case "name":
      return parseExpressionOrAssignment(cursor);
    case "let":
    case "var":
      return parseBinding(cursor);
    case "if":
      return parseIf(cursor);
    case "return": {
      cursor.advance();
      const value = cursor.at("newline") || cursor.at("}") || cursor.at("end") ? null : parseExpression(cursor);
      return { kind, file, start, end: cursor.previousEnd, value };
    }
    case "while": {
      cursor.advance();
      const condition = parseHead(cursor);
      const body = parseBlock(cursor);
      return { kind, file, start, end: body.end, condition, body };
    }
    case "for":
      return parseFor(cursor);
    case "match": {
      cursor.advance();
      const subject = parseHead(cursor);
      const arms = parseArms(cursor);
      return { kind, file, start, end: cursor.previousEnd, subject, arms };
    }
    case "check":
    case "defer":
    case "expect": {
      cursor.advance();
      const value = parseExpression(cursor);
      return { kind: kind === "check" ? "checkStmt" : kind, file, start, end: cursor.previousEnd, value };
    }
    case "raise": {
      cursor.advance();
      const error = cursor.name("the name of an error");
      return { kind, file, start, end: error.end, error };
    }
    case "break":
    case "continue":
      cursor.advance();
      return { kind, file, start, end: cursor.previousEnd };
    default:
      return parseExpressionOrAssignment(cursor);
  }
}

function parseBinding(cursor: Cursor): Stmt {
  const { file, start, kind } = cursor;
  cursor.advance();
  if (cursor.at("mut")) cursor.fail("there is no 'let mut'", "declare a mutable variable with 'var'");
  const name = cursor.name("the name of a variable");
  if (!cursor.accept(":")) cursor.unexpected("':' and a type", `write '${kind} ${name.text}: TYPE = VALUE'`);
  const type = parseType(cursor);
  cursor.expect("=", "every variable needs an initial value");
  const value = parseExpression(cursor);
  return { kind: "let", file, start, end: cursor.previousEnd, name, mutable: kind === "var", type, value };
}

function parseExpressionOrAssignment(cursor: Cursor): Stmt {
  const { file, start } = cursor;
  const target = parseExpression(cursor);
  if (cursor.kind !== "=") return { kind: "expr", file, start, end: cursor.previousEnd, value: target };
  if (!isPlace(target)) {
    cursor.fail("this cannot be assigned to", "assign to a variable, a field or an element", cursor.rangeFrom(start));
  }
  cursor.advance();
  const value = parseExpression(cursor);
  return { kind: "assign", file, start, end: cursor.previousEnd, target, value };
}

/** A name followed by any fields and indexes. */
export function isPlace(expr: Expr): boolean {
  let root = expr;
  while (root.kind === "member" || root.kind === "index") root = root.base;
  return root.kind === "name";
}

function parseIf(cursor: Cursor): IfStmt {
  const { file, start } = cursor;
  const branches: IfStmt["branches"][number][] = [];
  let otherwise: Block | null = null;
  do {
    cursor.advance();
    branches.push({ condition: parseHead(cursor), body: parseBlock(cursor) });
    if (cursor.at("newline") && cursor.kinds[cursor.index + 1] === "else") cursor.advance();
    if (!cursor.accept("else")) break;
    if (!cursor.at("if")) otherwise = parseBlock(cursor);
  } while (otherwise === null);
  return { kind: "if", file, start, end: cursor.previousEnd, branches, otherwise };
}

function parseFor(cursor: Cursor): Stmt {
  const { file, start } = cursor;
  const help = "write 'for NAME in START..END { ... }'";
  cursor.advance();
  const name = cursor.name("the name of a variable");
  cursor.expect("in", help);
  const from = parseHead(cursor);
  cursor.expect("..", help);
  const to = parseHead(cursor);
  const body = parseBlock(cursor);
  return { kind: "for", file, start, end: body.end, name, from, to, body };
}

function parseArms(cursor: Cursor): Arm[] {
  return parseBracedItems(cursor, ARMS);
}

/** Any pattern may be given a range here, and `_` a binding: the checker has a better word for those mistakes. */
function parseArm(cursor: Cursor): Arm {
  const { file, start } = cursor;
  const dotted = cursor.accept(".");
  const pattern = dotted ? cursor.name("the name of a case") : parsePatternValue(cursor);
  const rangeEnd = cursor.accept("..") ? parsePatternValue(cursor) : null;
  let binding: Name | null = null;
  if ((dotted || pattern.text === "_") && cursor.at("(")) {
    cursor.open();
    binding = cursor.name("the name of a variable");
    cursor.close(")");
  }
  if (cursor.at("(")) cursor.unexpected("'{'", "a pattern that binds a payload starts with a dot: '.case(name)'");
  if (cursor.at(".")) cursor.unexpected("'{'", "a pattern names the case alone, without its type");
  const guard = cursor.accept("if") ? parseHead(cursor) : null;
  const body = parseBlock(cursor);
  return { file, start, end: body.end, pattern, rangeEnd, binding, guard, body };
}

function parsePatternValue(cursor: Cursor): Name {
  const { kind } = cursor;
  if (kind !== "name" && kind !== "number" && kind !== "true" && kind !== "false") {
    cursor.unexpected("a pattern", "a pattern is a case, 'true', 'false', '_', or an unsigned integer or range");
  }
  return cursor.spelling();
}
