/** Writes the binary container. Each string goes to the pool as its ref is written, and none is shared. */
import { concatBytes, latin1Bytes } from "#host";
import { BINARY_MAGIC, HAS_SOURCE_HASH, RECORD_BYTES, REF_BYTES, TABLE_COUNT_BYTES } from "../binary.ts";
import { contentHashes, symbolOf } from "../hashes.ts";
import { EDGE_TARGETS, hasValue, NODE_KINDS } from "../model.ts";
import { type StoreContent, tableCounts } from "./tables.ts";

const IS_STORE = 1;
const SCHEMA = 1;
const SHAPE_VALID = 1;
const POOL_BYTES_AT = 64;
const HEADER_BYTES = 72;

class RecordWriter {
  readonly records: Uint8Array;
  readonly view: DataView;
  readonly pool: string[] = [];
  poolBytes = 0;
  private at: number;

  constructor(recordBytes: number) {
    this.records = new Uint8Array(recordBytes);
    this.view = new DataView(this.records.buffer, this.records.byteOffset);
    this.records.set(latin1Bytes(BINARY_MAGIC));
    this.at = BINARY_MAGIC.length;
  }

  u32(value: number): void {
    this.view.setUint32(this.at, value, true);
    this.at += 4;
  }

  /** No count or length reaches 2^32. */
  u64(value: number): void {
    this.view.setUint32(this.at, value, true);
    this.at += 8;
  }

  string(text: string): void {
    this.u64(this.poolBytes);
    this.u64(text.length);
    this.pool.push(text);
    this.poolBytes += text.length;
  }

  optional(text: string, isPresent = text !== ""): void {
    if (isPresent) this.string(text);
    else {
      this.u64(0);
      this.u32(-1);
      this.u32(-1);
    }
  }
}

/** `isStore` tells a package's `zero.graph` from an artifact, which has the same layout. */
export function writeBinary(store: StoreContent, isStore: boolean): Uint8Array {
  const { identity, graphHash, sourceHash, projections, nodes, edges, symbols } = store;
  const names = [identity, graphHash, graphHash, ...(sourceHash === null ? [] : [sourceHash])];
  const writer = new RecordWriter(
    HEADER_BYTES +
      names.length * REF_BYTES +
      TABLE_COUNT_BYTES +
      projections.length * (RECORD_BYTES.source + RECORD_BYTES.projection) +
      nodes.length * RECORD_BYTES.node +
      edges.length * RECORD_BYTES.edge,
  );
  const flags = (isStore ? IS_STORE : 0) | (sourceHash === null ? 0 : HAS_SOURCE_HASH);
  for (const word of [SCHEMA, flags, SHAPE_VALID, 0]) writer.u32(word);
  // The last two are the next id, and room for the size of the pool.
  const counts = [projections.length, projections.length, nodes.length, edges.length, nodes.length, 0];
  for (const count of counts) writer.u64(count);
  for (const name of names) writer.string(name);
  for (const count of Object.values(tableCounts(store))) writer.u64(count);
  for (const { path } of projections) writer.string(path);
  for (const { path, text } of projections) {
    writer.string(path);
    writer.string(text);
  }
  for (const node of nodes) {
    const { nodeHash, typeId, effectId } = contentHashes(node);
    writer.string(node.id);
    writer.optional(node.name);
    writer.optional(node.type);
    writer.optional(node.value, hasValue(node));
    writer.optional(node.path);
    writer.optional(symbolOf(node, symbols));
    writer.optional(typeId);
    writer.optional(effectId);
    writer.string(nodeHash);
    writer.u32(NODE_KINDS.indexOf(node.kind));
    writer.u32(node.line);
    writer.u32(node.column);
    writer.u32(node.flags);
  }
  for (const { from, to, kind, target, order } of edges) {
    writer.string(from);
    writer.string(to);
    writer.string(kind);
    writer.u64(EDGE_TARGETS.indexOf(target));
    writer.u64(order);
  }
  writer.view.setUint32(POOL_BYTES_AT, writer.poolBytes, true);
  return concatBytes([writer.records, latin1Bytes(writer.pool.join(""))]);
}
