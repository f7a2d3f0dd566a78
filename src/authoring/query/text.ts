/** The text form of a query's report. */
import type { QueryEdge, QueryNode, QueryReport } from "../../reports/schemas/graph.ts";
import { operationHelp } from "../patch/operations.ts";
import type { Snapshot } from "../store/snapshot.ts";
import { functionsOf } from "../tree/nodes.ts";
import type { Query, ReferenceRow } from "./query.ts";

export interface QueryTextOptions {
  readonly handles?: boolean;
  readonly full?: boolean;
  readonly "no-help"?: boolean;
}

type FunctionRow = NonNullable<QueryReport["functions"]>[number];

const ESCAPES: Readonly<Record<string, string>> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

export function queryLines(query: Query, snapshot: Snapshot, options: QueryTextOptions): string[] {
  const report = query.report();
  const { function: fn, find, refs, calls, node } = report.query;
  const lines = ["program graph query", `module: ${report.moduleIdentity}`, `hash: ${report.graphHash}`];
  const section = (title: string, rows: readonly string[], none = "(none)"): void => {
    lines.push("", `${title}:`);
    for (const row of rows.length === 0 ? [none] : rows) lines.push(`  ${row}`);
  };
  if (node !== null) {
    section("node", report.node === null ? [] : [nodeLine(report.node.selected)], "(not found)");
    if (report.node === null) return lines;
    section("parents", report.node.parents.flatMap(edgeLines));
    section("children", report.node.children.flatMap(edgeLines));
    return lines;
  }

  const isOverview = (fn ?? find ?? refs ?? calls) === null;
  const showsHandles = options.full || (options.handles && (fn !== null || isOverview));
  let functions = report.functions ?? [];
  if (isOverview) {
    const own = snapshot.modules.map((module) => functionsOf([module]));
    const moduleLine = ({ name, path }: { name: string; path: string }, index: number): string =>
      `${name} path:${path} functions:${own[index].length}${index === own.length - 1 ? " (entry)" : ""}`;
    section("modules", report.modules?.map(moduleLine) ?? []);
    const entry = new Set(own[own.length - 1].map(({ id }) => id));
    if (!options.full) functions = functions.filter(({ id }) => entry.has(id));
  }
  if (isOverview || options.full || (fn ?? find) !== null) {
    const callees = query.callees();
    const rows = functions.flatMap((func) => [
      functionLine(func),
      ...(callees.has(func.id) ? [`  calls: ${[...(callees.get(func.id) ?? [])].join(", ")}`] : []),
      ...(showsHandles ? handleLines(func) : []),
    ]);
    section("functions", rows);
  }
  const referenceRows = (rows: readonly ReferenceRow[] = []) => rows.map((row) => referenceLine(row, options.handles));
  if (find !== null) section("matches", report.matches?.map(nodeLine) ?? []);
  if (refs !== null) section("references", referenceRows(report.references));
  if (calls !== null) section("calls", referenceRows(report.calls));
  if (showsHandles && !options["no-help"]) section("patch operations", operationHelp().join("\n").split("\n"));
  return lines;
}

/** ` KEY:VALUE` for each that is there. */
function fields(values: Readonly<Record<string, string | null | undefined>>): string {
  const present = Object.entries(values).filter(([, value]) => value);
  return present
    .map(([key, value]) => ` ${key}:${value?.replace(/[\n\r\t]/g, (control) => ESCAPES[control])}`)
    .join("");
}

function nodeLine({ kind, id, name, type, value, path, line, column }: QueryNode): string {
  return `${kind} ${id}${fields({ name, type, value })} path:${path}:${line}:${column}`;
}

function edgeLines({ kind, order, to, node, children = [] }: QueryEdge): string[] {
  const below = children.flatMap(edgeLines).map((line) => `  ${line}`);
  return [`${kind}[${order}] ${node === null ? to : nodeLine(node)}`, ...below];
}

function functionLine({ name, params, returnType, fallible, test, id, body }: FunctionRow): string {
  const signature = `${name}(${params.map((param) => `${param.name}: ${param.type}`).join(", ")}) -> ${returnType}`;
  return `${signature}${fallible ? " raises" : ""}${test === null ? "" : " test"} ${id} body:${body}`;
}

function handleLines({ params, statements }: FunctionRow): string[] {
  return [
    ...params.map(({ order, name, type, id }) => `  param[${order}] ${name}: ${type} ${id}`),
    ...statements.map(({ order, kind, id, name, type }) => `  stmt[${order}] ${kind} ${id}${fields({ name, type })}`),
  ];
}

function referenceLine(row: ReferenceRow, withStatement: boolean | undefined): string {
  const location = fields({ fn: row.function, stmt: withStatement ? row.stmt : null });
  const target = fields({ target: row.targetKind, node: row.targetNode });
  return `${row.kind} ${row.node}${location} name:${row.name} qualified:${row.qualifiedName}${target} symbol:${row.symbolId} resolved:${row.resolved}`;
}
