/**
 * A recursive-descent parser from source text to a syntax tree. A module with syntax errors lacks the broken parts, and
 * its `damage` says which.
 */
import type { Diagnostic } from "../diagnostics/diagnostic.ts";
import type { TextFile } from "../diagnostics/source.ts";
import type { Block, Module } from "./ast.ts";
import { ABANDONED, Cursor } from "./cursor.ts";
import { parseDeclarations } from "./declarations.ts";
import { type SkippedFunction, tokenize, tokenizeOutline } from "./lexer.ts";
import { MAX_SOURCE_BYTES, MAX_SYNTAX_ERRORS, MAX_TOKENS, sourceTooLarge } from "./limits.ts";
import { parseBlock } from "./statements.ts";

/** Appends the file's syntax errors to `diagnostics`, in the order of their lines. */
export function parseModule(file: TextFile, diagnostics: Diagnostic[]): Module {
  const refusal = refuseFile(file);
  if (refusal !== null) {
    diagnostics.push(refusal);
    return unread(file);
  }
  const errors: Diagnostic[] = [];
  const tokens = tokenize(file, errors);
  if (tokens.kinds.length > MAX_TOKENS) {
    diagnostics.push(sourceTooLarge(file.path, tokens.kinds.length, "tokens"));
    return unread(file);
  }
  const cursor = new Cursor(file, tokens, errors);
  const decls = parseDeclarations(cursor);
  if (errors.length > 0 && isBinary(file.text)) {
    const help = "give a .0 file, a graph file, or a package";
    diagnostics.push({
      code: "PAR100",
      range: null,
      path: file.path,
      message: "this file is binary, not source",
      help,
    });
    return unread(file);
  }
  if ((errors.length > 0 || decls.length === 0) && hasOnlyCarriageReturns(file.text)) {
    diagnostics.push(wrongEncoding(file, "ends its lines with a carriage return alone", "with LF or CRLF line ends"));
    return unread(file);
  }
  if (errors.length === 0) return { file, decls };
  errors.sort((a, b) => (a.range?.start ?? 0) - (b.range?.start ?? 0));
  diagnostics.push(...errors.slice(0, MAX_SYNTAX_ERRORS));
  return cursor.hasGivenUp ? unread(file) : { file, decls, damage: cursor.damage };
}

function unread(file: TextFile): Module {
  const gaps = [{ file, start: 0, end: file.text.length }];
  return { file, decls: [], damage: { gaps, lostNames: new Set(), losesAnyName: true } };
}

export interface Outline extends Module {
  /** The top-level functions, which `decls` lacks. */
  readonly skipped: readonly SkippedFunction[];
}

/**
 * For a formatted file of which few functions are needed. `parseSkipped` gives one that this has left out. Each body
 * that the two give is empty, and `parseBody` gives the real one.
 */
export function parseOutline(file: TextFile, diagnostics: Diagnostic[]): Outline {
  const skipped: SkippedFunction[] = [];
  return { ...parseWithoutBodies(file, 0, file.text.length, skipped, diagnostics), skipped };
}

export function parseSkipped(file: TextFile, { start, end }: SkippedFunction, diagnostics: Diagnostic[]): Module {
  return parseWithoutBodies(file, start, end, [], diagnostics);
}

function parseWithoutBodies(
  file: TextFile,
  start: number,
  end: number,
  skipped: SkippedFunction[],
  diagnostics: Diagnostic[],
): Module {
  const errors: Diagnostic[] = [];
  const decls = parseDeclarations(new Cursor(file, tokenizeOutline(file, errors, start, end, skipped), errors));
  diagnostics.push(...errors);
  return { file, decls };
}

export function parseBody(outline: Block, diagnostics: Diagnostic[]): Block {
  const file = outline.file as TextFile;
  const errors: Diagnostic[] = [];
  try {
    return parseBlock(new Cursor(file, tokenize(file, errors, outline.start, outline.end), errors));
  } catch (thrown) {
    if (thrown !== ABANDONED) throw thrown;
    return outline;
  } finally {
    diagnostics.push(...errors);
  }
}

function refuseFile(file: TextFile): Diagnostic | null {
  if (file.text.length > MAX_SOURCE_BYTES) return sourceTooLarge(file.path, file.text.length, "bytes");
  return isUtf16(file.text) ? wrongEncoding(file, "is encoded as UTF-16", "as UTF-8") : null;
}

/** By its byte order mark, or by the zero halves of its first two characters. */
export function isUtf16(text: string): boolean {
  return /^(?:\xff\xfe|\xfe\xff|[^\0]\0[^\0]\0|\0[^\0]\0[^\0])/.test(text);
}

/** One stray zero byte is better shown in its place. */
function isBinary(text: string): boolean {
  return text.includes("\0\0\0");
}

function hasOnlyCarriageReturns(text: string): boolean {
  return !text.includes("\n") && text.trimEnd().includes("\r");
}

function wrongEncoding({ path }: TextFile, fault: string, remedy: string): Diagnostic {
  return { code: "PAR100", range: null, path, message: `this file ${fault}`, help: `save it ${remedy}` };
}
