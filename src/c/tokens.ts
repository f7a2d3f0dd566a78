/** C's preprocessing tokens, by logical line (C17 5.1.1.2, phases 1 to 3). */
import type { Budget } from "./limits.ts";

export interface CToken {
  readonly text: string;
  /** Whether white space comes before it. */
  readonly spaced: boolean;
  /** It named a macro during that macro's own expansion, and so is never expanded. */
  readonly painted: boolean;
}

const GAP = /[ \t\f\v]+|\/\/[^\n]*|\/\*[\s\S]*?(?:\*\/|$)/y;
const QUOTE = /(?:u8|[LuU])?["']/y;
const PLAIN = /[A-Za-z_$][\w$]*|\.?\d[\w.]*(?:(?<=[eEpP])[+-][\w.]*)?|\.\.\.|##|<<|>>|[<>=!]=|&&|\|\||\+\+|--|[\s\S]/y;

export function tokenOf(text: string, spaced = false): CToken {
  return { text, spaced, painted: false };
}

export function costOf({ text }: CToken): number {
  return 1 + (text.length >> 5);
}

export function isName(text: string | undefined): text is string {
  return text !== undefined && /^[A-Za-z_$][\w$]*$/.test(text);
}

/** The tokens as they were written, with one space for each gap. */
export function spelling(tokens: readonly CToken[]): string {
  return tokens.map(({ text, spaced }, at) => (spaced && at > 0 ? ` ${text}` : text)).join("");
}

/** Empty lines are left out. */
export function readLines(source: string, budget: Budget): CToken[][] {
  const text = source
    .replace(/^\xef\xbb\xbf/, "")
    .replace(/\r\n?/g, "\n")
    .replace(/\\[ \t]*\n/g, "");
  const endOf = (pattern: RegExp, from: number): number => {
    pattern.lastIndex = from;
    return pattern.test(text) ? pattern.lastIndex : from;
  };
  const lines: CToken[][] = [];
  let line: CToken[] = [];
  let spaced = true;
  for (let at = 0; at < text.length; ) {
    const start = at;
    if (text[at] === "\n") {
      if (line.length > 0) line = [];
      at++;
    } else at = endOf(GAP, at);
    if (at > start) {
      spaced = true;
      continue;
    }
    const opened = endOf(QUOTE, at);
    at = opened > at ? endOfQuoted(text, opened) : endOf(PLAIN, at);
    budget.spend(1);
    if (line.push(tokenOf(text.slice(start, at), spaced)) === 1) lines.push(line);
    spaced = false;
  }
  return lines;
}

/** An open quote ends with its line, as prose in `#if 0` and `#error` has apostrophes. */
function endOfQuoted(text: string, from: number): number {
  for (let at = from; at < text.length; at++) {
    if (text[at] === "\n") return at;
    if (text[at] === text[from - 1]) return at + 1;
    if (text[at] === "\\") at++;
  }
  return text.length;
}
