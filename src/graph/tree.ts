/** Links a graph's nodes by its edges, and refuses a graph that has a cycle or a node that breaks its schema. */
import { type Graph, type GraphEdge, GraphError, type GraphNode, rejectNode } from "./model.ts";
import { type NodeSchema, nodeSchemas } from "./node-schemas.ts";

export interface ChildEdge {
  readonly kind: string;
  readonly order: number;
  readonly child: Vertex;
}

export class Vertex {
  readonly node: GraphNode;
  /** Sorted by order. */
  readonly links: ChildEdge[] = [];
  /** The first edge that points here, and how many do. */
  firstLink: ChildEdge | null = null;
  parents = 0;

  constructor(node: GraphNode) {
    this.node = node;
  }

  list(kind: string): Vertex[] {
    return this.links.filter((link) => link.kind === kind).map((link) => link.child);
  }

  optional(kind: string, order?: number): Vertex | null {
    return this.links.find((link) => link.kind === kind && (order ?? link.order) === link.order)?.child ?? null;
  }

  one(kind: string): Vertex {
    return this.optional(kind) ?? rejectNode(this.node, `has no '${kind}' edge`);
  }
}

/** Returns the modules, in the order of the node list. */
export function linkGraph(graph: Graph): Vertex[] {
  const schemas = nodeSchemas();
  const vertices = new Map<string, Vertex>();
  for (const node of graph.nodes) {
    if (!/^#[\w.-]+$/.test(node.id)) throw new GraphError(`'${node.id}' is not a node's id`, node.recordLine);
    if (vertices.has(node.id)) rejectNode(node, "has the id of another node");
    vertices.set(node.id, new Vertex(node));
  }
  for (const edge of graph.edges) {
    const from = vertices.get(edge.from) ?? rejectEdge(edge, "starts at no node");
    if (edge.target !== "node") continue;
    const child = vertices.get(edge.to) ?? rejectEdge(edge, "leads to no node");
    if (!schemas[from.node.kind].edges.get(edge.kind)?.children.includes(child.node.kind)) {
      rejectEdge(edge, `cannot join the kinds ${from.node.kind} and ${child.node.kind}`);
    }
    const link = { kind: edge.kind, order: edge.order, child };
    from.links.push(link);
    child.firstLink ??= link;
    child.parents++;
  }
  const all = [...vertices.values()];
  for (const vertex of all) checkSchema(vertex, schemas[vertex.node.kind]);
  refuseCycles(all);
  return all.filter(({ node }) => node.kind === "Module");
}

function rejectEdge({ from, kind, to, recordLine }: GraphEdge, fault: string): never {
  throw new GraphError(`the edge '${from} ${kind} ${to}' ${fault}`, recordLine);
}

function checkSchema({ node, links }: Vertex, schema: NodeSchema): void {
  for (const field of schema.fields) if (node[field] === "") rejectNode(node, `has no ${field}`);
  if (links.length > 1) links.sort((a, b) => a.order - b.order);
  for (const [kind, { count, order: first }] of schema.edges) {
    const last = count === "list" ? Number.POSITIVE_INFINITY : count === "bounds" ? 1 : first;
    let next = first;
    for (const link of links) {
      if (link.kind !== kind) continue;
      if (link.order < next || link.order > last || (link.order > next && count !== "bounds")) {
        rejectNode(node, `has an edge '${kind}' with the order ${link.order}, which is repeated or out of sequence`);
      }
      next = link.order + 1;
    }
    if (count === "one" && next === first) rejectNode(node, `has no '${kind}' edge`);
  }
}

/** Takes away the nodes that nothing points at, again and again. What is left hangs on a cycle. */
function refuseCycles(vertices: readonly Vertex[]): void {
  const waiting = new Map(vertices.map((vertex) => [vertex, vertex.parents]));
  const free = vertices.filter((vertex) => vertex.parents === 0);
  for (let vertex = free.pop(); vertex !== undefined; vertex = free.pop()) {
    waiting.delete(vertex);
    for (const { child } of vertex.links) {
      const parents = (waiting.get(child) ?? 0) - 1;
      waiting.set(child, parents);
      if (parents === 0) free.push(child);
    }
  }
  for (const { node } of waiting.keys()) rejectNode(node, "lies on or under a cycle of edges");
}
