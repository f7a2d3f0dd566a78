/**
 * Parses expressions by precedence climbing. `records` says whether `Name {` starts a record literal:
 * in the head of `if`, `while`, `for` or `match` it does not, until a bracket opens.
 */
import type { BinaryOp, Expr, RecordExpr, TypeArg } from "./ast.ts";
import type { Cursor } from "./cursor.ts";
import { expressionDepth, expressionTooDeep, MAX_EXPRESSION_DEPTH } from "./limits.ts";
import { COMPARISON_PRECEDENCE, KEYWORDS, precedenceOf } from "./tokens.ts";
import { atCallTypeArgs, parseCount, parseType, parseTypeArgs } from "./types.ts";

/** An expression that is not part of another. */
export function parseExpression(cursor: Cursor, records = true): Expr {
  const first = cursor.index;
  const expr = parseBinary(cursor, 1, records);
  // A tree is never higher than it has tokens, so nearly every expression is spared the walk.
  if (cursor.index - first > MAX_EXPRESSION_DEPTH && expressionDepth(expr) > MAX_EXPRESSION_DEPTH) {
    cursor.abandon(expressionTooDeep(cursor.tokenRange(first)));
  }
  return expr;
}

function parseNested(cursor: Cursor, records = true): Expr {
  cursor.descend();
  const expr = parseBinary(cursor, 1, records);
  cursor.nesting--;
  return expr;
}

function parseBinary(cursor: Cursor, minimum: number, records: boolean): Expr {
  const { file, start } = cursor;
  let left = parseUnary(cursor, records);
  while (cursor.kind === "as") {
    cursor.advance();
    const type = parseType(cursor, true);
    left = { kind: "cast", file, start, end: cursor.previousEnd, operand: left, type };
  }
  for (let compared = false; ; ) {
    const op = cursor.kind === ">" && atShiftRight(cursor) ? ">>" : cursor.kind;
    const precedence = precedenceOf(op);
    if (precedence < minimum) return left;
    if (precedence === COMPARISON_PRECEDENCE && compared) {
      cursor.fail("comparisons cannot be chained", "join them with '&&', or put one in parentheses");
    }
    compared = precedence === COMPARISON_PRECEDENCE;
    if (op === ">>") cursor.advance();
    cursor.advance();
    const right = parseBinary(cursor, precedence + 1, records);
    left = { kind: "binary", file, start, end: cursor.previousEnd, op: op as BinaryOp, left, right };
  }
}

function atShiftRight(cursor: Cursor): boolean {
  return cursor.kinds[cursor.index + 1] === ">" && cursor.starts[cursor.index + 1] === cursor.start + 1;
}

function parseUnary(cursor: Cursor, records: boolean): Expr {
  const { file, start, kind } = cursor;
  switch (kind) {
    case "name":
    case "number":
      return parsePostfix(cursor, records);
    case "-":
    case "+":
    case "!":
    case "~": {
      const operand = parsePrefixOperand(cursor, records);
      return { kind: "unary", file, start, end: cursor.previousEnd, op: kind, operand };
    }
    case "&": {
      const mutable = cursor.peek() === "mut";
      if (mutable) cursor.advance();
      const operand = parsePrefixOperand(cursor, records);
      return { kind: "borrow", file, start, end: cursor.previousEnd, mutable, operand };
    }
    case "check":
    case "meta": {
      const operand = parsePrefixOperand(cursor, records);
      return { kind, file, start, end: cursor.previousEnd, operand };
    }
    case "rescue": {
      cursor.advance();
      const operand = parseNested(cursor, records);
      if (!cursor.atWord("err")) cursor.unexpected("'err'", "write 'rescue CALL err FALLBACK'");
      cursor.advance();
      const fallback = parseNested(cursor, records);
      return { kind, file, start, end: cursor.previousEnd, operand, fallback };
    }
    default:
      return parsePostfix(cursor, records);
  }
}

function parsePrefixOperand(cursor: Cursor, records: boolean): Expr {
  cursor.descend();
  cursor.advance();
  const operand = parseUnary(cursor, records);
  cursor.nesting--;
  return operand;
}

function parsePostfix(cursor: Cursor, records: boolean): Expr {
  const { start } = cursor;
  let expr = parsePrimary(cursor, records);
  for (;;) {
    const { kind } = cursor;
    if (kind === ".") expr = parseMember(cursor, start, expr);
    else if (kind === "(") expr = parseCall(cursor, start, expr, null);
    else if (kind === "[") expr = parseIndexOrSlice(cursor, start, expr);
    else if (kind === "<" && touchesName(cursor) && atCallTypeArgs(cursor)) {
      expr = parseCall(cursor, start, expr, parseTypeArgs(cursor));
    } else return expr;
  }
}

