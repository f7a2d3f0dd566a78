/** Changes to the nodes and edges of a graph. */
import { type Graph, type GraphEdge, type GraphNode, NODE_KINDS } from "../../src/graph/model.ts";
import type { Random } from "../random.ts";
import { NAMES, NUMBERS, OPERATORS, TYPES } from "./sources.ts";

const STRINGS = ["", "a b", '"', "\xff", "../x", "std.io", "__zero_test_0", "repeat", "expect", "Box<", "-1", "extern"];

export function mutateGraph(graph: Graph, random: Random): Graph {
  const { nodes, edges } = graph;
  const [n, e] = [random.below(nodes.length), random.below(edges.length)];
  const node = (change: Partial<GraphNode>): Graph => ({ ...graph, nodes: nodes.with(n, { ...nodes[n], ...change }) });
  const edge = (change: Partial<GraphEdge>): Graph => ({ ...graph, edges: edges.with(e, { ...edges[e], ...change }) });
  const field = random.pick(["name", "type", "value", "path"] as const);
  const swapChildren = (): Graph => {
    const other = random.pick([...edges.keys()].filter((index) => edges[index].kind === edges[e].kind));
    return { ...graph, edges: edge({ to: edges[other].to }).edges.with(other, { ...edges[other], to: edges[e].to }) };
  };
  return random.choose(
    [4, () => node({ [field]: random.pick(random.pick([STRINGS, NAMES, NUMBERS, OPERATORS, TYPES])) })],
    [3, () => node({ [field]: random.pick(nodes)[field] })],
    [3, () => node({ kind: random.pick(NODE_KINDS) })],
    [2, () => node({ flags: random.below(32) })],
    [1, () => node({ line: random.pick([0, 1, 999_999_999]) })],
    [4, swapChildren],
    [2, () => edge({ to: random.pick(nodes).id })],
    [1, () => edge({ kind: random.pick(edges).kind })],
    [1, () => edge({ order: random.below(3) })],
    [3, () => ({ ...graph, edges: edges.toSpliced(e, 1) })],
  );
}
