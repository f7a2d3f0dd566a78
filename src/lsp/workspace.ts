/** The editor's open documents, laid over the disk, and the programs that they belong to. */
import { resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { Location } from "vscode-languageserver";
import { diagnosticsOf } from "../backend/failure.ts";
import { NameIndex } from "../check/name-index.ts";
import type { SourceFile, SourceRange } from "../diagnostics/source.ts";
import type { FileSystem } from "../project/file-system.ts";
import { overlayFileSystem, realPathToBe } from "../project/overlay.ts";
import { analyze, type DocumentAnalysis, pathOf } from "./analysis.ts";
import { LineIndex } from "./line-index.ts";

export interface OpenDocument {
  readonly uri: string;
  readonly path: string;
  readonly realPath: string;
  readonly version: number;
  /** One character per byte. */
  readonly bytes: string;
}

interface Checked {
  readonly analysis: DocumentAnalysis;
  /** The real paths that it has read. */
  readonly inputs: ReadonlySet<string>;
}

export class Workspace {
  private readonly disk: FileSystem;
  private readonly documents = new Map<string, OpenDocument>();
  /** By the URI of the document that each was checked for. Null when an edit has outdated it. */
  private readonly programs = new Map<string, Checked | null>();
  private readonly lines = new WeakMap<SourceFile, LineIndex>();
  private readonly realPaths = new Map<string, string>();

  constructor(disk: FileSystem) {
    this.disk = disk;
  }

  /** Opens a document, or takes its new text. */
  update(uri: string, version: number, text: string): void {
    const isNew = !this.documents.has(uri);
    if (isNew) this.outdate();
    const path = pathOfUri(uri);
    const realPath = this.realPath(path);
    this.documents.set(uri, { uri, path, realPath, version, bytes: Buffer.from(text).toString("latin1") });
    for (const [root, checked] of this.programs) {
      if (root === uri || checked?.inputs.has(realPath)) this.programs.set(root, null);
    }
  }

  close(uri: string): void {
    this.documents.delete(uri);
    this.programs.delete(uri);
    this.outdate();
  }

  /** Any file on the disk may have changed. */
  outdate(): void {
    this.realPaths.clear();
    for (const root of this.programs.keys()) this.programs.set(root, null);
  }

  document(uri: string): OpenDocument | undefined {
    return this.documents.get(uri);
  }

  /** The fewest that cover the open documents: a module is checked with the program that uses it, if that is open. */
  analyses(): Map<OpenDocument, DocumentAnalysis> {
    const covering = new Map<OpenDocument, DocumentAnalysis>();
    for (const uri of new Set([...this.programs.keys(), ...this.documents.keys()])) {
      const document = this.documents.get(uri) as OpenDocument;
      if ([...covering.values()].some(({ modules }) => modules.has(document.realPath))) {
        this.programs.delete(uri);
        continue;
      }
      const checked = this.programs.get(uri) ?? this.check(document);
      this.programs.set(uri, checked);
      for (const other of covering.keys()) {
        if (!checked.analysis.modules.has(other.realPath)) continue;
        covering.delete(other);
        this.programs.delete(other.uri);
      }
      covering.set(document, checked.analysis);
    }
    return covering;
  }

  /** As the editor spells it, if it has the file open. */
  uriOf(path: string): string {
    return this.documentAt(path)?.uri ?? pathToFileURL(path).href;
  }

  linesOf(file: SourceFile): LineIndex {
    const lines = this.lines.get(file) ?? new LineIndex(file.text ?? "", this.documentAt(pathOf(file)) !== undefined);
    this.lines.set(file, lines);
    return lines;
  }

  locationOf(range: SourceRange): Location {
    return { uri: this.uriOf(pathOf(range.file)), range: this.linesOf(range.file).range(range) };
  }

  private documentAt(path: string): OpenDocument | undefined {
    const realPath = this.realPath(path);
    return [...this.documents.values()].find((document) => document.realPath === realPath);
  }

  private realPath(path: string): string {
    const real = this.realPaths.get(path) ?? realPathToBe(path, this.disk);
    this.realPaths.set(path, real);
    return real;
  }

  private check({ path }: OpenDocument): Checked {
    const unsaved = [...this.documents.values()].map((each) => ({ ...each, bytes: Buffer.from(each.bytes, "latin1") }));
    const overlay = overlayFileSystem(this.disk, unsaved);
    const inputs = new Set<string>();
    const readFile = (read: string): Uint8Array => {
      inputs.add(this.realPath(read));
      return overlay.readFile(read);
    };
    try {
      return { analysis: analyze(path, { ...overlay, readFile }), inputs };
    } catch (error) {
      const diagnostics = diagnosticsOf(error).map((diagnostic) => ({ ...diagnostic, path }));
      return { analysis: { diagnostics, index: new NameIndex(), project: null, modules: new Map() }, inputs };
    }
  }
}

/** A buffer that is no file on this machine is a lone program, in a folder that does not exist. */
function pathOfUri(uri: string): string {
  try {
    return fileURLToPath(uri);
  } catch {
    return resolve("/.unsaved", `${encodeURIComponent(uri)}.0`);
  }
}
