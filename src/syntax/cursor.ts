/** The parser's position in the tokens, and how it fails. At most one syntax error is reported for each line. */
import type { Diagnostic } from "../diagnostics/diagnostic.ts";
import type { SourceRange, TextFile } from "../diagnostics/source.ts";
import type { Name } from "./ast.ts";
import { DamageLog } from "./damage.ts";
import { MAX_NESTING, MAX_SYNTAX_ERRORS, nestedTooDeeply } from "./limits.ts";
import { KEYWORDS, type TokenKind, type Tokens } from "./tokens.ts";

/** Thrown once an error is reported, to unwind to the nearest list of statements, members or declarations. */
export const ABANDONED = Symbol("syntax error");

const CLOSERS: Partial<Record<TokenKind, TokenKind>> = { "(": ")", "[": "]", "{": "}" };

export class Cursor {
  readonly file: TextFile;
  readonly kinds: readonly TokenKind[];
  readonly starts: Int32Array;
  readonly ends: Int32Array;
  readonly values: readonly string[];
  /** The current token, its kind and its first byte. */
  index = 0;
  kind: TokenKind;
  start: number;
  /** Where the token before the current one ends. */
  previousEnd = 0;
  nesting = 0;
  /** The tokens of the brackets that are open. Within any, the cursor steps over line ends. */
  readonly brackets: number[] = [];
  readonly damage = new DamageLog();
  private tooDeep = false;
  private readonly diagnostics: Diagnostic[];
  private readonly linesWithErrors = new Set<number>();

  /** `diagnostics` holds the lexer's errors for this file, and no others. */
  constructor(file: TextFile, tokens: Tokens, diagnostics: Diagnostic[]) {
    this.file = file;
    this.kinds = tokens.kinds;
    this.starts = tokens.starts;
    this.ends = tokens.ends;
    this.values = tokens.values;
    this.kind = tokens.kinds[0];
    this.start = tokens.starts[0];
    this.diagnostics = diagnostics;
    for (const { range } of diagnostics) if (range !== null) this.linesWithErrors.add(file.position(range.start).line);
  }

  /** Steps over the current token, which must not be `end`, and returns its value. */
  advance(): string {
    const index = this.index++;
    this.previousEnd = this.ends[index];
    this.kind = this.kinds[index + 1];
    if (this.kind === "newline" && this.brackets.length > 0) this.kind = this.kinds[++this.index];
    this.start = this.starts[this.index];
    return this.values[index];
  }

  /** Goes back or on to a token outside any bracket. */
  moveTo(token: number): void {
    this.index = token;
    this.kind = this.kinds[token];
    this.start = this.starts[token];
    this.previousEnd = token > 0 ? this.ends[token - 1] : 0;
    this.brackets.length = 0;
  }

  /** After an item, this shows that it ended with a body which was left unclosed. */
  get atLineStart(): boolean {
    return this.kinds[this.index - 1] === "newline";
  }

  /** The kind of the token that `advance` would step to. */
  peek(): TokenKind {
    const kind = this.kinds[this.index + 1];
    return kind === "newline" && this.brackets.length > 0 ? this.kinds[this.index + 2] : kind;
  }

  /** Steps over a `(`, a `[` or the `{` of a record literal. */
  open(): void {
    this.brackets.push(this.index);
    this.advance();
  }

  acceptClose(kind: TokenKind): boolean {
    if (this.kind !== kind) return false;
    this.brackets.pop();
    this.advance();
    return true;
  }

  close(kind: TokenKind, help?: string): void {
    if (!this.acceptClose(kind)) this.unexpected(`'${kind}'`, help);
  }

  at(kind: TokenKind): boolean {
    return this.kind === kind;
  }

  /** Whether the current token is `word`, which is a keyword only in some places. */
  atWord(word: string): boolean {
    return this.kind === "name" && this.values[this.index] === word;
  }

  accept(kind: TokenKind): boolean {
    if (this.kind !== kind) return false;
    this.advance();
    return true;
  }

  expect(kind: TokenKind, help?: string): void {
    if (this.kind !== kind) this.unexpected(`'${kind}'`, help);
    this.advance();
  }

  name(what: string): Name {
    if (this.kind !== "name") this.expectedName(what);
    return this.spelling();
  }

  /** Consumes a word or number. */
  spelling(): Name {
    const start = this.start;
    const text = this.advance();
    return { file: this.file, start, end: this.previousEnd, text };
  }

  /** After an item of a comma-separated list in brackets: whether another follows. Otherwise consumes `close`. */
  continuesList(close: TokenKind): boolean {
    if (this.kind !== close && !this.accept(",")) this.unexpected(`',' or '${close}'`);
    return !this.acceptClose(close);
  }

