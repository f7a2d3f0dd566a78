/** A graph as a tree that can still be changed. Strings hold bytes, and an absent one is empty. */
import type { NodeContent, NodeKind } from "./model.ts";

export interface DraftLink {
  readonly kind: string;
  order: number;
  child: Draft;
}

export interface TextSpan {
  readonly start: number;
  readonly end: number;
}

export class Draft implements NodeContent, TextSpan {
  kind: NodeKind;
  name: string;
  type: string;
  value: string;
  flags: number;
  id = "";
  parent: Draft | null = null;
  /** Links of one kind are sorted by order. */
  links: DraftLink[] = [];
  /** Its text, without parentheses around it, if it was parsed. */
  readonly start: number;
  readonly end: number;
  /** The place that a graph records for it, as an offset in that text, and as a line and a column. */
  offset: number;
  line = 1;
  column = 1;

  constructor(kind: NodeKind, { start, end }: TextSpan, content: Partial<NodeContent> = {}) {
    this.kind = kind;
    this.name = content.name ?? "";
    this.type = content.type ?? "";
    this.value = content.value ?? "";
    this.flags = content.flags ?? 0;
    this.start = start;
    this.end = end;
    this.offset = start;
  }

  at(offset: number): this {
    this.offset = offset;
    return this;
  }

  with(kind: string, child: Draft | null, order = 0): this {
    if (child === null) return this;
    this.links.push({ kind, order, child });
    child.parent = this;
    return this;
  }

  withAll(kind: string, children: readonly Draft[]): this {
    for (let order = 0; order < children.length; order++) this.with(kind, children[order], order);
    return this;
  }

  list(kind: string): Draft[] {
    return this.links.filter((link) => link.kind === kind).map((link) => link.child);
  }

  child(kind: string, order?: number): Draft | null {
    for (const link of this.links) if (link.kind === kind && (order ?? link.order) === link.order) return link.child;
    return null;
  }
}

/** `root` and all below it, each before its children. A chain of `else if` is too deep to recurse over. */
export function subtree(root: Draft): Draft[] {
  const nodes: Draft[] = [];
  const pending = [root];
  for (let node = pending.pop(); node !== undefined; node = pending.pop()) {
    nodes.push(node);
    for (let index = node.links.length - 1; index >= 0; index--) pending.push(node.links[index].child);
  }
  return nodes;
}

/** A module's tree, with its path relative to the graph's folder. */
export interface DraftModule {
  readonly root: Draft;
  readonly path: string;
}
