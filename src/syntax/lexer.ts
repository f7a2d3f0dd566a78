/** Splits a file into tokens in one pass. Lexical errors are reported here, and lexing always reaches the end. */
import type { Diagnostic } from "../diagnostics/diagnostic.ts";
import type { TextFile } from "../diagnostics/source.ts";
import { MAX_SYNTAX_ERRORS } from "./limits.ts";
import { KEYWORDS, type Punctuation, type TokenKind, type Tokens } from "./tokens.ts";

export const BYTE_ORDER_MARK = "\xef\xbb\xbf";

const TAB = 0x09;
const LINE_FEED = 0x0a;
const CARRIAGE_RETURN = 0x0d;
const SPACE = 0x20;
const DOUBLE_QUOTE = 0x22;
const QUOTE = 0x27;
const SLASH = 0x2f;
const OPEN_BRACE = 0x7b;

const WORD = /\w+/y;
const NEXT_FUNCTION = /((?:\/\/.*\n|\n)*)(?:pub )?fn (\w+).*\{\n/y;
const FUNCTION_HEAD = /( *)(?:pub )?fn /y;
/** Generous on purpose: the checker says what is wrong with a malformed number. */
const NUMBER = /\d(?:[eE][+-]|\w|\.(?!\.)){0,4096}/y;
const ESCAPES: Readonly<Record<string, string>> = { n: "\n", r: "\r", t: "\t", "\\": "\\", '"': '"', "'": "'" };

// biome-ignore format: longest first
const PUNCTUATION: readonly Punctuation[] = [
  "->", "==", "!=", "<=", ">=", "&&", "||", "..", "+%", "+|", "<<",
  "+", "-", "*", "/", "%", "<", ">", "=", "!", "&", "|", "^", "~", ".", ",", ":", ";", "(", ")", "[", "]", "{", "}",
];
const PUNCTUATION_BY_FIRST_BYTE: (Punctuation[] | undefined)[] = new Array(256).fill(undefined);
for (const spelling of PUNCTUATION) {
  const first = spelling.charCodeAt(0);
  PUNCTUATION_BY_FIRST_BYTE[first] = [...(PUNCTUATION_BY_FIRST_BYTE[first] ?? []), spelling];
}

/** The tokens of the bytes from `start` to `end`, which splits none. */
export function tokenize(file: TextFile, diagnostics: Diagnostic[], start = 0, end = file.text.length): Tokens {
  const lexer = new Lexer(file, diagnostics, end - start, null);
  lexer.run(start, end);
  return lexer;
}

export interface SkippedFunction {
  readonly name: string;
  readonly start: number;
  readonly end: number;
}

/**
 * Leaves out all between the braces of each function. A top-level function after the first line goes to `skipped`
 * instead. The file must be formatted, as that tells where a function ends.
 */
export function tokenizeOutline(
  file: TextFile,
  diagnostics: Diagnostic[],
  start: number,
  end: number,
  skipped: SkippedFunction[],
): Tokens {
  const lexer = new Lexer(file, diagnostics, end - start, skipped);
  lexer.run(start, end);
  return lexer;
}

class Lexer implements Tokens {
  readonly kinds: TokenKind[] = [];
  readonly values: string[] = [];
  readonly starts: Int32Array;
  readonly ends: Int32Array;
  private readonly file: TextFile;
  private readonly text: string;
  private readonly diagnostics: Diagnostic[];
  /** Null unless it makes an outline. */
  private readonly skipped: SkippedFunction[] | null;
  /** All the uses of a name share one string, which is then quicker to compare and costs no memory. */
  private readonly words = new Map<string, { readonly kind: TokenKind; readonly spelling: string }>();
  private sawTab = false;

  constructor(file: TextFile, diagnostics: Diagnostic[], length: number, skipped: SkippedFunction[] | null) {
    this.file = file;
    this.text = file.text;
    this.diagnostics = diagnostics;
    this.skipped = skipped;
    this.starts = new Int32Array(length + 1);
    this.ends = new Int32Array(length + 1);
  }

  run(start: number, end: number): void {
    const { text, kinds } = this;
    let at = start === 0 && text.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK.length : start;
    while (at < end) {
      const byte = text.charCodeAt(at);
      if (byte === SPACE || byte === CARRIAGE_RETURN) at++;
      else if (((byte | 0x20) >= 0x61 && (byte | 0x20) <= 0x7a) || byte === 0x5f) at = this.word(at);
      else if (byte === LINE_FEED) {
        if (kinds.length > 0 && kinds[kinds.length - 1] !== "newline") this.add("newline", at, at + 1, "");
        at = this.skipped === null ? at + 1 : this.afterFunctions(this.afterBody(at), this.skipped);
      } else if (byte >= 0x30 && byte <= 0x39) at = this.number(at);
      else if (byte === SLASH && text.charCodeAt(at + 1) === SLASH) at = this.lineEnd(at);
      else if (byte === DOUBLE_QUOTE || byte === QUOTE) at = this.quoted(at);
      else at = this.punctuation(at, byte);
    }
    this.add("end", end, end, "");
  }

  /** Passes the comments, blank lines and top-level functions from the start of this line on. */
  private afterFunctions(lineStart: number, skipped: SkippedFunction[]): number {
    const { text } = this;
    for (let at = lineStart; ; ) {
      NEXT_FUNCTION.lastIndex = at;
      const head = NEXT_FUNCTION.exec(text);
      const close = head === null ? -1 : text.indexOf("\n}\n", NEXT_FUNCTION.lastIndex - 1);
      if (head === null || close < 0) return at;
      skipped.push({ name: head[2], start: at + head[1].length, end: close + 2 });
      at = close + 3;
    }
  }

  /** If the line that ends here opens a function, where its closing line starts. Otherwise the next line. */
  private afterBody(lineEnd: number): number {
    const { text } = this;
    if (text.charCodeAt(lineEnd - 1) !== OPEN_BRACE) return lineEnd + 1;
    FUNCTION_HEAD.lastIndex = text.lastIndexOf("\n", lineEnd - 1) + 1;
    const head = FUNCTION_HEAD.exec(text);
    return Math.max(head === null ? -1 : text.indexOf(`\n${head[1]}}`, lineEnd), lineEnd) + 1;
  }

  /** Like each scanning method, returns where the next token may start. */
  private add(kind: TokenKind, start: number, end: number, value: string): number {
    const index = this.kinds.push(kind) - 1;
    this.values.push(value);
    this.starts[index] = start;
    this.ends[index] = end;
    return end;
  }

  private report(start: number, end: number, message: string, help: string): void {
    if (this.diagnostics.length > MAX_SYNTAX_ERRORS) return;
    this.diagnostics.push({ code: "PAR100", range: { file: this.file, start, end }, message, help });
  }

  private lineEnd(from: number): number {
    const end = this.text.indexOf("\n", from);
    return end < 0 ? this.text.length : end;
  }

  private word(start: number): number {
    WORD.lastIndex = start;
    WORD.test(this.text);
    const end = WORD.lastIndex;
    const spelling = this.text.slice(start, end);
    let word = this.words.get(spelling);
    if (word === undefined) {
      word = { kind: KEYWORDS.get(spelling) ?? "name", spelling };
      this.words.set(spelling, word);
    }
    return this.add(word.kind, start, end, word.spelling);
  }

  private number(start: number): number {
    NUMBER.lastIndex = start;
    NUMBER.test(this.text);
    const end = NUMBER.lastIndex;
    return this.add("number", start, end, this.text.slice(start, end));
  }

  private punctuation(start: number, byte: number): number {
    const candidates = PUNCTUATION_BY_FIRST_BYTE[byte];
    if (candidates === undefined) return byte === TAB ? this.tab(start) : this.stray(start, byte);
    const next = this.text.charCodeAt(start + 1);
    let index = 0;
    while (index < candidates.length - 1 && candidates[index].charCodeAt(1) !== next) index++;
    const kind = candidates[index];
    return this.add(kind, start, start + kind.length, "");
  }

  /** Indenting with tabs is one mistake, so only the first is reported and all count as blanks. */
  private tab(start: number): number {
    if (!this.sawTab) {
      const help = "replace every tab in this file with spaces, four for each level; 'zero fmt' prints the result";
      this.report(start, start + 1, "a tab is not allowed outside a string or comment", help);
    }
    this.sawTab = true;
    return start + 1;
  }

  private stray(start: number, byte: number): number {
    let end = start + 1;
    if (byte >= 0x80) {
      while (this.text.charCodeAt(end) >= 0x80) end++;
      const help = "retype it in ASCII; pasted text often has typographic quotes or a no-break space";
      this.report(start, end, "a character outside ASCII is allowed only in a string or comment", help);
    } else if (byte < SPACE || byte === 0x7f) {
      this.report(start, end, `unexpected control byte 0x${byte.toString(16).padStart(2, "0")}`, "remove it");
    } else {
      const help = this.text[start] === "#" ? "a comment starts with '//'" : "remove it";
      this.report(start, end, `unexpected character '${this.text[start]}'`, help);
    }
    return this.add("invalid", start, end, "");
  }

  private quoted(start: number): number {
    const { text } = this;
    const quote = text[start];
    const isChar = quote === "'";
    const errorsBefore = this.diagnostics.length;
    let at = start + 1;
    for (; text[at] !== quote; at++) {
      if (at >= text.length || text[at] === "\n") {
        const message = `this ${isChar ? "char" : "string"} literal is not closed on its line`;
        this.report(start, at, message, `end it with ${quote}, and write a line break as \\n`);
        return this.add("invalid", start, at, "");
      }
      if (text[at] === "\\" && at + 1 < text.length && text[at + 1] !== "\n") at++;
    }
    const spelled = text.slice(start + 1, at);
    const plain = !spelled.includes("\\") && !spelled.includes("\0");
    const bytes = plain ? spelled : this.unescape(spelled, start + 1, isChar);
    const isOneByte = bytes.length === 1 && spelled.charCodeAt(0) < 0x80;
    if (isChar && !isOneByte && this.diagnostics.length === errorsBefore) {
      this.report(start, at + 1, "a char literal holds exactly one ASCII byte", "write text in double quotes");
    }
    return this.add(isChar ? "char" : "string", start, at + 1, bytes);
  }

  private unescape(spelled: string, offset: number, isChar: boolean): string {
    return spelled.replace(/\\x[0-9a-fA-F]{2}|\\.|\0/gs, (sequence: string, index: number) => {
      const byte = decodeEscape(sequence);
      const start = offset + index;
      const end = start + sequence.length;
      if (byte === null) {
        const help = "the escapes are \\n, \\r, \\t, \\\\, \\\", \\' and \\x with two hexadecimal digits";
        this.report(start, end, "unknown escape sequence", help);
      } else if (byte === "\0" && !isChar) {
        this.report(start, end, "a string cannot hold a zero byte", "use an array of u8 for such data");
      }
      return byte ?? "";
    });
  }
}

function decodeEscape(sequence: string): string | null {
  if (sequence.length === 4) return String.fromCharCode(Number.parseInt(sequence.slice(2), 16));
  if (sequence === "\\0" || sequence === "\0") return "\0";
  return ESCAPES[sequence[1]] ?? null;
}
