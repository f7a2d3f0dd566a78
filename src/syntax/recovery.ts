/**
 * Lists of statements, members and declarations, and recovery from an error in one of their items.
 * The rest of a broken item is skipped by its braces and indentation, but a body that it opens is still parsed,
 * so that independent errors are all found and none is the echo of another.
 */
import { ABANDONED, type Cursor } from "./cursor.ts";
import { precedenceOf, startsDeclaration, type TokenKind } from "./tokens.ts";

export type Parse<T> = (cursor: Cursor) => T;

/** A kind of list: how to parse one item, and how to parse the body of a broken item whose line has `keyword`. */
export interface ItemGrammar<T> {
  readonly item: Parse<T>;
  bodyAfter(keyword: TokenKind): Parse<unknown> | null;
  /** Whether the items themselves may start like a declaration. */
  readonly holdsMethods: boolean;
}

/** Parses items up to the end of the file. */
export function parseFileItems<T>(cursor: Cursor, grammar: ItemGrammar<T>): T[] {
  const items: T[] = [];
  while (!cursor.at("end") && !cursor.hasGivenUp) {
    const first = cursor.index;
    parseItem(cursor, grammar, items);
    if (cursor.index === first) cursor.advance();
    cursor.accept("newline");
  }
  return items;
}

/** Parses `{`, items and `}`. */
export function parseBracedItems<T>(cursor: Cursor, grammar: ItemGrammar<T>): T[] {
  const open = cursor.index;
  if (cursor.kind !== "{") cursor.unexpected("'{'", cursor.at("newline") ? "put the '{' on this line" : undefined);
  cursor.descend();
  cursor.advance();
  const items: T[] = [];
  for (;;) {
    if (cursor.at("newline")) cursor.advance();
    if (cursor.accept("}") || cursor.hasGivenUp) break;
    if (cursor.at("end") || leavesBody(cursor, open, grammar)) abandonUnclosed(cursor, open);
    parseItem(cursor, grammar, items);
  }
  cursor.nesting--;
  return items;
}

/** A statement or declaration ends with its line, or at the `}` of the list that holds it. */
export function expectItemEnd(cursor: Cursor): void {
  if (cursor.kind !== "newline" && cursor.kind !== "}" && cursor.kind !== "end") {
    cursor.unexpected("the end of the line");
  }
}

function parseItem<T>(cursor: Cursor, grammar: ItemGrammar<T>, items: T[]): void {
  const { index: first, nesting } = cursor;
  try {
    items.push(grammar.item(cursor));
  } catch (thrown) {
    if (thrown !== ABANDONED) throw thrown;
    cursor.nesting = nesting;
    // At the start of a later line, an inner body was left unclosed and this item has no rest to skip.
    const unclosed =
      cursor.brackets.length === 0 && cursor.index > first && cursor.kinds[cursor.index - 1] === "newline";
    cursor.brackets.length = 0;
    if (!unclosed && !cursor.hasGivenUp) skipItem(cursor, first, grammar);
  }
}

/** A declaration that is not indented under the open `{` shows that a `}` is missing. */
function leavesBody(cursor: Cursor, open: number, grammar: ItemGrammar<unknown>): boolean {
  if (cursor.kind === "name" || !startsDeclaration(cursor.kind)) return false;
  if (grammar.holdsMethods && (cursor.kind === "fn" || cursor.kind === "pub")) return false;
  const { kinds, index } = cursor;
  const next = kinds[index + 1];
  const declares = next === "name" || next === "string" || startsDeclaration(next);
  return declares && kinds[index - 1] === "newline" && cursor.indentOf(index) <= cursor.indentOf(open);
}

function abandonUnclosed(cursor: Cursor, open: number): never {
  cursor.abandon({
    code: "PAR100",
    range: cursor.tokenRange(cursor.index),
    message: `a '}' is missing before ${cursor.at("end") ? "the end of the file" : "this declaration"}`,
    related: [{ range: cursor.tokenRange(open), message: "this '{' is still open" }],
    help: "close every block",
  });
}

function skipItem(cursor: Cursor, first: number, grammar: ItemGrammar<unknown>): void {
  const { kinds } = cursor;
  const indent = cursor.indentOf(first);
  let body: Parse<unknown> | null = null;
  let openBraces = 0;
  let spansLines = false;
  const pass = (kind: TokenKind): void => {
    if (kind === "{") openBraces++;
    else if (kind === "}") openBraces = Math.max(0, openBraces - 1);
    else if (openBraces === 0) body ??= grammar.bodyAfter(kind);
  };
  for (let token = first; token < cursor.index; token++) pass(kinds[token]);

  while (!cursor.at("end")) {
    const { kind, index } = cursor;
    if (kind === "{" && openBraces === 0 && body !== null && kinds[index + 1] === "newline") {
      if (!parseBody(cursor, body) || cursor.hasGivenUp) return;
      continue;
    }
    if (kind === "}" && openBraces === 0 && !(spansLines && kinds[index - 1] === "newline")) return;
    if (kind === "newline" && !continuesItem(cursor, index + 1, indent, openBraces > 0, spansLines)) return;
    spansLines ||= kind === "newline";
    pass(kind);
    cursor.advance();
  }
}

/** Returns false if the body turned out to have no end. */
function parseBody(cursor: Cursor, body: Parse<unknown>): boolean {
  const { nesting } = cursor;
  try {
    body(cursor);
    return true;
  } catch (thrown) {
    if (thrown !== ABANDONED) throw thrown;
    cursor.nesting = nesting;
    return false;
  }
}

/** Whether the line that starts with `token` belongs to a broken item whose first line is indented by `indent`. */
function continuesItem(cursor: Cursor, token: number, indent: number, inBraces: boolean, spansLines: boolean): boolean {
  const kind = cursor.kinds[token];
  const deeper = cursor.indentOf(token) - indent;
  if (deeper > 0) return true;
  if (startsDeclaration(kind)) return false;
  if (inBraces) return deeper === 0;
  if (kind === "}") return spansLines && deeper === 0;
  if (cursor.nesting === 0 && indent > 0) return true;
  return kind === "{" || kind === ")" || kind === "]" || kind === "." || kind === "else" || precedenceOf(kind) > 0;
}
