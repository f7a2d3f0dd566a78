/** The answers to an editor's requests, apart from the connection that carries them. */
import type * as lsp from "vscode-languageserver";
import { DiagnosticSeverity } from "vscode-languageserver";
import { declarationOf, type Entity } from "../check/name-index.ts";
import type { Diagnostic } from "../diagnostics/diagnostic.ts";
import { messageText } from "../diagnostics/display.ts";
import { type SourceFile, type SourceRange, TextFile } from "../diagnostics/source.ts";
import { moduleNames } from "../driver/frontend.ts";
import type { Module, UseDecl } from "../syntax/ast.ts";
import { parseModule } from "../syntax/parser.ts";
import { type DocumentAnalysis, pathOf } from "./analysis.ts";
import { candidatesAt, wordAround } from "./candidates.ts";
import { completionItems } from "./completion.ts";
import { hoverText, moduleFile } from "./describe.ts";
import { formattingEdits } from "./formatting.ts";
import { LineIndex } from "./line-index.ts";
import { occurrencesIn } from "./occurrences.ts";
import { documentSymbols } from "./symbols.ts";
import type { Workspace } from "./workspace.ts";

interface Cursor {
  readonly analysis: DocumentAnalysis;
  readonly module: Module;
  readonly file: TextFile;
  readonly offset: number;
}

const START: lsp.Range = { start: { line: 0, character: 0 }, end: { line: 0, character: 0 } };

export class LanguageService {
  private readonly workspace: Workspace;

  constructor(workspace: Workspace) {
    this.workspace = workspace;
  }

  /** Of every file that has any, open or not, by its URI. */
  diagnostics(): Map<string, lsp.Diagnostic[]> {
    const found = new Map<string, lsp.Diagnostic[]>();
    const seen = new Set<string>();
    for (const [document, { diagnostics }] of this.workspace.analyses()) {
      for (const diagnostic of diagnostics) {
        const path = pathOf(diagnostic.range?.file ?? { path: diagnostic.path ?? document.path });
        const uri = this.workspace.uriOf(path);
        const converted = this.convert(diagnostic);
        // Programs may share a module.
        const key = JSON.stringify([uri, converted]);
        if (seen.size < seen.add(key).size && !found.get(uri)?.push(converted)) found.set(uri, [converted]);
      }
    }
    return found;
  }

  hover(params: lsp.TextDocumentPositionParams): lsp.Hover | null {
    const cursor = this.cursorOf(params);
    const named = cursor && namedAt(cursor);
    if (cursor === null || named === null) return null;
    const range = this.workspace.linesOf(cursor.file).range(named.range);
    return { contents: { kind: "plaintext", value: hoverText(named.entity) }, range };
  }

  definition(params: lsp.TextDocumentPositionParams): lsp.Location | null {
    const cursor = this.cursorOf(params);
    if (cursor === null) return null;
    const entity = namedAt(cursor)?.entity;
    const file = entity?.kind === "module" ? moduleFile(entity.space) : usedFile(cursor);
    if (file !== undefined) return { uri: this.workspace.uriOf(pathOf(file)), range: START };
    const declaration = entity && declarationOf(entity);
    return declaration ? this.workspace.locationOf(declaration) : null;
  }

  /** In every program that has an open document. */
  references(params: lsp.ReferenceParams): lsp.Location[] {
    const { workspace } = this;
    const cursor = this.cursorOf(params);
    const entity = cursor && namedAt(cursor)?.entity;
    const declaration = entity && declarationOf(entity);
    if (!declaration) return [];
    const home = workspace.locationOf(declaration);
    const isIt = (range: SourceRange | null): boolean =>
      range?.start === declaration.start && workspace.uriOf(pathOf(range.file)) === home.uri;
    const uses = [...workspace.analyses().values()]
      .flatMap(({ index }) => occurrencesIn(index))
      .filter((each) => !each.isDeclaration && isIt(declarationOf(each.entity)))
      // The checker reads only those bodies of the library that it needs.
      .filter(({ range }) => pathOf(range.file) === range.file.path || range.file === cursor.file)
      .map(({ range }) => workspace.locationOf(range));
    const all = params.context.includeDeclaration ? [home, ...uses] : uses;
    const distinct = [...new Map(all.map((location) => [JSON.stringify(location), location])).values()];
    return distinct.sort(
      ({ uri, range: { start } }, other) =>
        uri.localeCompare(other.uri) ||
        start.line - other.range.start.line ||
        start.character - other.range.start.character,
    );
  }

