/** Parses types and lists of type arguments. */
import type { NameExpr, NumberExpr, TypeArg, TypeExpr } from "./ast.ts";
import type { Cursor } from "./cursor.ts";
import { MAX_NESTING } from "./limits.ts";

/** After `as`, a `<` that does not touch the type's name is a comparison. */
export function parseType(cursor: Cursor, inCast = false): TypeExpr {
  const { file, start } = cursor;
  if (cursor.kind === "name") {
    const name = cursor.advance();
    const hasArgs = cursor.at("<") && (!inCast || cursor.start === cursor.previousEnd);
    const args = hasArgs ? parseTypeArgs(cursor) : null;
    return { kind: "namedType", file, start, end: cursor.previousEnd, name, args };
  }
  cursor.descend();
  let type: TypeExpr;
  if (cursor.accept("const")) {
    const inner = parseType(cursor, inCast);
    type = { kind: "constType", file, start, end: cursor.previousEnd, inner };
  } else if (cursor.at("[")) {
    cursor.open();
    const length = parseCount(cursor);
    const element = parseType(cursor, inCast);
    type = { kind: "arrayType", file, start, end: cursor.previousEnd, length, element };
  } else {
    cursor.unexpected("a type");
  }
  cursor.nesting--;
  return type;
}

/** An array's length or a repeat count, and the `]` after it. */
export function parseCount(cursor: Cursor): NumberExpr | NameExpr {
  const { file, start, kind } = cursor;
  if (kind !== "number" && kind !== "name") cursor.unexpected("a length", "write a number or the name of a constant");
  const text = cursor.advance();
  const end = cursor.previousEnd;
  cursor.close("]", "a length is one number or the name of a constant");
  return kind === "number" ? { kind, file, start, end, text } : { kind, file, start, end, name: text };
}

export function parseTypeArgs(cursor: Cursor): TypeArg[] {
  cursor.descend();
  cursor.advance();
  const args: TypeArg[] = [];
  do args.push(parseTypeArg(cursor));
  while (cursor.continuesGenerics());
  cursor.nesting--;
  return args;
}

export function parseTypeArg(cursor: Cursor): TypeArg {
  const { file, start, kind } = cursor;
  if (kind === "number") {
    const text = cursor.advance();
    return { kind, file, start, end: cursor.previousEnd, text };
  }
  if (kind === "true" || kind === "false") {
    cursor.advance();
    return { kind: "bool", file, start, end: cursor.previousEnd, value: kind === "true" };
  }
  if (kind !== "name" || cursor.peek() !== ".") return parseType(cursor);
  const owner = cursor.advance();
  const base: NameExpr = { kind, file, start, end: cursor.previousEnd, name: owner };
  cursor.advance();
  const name = cursor.name("the name of a case").text;
  return { kind: "member", file, start, end: cursor.previousEnd, base, name };
}

/** At a `<` that touches a name: whether its matching `>` is directly followed by `(`, with only types between. */
export function atCallTypeArgs(cursor: Cursor): boolean {
  const { kinds } = cursor;
  let depth = 0;
  for (let token = cursor.index; depth <= MAX_NESTING; token++) {
    switch (kinds[token]) {
      case "<":
        depth++;
        break;
      case ">":
        if (--depth === 0) return kinds[token + 1] === "(" && cursor.starts[token + 1] === cursor.ends[token];
        break;
      case "newline":
        if (cursor.brackets.length === 0) return false;
        break;
      case "name":
      case "number":
      case "true":
      case "false":
      case "const":
      case "[":
      case "]":
      case ",":
      case ".":
        break;
      default:
        return false;
    }
  }
  return false;
}
