/** Parses top-level declarations and their members. */
import type * as ast from "./ast.ts";
import type { Cursor } from "./cursor.ts";
import { parseExpression } from "./expressions.ts";
import { expectItemEnd, type ItemGrammar, type Parse, parseBracedItems, parseFileItems } from "./recovery.ts";
import { parseBlock } from "./statements.ts";
import type { TokenKind } from "./tokens.ts";
import { parseType } from "./types.ts";

/** Where a declaration starts, and whether with `pub`. */
interface DeclarationStart {
  readonly start: number;
  readonly isPublic: boolean;
}

function members<T>(item: Parse<T>, holdsMethods: boolean): Parse<T[]> {
  const bodyAfter = (keyword: TokenKind) => (keyword === "fn" ? parseBlock : null);
  return (cursor) => parseBracedItems(cursor, { item, bodyAfter, holdsMethods, declares: true });
}

const parseRecordMembers = members(parseRecordMember, true);
const parseInterfaceMethods = members((cursor) => parseMethod(cursor, false), true);
const parseEnumCases = members(parseEnumCase, false);
const parseChoiceCases = members(parseChoiceCase, false);

const BODIES: Partial<Record<TokenKind, Parse<unknown>>> = {
  fn: parseBlock,
  test: parseBlock,
  type: parseRecordMembers,
  interface: parseInterfaceMethods,
  enum: parseEnumCases,
  choice: parseChoiceCases,
};

const DECLARATIONS: ItemGrammar<ast.Decl> = {
  item(cursor) {
    const decl = parseDeclaration(cursor);
    if (!cursor.at("end") && !cursor.at("newline") && !cursor.atLineStart) cursor.unexpected("the end of the line");
    return decl;
  },
  bodyAfter: (keyword) => BODIES[keyword] ?? null,
  holdsMethods: true,
  declares: true,
};

/** The word that Zero has for one of another language's, or of an older Zero's. */
const KEYWORD_MEANT: ReadonlyMap<string, string> = new Map(
  Object.entries({ fun: "fn", func: "fn", function: "fn", def: "fn", shape: "type", struct: "type", import: "use" }),
);

export function parseDeclarations(cursor: Cursor): ast.Decl[] {
  return parseFileItems(cursor, DECLARATIONS);
}

function parseDeclaration(cursor: Cursor): ast.Decl {
  if (cursor.at("use")) return parseUse(cursor);
  if (cursor.at("test")) return parseTest(cursor);
  const lead = parseLead(cursor);
  switch (cursor.kind) {
    case "fn":
      return parseFunction(cursor, lead, false, true);
    case "export":
      cursor.advance();
      if (!cursor.atWord("c")) cursor.unexpected("'c'", "write 'export c fn', or 'pub fn'");
      cursor.advance();
      return parseFunction(cursor, lead, true, true);
    case "const":
      return parseConst(cursor, lead);
    case "alias":
      return parseAlias(cursor, lead);
    case "type":
      return parseRecord(cursor, lead, "auto");
    case "packed":
      cursor.advance();
      return parseRecord(cursor, lead, "packed");
    case "extern":
      cursor.advance();
      return cursor.atWord("c") ? parseCImport(cursor, lead) : parseRecord(cursor, lead, "extern");
    case "enum":
      return parseEnum(cursor, lead);
    case "choice":
      return parseChoice(cursor, lead);
    case "interface":
      return parseInterface(cursor, lead);
    default:
      return cursor.unexpected("a declaration", adviceOnNonDeclaration(cursor));
  }
}

function adviceOnNonDeclaration(cursor: Cursor): string | undefined {
  const { kind } = cursor;
  if (kind === "let" || kind === "var") return "there are no global variables: use 'const', or move it into a function";
  if (kind === "use" || kind === "test") return `'${kind}' cannot be 'pub'`;
  if (kind === "}") return "this '}' closes nothing: remove it, or look for a missing '{' above";
  const meant = KEYWORD_MEANT.get(cursor.values[cursor.index]);
  return meant && `write '${meant}'`;
}

