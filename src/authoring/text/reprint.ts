/**
 * The text of a changed module, made from its old text. A node keeps all of its origin's text in which their layouts
 * agree; only the rest is printed, in the canonical layout.
 */
import { isUtf8 } from "node:buffer";
import type { Draft, TextSpan } from "../../graph/draft.ts";
import { BYTE_ORDER_MARK } from "../../syntax/lexer.ts";
import { isExpression } from "../tree/nodes.ts";
import { commonSubsequence } from "../tree/subsequence.ts";
import { INDENT } from "./canonical.ts";
import { commentsIn } from "./comments.ts";
import {
  ALWAYS_PARENTHESES,
  type ChildSlot,
  itemEdges,
  itemsOf,
  layoutOf,
  type NodeLayout,
  needsParentheses,
  slotOf,
} from "./layout.ts";
import { gapsAround, type ListEntry, mergeLines, type Verbatim } from "./lines.ts";
import { type Changes, Origins } from "./origins.ts";

/** The statement or declaration that is being printed. */
interface LineContext {
  readonly indent: string;
  /** In the old text. */
  readonly oldIndent: string;
  /** Stands before it, and takes the comments that have lost their place in it. */
  readonly above: Verbatim;
}

/** A string is canonical text. */
type TextPiece = string | Verbatim | { readonly slot: ChildSlot; readonly line: LineContext; readonly isItem?: true };

/** `old` is the tree that was parsed from `text`, with its ids. */
export function reprint(root: Draft, old: Draft, text: string, changes: Changes): string {
  return new Reprinter(new Origins(root, old, text, changes), text, changes).print(root);
}

class Reprinter {
  private readonly origins: Origins;
  private readonly text: string;
  private readonly changes: Changes;
  private readonly lineEnd: string;

  constructor(origins: Origins, text: string, changes: Changes) {
    this.origins = origins;
    this.text = text;
    this.changes = changes;
    this.lineEnd = /\r?\n/.exec(text)?.[0] ?? "\n";
  }

  /** Keeps its own stack, for chains of `else if`. */
  print(root: Draft): string {
    const done: Verbatim[] = [];
    const open = [this.list(root, { indent: "", oldIndent: "", above: { text: "" } }).values()];
    while (open.length > 0) {
      const piece = open[open.length - 1].next().value;
      if (piece === undefined) open.pop();
      else if (typeof piece === "string") done.push({ text: asUtf8(piece).replaceAll("\n", this.lineEnd) });
      else if ("text" in piece) done.push(piece);
      else {
        if (piece.isItem) done.push(piece.line.above);
        open.push(this.expand(piece.slot, piece.line).values());
      }
    }
    return joined(done.map(({ text }) => text).filter((text) => text !== ""));
  }

  private expand(slot: ChildSlot, line: LineContext): TextPiece[] {
    const { node } = slot;
    if (slot.role === "list") return this.list(node, line);
    if (needsParentheses(slot, this.keepsLongForm)) return ["(", { slot: slotOf(node, slot.role), line }, ")"];
    const origin = this.origins.of(node);
    // An expression is gone through even if it is unchanged, as what surrounds it may ask for new parentheses.
    if (origin !== undefined && !this.changes.changed.has(node) && !isExpression(node)) return [this.old(origin, line)];
    const layout = layoutOf(slot, line.indent, this.keepsLongForm);
    if (origin !== undefined) return this.splice(layout, origin, line);
    return layout.map((piece) => (typeof piece === "string" ? piece : { slot: piece, line }));
  }

  /** An `else` that has lost its statements goes, and one that holds an If is an `else if`, unless it has comments. */
  private readonly keepsLongForm = (node: Draft): boolean => {
    const { origins, changes } = this;
    const origin = origins.of(node);
    if (origin !== undefined && origins.isLongForm(origin)) {
      const isEmptied = node.links.length === 0 && origin.links.length > 0;
      return !isEmptied || commentsIn(this.text, origin).length > 0;
    }
    const hasComments = (item: Draft): boolean => {
      const { above, after } = this.commentsOf(item, false);
      return above.length > 0 || after !== undefined;
    };
    return (
      node.kind === "Block" &&
      (changes.attachedComments.has(node) || node.links.some(({ child }) => hasComments(child)))
    );
  };

