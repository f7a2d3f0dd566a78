import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { Location } from "vscode-languageserver";
import { TextDocument } from "vscode-languageserver-textdocument";
import { LanguageService } from "../../src/lsp/service.ts";
import { Workspace } from "../../src/lsp/workspace.ts";
import { diskFileSystem } from "../../src/project/file-system.ts";
import { folderWith } from "../support/cli.ts";

export const MANIFEST =
  '[package]\nname = "app"\nversion = "1.0.0"\n\n[targets.cli]\nkind = "exe"\nmain = "src/main.0"\n';

/** An editor on a new folder with these files. */
export function editorOn(files: Record<string, string> = {}) {
  const folder = folderWith(files);
  const workspace = new Workspace(diskFileSystem);
  const service = new LanguageService(workspace);
  const texts = new Map<string, string>();
  const uriOf = (path: string) => pathToFileURL(join(folder, path)).href;

  /** Sets a document's text, and gives the parameters of a request at its `‸`. */
  function type(path: string, marked: string) {
    const uri = path.includes(":") ? path : uriOf(path);
    const text = marked.replace("‸", "");
    texts.set(uri, text);
    workspace.update(uri, 1, text);
    const position = TextDocument.create(uri, "zero", 1, text).positionAt(marked.indexOf("‸"));
    return { textDocument: { uri }, position, context: { includeDeclaration: true } };
  }

  /** `FILE:LINE TEXT`, with the text that an editor would select. */
  function show({ uri, range }: Location): string {
    const text = texts.get(uri) ?? new TextDecoder().decode(readFileSync(fileURLToPath(uri)));
    return `${basename(uri)}:${range.start.line + 1} ${TextDocument.create(uri, "zero", 1, text).getText(range)}`;
  }

  const problems = () =>
    [...service.diagnostics()].flatMap(([uri, all]) => all.map(({ code, range }) => `${code} ${show({ uri, range })}`));
  return { folder, workspace, service, uriOf, type, show, problems };
}
