/**
 * Lists of statements, members and declarations, with panic-mode recovery from an error in one of their items. The rest
 * of a broken item is skipped by its braces and indentation, but a body that it opens is still parsed, so that
 * independent errors are all found and none cascades from another.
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
  /** Whether they declare names that other functions can use. */
  readonly declares?: boolean;
  /** Stands in for a broken item, so that an editor still knows its variables. `bodies` are those that were parsed. */
  salvage?(cursor: Cursor, first: number, bodies: readonly unknown[]): T | null;
}

/** Parses items up to the end of the file. */
export function parseFileItems<T>(cursor: Cursor, grammar: ItemGrammar<T>): T[] {
  const items: T[] = [];
  /** The first token of each item, and the one after its last. */
  const bounds: number[] = [];
  const { damage } = cursor;
  const isIndented = (token: number): boolean => cursor.indentOf(token) > cursor.indentOf(0);
  while (!cursor.at("end") && !cursor.hasGivenUp) {
    const first = cursor.index;
    if (parseItem(cursor, grammar, items)) bounds.push(first, cursor.index);
    else if (!isIndented(first)) damage.loseDeclaration(cursor, first, cursor.index);
    if (cursor.index === first) cursor.advance();
    cursor.accept("newline");
  }
  if (damage.gaps.length === 0) return items;
  // One that is indented is likely a method, whose type a stray `}` has closed.
  return items.filter((_, at) => {
    if (!isIndented(bounds[2 * at])) return true;
    damage.loseNames(cursor, bounds[2 * at], bounds[2 * at + 1]);
    return false;
  });
}

/** Parses `{`, items and `}`. Without its `}` the list ends before the next declaration. */
export function parseBracedItems<T>(cursor: Cursor, grammar: ItemGrammar<T>): T[] {
  const open = cursor.index;
  if (cursor.kind !== "{") cursor.unexpected("'{'", cursor.at("newline") ? "put the '{' on this line" : undefined);
  cursor.descend();
  cursor.advance();
  const items: T[] = [];
  /** The first method that is not indented under the `{`, which is a function if the `}` is missing. */
  let outdented: { readonly token: number; readonly count: number } | null = null;
  for (;;) {
    if (cursor.at("newline")) cursor.advance();
    if (cursor.accept("}") || cursor.hasGivenUp) break;
    if (cursor.at("end") || leavesBody(cursor, open, grammar)) {
      reportUnclosed(cursor, open);
      if (outdented !== null) {
        items.length = outdented.count;
        cursor.moveTo(outdented.token);
      }
      cursor.previousEnd = cursor.start;
      break;
    }
    const isMethod = grammar.holdsMethods && (cursor.at("fn") || cursor.at("pub"));
    if (isMethod && outdented === null && isOutdented(cursor, open)) {
      outdented = { token: cursor.index, count: items.length };
    }
    parseItem(cursor, grammar, items);
  }
  cursor.nesting--;
  return items;
}

/** A statement or declaration ends with its line, or at the `}` of the list that holds it. */
export function expectItemEnd(cursor: Cursor): void {
  if (cursor.kind !== "newline" && cursor.kind !== "}" && cursor.kind !== "end" && !cursor.atLineStart) {
    cursor.unexpected("the end of the line");
  }
}

/** Returns false if the item is broken. */
function parseItem<T>(cursor: Cursor, grammar: ItemGrammar<T>, items: T[]): boolean {
  const { index: first, nesting } = cursor;
  try {
    items.push(grammar.item(cursor));
    return true;
  } catch (thrown) {
    if (thrown !== ABANDONED) throw thrown;
    cursor.nesting = nesting;
    // At the start of a later line, this item has no rest to skip.
    const hasEnded = cursor.brackets.length === 0 && cursor.index > first && cursor.atLineStart;
    cursor.brackets.length = 0;
    if (cursor.hasGivenUp) return false;
    const bodies = hasEnded ? [] : skipItem(cursor, first, grammar);
    noteGap(cursor, first, grammar);
    const remains = grammar.salvage?.(cursor, first, bodies);
    if (remains) items.push(remains);
    return false;
  }
}

function noteGap(cursor: Cursor, first: number, { declares }: ItemGrammar<unknown>): void {
  const { damage, file, kinds, starts } = cursor;
  if (declares) damage.loseNames(cursor, first, cursor.index);
  // What starts like no declaration may be the rest of the one before, which a stray `}` has closed.
  const followsBody = declares && kinds[first - 2] === "}" && !startsDeclaration(kinds[first]);
  const start = starts[followsBody ? first - 2 : first];
  damage.gaps.push({ file, start, end: Math.max(cursor.start, cursor.ends[first]) });
}

function isOutdented(cursor: Cursor, open: number): boolean {
  return cursor.atLineStart && cursor.indentOf(cursor.index) <= cursor.indentOf(open);
}

/** A declaration that is not indented under the open `{` shows that a `}` is missing. */
function leavesBody(cursor: Cursor, open: number, grammar: ItemGrammar<unknown>): boolean {
  if (cursor.kind === "name" || !startsDeclaration(cursor.kind)) return false;
  if (grammar.holdsMethods && (cursor.kind === "fn" || cursor.kind === "pub")) return false;
  const { kinds, index } = cursor;
  const next = kinds[index + 1];
  const declares = next === "name" || next === "string" || startsDeclaration(next);
  return declares && isOutdented(cursor, open);
}

function reportUnclosed(cursor: Cursor, open: number): void {
  cursor.damage.gaps.push(cursor.tokenRange(open));
  cursor.report({
    code: "PAR100",
    range: cursor.tokenRange(cursor.index),
    message: `a '}' is missing before ${cursor.at("end") ? "the end of the file" : "this declaration"}`,
    related: [{ range: cursor.tokenRange(open), message: "this '{' is still open" }],
    help: "close every block",
  });
}

/** Gives the bodies that it has parsed on the way. */
function skipItem(cursor: Cursor, first: number, grammar: ItemGrammar<unknown>): unknown[] {
  const bodies: unknown[] = [];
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
      if (!parseBody(cursor, body, bodies) || cursor.hasGivenUp) break;
      continue;
    }
    if (kind === "}" && openBraces === 0 && !(spansLines && kinds[index - 1] === "newline")) break;
    if (kind === "newline" && !continuesItem(cursor, index + 1, indent, openBraces > 0, spansLines)) break;
    spansLines ||= kind === "newline";
    pass(kind);
    cursor.advance();
  }
  return bodies;
}

/** Returns false if the body turned out to have no end. */
function parseBody(cursor: Cursor, body: Parse<unknown>, bodies: unknown[]): boolean {
  const { nesting } = cursor;
  try {
    bodies.push(body(cursor));
    return !cursor.atLineStart;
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
