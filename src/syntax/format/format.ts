/**
 * The canonical layout. Only what lies between tokens changes, so meaning, parentheses and the spelling of literals
 * stay. Comments stay where they are, and so do line ends inside brackets. A run of blank lines becomes one.
 */
import type { Diagnostic } from "../../diagnostics/diagnostic.ts";
import { TextFile } from "../../diagnostics/source.ts";
import type { Decl, Module } from "../ast.ts";
import { tokenize } from "../lexer.ts";
import { parseModule } from "../parser.ts";
import { KEYWORDS, type TokenKind, type Tokens } from "../tokens.ts";
import { findRoles, type TokenRole } from "./roles.ts";

const INDENT = "    ";

/** Returns bytes, or null after syntax errors. Tabs, which the language refuses, count as blanks here. */
export function formatSource(file: TextFile, diagnostics: Diagnostic[]): string | null {
  const spaced = new TextFile(file.path, file.text.replaceAll("\t", " "));
  const errorsBefore = diagnostics.length;
  const module = parseModule(spaced, diagnostics);
  if (diagnostics.length > errorsBefore) return null;
  return new Printer(file.text, tokenize(spaced, []), module).print();
}

class Printer {
  private readonly text: string;
  private readonly tokens: Tokens;
  private readonly roles: ReadonlyMap<number, TokenRole>;
  /** The starts of the declarations that a blank line sets off from the one before. */
  private readonly setOff = new Set<number>();
  private readonly lines: string[] = [];
  private depth = 0;
  /** For each open bracket of any kind, the indentation of its line. */
  private readonly brackets: number[] = [];
  /** That of the current line. */
  private indent = 0;
  private wantsBlankLine = false;
  private atBodyStart = true;

  constructor(text: string, tokens: Tokens, module: Module) {
    this.text = text;
    this.tokens = tokens;
    this.roles = findRoles(module, tokens);
    const hasBody = (decl: Decl): boolean => decl.kind !== "const" && text[decl.end - 1] === "}";
    for (const [index, decl] of module.decls.entries()) {
      if (index > 0 && (hasBody(decl) || hasBody(module.decls[index - 1]))) this.setOff.add(decl.start);
    }
  }

  print(): string {
    const { kinds, starts, ends } = this.tokens;
    let previous = -1;
    for (let token = 0; token < kinds.length; token++) {
      if (kinds[token] === "newline") continue;
      this.wantsBlankLine = this.setOff.has(starts[token]);
      const hasComment = this.printGap(previous, token);
      if (kinds[token] === "end") break;
      const spelling = this.text.slice(starts[token], ends[token]);
      if (this.isPlain(token, "}")) this.depth--;
      if (previous < 0 || hasComment || this.breaksLine(previous, token)) {
        const closes = this.closesBracket(token);
        if (closes || kinds[token] === "}" || kinds[token] === "else") this.wantsBlankLine = false;
        this.startLine(spelling, closes);
      } else this.append(this.needsBlank(previous, token) ? ` ${spelling}` : spelling);
      this.trackBrackets(token);
      previous = token;
    }
    return this.lines.map((line) => `${line}\n`).join("");
  }

  /** Prints the comments between two tokens and notes blank lines. Returns whether there was a comment. */
  private printGap(previous: number, token: number): boolean {
    const gap = this.text.slice(previous < 0 ? 0 : this.tokens.ends[previous], this.tokens.starts[token]);
    const pieces = gap.split("\n");
    for (const [index, piece] of pieces.entries()) {
      const comment = commentIn(piece);
      if (comment === null) this.wantsBlankLine ||= index > 0 && index < pieces.length - 1;
      else if (index === 0 && previous >= 0) this.append(` ${comment}`);
      else this.startLine(comment);
    }
    return gap.includes("//");
  }

  private startLine(text: string, closesBracket = false): void {
    if (this.wantsBlankLine && !this.atBodyStart) this.lines.push("");
    const bracket = this.brackets.at(-1);
    this.indent = bracket === undefined ? this.depth : closesBracket ? bracket : bracket + 1;
    this.lines.push(INDENT.repeat(this.indent) + text);
    this.wantsBlankLine = false;
    this.atBodyStart = false;
  }

  private append(text: string): void {
    this.lines[this.lines.length - 1] += text;
  }

  /** A brace with no role belongs to a body, and a `<` or `>` with none is a bracket. */
  private isPlain(token: number, kind: TokenKind): boolean {
    return this.tokens.kinds[token] === kind && !this.roles.has(token);
  }

  private trackBrackets(token: number): void {
    const kind = this.tokens.kinds[token];
    this.atBodyStart = kind === "(" || kind === "[" || kind === "{" || this.isPlain(token, "<");
    if (this.isPlain(token, "{")) this.depth++;
    else if (this.atBodyStart) this.brackets.push(this.indent);
    else if (this.closesBracket(token)) this.brackets.pop();
  }

  private closesBracket(token: number): boolean {
    const kind = this.tokens.kinds[token];
    return kind === ")" || kind === "]" || this.isPlain(token, ">") || (kind === "}" && this.roles.has(token));
  }

  private breaksLine(previous: number, token: number): boolean {
    const { kinds } = this.tokens;
    if (kinds[token] === "else") return false;
    if (token > previous + 1 || this.isPlain(token, "}")) return true;
    if (kinds[previous] === ",") return this.brackets.length === 0;
    return this.isPlain(previous, "{") || this.isPlain(previous, "}");
  }

  private needsBlank(previous: number, token: number): boolean {
    const { kinds, ends } = this.tokens;
    const [left, right] = [kinds[previous], kinds[token]];
    const [leftRole, rightRole] = [this.roles.get(previous), this.roles.get(token)];
    if (leftRole === "infixStart" || leftRole === "typePrefix") return false;
    if (leftRole === "infix" || rightRole === "infix" || rightRole === "infixStart") return true;
    // Joined, these would be other tokens.
    if (left === "&" && right === "&") return true;
    if (left === "number" && right === ".." && this.text[ends[previous] - 1] === ".") return true;

    if (GLUED_TO_NEXT.has(left) || GLUED_TO_PREVIOUS.has(right)) return false;
    if (right === "(" && left === "meta") return false;
    if (right === "(" || right === "[") return !this.endsOperand(previous);
    return !(left === "{" && right === "}");
  }

  private endsOperand(token: number): boolean {
    const { kinds } = this.tokens;
    return OPERAND_ENDS.has(kinds[token]) || (KEYWORDS.has(kinds[token]) && kinds[token - 1] === ".");
  }
}

const GLUED_TO_NEXT = new Set<TokenKind>(["(", "[", "<", ".", "..", "-", "+", "!", "~", "&"]);
const GLUED_TO_PREVIOUS = new Set<TokenKind>([")", "]", "<", ">", ".", "..", ",", ":", ";"]);
// biome-ignore format: a word list
const OPERAND_ENDS = new Set<TokenKind>(["name", "number", "char", "string", "true", "false", "null", ")", "]", "}", ">"]);

/** Without the blanks at its end. `trimEnd` would also take the byte 0xa0, which may end a character. */
function commentIn(line: string): string | null {
  const start = line.indexOf("//");
  let end = line.length;
  while (end > 0 && " \t\r".includes(line[end - 1])) end--;
  return start < 0 ? null : line.slice(start, end);
}
