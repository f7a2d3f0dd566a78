/** A package's store and source files, as one command sees them: each file is read once, so all its decisions agree. */
import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fail } from "../../backend/failure.ts";
import { decodeBytes } from "../../diagnostics/display.ts";
import { type Replacement, replaceFiles } from "../../driver/output/replace-files.ts";
import type { FileSystem, Session } from "../../driver/session.ts";
import type { HashedGraph } from "../../graph/from-ast/graph.ts";
import { sourceHash } from "../../graph/hashes.ts";
import { MAX_GRAPH_BYTES, MAX_GRAPH_RECORDS, type Projection } from "../../graph/model.ts";
import type { LinkedGraph } from "../../graph/read.ts";
import { writeBinary } from "../../graph/write/binary.ts";
import type { StoreContent } from "../../graph/write/tables.ts";
import { writeTextStore } from "../../graph/write/text.ts";
import { FileReader } from "../../project/file-reader.ts";
import { readingGraph, readStore } from "../../project/store.ts";
import { MAX_SOURCE_BYTES } from "../../syntax/limits.ts";
import { moduleText } from "../text/canonical.ts";
import { modulesOf } from "../tree/from-graph.ts";
import { copyModuleIds } from "../tree/ids.ts";
import { type PackageInput, pathIn, reading, staysInside } from "./input.ts";
import type { Lock } from "./lock.ts";
import { type ParsedModule, parsedModule, parseText, type TextModule } from "./sources.ts";

export type Encoding = "binary" | "text";

export interface Store {
  readonly graph: LinkedGraph;
  readonly encoding: Encoding;
  readonly modules: readonly TextModule[];
}

export class StoredPackage {
  readonly input: PackageInput;
  readonly session: Session;
  readonly fileSystem: FileSystem;
  readonly files: FileReader;

  constructor(input: PackageInput, session: Session) {
    const contents = new Map<string, Uint8Array>();
    const readFile = (path: string): Uint8Array => {
      const bytes = contents.get(resolve(path)) ?? session.fileSystem.readFile(path);
      contents.set(resolve(path), bytes);
      return bytes;
    };
    this.input = input;
    this.session = session;
    this.fileSystem = { ...session.fileSystem, readFile };
    this.files = new FileReader(this.fileSystem);
  }

  /** Null if there is none. One that cannot be read fails with RGP003. */
  readStore(): Store | null {
    const { storePath } = this.input;
    return reading(() => {
      const graph = readStore(storePath, this.files);
      if (graph === null) return null;
      const modules = readingGraph("RGP003", storePath, () => textModulesOf(graph));
      return { graph, encoding: graph.container === "binary" ? "binary" : "text", modules };
    });
  }

  /** Null if the file is missing. */
  source(stored: string): string | null {
    const path = pathIn(this.input.root, stored);
    return reading(() => (this.files.isFile(path) ? this.files.bytes(path, MAX_SOURCE_BYTES) : null));
  }

  /** Of the files at these paths, or null if there is none. */
  sourceHash(paths: readonly Pick<Projection, "path">[]): string | null {
    const files = paths.map(({ path }) => ({ path, text: this.source(path) }));
    return files.some(({ text }) => text !== null) ? sourceHash(files) : null;
  }

  /** `precious` names the files among them, and the store, whose old content exists nowhere else. */
  write(files: readonly Replacement[], precious: readonly string[], lock: Lock): void {
    const { root } = this.input;
    const backups = precious.map((stored) => ({
      original: pathIn(root, stored),
      copy: pathIn(root, `.zero/backup/${stored}`),
    }));
    const copies = backups.flatMap(({ original, copy }) => backUp(original, copy, this.fileSystem.readFile(original)));
    replaceFiles([...copies, ...files], "RGP004", lock.confirm);
    this.session.note(backups.map(({ original, copy }) => `what '${original}' held is now in '${copy}'`));
  }
}

/** An earlier backup may be the only copy of its work too, so it moves on to a numbered name. */
function backUp(original: string, copy: string, bytes: Uint8Array): Replacement[] {
  const backup = { path: copy, bytes, modeOf: original };
  const earlier = existsSync(copy) ? readFileSync(copy) : null;
  if (earlier === null || earlier.equals(bytes)) return [backup];
  let number = 1;
  while (existsSync(`${copy}.${number}`)) number++;
  return [{ path: `${copy}.${number}`, bytes: earlier, modeOf: copy }, backup];
}

export function textModulesOf(graph: LinkedGraph): TextModule[] {
  const texts = new Map(graph.projections.map(({ path, text }) => [path, text]));
  return modulesOf(graph).map((module) => ({ ...module, text: texts.get(module.path) ?? null }));
}

/** The parse of a module's text, with the module's ids, or null if that text is another program. */
export function parseProjection(module: TextModule, root: string): ParsedModule | null {
  if (module.text === null) return null;
  const { syntax, errors } = module.syntax
    ? { syntax: module.syntax, errors: [] }
    : parseText(join(root, decodeBytes(module.path)), module.text);
  const parsed = errors.length > 0 ? null : parsedModule(module.root.name, module.path, syntax);
  return parsed !== null && copyModuleIds(module.root, parsed.root) ? parsed : null;
}

export function matchesProjections({ modules }: Store): boolean {
  return modules.every((module) => parseProjection(module, ".") !== null || module.text === moduleText(module.root));
}

export function projectionsOf(modules: readonly Projection[]): Projection[] {
  return modules.map(({ path, text }) => ({ path, text })).sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** Refuses what could not be read again. */
export function requireStorable({ nodes, edges }: HashedGraph, bytes: Uint8Array): Uint8Array {
  if (nodes.length + edges.length > MAX_GRAPH_RECORDS || bytes.length > MAX_GRAPH_BYTES) {
    fail("BLD002", "this program is too large for a graph", {
      expected: `at most ${MAX_GRAPH_RECORDS} nodes and edges, and ${MAX_GRAPH_BYTES} bytes`,
      actual: `${nodes.length + edges.length} nodes and edges, and ${bytes.length} bytes`,
      help: "keep it as source, which needs no graph",
    });
  }
  return bytes;
}

export function encodeStore(content: StoreContent, encoding: Encoding): Uint8Array {
  for (const { path, text } of content.projections) {
    if (!staysInside(path)) fail("RGP004", `a store cannot hold '${path}', which lies outside the package`);
    if (text.includes("\0")) fail("RGP004", `a store cannot hold the zero byte in '${path}'`, { help: "remove it" });
  }
  const bytes = encoding === "binary" ? writeBinary(content, true) : Buffer.from(writeTextStore(content), "latin1");
  return requireStorable(content, bytes);
}

export function chooseEncoding(format: string | undefined): Encoding | undefined {
  if (format === undefined || format === "binary" || format === "text") return format;
  fail("BLD002", `unknown value '${format}' for --format`, { expected: "one of binary, text" });
}
