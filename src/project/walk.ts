/** The depth-first walk that modules and packages share. It keeps its own stack, as a chain may be of any length. */

export interface GraphWalk<Node, Edge> {
  edgesOf(node: Node): readonly Edge[];
  /** The same object for the same destination, or null if the edge leads nowhere. */
  follow(edge: Edge, from: Node): Node | null;
  /** `edge` leads from the last node of `cycle` back to its first. */
  onCycle(cycle: readonly Node[], edge: Edge): void;
}

/** The nodes that `roots` reach, each after those that it depends on. */
export function dependencyOrder<Node, Edge>(roots: readonly Node[], walk: GraphWalk<Node, Edge>): Node[] {
  const finished = new Set<Node>();
  for (const root of roots) if (!finished.has(root)) visit(root, walk, finished);
  return [...finished];
}

function visit<Node, Edge>(root: Node, walk: GraphWalk<Node, Edge>, finished: Set<Node>): void {
  const open = new Set([root]);
  const stack = [{ node: root, edges: walk.edgesOf(root).values() }];
  while (stack.length > 0) {
    const { node, edges } = stack[stack.length - 1];
    const step = edges.next();
    if (step.done) {
      stack.pop();
      open.delete(node);
      finished.add(node);
      continue;
    }
    const next = walk.follow(step.value, node);
    if (next === null || finished.has(next)) continue;
    if (open.has(next)) {
      const path = [...open];
      walk.onCycle(path.slice(path.indexOf(next)), step.value);
    } else {
      open.add(next);
      stack.push({ node: next, edges: walk.edgesOf(next).values() });
    }
  }
}

/** As in `a -> b -> a`. */
export function describeCycle(names: readonly string[]): string {
  return [...names, names[0]].join(" -> ");
}