function parseLead(cursor: Cursor): DeclarationStart {
  return { start: cursor.start, isPublic: cursor.accept("pub") };
}

function parseString(cursor: Cursor, what: string): string {
  if (cursor.kind !== "string") cursor.unexpected(`${what} in double quotes`);
  return cursor.advance();
}

function parseOptionalType(cursor: Cursor): ast.TypeExpr | null {
  return cursor.accept(":") ? parseType(cursor) : null;
}

function parseUse(cursor: Cursor): ast.UseDecl {
  const { file, start } = cursor;
  cursor.advance();
  const path: string[] = [];
  do path.push(cursor.name("the name of a module").text);
  while (cursor.accept("."));
  const alias = cursor.accept("as") ? cursor.name("the name of a module") : null;
  return { kind: "use", file, start, end: cursor.previousEnd, path, alias };
}

function parseTest(cursor: Cursor): ast.TestDecl {
  const { file, start } = cursor;
  cursor.advance();
  const label = parseString(cursor, "the test's name");
  const body = parseBlock(cursor);
  return { kind: "test", file, start, end: body.end, label, body };
}

function parseCImport(cursor: Cursor, { start, isPublic }: DeclarationStart): ast.CImportDecl {
  cursor.advance();
  const header = parseString(cursor, "a header's path");
  cursor.expect("as", "write 'extern c \"lib.h\" as lib'");
  const name = cursor.name("the name of a C import");
  return { kind: "cImport", file: cursor.file, start, end: name.end, name, isPublic, header };
}

function parseConst(cursor: Cursor, { start, isPublic }: DeclarationStart): ast.ConstDecl {
  cursor.advance();
  const name = cursor.name("the name of a constant");
  const type = parseOptionalType(cursor);
  cursor.expect("=");
  const value = parseExpression(cursor);
  return { kind: "const", file: cursor.file, start, end: cursor.previousEnd, name, isPublic, type, value };
}

function parseAlias(cursor: Cursor, { start, isPublic }: DeclarationStart): ast.AliasDecl {
  cursor.advance();
  const name = cursor.name("the name of a type");
  cursor.expect("=");
  const type = parseType(cursor);
  return { kind: "alias", file: cursor.file, start, end: type.end, name, isPublic, type };
}

function parseRecord(
  cursor: Cursor,
  { start, isPublic }: DeclarationStart,
  written: ast.RecordDecl["layout"],
): ast.RecordDecl {
  cursor.expect("type");
  const name = cursor.name("the name of a type");
  const layout = written === "extern" && (cursor.at("newline") || cursor.at("end")) ? "opaque" : written;
  const generics = parseGenerics(cursor);
  if (cursor.at("=")) cursor.unexpected("'{'", `another name for a type is declared with 'alias ${name.text} = ...'`);
  const fields: ast.Field[] = [];
  const methods: ast.FunctionDecl[] = [];
  for (const member of layout === "opaque" ? [] : parseRecordMembers(cursor)) {
    if ("kind" in member) methods.push(member);
    else fields.push(member);
  }
  const { file, previousEnd: end } = cursor;
  return { kind: "record", file, start, end, name, isPublic, layout, generics, fields, methods };
}

function parseRecordMember(cursor: Cursor): ast.Field | ast.FunctionDecl {
  if (cursor.at("fn") || cursor.at("pub")) return parseMethod(cursor, true);
  const name = cursor.name("the name of a field");
  cursor.expect(":");
  const type = parseType(cursor);
  const initial = cursor.accept("=") ? parseExpression(cursor) : null;
  cursor.expect(",", "a comma follows every field, the last one too");
  return { name, type, initial };
}

function parseEnum(cursor: Cursor, { start, isPublic }: DeclarationStart): ast.EnumDecl {
  cursor.advance();
  const name = cursor.name("the name of a type");
  const backing = parseOptionalType(cursor);
  const cases = parseEnumCases(cursor);
  return { kind: "enum", file: cursor.file, start, end: cursor.previousEnd, name, isPublic, backing, cases };
}

