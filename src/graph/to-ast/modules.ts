/** A graph's modules to the syntax trees that their sources would give. Throws a `GraphError` on what no source could say. */
import type * as ast from "../../syntax/ast.ts";
import { FLAGS, GraphError, MAX_GRAPH_RECORDS, rejectNode } from "../model.ts";
import type { Vertex } from "../tree.ts";
import { ConversionContext } from "./context.ts";
import { toExpr } from "./expressions.ts";
import { toBlock } from "./statements.ts";

/** `locate` turns a module's stored path into the one that diagnostics show. */
export function modulesFromGraph(roots: readonly Vertex[], locate: (stored: string) => string): ast.Module[] {
  return ownModules(roots).map((root) => toModule(new ConversionContext(locate(root.node.path)), root));
}

export function ownModules(roots: readonly Vertex[]): Vertex[] {
  const own = roots.filter((root) => !isEmbeddedLibrary(root));
  if (own.length === 0) throw new GraphError("it has no module of a program");
  refuseManyCopies(own);
  return own;
}

/** A node with several parents is read once for each, so a small graph could stand for a huge program. */
function refuseManyCopies(modules: readonly Vertex[]): void {
  const pending = [...modules];
  for (let count = 0, vertex = pending.pop(); vertex !== undefined; vertex = pending.pop()) {
    count += vertex.links.length;
    if (2 * count > MAX_GRAPH_RECORDS) {
      throw new GraphError(`with its shared nodes as copies, it has more than ${MAX_GRAPH_RECORDS} nodes and edges`);
    }
    for (const { child } of vertex.links) pending.push(child);
  }
}

/** A graph may carry another compiler's standard library. Programs still call it as `std.*`, so ours serves. */
function isEmbeddedLibrary(module: Vertex): boolean {
  if (module.node.name.startsWith("std.") || module.node.path.startsWith("std/")) return true;
  const functions = module.list("function");
  return functions.length > 0 && functions.every(({ node }) => node.name.startsWith("__zero_std_"));
}

/** Edges order the declarations of one kind. Lines order the kinds, but never against the edges. */
function toModule(context: ConversionContext, module: Vertex): ast.Module {
  const reached = new Map<string, number>();
  const placed = module.links.map(({ kind, child }) => {
    const line = Math.max(child.node.line, reached.get(kind) ?? 0);
    reached.set(kind, line);
    return { line, decl: toDecl(context, child) };
  });
  return { file: context.file, decls: placed.sort((a, b) => a.line - b.line).map(({ decl }) => decl) };
}

export function toDecl(context: ConversionContext, vertex: Vertex): ast.Decl {
  const { node } = vertex;
  const range = context.range(vertex);
  if (node.kind === "Import") {
    const path = node.name.split(".").map((part) => context.name(vertex, part).text);
    return { kind: "use", ...range, path, alias: node.value === "" ? null : context.name(vertex, node.value) };
  }
  if (node.kind === "Function" && /^__zero_test_\d+$/.test(node.name)) {
    return { kind: "test", ...range, label: node.value, body: toBlock(context, vertex, "body") };
  }
  const named = { ...range, name: context.name(vertex), isPublic: (node.flags & FLAGS.public) !== 0 };
  switch (node.kind) {
    case "CImport":
      return { kind: "cImport", ...named, header: node.value };
    case "Const":
      return {
        kind: "const",
        ...named,
        type: context.optionalType(vertex),
        value: toExpr(context, vertex.one("value")),
      };
    case "TypeAlias":
      return { kind: "alias", ...named, type: context.type(vertex) };
    case "Shape": {
      const layout = node.value || "auto";
      if (layout !== "auto" && layout !== "extern" && layout !== "packed") rejectNode(node, "has an unknown layout");
      const fields = vertex.list("field").map((field) => toField(context, field));
      const methods = vertex.list("method").map((method) => toFunction(context, method));
      return { kind: "record", ...named, layout, generics: toGenerics(context, vertex), fields, methods };
    }
    case "Interface": {
      const methods = vertex.list("method").map((method) => ({ ...toFunction(context, method), body: null }));
      return { kind: "interface", ...named, generics: toGenerics(context, vertex), methods };
    }
    case "Enum": {
      const cases = vertex.list("case").map((each) => context.name(each));
      return { kind: "enum", ...named, backing: context.optionalType(vertex), cases };
    }
    case "Choice": {
      const cases = vertex
        .list("case")
        .map((each) => ({ name: context.name(each), payload: context.optionalType(each) }));
      return { kind: "choice", ...named, cases };
    }
    default:
      return { ...toFunction(context, vertex), isExportC: (node.flags & FLAGS.exportC) !== 0 };
  }
}

function toField(context: ConversionContext, vertex: Vertex): ast.Field {
  const initial = vertex.optional("default");
  return { name: context.name(vertex), type: context.type(vertex), initial: initial && toExpr(context, initial) };
}

function toGenerics(context: ConversionContext, owner: Vertex): ast.GenericParam[] {
  return owner.list("typeParam").map((param) => {
    const isStatic = (param.node.flags & FLAGS.static) !== 0;
    return { name: context.name(param), isStatic, bound: isStatic ? context.type(param) : context.optionalType(param) };
  });
}

function toFunction(context: ConversionContext, vertex: Vertex): ast.FunctionDecl {
  const { flags } = vertex.node;
  const range = context.range(vertex);
  const errors = vertex.list("error").map((error) => context.name(error));
  return {
    kind: "function",
    ...range,
    name: context.name(vertex),
    isPublic: (flags & FLAGS.public) !== 0,
    isExportC: false,
    generics: toGenerics(context, vertex),
    params: vertex.list("param").map((param) => ({ name: context.name(param), type: context.type(param) })),
    result: context.type(vertex),
    raises: flags & FLAGS.fallible ? { ...range, errors: errors.length > 0 ? errors : null } : null,
    body: toBlock(context, vertex, "body"),
  };
}
