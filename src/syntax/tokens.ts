/** The vocabulary of tokens. A keyword's or operator's kind is its spelling. */
import type { BinaryOp, UnaryOp } from "./ast.ts";

// biome-ignore format: a word list
const RESERVED_WORDS = [
  "alias", "as", "break", "check", "choice", "const", "continue", "defer", "else", "enum", "expect", "export",
  "extern", "false", "fn", "for", "fun", "if", "import", "in", "interface", "let", "match", "meta", "mut", "null",
  "packed", "pub", "raise", "raises", "rescue", "ret", "return", "set", "shape", "static", "test", "true", "type",
  "use", "var", "while",
] as const;

export type Keyword = (typeof RESERVED_WORDS)[number];

export const KEYWORDS: ReadonlyMap<string, Keyword> = new Map(RESERVED_WORDS.map((word) => [word, word]));

/** `>>` is two `>` tokens, as it may close two lists of type arguments. */
export type Punctuation =
  Exclude<BinaryOp, ">>"> | UnaryOp | ("->" | ".." | "=" | "." | "," | ":" | ";" | "(" | ")" | "[" | "]" | "{" | "}");

/** One `newline` stands for a run of line ends. `invalid` is text that the lexer has already reported. */
export type TokenKind = Keyword | Punctuation | "name" | "number" | "char" | "string" | "newline" | "invalid" | "end";

/** Parallel arrays, indexed by token. The last token is `end`. Comments lie in the gaps between tokens. */
export interface Tokens {
  readonly kinds: readonly TokenKind[];
  readonly starts: Int32Array;
  readonly ends: Int32Array;
  /** The spelling of a word or number, the bytes of a string or char, and otherwise empty. */
  readonly values: readonly string[];
}

export const COMPARISON_PRECEDENCE = 3;

/** How tightly a binary operator binds, or 0 for any other token. */
export function precedenceOf(kind: TokenKind | BinaryOp): number {
  switch (kind) {
    // The commonest ends of an expression come first, as the cases are tried in turn.
    case "newline":
    case ")":
    case ",":
    case "]":
    case "{":
      return 0;
    case "+":
    case "-":
    case "+%":
    case "+|":
      return 8;
    case "*":
    case "/":
    case "%":
      return 9;
    case "==":
    case "!=":
    case "<":
    case "<=":
    case ">":
    case ">=":
      return COMPARISON_PRECEDENCE;
    case "||":
      return 1;
    case "&&":
      return 2;
    case "|":
      return 4;
    case "^":
      return 5;
    case "&":
      return 6;
    case "<<":
    case ">>":
      return 7;
    default:
      return 0;
  }
}

export function startsDeclaration(kind: TokenKind): boolean {
  switch (kind) {
    case "pub":
    case "fn":
    case "export":
    case "extern":
    case "packed":
    case "type":
    case "enum":
    case "choice":
    case "interface":
    case "alias":
    case "const":
    case "use":
    case "test":
      return true;
    default:
      return false;
  }
}