function parseEnumCase(cursor: Cursor): ast.Name {
  const name = cursor.name("the name of a case");
  if (cursor.at("=")) cursor.unexpected("','", "cases are numbered from 0 and cannot be given values");
  cursor.expect(",", "a comma follows every case, the last one too");
  return name;
}

function parseChoice(cursor: Cursor, { start, isPublic }: DeclarationStart): ast.ChoiceDecl {
  cursor.advance();
  const name = cursor.name("the name of a type");
  const cases = parseChoiceCases(cursor);
  return { kind: "choice", file: cursor.file, start, end: cursor.previousEnd, name, isPublic, cases };
}

function parseChoiceCase(cursor: Cursor): ast.ChoiceDecl["cases"][number] {
  const name = cursor.name("the name of a case");
  const payload = parseOptionalType(cursor);
  cursor.expect(",", "write each case as 'name,' or 'name: TYPE,'");
  return { name, payload };
}

function parseInterface(cursor: Cursor, { start, isPublic }: DeclarationStart): ast.InterfaceDecl {
  cursor.advance();
  const name = cursor.name("the name of an interface");
  const generics = parseGenerics(cursor);
  const methods = parseInterfaceMethods(cursor);
  return { kind: "interface", file: cursor.file, start, end: cursor.previousEnd, name, isPublic, generics, methods };
}

function parseMethod(cursor: Cursor, hasBody: boolean): ast.FunctionDecl {
  const method = parseFunction(cursor, parseLead(cursor), false, hasBody);
  expectItemEnd(cursor);
  return method;
}

function parseFunction(cursor: Cursor, lead: DeclarationStart, isExportC: boolean, hasBody: boolean): ast.FunctionDecl {
  const { start, isPublic } = lead;
  cursor.expect("fn");
  const name = cursor.name("the name of a function");
  if (cursor.at(".")) cursor.unexpected("'('", "declare a method inside the braces of its type");
  const generics = parseGenerics(cursor);
  const params = parseParams(cursor);
  cursor.expect("->", "the result type is always written: '-> Void' if there is none");
  const result = parseType(cursor);
  const raises = cursor.at("raises") ? parseRaises(cursor) : null;
  const body = hasBody ? parseBlock(cursor) : null;
  const { file, previousEnd: end } = cursor;
  return { kind: "function", file, start, end, name, isPublic, isExportC, generics, params, result, raises, body };
}

function parseParams(cursor: Cursor): ast.FunctionDecl["params"] {
  if (!cursor.at("(")) cursor.unexpected("'('");
  cursor.open();
  const params: ast.FunctionDecl["params"][number][] = [];
  if (cursor.acceptClose(")")) return params;
  do {
    const name = cursor.name("the name of a parameter");
    cursor.expect(":", "every parameter needs a type");
    params.push({ name, type: parseType(cursor) });
  } while (cursor.continuesList(")"));
  return params;
}

function parseRaises(cursor: Cursor): ast.Raises {
  const { file, start } = cursor;
  cursor.advance();
  if (!cursor.at("[")) return { file, start, end: cursor.previousEnd, errors: null };
  cursor.open();
  const errors: ast.Name[] = [];
  do errors.push(cursor.name("the name of an error"));
  while (cursor.continuesList("]"));
  return { file, start, end: cursor.previousEnd, errors };
}

function parseGenerics(cursor: Cursor): ast.GenericParam[] {
  const generics: ast.GenericParam[] = [];
  if (!cursor.accept("<")) return generics;
  do {
    const isStatic = cursor.accept("static");
    const name = cursor.name("the name of a generic parameter");
    if (isStatic && !cursor.at(":")) cursor.unexpected("':'", "a static parameter needs a type");
    generics.push({ name, isStatic, bound: parseOptionalType(cursor) });
  } while (cursor.continuesGenerics());
  return generics;
}
