/** The editor's side of `zero lsp`, for the benchmark and the tests. */
import { type ChildProcess, spawn } from "node:child_process";
import type { Readable, Writable } from "node:stream";
import {
  createProtocolConnection,
  type Diagnostic,
  type ProtocolConnection,
  PublishDiagnosticsNotification,
  type TextDocumentContentChangeEvent,
} from "vscode-languageserver/node";

export class Client {
  readonly server: ChildProcess;
  readonly connection: ProtocolConnection;
  /** The latest of each file. */
  readonly diagnostics = new Map<string, Diagnostic[]>();
  private version = 0;
  private onPublished: (uri: string, version: number | undefined) => void = () => {};

  /** `zero` are the arguments that make Node run the command line. */
  constructor(zero: readonly string[]) {
    this.server = spawn(process.execPath, [...zero, "lsp", "--stdio"], {
      env: {},
      stdio: ["pipe", "pipe", "inherit", "ipc"],
    });
    this.connection = createProtocolConnection(this.server.stdout as Readable, this.server.stdin as Writable);
    this.connection.onNotification(PublishDiagnosticsNotification.type, ({ uri, version, diagnostics }) => {
      this.diagnostics.set(uri, diagnostics);
      this.onPublished(uri, version);
    });
    this.connection.onClose(() => this.connection.dispose());
    this.connection.listen();
  }

  async initialize(): Promise<void> {
    await this.connection.sendRequest("initialize", { processId: null, rootUri: null, capabilities: {} });
    await this.connection.sendNotification("initialized", {});
  }

  /** These two give the document's diagnostics, once those of this version have come. */
  open(uri: string, text: string): Promise<Diagnostic[]> {
    const version = ++this.version;
    return this.notify(
      "textDocument/didOpen",
      { textDocument: { uri, version, languageId: "zero", text } },
      uri,
      version,
    );
  }

  change(uri: string, change: TextDocumentContentChangeEvent): Promise<Diagnostic[]> {
    const version = ++this.version;
    return this.notify(
      "textDocument/didChange",
      { textDocument: { uri, version }, contentChanges: [change] },
      uri,
      version,
    );
  }

  /** Gives the next diagnostics that are published for `uri`. */
  notify(method: string, params: object, uri: string, version?: number): Promise<Diagnostic[]> {
    return new Promise((resolve) => {
      this.onPublished = (published, itsVersion) => {
        if (published === uri && (version ?? itsVersion) === itsVersion) resolve(this.diagnostics.get(uri) ?? []);
      };
      void this.connection.sendNotification(method, params);
    });
  }
}
