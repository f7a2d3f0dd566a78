/** The outline of a file. */
import { type DocumentSymbol, SymbolKind } from "vscode-languageserver";
import { escapeControls } from "../diagnostics/display.ts";
import type { SourceRange } from "../diagnostics/source.ts";
import { typeText } from "../graph/from-ast/drafts.ts";
import type * as ast from "../syntax/ast.ts";
import { functionSignature } from "./describe.ts";
import { decode, type LineIndex } from "./line-index.ts";

export function documentSymbols({ decls }: ast.Module, lines: LineIndex): DocumentSymbol[] {
  const symbol = (
    kind: SymbolKind,
    name: ast.Name,
    whole: SourceRange,
    detail = "",
    children: DocumentSymbol[] = [],
  ) => {
    return { name: name.text, kind, detail, range: lines.range(whole), selectionRange: lines.range(name), children };
  };
  const member = (kind: SymbolKind, name: ast.Name, type: ast.TypeExpr | null): DocumentSymbol =>
    symbol(kind, name, { ...name, end: (type ?? name).end }, typeText(type));
  const func = (kind: SymbolKind, node: ast.FunctionDecl): DocumentSymbol =>
    symbol(kind, node.name, node, functionSignature(node, ""));
  const methods = (node: ast.RecordDecl | ast.InterfaceDecl) =>
    node.methods.map((each) => func(SymbolKind.Method, each));
  return decls.flatMap((decl) => {
    switch (decl.kind) {
      case "function":
        return func(SymbolKind.Function, decl);
      case "test": {
        const text = `test "${escapeControls(decode(decl.label))}"`;
        return symbol(SymbolKind.Function, { ...decl, end: decl.body.start, text }, decl);
      }
      case "const":
        return symbol(SymbolKind.Constant, decl.name, decl, typeText(decl.type));
      case "alias":
        return symbol(SymbolKind.Struct, decl.name, decl, typeText(decl.type));
      case "cImport":
        return symbol(SymbolKind.Module, decl.name, decl, decode(decl.header));
      case "record": {
        const fields = decl.fields.map(({ name, type }) => member(SymbolKind.Field, name, type));
        return symbol(SymbolKind.Struct, decl.name, decl, "", [...fields, ...methods(decl)]);
      }
      case "interface":
        return symbol(SymbolKind.Interface, decl.name, decl, "", methods(decl));
      case "enum":
        return symbol(
          SymbolKind.Enum,
          decl.name,
          decl,
          "",
          decl.cases.map((name) => member(SymbolKind.EnumMember, name, null)),
        );
      case "choice": {
        const cases = decl.cases.map(({ name, payload }) => member(SymbolKind.EnumMember, name, payload));
        return symbol(SymbolKind.Enum, decl.name, decl, "", cases);
      }
      default:
        return [];
    }
  });
}
