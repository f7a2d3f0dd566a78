/** The entry of `zero lsp`: the Language Server Protocol on standard input and output. It is a bundle of its own. */
import {
  createConnection,
  DidChangeWatchedFilesNotification,
  type ServerCapabilities,
  TextDocumentSyncKind,
  TextDocuments,
} from "vscode-languageserver/node";
import { TextDocument } from "vscode-languageserver-textdocument";
import { VERSION } from "../driver/installation.ts";
import { diskFileSystem } from "../project/file-system.ts";
import { LanguageService } from "./service.ts";
import { Workspace } from "./workspace.ts";

/** Long enough to read the edits that came in during a check, so that they cost one more and not one each. */
const SETTLE_MS = 2;

const CAPABILITIES: ServerCapabilities = {
  textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental, save: true },
  hoverProvider: true,
  definitionProvider: true,
  referencesProvider: true,
  completionProvider: { triggerCharacters: ["."] },
  documentSymbolProvider: true,
  documentFormattingProvider: true,
};

/** The connection ends the process, at the editor's `exit` or at the end of the input. */
export function serve(): Promise<never> {
  const connection = createConnection(process.stdin, process.stdout);
  const documents = new TextDocuments(TextDocument);
  const workspace = new Workspace(diskFileSystem);
  const service = new LanguageService(workspace);

  /** The files that need a word even if they have no diagnostics: those that had some, and those that were edited. */
  let awaited = new Set<string>();
  const publish = (): void => {
    const found = service.diagnostics();
    for (const uri of new Set([...found.keys(), ...awaited])) {
      const { version } = workspace.document(uri) ?? {};
      void connection.sendDiagnostics({ uri, version, diagnostics: found.get(uri) ?? [] });
    }
    awaited = new Set(found.keys());
  };
  const timer = setTimeout(publish, SETTLE_MS);
  const diskChanged = (): void => {
    workspace.outdate();
    timer.refresh();
  };

  let canWatch = false;
  connection.onInitialize(({ capabilities }) => {
    canWatch = capabilities.workspace?.didChangeWatchedFiles?.dynamicRegistration === true;
    return { capabilities: CAPABILITIES, serverInfo: { name: "zero", version: VERSION } };
  });
  connection.onInitialized(() => {
    const watchers = ["**/*.0", "**/*.h", "**/zero.toml", "**/zero.json"].map((globPattern) => ({ globPattern }));
    // An editor that refuses loses little: the disk is read again at each edit.
    if (canWatch) connection.client.register(DidChangeWatchedFilesNotification.type, { watchers }).catch(() => {});
  });
  documents.onDidChangeContent(({ document }) => {
    workspace.update(document.uri, document.version, document.getText());
    awaited.add(document.uri);
    timer.refresh();
  });
  documents.onDidClose(({ document }) => {
    workspace.close(document.uri);
    timer.refresh();
  });
  documents.onDidSave(diskChanged);
  connection.onDidChangeWatchedFiles(diskChanged);
  connection.onHover((params) => service.hover(params));
  connection.onDefinition((params) => service.definition(params));
  connection.onReferences((params) => service.references(params));
  connection.onCompletion((params) => service.completion(params));
  connection.onDocumentSymbol((params) => service.symbols(params));
  connection.onDocumentFormatting((params) => service.formatting(params));
  documents.listen(connection);
  connection.listen();
  return new Promise(() => {});
}
