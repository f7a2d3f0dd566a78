/** The names that fit where a word starts. It goes by the tokens before the word, as its line seldom parses yet. */
import type { NameIndex } from "../check/name-index.ts";
import type { TextFile } from "../diagnostics/source.ts";
import type { Expr } from "../syntax/ast.ts";
import { ABANDONED, Cursor } from "../syntax/cursor.ts";
import { parseExpression } from "../syntax/expressions.ts";
import { tokenize } from "../syntax/lexer.ts";
import { KEYWORDS, type TokenKind, type Tokens } from "../syntax/tokens.ts";
import { type Candidate, CompletionScope } from "./scope.ts";

/** Reserved, but no part of the language. */
const RETIRED = ["fun", "import", "ret", "set", "shape"];
const WORDS = [...KEYWORDS.keys(), "err"]
  .filter((name) => !RETIRED.includes(name))
  .map((name): Candidate => ({ name, sort: "keyword" }));

const BEFORE_NEW_NAME: readonly TokenKind[] = [
  "let",
  "var",
  "for",
  "fn",
  "type",
  "enum",
  "choice",
  "interface",
  "alias",
];
/** After one of these, a name and a `{` start no record literal. */
const BEFORE_NO_LITERAL: readonly TokenKind[] = ["->", "]", "const", ...BEFORE_NEW_NAME];
const OPENERS: readonly TokenKind[] = ["(", "[", "{"];
const CLOSERS: readonly TokenKind[] = [")", "]", "}"];

export function wordAround(text: string, offset: number): { start: number; end: number } {
  let [start, end] = [offset, offset];
  while (start > 0 && /\w/.test(text[start - 1])) start--;
  while (end < text.length && /\w/.test(text[end])) end++;
  return { start, end };
}

export function candidatesAt(index: NameIndex, file: TextFile, start: number): Candidate[] {
  const tokens = tokenize(file, [], 0, start);
  const { kinds, starts, ends, values } = tokens;
  const last = kinds.length - 2;
  if (index.spaces.length === 0 || !isCode(file.text, tokens, start) || BEFORE_NEW_NAME.includes(kinds[last]))
    return [];
  const scope = new CompletionScope(index, file, start);
  const line = kinds.lastIndexOf("newline") + 1;
  if (kinds[line] === "use") {
    if (last === line) return [{ name: "std", sort: "module" }];
    return last === line + 2 && values[line + 1] === "std" ? scope.modules() : [];
  }
  const open = enclosingBracket(kinds, last);
  const head = kinds.lastIndexOf("newline", open) + 1;
  const beforeDot = kinds[last] === "." ? last - 1 : last;
  if (kinds[open] === "{" && kinds[head] === "match" && ["newline", "{", "}"].includes(kinds[beforeDot])) {
    const subject = parse(file, ends[head], starts[open]);
    return subject === null ? [] : scope.cases(subject);
  }
  if (kinds[last] === ".") {
    const base = parse(file, starts[startOfOperand(tokens, last - 1)], starts[last]);
    return base === null ? [] : scope.members(base);
  }
  const mayBeLiteral =
    kinds[open] === "{" && kinds[open - 1] === "name" && !BEFORE_NO_LITERAL.includes(kinds[open - 2]);
  const fields = mayBeLiteral ? scope.fieldsOfLiteral(values[open - 1]) : null;
  const previous = kinds[kinds[last] === "newline" ? last - 1 : last];
  if (fields !== null && (previous === "{" || previous === ",")) return fields;
  if (previous === "->" || previous === "as" || (previous === ":" && fields === null)) return scope.types();
  return [...scope.values(), ...scope.types(), ...WORDS];
}

/** Whether the place after these tokens is outside comments and literals. */
function isCode(text: string, { kinds, starts, ends }: Tokens, offset: number): boolean {
  const last = kinds.length - 2;
  const lastEnd = last < 0 ? 0 : ends[last];
  const isOpenLiteral = kinds[last] === "number" || (kinds[last] === "invalid" && /["']/.test(text[starts[last]]));
  if (lastEnd > offset || (lastEnd === offset && isOpenLiteral) || /\d/.test(text[offset] ?? "")) return false;
  return !text.slice(Math.max(lastEnd, text.lastIndexOf("\n", offset - 1)), offset).includes("//");
}

/** The innermost bracket that is open after the token `last`, or -1. */
function enclosingBracket(kinds: readonly TokenKind[], last: number): number {
  let depth = 0;
  for (let token = last; token >= 0; token--) {
    if (CLOSERS.includes(kinds[token])) depth++;
    else if (OPENERS.includes(kinds[token]) && depth-- === 0) return token;
  }
  return -1;
}

/** The first token of the chain of members, calls and indexes that ends with `last`. No blank parts such a chain. */
function startOfOperand({ kinds, starts, ends }: Tokens, last: number): number {
  for (let token = last; ; token--) {
    if (kinds[token] === ")" || kinds[token] === "]") token = enclosingBracket(kinds, token - 1);
    else if (kinds[token] === ">") token = openingAngle(kinds, token);
    if (token <= 0) return 0;
    const [before, kind] = [kinds[token - 1], kinds[token]];
    const endsOperand = before === "name" || before === "in" || before === ")" || before === "]";
    const isCall = kind === "(" && before === ">" && openingAngle(kinds, token - 1) > 0;
    const joins = before === "." || isCall || (endsOperand && kind !== "name");
    if (!joins || ends[token - 1] !== starts[token]) return token;
  }
}

/** The `<` on the same line that `close` closes, or -1. */
function openingAngle(kinds: readonly TokenKind[], close: number): number {
  let depth = 0;
  for (let token = close; token >= 0 && kinds[token] !== "newline"; token--) {
    if (kinds[token] === ">") depth++;
    else if (kinds[token] === "<" && --depth === 0) return token;
  }
  return -1;
}

/** Null unless the text is just one expression. */
function parse(file: TextFile, start: number, end: number): Expr | null {
  const cursor = new Cursor(file, tokenize(file, [], start, end), []);
  try {
    const expr = parseExpression(cursor);
    return cursor.at("end") ? expr : null;
  } catch (thrown) {
    if (thrown !== ABANDONED) throw thrown;
    return null;
  }
}
