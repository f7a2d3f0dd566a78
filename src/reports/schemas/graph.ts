/** The reports of the commands that read and write graphs, and of `zero skills`. */

import {
  array,
  boolean,
  count,
  either,
  type Infer,
  matching,
  nullable,
  object,
  oneOf,
  optional,
  type Schema,
  string,
} from "../../json-schema/dsl.ts";
import { diagnostic, schemaVersion } from "./common.ts";

const graphHash = matching(/^graph:[0-9a-f]{16}$/);
const identity = { moduleIdentity: string, graphHash };
const counts = object({ nodes: count, edges: count });
const validation = object({ state: oneOf("shape-valid"), ok: oneOf(true) });
const saved = nullable(object({ path: string }));
const location = { path: string, line: count, column: count };
const edge = { from: string, to: string, kind: string, target: string, order: count };

export const repository = object({
  schemaVersion,
  ok: boolean,
  mode: oneOf("import", "export", "status", "verify-projection"),
  writes: boolean,
  repositoryGraph: object({
    root: string,
    storePath: string,
    storePresent: boolean,
    storeValid: boolean,
    projectionState: oneOf("store-missing", "store-invalid", "conflict", "source-missing", "source-stale", "clean"),
    projectionValidity: oneOf("unavailable", "conflict", "missing", "stale", "clean"),
  }),
  store: optional(object({ encoding: oneOf("binary", "text"), graphHash, nodes: count, edges: count, sources: count })),
  changedPaths: optional(array(string)),
  diagnostics: array(diagnostic),
  repairCommands: array(string),
});

const valid = { schemaVersion, ok: oneOf(true), ...identity, counts, validation, saved };

export const validate = object({ ...valid, artifact: string });

/** Of a package, or of a lone file. */
export const imported = either(repository, object({ ...valid, sourceFile: string }));

export const view = object({ schemaVersion, ok: oneOf(true), artifact: string, ...identity, saved, view: string });

const texts = { id: string, kind: string, name: string, type: string, value: string };
const derived = { symbolId: string, typeId: string, effectId: string, nodeHash: string };
const flags = { public: boolean, mutable: boolean, static: boolean, fallible: boolean, exportC: boolean };

export const dump = object({
  schemaVersion,
  ...identity,
  validation,
  counts,
  nodes: array(object({ ...texts, ...derived, ...location, ...flags })),
  edges: array(object(edge)),
});

const text = nullable(string);
const content = { id: string, kind: string, name: text, type: text, value: text };
const queryNode = object({ ...content, ...location });
const shallowEdge = { ...edge, node: nullable(queryNode) };

export type QueryNode = Infer<typeof queryNode>;
export interface QueryEdge extends Infer<ReturnType<typeof object<typeof shallowEdge>>> {
  readonly children?: readonly QueryEdge[];
}

const edgeByName: Schema<QueryEdge> = { json: { $ref: "#/definitions/edge" } };
const queryEdge = object({ ...shallowEdge, children: optional(array(edgeByName)) });

const reference = object({
  node: string,
  kind: oneOf("call", "identifier", "type"),
  name: string,
  qualifiedName: string,
  function: text,
  stmt: text,
  targetKind: string,
  targetNode: string,
  symbolId: string,
  resolved: boolean,
});

const queriedFunction = object({
  id: string,
  name: string,
  returnType: string,
  public: boolean,
  fallible: boolean,
  test: text,
  body: string,
  params: array(object({ id: string, name: string, type: string, order: count })),
  statements: array(object({ ...content, order: count })),
});

/** With `--node` it has no lists. */
const queryReport = object({
  schemaVersion,
  ok: oneOf(true),
  ...identity,
  counts,
  query: object({ function: text, find: text, refs: text, calls: text, node: text }),
  modules: optional(array(object({ id: string, name: string, path: string }))),
  functions: optional(array(queriedFunction)),
  matches: optional(array(object({ ...content, ...location, stmt: text }))),
  references: optional(array(reference)),
  calls: optional(array(reference)),
  node: nullable(
    object({ selected: queryNode, span: object(location), parents: array(edgeByName), children: array(edgeByName) }),
  ),
});

export const query: typeof queryReport = { json: { ...queryReport.json, definitions: { edge: queryEdge.json } } };

const applied = object({
  schemaVersion,
  ok: boolean,
  artifact: string,
  checkOnly: boolean,
  originalGraphHash: graphHash,
  patchedGraphHash: nullable(graphHash),
  operationCount: count,
  operations: array(
    object({
      index: count,
      line: count,
      op: string,
      ok: boolean,
      callSites: nullable(count),
      code: optional(string),
      message: optional(string),
    }),
  ),
  summary: nullable(object({ functions: array(string), tests: array(string) })),
  diagnostic: nullable(
    object({ code: string, message: string, line: nullable(count), expected: string, actual: string }),
  ),
  diagnostics: array(diagnostic),
  saved,
});

const rewrite = object({
  schemaVersion,
  ok: oneOf(true),
  rewrite: object({ pattern: string, to: string, fn: text, apply: boolean }),
  matches: array(object({ node: string, handle: string, fn: string, path: string, before: string, after: string })),
  matchCount: count,
});

/** Of a patch, of a rewrite that is not applied, or of `--op help`. */
export const patch = either(
  either(applied, rewrite),
  object({ schemaVersion, ok: oneOf(true), operations: array(string) }),
);

/** `success` and `error` are the names that scripts for the reference compiler read. */
export const skills = object({
  schemaVersion,
  ok: boolean,
  success: boolean,
  data: array(object({ name: string, description: string, topic: optional(string), content: optional(string) })),
  error: optional(string),
  diagnostics: optional(array(diagnostic)),
});

export type RepositoryReport = Infer<typeof repository>;
export type ValidateReport = Infer<typeof validate>;
export type ViewReport = Infer<typeof view>;
export type DumpReport = Infer<typeof dump>;
export type QueryReport = Infer<typeof query>;
export type PatchReport = Infer<typeof applied>;
export type RewriteReport = Infer<typeof rewrite>;
export type SkillsReport = Infer<typeof skills>;