  /** Those that came with the patch, and those that an item brings along from another place. */
  private commentsOf(item: Draft, isKept: boolean): Pick<ListEntry<Draft>, "above" | "after"> {
    const origin = isKept ? undefined : this.origins.of(item);
    const [own, fresh] = [origin && this.origins.extentOf(origin), this.changes.attachedComments.get(item)];
    const after = [own?.after, fresh?.after].filter((comment) => comment !== undefined).join(" ");
    return { above: [...(own?.above ?? []), ...(fresh?.above ?? [])], after: after || undefined };
  }

  /** Old text, moved sideways if its statement has. */
  private old({ start, end }: TextSpan, line: LineContext): Verbatim {
    return { text: shifted(this.text.slice(start, end), line) };
  }

  /** The text beside a child stays as it was, unless the layout differs there. */
  private splice(layout: NodeLayout, origin: Draft, line: LineContext): TextPiece[] {
    const { origins } = this;
    const now = separate(layout);
    const before = separate(layoutOf(slotOf(origin, ""), line.indent, origins.isLongForm));
    const spans = before.slots.map(({ node, role }) =>
      role === "list"
        ? (origins.braces(node) ?? { start: node.end, end: node.end })
        : origins.withParentheses(node, origin),
    );
    const gapAt = (index: number): TextSpan => ({
      start: spans[index - 1]?.end ?? origin.start,
      end: spans[index]?.start ?? origin.end,
    });
    const oldIndexes = new Map(before.slots.map(({ node }, index) => [node, index]));
    const isAlike = now.slots.length === spans.length && now.slots.every((s, i) => s.role === before.slots[i].role);
    const positions = now.slots.map(({ node }, index) =>
      isAlike ? index : (oldIndexes.get(origins.of(node) ?? node) ?? Number.NaN),
    );

    const unused = new Set(before.texts.keys());
    const pieces = now.texts.flatMap((own, index): TextPiece[] => {
      const [left, right] = [(positions[index - 1] ?? -1) + 1, positions[index] ?? spans.length];
      const reused = [left, right].find((gap) => unused.has(gap) && before.texts[gap] === own);
      if (reused !== undefined) unused.delete(reused);
      const text = reused === undefined ? own : this.old(gapAt(reused), line);
      const slot = now.slots[index];
      if (slot === undefined) return [text];
      const old = before.slots[right]?.node;
      const isSame = old !== undefined && origins.of(slot.node) === old;
      return [text, ...(isSame ? this.keptChild(slot, old, spans[right], line) : [{ slot, line }])];
    });

    const strays = [
      ...[...unused].flatMap((gap) => commentsIn(this.text, gapAt(gap)).map(({ text }) => text)),
      ...before.slots.flatMap(({ node }) => origins.remainsOf(node)),
    ];
    for (const comment of strays) line.above.text += comment + this.lineEnd + line.indent;
    return pieces;
  }

  /** It keeps the parentheses that it had, and gains none for the sake of the layout alone. */
  private keptChild(slot: ChildSlot, old: Draft, outer: TextSpan, line: LineContext): TextPiece[] {
    if (!isExpression(old)) return [{ slot, line }];
    const bare = { slot: slotOf(slot.node, slot.role), line };
    if (outer.start === old.start)
      return [slot.precedence === ALWAYS_PARENTHESES && slot.role === "arg" ? bare : { slot, line }];
    return [
      this.old({ start: outer.start, end: old.start }, line),
      bare,
      this.old({ start: old.end, end: outer.end }, line),
    ];
  }

  private readonly render = (item: Draft, indent: string): TextPiece => {
    const origin = this.origins.of(item);
    const oldIndent = origin === undefined ? indent : this.origins.indentOf(origin);
    return { slot: slotOf(item, ""), line: { indent, oldIndent, above: { text: "" } }, isItem: true };
  };

