/** The bytes of a graph file to its checked tree. A container is told by its first bytes, never by its name. */
import { BYTE_ORDER_MARK } from "../syntax/lexer.ts";
import { BINARY_MAGIC, readBinary } from "./binary.ts";
import { graphHash, type SymbolIds, symbolIds } from "./hashes.ts";
import { type Container, GraphError, type GraphFile } from "./model.ts";
import { ARTIFACT_HEADER, readTextArtifact, readTextStore, STORE_HEADER } from "./text.ts";
import { linkGraph, type Vertex } from "./tree.ts";

export interface LinkedGraph extends GraphFile {
  readonly roots: readonly Vertex[];
  readonly symbols: SymbolIds;
}

const READERS = { binary: readBinary, artifact: readTextArtifact, store: readTextStore };

export function containerOf(bytes: string): Container | null {
  if (bytes.startsWith(BINARY_MAGIC)) return "binary";
  const text = withoutByteOrderMark(bytes);
  return text.startsWith(ARTIFACT_HEADER) ? "artifact" : text.startsWith(STORE_HEADER) ? "store" : null;
}

/** Throws a `GraphError` unless the graph is whole, well formed and true to its hash. */
export function readGraph(bytes: string): LinkedGraph {
  const container = containerOf(bytes);
  if (container === null) throw new GraphError("it does not start with a graph's header");
  const file = READERS[container](withoutByteOrderMark(bytes));
  const roots = linkGraph(file);
  const symbols = symbolIds(file.identity, roots);
  const actual = graphHash(file, symbols);
  if (actual !== file.graphHash) {
    throw new GraphError(`it records the hash '${file.graphHash}', but its content has '${actual}'`);
  }
  return { ...file, roots, symbols };
}

function withoutByteOrderMark(bytes: string): string {
  return bytes.startsWith(BYTE_ORDER_MARK) ? bytes.slice(BYTE_ORDER_MARK.length) : bytes;
}