  completion(params: lsp.TextDocumentPositionParams): lsp.CompletionItem[] {
    const cursor = this.cursorOf(params);
    if (cursor === null) return [];
    const { analysis, file, offset } = cursor;
    return completionItems(candidatesAt(analysis.index, file, wordAround(file.text, offset).start));
  }

  symbols({ textDocument }: lsp.DocumentSymbolParams): lsp.DocumentSymbol[] {
    const text = this.workspace.document(textDocument.uri)?.bytes ?? "";
    return documentSymbols(parseModule(new TextFile("", text), []), new LineIndex(text, true));
  }

  formatting({ textDocument }: Pick<lsp.DocumentFormattingParams, "textDocument">): lsp.TextEdit[] | null {
    const document = this.workspace.document(textDocument.uri);
    return document === undefined ? null : formattingEdits(document.bytes);
  }

  private cursorOf({ textDocument, position }: lsp.TextDocumentPositionParams): Cursor | null {
    const { workspace } = this;
    const document = workspace.document(textDocument.uri);
    if (document === undefined) return null;
    for (const analysis of workspace.analyses().values()) {
      const module = analysis.modules.get(document.realPath);
      if (module === undefined) continue;
      const file = module.file as TextFile;
      return { analysis, module, file, offset: workspace.linesOf(file).offset(position) };
    }
    return null;
  }

  private convert({ severity, code, message, range, expected, actual, help, related }: Diagnostic): lsp.Diagnostic {
    const { workspace } = this;
    const notes = Object.entries({ expected, actual, help }).flatMap(([label, text]) =>
      text ? `${label}: ${text}` : [],
    );
    return {
      range: range === null ? START : workspace.locationOf(range).range,
      severity: severity === "warning" ? DiagnosticSeverity.Warning : DiagnosticSeverity.Error,
      code,
      source: "zero",
      message: [message, ...notes].map(messageText).join("\n"),
      relatedInformation: related?.map((note) => {
        return { location: workspace.locationOf(note.range), message: messageText(note.message) };
      }),
    };
  }
}

function namedAt(cursor: Cursor): { readonly range: Omit<SourceRange, "file">; readonly entity: Entity } | null {
  const { analysis, module, file, offset } = cursor;
  const { index } = analysis;
  const covers = ({ start, end }: SourceRange): boolean => start <= offset && offset <= end;
  const found = occurrencesIn(index).find(({ range }) => range.file === file && covers(range));
  if (found !== undefined) return found;
  const use = useAt(cursor);
  const space = use?.path[0] === "std" && index.spaces[0]?.context.library.module(use.path[1] ?? "");
  if (use !== undefined) return space ? { range: use, entity: { kind: "module", space } } : null;
  if (!module.damage?.gaps.some(covers)) return null;
  // On a line that does not parse, a word is what completion would take it for.
  const range = wordAround(file.text, offset);
  const word = file.text.slice(range.start, range.end);
  const candidate = candidatesAt(index, file, range.start).find(({ name }) => name === word);
  return candidate !== undefined && "entity" in candidate ? { range, entity: candidate.entity } : null;
}

function useAt({ module, offset }: Cursor): UseDecl | undefined {
  return module.decls.find(
    (decl): decl is UseDecl => decl.kind === "use" && decl.start <= offset && offset <= decl.end,
  );
}

/** The file of the package, or of a dependency, that the `use` at this place names. */
function usedFile(cursor: Cursor): SourceFile | undefined {
  const { project } = cursor.analysis;
  const path = useAt(cursor)?.path;
  if (path === undefined || project === null) return undefined;
  const named = [...moduleNames(project)].find(([, name]) => name === path.join("."))?.[0];
  return named ?? project.imports.find(({ use }) => use.path.join() === path.join())?.modules.at(-1)?.file;
}