  /** The items of `owner` in their braces, or those of a module. */
  private list(owner: Draft, line: LineContext): TextPiece[] {
    const { origins, text, lineEnd } = this;
    const origin = origins.of(owner);
    const isModule = owner.kind === "Module";
    const mark = text.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : "";
    const [open, close] = isModule ? [mark, ""] : ["{", "}"];
    const outside = isModule ? { start: 0, end: text.length } : origin && origins.braces(origin);
    const oldItems = origin && outside ? itemsOf(origin).sort((a, b) => a.start - b.start) : [];
    const entries = this.entries(owner, oldItems);
    const kept = new Set(entries.filter(({ isKept }) => isKept).map(({ index }) => index));
    const spans = oldItems.map((item, index) =>
      origins.survives(item) && !kept.has(index) ? origins.extentOf(item) : item,
    );
    const inside = outside && { start: outside.start + open.length, end: outside.end - close.length };
    const gaps = inside ? gapsAround(text, inside, spans).map((gap) => shifted(gap, line)) : [""];
    const indentOf = (old: Draft): string => shifted(`\n${origins.indentOf(old)}`, line).slice(1);

    const { opening, closing = [] } = this.changes.attachedComments.get(owner) ?? {};
    const isPlain = ({ isKept, above, after }: ListEntry<Draft>): boolean => isKept && !after && above.length === 0;
    if (inside && kept.size === oldItems.length && entries.every(isPlain) && !opening && closing.length === 0) {
      const items = entries.flatMap(({ item }, at) => [{ text: gaps[at] }, this.render(item, indentOf(oldItems[at]))]);
      return [open, ...items, { text: gaps[entries.length] }, close];
    }

    const last = gaps.length - 1;
    if (isModule && !gaps[last].endsWith("\n") && (last > 0 || gaps[0] !== "")) gaps[last] += lineEnd;
    const sibling = oldItems.find((_, index) => gaps[index].includes("\n"));
    const indent = isModule ? "" : sibling === undefined ? line.indent + INDENT : indentOf(sibling);
    const remains = (index: number): string[] => origins.remainsOf(oldItems[index]);
    const lines = mergeLines(
      { gaps, remains, outerIndent: isModule ? null : line.indent, indent, lineEnd },
      entries,
      this.render,
    );
    const comments = closing.map((comment) => `${indent}${comment}\n`);
    return [open, opening ? ` ${opening}` : "", ...lines.slice(0, -1), ...comments, ...lines.slice(-1), close];
  }

  /** Where each item goes among the old ones. The kinds of a module's items are mixed, and keep their own orders. */
  private entries(owner: Draft, oldItems: readonly Draft[]): ListEntry<Draft>[] {
    const indexes = new Map(oldItems.map((item, index) => [item, index]));
    const entries: ListEntry<Draft>[] = [];
    let afterEarlierKinds = 0;
    for (const edge of itemEdges(owner)) {
      const [items, before] = [owner.list(edge), oldItems[0]?.parent?.list(edge) ?? []];
      const origins = items.map((item) => this.origins.of(item));
      const pairs = commonSubsequence<Draft | undefined>(before, origins);
      const kept = new Map(pairs.map(([i, j]) => [j, indexes.get(before[i])]));
      const lastKept = pairs.at(-1)?.[1] ?? -1;
      let next = indexes.get(before[0]) ?? afterEarlierKinds;
      for (const [position, item] of items.entries()) {
        const isKept = kept.has(position);
        const goesLast = position > lastKept && (edge === "function" || edge === "method");
        const index = kept.get(position) ?? (goesLast ? oldItems.length : next);
        entries.push({ item, index, isKept, ...this.commentsOf(item, isKept) });
        if (isKept) next = index + 1;
      }
      afterEarlierKinds = Math.max(afterEarlierKinds, next);
    }
    return entries.sort((a, b) => a.index - b.index || Number(a.isKept) - Number(b.isKept));
  }
}

/** Where parentheses have gone, as from `return(a)`, two tokens must not become one. */
function joined(texts: readonly string[]): string {
  const fuses = (index: number): boolean => /\w\w|&&/.test(`${texts[index - 1]?.at(-1) ?? " "}${texts[index][0]}`);
  return texts.map((text, index) => (fuses(index) ? ` ${text}` : text)).join("");
}

/** Canonical text holds the bytes of a string as they are, but an editor would damage those that are no UTF-8. */
function asUtf8(text: string): string {
  const isRaw = text.startsWith('"') && !isUtf8(Buffer.from(text, "latin1"));
  return isRaw ? text.replace(/[\x80-\xff]/g, (byte) => `\\x${byte.charCodeAt(0).toString(16)}`) : text;
}

function shifted(text: string, { indent, oldIndent }: LineContext): string {
  return indent === oldIndent ? text : text.replace(new RegExp(`\\n${oldIndent}(?![\\r\\n])`, "g"), `\n${indent}`);
}

/** One text before each slot, and one after the last. */
function separate(layout: NodeLayout): { texts: string[]; slots: ChildSlot[] } {
  const [texts, slots] = [[""], [] as ChildSlot[]];
  for (const piece of layout) {
    if (typeof piece === "string") texts[slots.length] += piece;
    else texts[slots.push(piece)] = "";
  }
  return { texts, slots };
}