  /** Likewise between `<` and `>`. */
  continuesGenerics(): boolean {
    if (this.accept(">")) return false;
    if (this.kind !== ",") this.unexpected("',' or '>'");
    if (this.peek() === ">") this.fail("a comma cannot come before '>'", "remove it");
    this.advance();
    return true;
  }

  /** The indentation of the line that holds a token. */
  indentOf(token: number): number {
    let first = token;
    while (first > 0 && this.kinds[first - 1] !== "newline") first--;
    const start = this.starts[first];
    return start - (this.file.text.lastIndexOf("\n", start) + 1);
  }

  /** Every recursion of the parser passes through here, and decrements `nesting` on its way back. */
  descend(): void {
    if (++this.nesting <= MAX_NESTING) return;
    this.report(nestedTooDeeply(this.tokenRange(this.index)));
    this.tooDeep = true;
    throw ABANDONED;
  }

  tokenRange(index: number): SourceRange {
    const start = this.starts[index];
    // The end of a file is shown on its last line with text.
    if (this.kinds[index] === "end" && this.kinds[index - 1] === "newline") return this.tokenRange(index - 1);
    return { file: this.file, start, end: this.ends[index] };
  }

  /** From `start` to the end of the last token consumed. */
  rangeFrom(start: number): SourceRange {
    return { file: this.file, start, end: this.previousEnd };
  }

  /** Past a limit the rest of the file is not parsed, as its errors would only cascade. */
  get hasGivenUp(): boolean {
    return this.tooDeep || this.diagnostics.length > MAX_SYNTAX_ERRORS;
  }

  report(diagnostic: Diagnostic): void {
    const { line } = this.file.position(diagnostic.range?.start ?? 0);
    if (this.tooDeep || this.linesWithErrors.has(line)) return;
    this.linesWithErrors.add(line);
    this.diagnostics.push(diagnostic);
  }

  abandon(diagnostic: Diagnostic): never {
    this.report(diagnostic);
    throw ABANDONED;
  }

  fail(message: string, help?: string, range = this.tokenRange(this.index)): never {
    this.abandon({ code: "PAR100", range, message, help });
  }

  unexpected(expected: string, help?: string): never {
    this.refuseUnclosed();
    const actual = this.describeToken();
    this.abandon({
      code: "PAR100",
      range: this.tokenRange(this.index),
      message: `expected ${expected}, found ${actual}`,
      expected,
      actual,
      help: help ?? this.adviceOnToken(),
    });
  }

  /** A line that does not parse, and is not indented under the open bracket, shows that the bracket was left open. */
  private refuseUnclosed(): void {
    const { kinds, index } = this;
    const open = this.brackets.at(-1);
    if (open === undefined || kinds[index - 1] !== "newline") return;
    const close = CLOSERS[kinds[open]];
    const depth = this.kind === "end" ? -1 : this.indentOf(index) - this.indentOf(open);
    if (depth > 0 || (depth === 0 && this.kind === close)) return;
    // Back to the end of the line, so that the next one is parsed as what it is.
    this.kind = kinds[--this.index];
    this.start = this.starts[this.index];
    this.fail(`this '${kinds[open]}' is not closed`, `add its '${close}'`, this.tokenRange(open));
  }

  expectedName(what: string): never {
    this.refuseUnclosed();
    if (!KEYWORDS.has(this.kind)) this.unexpected(what);
    this.fail(`'${this.kind}' is a reserved word and cannot be ${what}`, "choose another name");
  }

  private describeToken(): string {
    switch (this.kind) {
      case "newline":
        return "the end of the line";
      case "end":
        return "the end of the file";
      case "string":
      case "char":
        return `a ${this.kind} literal`;
      case "name":
      case "number":
        return `'${this.values[this.index].slice(0, 80)}'`;
      default:
        return `'${this.kind}'`;
    }
  }

  /** What people who come from other languages usually meant. */
  private adviceOnToken(): string | undefined {
    if (this.kind === "newline") return "a line can be continued only inside brackets";
    if (this.kind === ";") return "a line break ends a statement: remove the ';' and give each statement its own line";
    if (this.file.text.startsWith("/*", this.start)) return "there are no block comments: start each line with '//'";
    const touchesOperator = this.previousEnd === this.start && "+-*/%&|^".includes(this.kinds[this.index - 1]);
    if (this.kind === "=" && touchesOperator) return "there are no compound assignments: write 'x = x + 1'";
    return undefined;
  }
}
