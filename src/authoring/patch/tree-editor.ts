/** The trees that a patch changes, and a record of what it has changed in them. */
import { counted } from "../../check/wording.ts";
import { type Draft, type DraftLink, type DraftModule, subtree } from "../../graph/draft.ts";
import { isTest } from "../../graph/from-ast/declarations.ts";
import type { HashedGraph } from "../../graph/from-ast/graph.ts";
import { type GraphEdge, MAX_GRAPH_RECORDS } from "../../graph/model.ts";
import type { AttachedComments } from "../text/comments.ts";
import type { Changes } from "../text/origins.ts";
import { nearestId, resolveHandle } from "../tree/handles.ts";
import { IdSource } from "../tree/ids.ts";
import { functionName, functionsNamed, functionsOf } from "../tree/nodes.ts";
import { helpOnName } from "../view.ts";
import { reject } from "./fault.ts";

const MAX_CHANGED_NODES = MAX_GRAPH_RECORDS / 2;

/** The attributes of an operation. One that is optional may be missing. */
export type Attributes = Readonly<Record<string, string>>;

export class TreeEditor implements Changes {
  readonly graph: HashedGraph;
  readonly modules: readonly DraftModule[];
  readonly ids: IdSource;
  readonly changed = new Set<Draft>();
  readonly rewritten = new Set<Draft>();
  readonly attachedComments = new Map<Draft, AttachedComments>();
  /** The edges that lead to no node. */
  readonly foreignEdges: GraphEdge[];
  /** How many nodes were added, edited or removed. */
  touched = 0;
  /** Made when the first handle is resolved. */
  private index: Map<string, Draft> | undefined;

  constructor(graph: HashedGraph, modules: readonly DraftModule[]) {
    this.graph = graph;
    this.modules = modules;
    this.ids = new IdSource(graph);
    this.foreignEdges = graph.edges.filter(({ target }) => target !== "node");
  }

  private get byId(): Map<string, Draft> {
    if (this.index === undefined) {
      this.index = new Map();
      for (const { root } of this.modules) for (const node of subtree(root)) this.index.set(node.id, node);
    }
    return this.index;
  }

  has(id: string): boolean {
    return this.byId.has(id);
  }

  node(handle: string): Draft {
    const whole = this.byId.get(handle);
    if (whole !== undefined) return whole;
    const all = [...this.byId.keys()];
    const ids = resolveHandle(handle, all);
    if (ids.length === 1) return this.node(ids[0]);
    if (ids.length > 1) {
      const message = `the handle '${handle}' is ambiguous: it names ${ids.length} nodes`;
      reject("GPH003", message, { expected: "a handle of one node", actual: ids.slice(0, 8).join(" ") });
    }
    const nearest = nearestId(handle, all);
    const help = "'zero view --fn NAME --handles' shows the handles of a function";
    const message = `there is no node '${handle}'${nearest === undefined ? "" : `; the nearest is '${nearest}'`}`;
    reject("GPH004", message, { actual: handle, help });
  }

  /** By its name, as `Type.method`, by a test's label, or by a handle. */
  function(name: string): Draft {
    const found = functionsNamed(this.modules, name);
    if (found.length === 0 && name.startsWith("#")) return requireKind(this.node(name), "Function");
    return only("function", name, found, () => functionsOf(this.modules).map(functionName));
  }

  get tests(): Draft[] {
    return functionsOf(this.modules).filter(isTest);
  }

  /** By default the entry module. */
  module(path: string | undefined): Draft {
    if (path === undefined) return this.modules[this.modules.length - 1].root;
    const wanted = path.replaceAll("\\", "/").replace(/^\.\//, "");
    const found = this.modules.filter((module) => module.path === wanted || module.root.name === wanted);
    return only("module", path, found, () => this.modules.map((module) => module.path)).root;
  }

  /** To be called for a node whose fields or links have changed. */
  touch(node: Draft): void {
    this.touched++;
    for (let up: Draft | null = node; up !== null && !this.changed.has(up); up = up.parent) this.changed.add(up);
  }

  /** Last among its siblings, unless an order is given. Orders may have gaps until the patch ends. */
  attach(parent: Draft, kind: string, child: Draft, order?: number): void {
    const last = parent.links.findLastIndex(
      (link) => link.kind === kind && link.order < (order ?? Number.POSITIVE_INFINITY),
    );
    const link = { kind, order: order ?? (parent.links[last]?.order ?? -1) + 1, child };
    parent.links.splice(last + 1, 0, link);
    this.adopt(parent, child);
  }

  detach(node: Draft): void {
    const { parent, link } = parentLinkOf(node);
    parent.links.splice(parent.links.indexOf(link), 1);
    this.forget(node);
    this.touch(parent);
  }

  /** The nodes of `fresh` may have ids of `old`. */
  replace(old: Draft, fresh: Draft): void {
    const { parent, link } = parentLinkOf(old);
    this.forget(old);
    link.child = fresh;
    this.adopt(parent, fresh);
  }

  private adopt(parent: Draft, child: Draft): void {
    child.parent = parent;
    for (const node of subtree(child)) {
      if (node.id === "") {
        node.id = this.ids.next(node.kind);
        this.touched++;
      }
      this.index?.set(node.id, node);
      this.changed.add(node);
    }
    // Each copy of a block into itself doubles it.
    if (this.changed.size > MAX_CHANGED_NODES)
      reject("GPH006", `a patch can change at most ${MAX_CHANGED_NODES} nodes`);
    this.touch(parent);
  }

  private forget(root: Draft): void {
    for (const node of subtree(root)) this.index?.delete(node.id);
  }
}

function parentLinkOf(node: Draft): { parent: Draft; link: DraftLink } {
  const { parent } = node;
  const link = parent?.links.find(({ child }) => child === node);
  if (parent === null || link === undefined) reject("GPH003", `the ${node.kind} ${node.id} cannot be removed`);
  return { parent, link };
}

export function only<Item>(what: string, name: string, found: readonly Item[], known: () => string[]): Item {
  if (found.length === 1) return found[0];
  if (found.length > 1) reject("GPH003", `'${name}' is ambiguous: it names ${counted(found.length, what)}`);
  reject("GPH004", `there is no ${what} '${name}'; ${helpOnName(name, known())}`, { actual: name });
}

export function requireKind(node: Draft, kind: Draft["kind"]): Draft {
  if (node.kind === kind) return node;
  reject("GPH003", `${node.id} is a ${node.kind}, not a ${kind}`, { expected: kind, actual: node.kind });
}
