/** Ties the nodes of a changed module to those of its old text, and tells where in that text they lie. */
import { TextFile } from "../../diagnostics/source.ts";
import { Draft, subtree, type TextSpan } from "../../graph/draft.ts";
import { skipBlanks, tokenAfter } from "../../graph/from-ast/drafts.ts";
import { isExpression, newNode } from "../tree/nodes.ts";
import { type AttachedComments, commentsIn, contains, trimBlanks } from "./comments.ts";

export interface Changes {
  /** The nodes that were edited or have an edit below them. */
  readonly changed: ReadonlySet<Draft>;
  /** Nodes that have an old id, but none of the old text. */
  readonly rewritten: ReadonlySet<Draft>;
  readonly attachedComments: ReadonlyMap<Draft, AttachedComments>;
}

/** A statement or an arm, with the comments that go where it goes. */
export interface Extent extends TextSpan {
  readonly above: readonly string[];
  readonly after: string | undefined;
}

/** A node's origin is the old node that has its id. */
export class Origins {
  private readonly text: string;
  private readonly origins = new Map<Draft, Draft>();
  private readonly survivors = new Set<Draft>();

  /** `old` is the tree that was parsed from `text`, with its ids. */
  constructor(root: Draft, old: Draft, text: string, { changed, rewritten }: Changes) {
    this.text = text;
    const declarations = new Map(old.links.map(({ child }) => [child.id, child]));
    this.pair(root, old);
    for (const { child } of root.links) {
      const origin = declarations.get(child.id);
      if (origin === undefined) continue;
      const isChanged = changed.has(child);
      const byId = new Map((isChanged ? subtree(origin) : [origin]).map((node) => [node.id, node]));
      for (const node of isChanged ? subtree(child) : [child]) {
        const twin = byId.get(node.id);
        if (twin === undefined || rewritten.has(node) || isImplied(twin)) continue;
        this.pair(node, twin);
        if (twin.kind === "If" || twin.kind === "While" || twin.kind === "For")
          this.addEmptyBlocks(node, twin, rewritten);
      }
    }
  }

  of(node: Draft): Draft | undefined {
    return this.origins.get(node);
  }

  survives(old: Draft): boolean {
    return this.survivors.has(old);
  }

  private pair(node: Draft, origin: Draft): void {
    this.origins.set(node, origin);
    this.survivors.add(origin);
  }

  /** A tree leaves out a block that has no statement, but the text of one may hold comments. Both trees get it back. */
  private addEmptyBlocks(node: Draft, old: Draft, rewritten: ReadonlySet<Draft>): void {
    const file = new TextFile("", this.text);
    const after = (end: number): number => tokenAfter({ file, end });
    const add = (edge: string, start: number): void => {
      const [block, order] = [new Draft("Block", { start, end: after(start + 1) + 1 }), edge === "else" ? 1 : 0];
      old.with(edge, block, order);
      const twin = node.child(edge) ?? newNode("Block");
      if (twin.parent === null) node.with(edge, twin, order);
      if (!rewritten.has(twin)) this.pair(twin, block);
    };
    if (old.child("then") === null)
      add("then", after(old.links.findLast(({ kind }) => kind !== "else")?.child.end ?? 0));
    const end = old.child("then")?.end ?? old.end;
    if (end < old.end && old.child("else") === null) add("else", after(after(end) + "else".length));
  }

  /** Whether an old node is written as `0 - x`, `x == false` or `else { ... }`, and not in a shorter form. */
  readonly isLongForm = (old: Draft): boolean =>
    old.kind === "Block" ? this.text[old.start] === "{" : old.offset !== old.start;

  /** Null for an `else if`, and for a type that has no body. */
  braces(old: Draft): TextSpan | null {
    if (old.kind === "Block") return this.isLongForm(old) ? old : null;
    const head = old.child("expr") ?? old.list("typeParam").at(-1);
    const from = head === undefined ? old.start : tokenAfter({ file: new TextFile("", this.text), end: head.end });
    const start = this.text.indexOf("{", from);
    return contains(old, start) ? { start, end: old.end } : null;
  }

  withParentheses(old: Draft, parent: Draft): TextSpan {
    let { start, end } = old;
    for (const { text } = this; isExpression(old); ) {
      const [left, right] = [this.lastByteBefore(start), skipBlanks(text, end)];
      const opensCall = left === parent.offset && left !== parent.start;
      if (text[left] !== "(" || text[right] !== ")" || opensCall || left < parent.start) break;
      [start, end] = [left, right + 1];
    }
    return { start, end };
  }

  /** Of the token before this offset. */
  private lastByteBefore(offset: number): number {
    const { text } = this;
    let at = offset - 1;
    for (; text[at] <= " "; at--) {
      if (text[at] === "\n") at = commentsIn(text, { start: this.lineStart(at), end: at })[0]?.start ?? at;
    }
    return at;
  }

  /** That of the line on which the node starts. */
  indentOf({ start }: TextSpan): string {
    const first = this.lineStart(start);
    let end = first;
    while (this.text[end] === " ") end++;
    return this.text.slice(first, end);
  }

  private lineStart(offset: number): number {
    return offset === 0 ? 0 : this.text.lastIndexOf("\n", offset - 1) + 1;
  }

  /** Its comments are the lines directly above it, and the end of its last line. */
  extentOf(old: Draft): Extent {
    const { text } = this;
    const isItem = old.kind === "MatchArm" || (old.parent?.kind === "Block" && this.isLongForm(old.parent));
    const above: string[] = [];
    let { start, end } = old;
    if (!isItem) return { start, end, above, after: undefined };
    while (this.lineStart(start) + this.indentOf({ start, end }).length === start) {
      const previous = { start: this.lineStart(this.lineStart(start) - 1), end: this.lineStart(start) };
      const line = trimBlanks(text.slice(previous.start, previous.end));
      if (!line.startsWith("//")) break;
      above.unshift(line);
      start = text.indexOf("//", previous.start);
    }
    const trailing = / *(\/\/[^\r\n]*)/y;
    trailing.lastIndex = end;
    const after = trailing.exec(text)?.[1];
    if (after !== undefined) end = trailing.lastIndex;
    return { start, end, above, after };
  }

  /** The comments in a node that is gone. Those of a body go with it, unless some of its statements live on. */
  remainsOf(old: Draft): string[] {
    const comments = this.survives(old) ? [] : commentsIn(this.text, old);
    const kept = comments.length === 0 ? [] : subtree(old).filter((node) => this.survives(node));
    if (kept.length === 0 && !isExpression(old)) return [];
    const extents = kept.map((node) => this.extentOf(node));
    return comments.filter(({ start }) => !extents.some((extent) => contains(extent, start))).map(({ text }) => text);
  }
}

/** The `0` of `-x`, the `false` of `!x` and the call of `expect` have no text of their own. */
function isImplied(old: Draft): boolean {
  const isWhole = old.start === old.parent?.start && old.end === old.parent.end;
  return isWhole && (old.kind === "Literal" || old.name === "expect");
}
