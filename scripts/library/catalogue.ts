/** What the standard library offers, read from its source: the modules, their public items and their doc comments. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Diagnostic } from "../../src/diagnostics/diagnostic.ts";
import { type SourceRange, TextFile } from "../../src/diagnostics/source.ts";
import type { EnumDecl, FunctionDecl, RecordDecl } from "../../src/syntax/ast.ts";
import { parseModule } from "../../src/syntax/parser.ts";

const LIBRARY = fileURLToPath(new URL("../../std/", import.meta.url));

export interface LibraryType {
  readonly name: string;
  readonly generics: readonly string[];
  readonly doc: string;
}

export interface LibraryFunction extends LibraryType {
  /** Types are as the source spells them. */
  readonly params: readonly { readonly name: string; readonly type: string }[];
  readonly result: string;
  /** The whole clause, or nothing. */
  readonly raises: string;
  readonly capability: string;
}

export interface Declarations {
  readonly doc: string;
  readonly types: readonly LibraryType[];
  readonly functions: readonly LibraryFunction[];
}

/** The modules that a program can name. */
export function moduleNames(): string[] {
  const entries = readdirSync(LIBRARY).filter((entry) => /^[a-z]\w*(\.0)?$/.test(entry));
  return entries.map((entry) => entry.replace(/\.0$/, "")).sort();
}

/** The file with the module's own comment comes first. */
export function readModule(name: string): Declarations {
  const paths = readdirSync(LIBRARY).includes(name)
    ? readdirSync(join(LIBRARY, name)).map((file) => join(name, file))
    : [`${name}.0`];
  const files = paths.sort().map((path) => readDeclarations(join(LIBRARY, path)));
  files.sort((a, b) => Number(a.doc === "") - Number(b.doc === ""));
  return {
    doc: files[0].doc,
    types: files.flatMap((file) => file.types),
    functions: files.flatMap((file) => file.functions),
  };
}

export function readDeclarations(path: string): Declarations {
  const text = readFileSync(path, "latin1");
  const diagnostics: Diagnostic[] = [];
  const file = new TextFile(path, text);
  const { decls } = parseModule(file, diagnostics);
  for (const { range, message } of diagnostics) {
    throw new Error(`${path}:${file.position(range?.start ?? 0).line}: ${message}`);
  }
  const capability = text.match(/^\/\/ capability: (\w+)$/m)?.[1] ?? "none";
  const types: LibraryType[] = [];
  const functions: LibraryFunction[] = [];
  for (const decl of decls) {
    if ((decl.kind === "record" || decl.kind === "enum") && decl.isPublic) {
      types.push(describeItem(decl));
    } else if (decl.kind === "function" && decl.isPublic) {
      functions.push(describeFunction(decl, capability));
    }
  }
  return { doc: joinLines(text.split("\n").filter((line) => line.startsWith("//!"))), types, functions };
}

function describeItem(decl: RecordDecl | EnumDecl | FunctionDecl): LibraryType {
  return {
    // `read_2` is the second form of `read`.
    name: decl.name.text.replace(/_\d+$/, ""),
    generics: decl.kind === "enum" ? [] : decl.generics.map(({ name }) => name.text),
    doc: joinLines(commentAbove(decl.name).filter((line) => !line.startsWith("/// capability:"))),
  };
}

function describeFunction(decl: FunctionDecl, fileCapability: string): LibraryFunction {
  const comment = commentAbove(decl.name).join("\n");
  return {
    ...describeItem(decl),
    params: decl.params.map(({ name, type }) => ({ name: name.text, type: spelling(type) })),
    result: spelling(decl.result),
    raises: decl.raises === null ? "" : spelling(decl.raises),
    capability: comment.match(/^\/\/\/ capability: (\w+)$/m)?.[1] ?? fileCapability,
  };
}

function spelling({ file, start, end }: SourceRange): string {
  return file.text?.slice(start, end) ?? "";
}

function commentAbove({ file, start }: SourceRange): string[] {
  const above = spelling({ file, start: 0, end: start }).split("\n").slice(0, -1);
  const lines = above.map((line) => line.trim());
  return lines.slice(lines.findLastIndex((line) => !line.startsWith("///")) + 1);
}

function joinLines(comment: readonly string[]): string {
  return Buffer.from(comment.map((line) => line.slice("/// ".length)).join("\n"), "latin1").toString();
}