function touchesName(cursor: Cursor): boolean {
  return cursor.start === cursor.previousEnd && cursor.kinds[cursor.index - 1] === "name";
}

function requireAdjacent(cursor: Cursor, where: string): void {
  if (cursor.start !== cursor.previousEnd) cursor.fail(`no blank may come ${where}`, "remove the blank");
}

function parseMember(cursor: Cursor, start: number, base: Expr): Expr {
  requireAdjacent(cursor, "before the '.' of a member");
  cursor.advance();
  // `in` is reserved, yet `world.in` is standard input.
  if (cursor.kind !== "name" && cursor.kind !== "in") cursor.expectedName("the name of a member");
  requireAdjacent(cursor, "after the '.' of a member");
  const name = cursor.advance();
  return { kind: "member", file: cursor.file, start, end: cursor.previousEnd, base, name };
}

function parseCall(cursor: Cursor, start: number, callee: Expr, typeArgs: TypeArg[] | null): Expr {
  requireAdjacent(cursor, "before the '(' of a call");
  cursor.open();
  const args: Expr[] = [];
  if (!cursor.acceptClose(")")) {
    do args.push(parseNested(cursor));
    while (cursor.continuesList(")"));
  }
  return { kind: "call", file: cursor.file, start, end: cursor.previousEnd, callee, typeArgs, args };
}

function parseIndexOrSlice(cursor: Cursor, start: number, base: Expr): Expr {
  const { file } = cursor;
  requireAdjacent(cursor, "before the '[' of an index");
  cursor.open();
  const from = cursor.at("..") ? null : parseNested(cursor);
  if (from !== null && !cursor.at("..")) {
    cursor.close("]");
    return { kind: "index", file, start, end: cursor.previousEnd, base, index: from };
  }
  cursor.advance();
  const to = cursor.at("]") ? null : parseNested(cursor);
  cursor.close("]");
  return { kind: "slice", file, start, end: cursor.previousEnd, base, from, to };
}

function parsePrimary(cursor: Cursor, records: boolean): Expr {
  const { file, start, kind } = cursor;
  const end = cursor.ends[cursor.index];
  switch (kind) {
    case "name":
      if (records && cursor.peek() === "{") return parseRecordLiteral(cursor);
      return { kind, file, start, end, name: cursor.advance() };
    case "number":
      return { kind, file, start, end, text: cursor.advance() };
    case "(": {
      cursor.open();
      const inner = parseNested(cursor);
      cursor.close(")");
      return inner;
    }
    case "string":
      return { kind, file, start, end, bytes: cursor.advance() };
    case "char":
      return { kind, file, start, end, byte: cursor.advance().charCodeAt(0) || 0 };
    case "true":
    case "false":
      cursor.advance();
      return { kind: "bool", file, start, end, value: kind === "true" };
    case "null":
      cursor.advance();
      return { kind, file, start, end };
    case "[":
      return parseArrayLiteral(cursor);
    default:
      return cursor.unexpected("an expression", adviceOnNonExpression(cursor));
  }
}

function adviceOnNonExpression({ kind }: Cursor): string | undefined {
  if (kind === "*") return "there is no dereference: fields, indexes and methods reach through a reference";
  if (kind === "{") return "there is no bare block: write 'if true { ... }'";
  if (kind === "fn") return "a function cannot be nested or used as a value: declare it at the top level";
  if (kind === "const") return "a constant is declared at the top level: use 'let' here";
  return KEYWORDS.has(kind) ? `'${kind}' is a reserved word` : undefined;
}

function parseRecordLiteral(cursor: Cursor): RecordExpr {
  const name = cursor.spelling();
  cursor.open();
  const fields: RecordExpr["fields"][number][] = [];
  if (!cursor.acceptClose("}")) {
    do {
      const field = cursor.name("the name of a field");
      cursor.expect(":");
      fields.push({ name: field, value: parseNested(cursor) });
    } while (cursor.continuesList("}"));
  }
  return { kind: "recordLiteral", file: cursor.file, start: name.start, end: cursor.previousEnd, name, fields };
}

function parseArrayLiteral(cursor: Cursor): Expr {
  const { file, start } = cursor;
  cursor.open();
  const elements: Expr[] = [];
  if (!cursor.acceptClose("]")) {
    const value = parseNested(cursor);
    if (cursor.accept(";")) {
      const count = parseCount(cursor);
      return { kind: "repeat", file, start, end: cursor.previousEnd, value, count };
    }
    elements.push(value);
    while (cursor.continuesList("]")) elements.push(parseNested(cursor));
  }
  return { kind: "array", file, start, end: cursor.previousEnd, elements };
}
