/**
 * Merges the new items of a list into its old text, line by line. Kept items keep their lines, and the comments and
 * blank lines between items stay whatever happens to the items.
 */
import type { TextSpan } from "../../graph/draft.ts";
import { trimBlanks } from "./comments.ts";

/** Text that is final, in the line ends of its file. */
export interface Verbatim {
  text: string;
}

export interface ListEntry<Item> {
  readonly item: Item;
  /** The index of the old item that it is, or else of the one before which it goes. */
  readonly index: number;
  readonly isKept: boolean;
  readonly above: readonly string[];
  readonly after: string | undefined;
}

export interface OldList {
  /** The text before, between and after the old items, inside the braces if there are any. */
  readonly gaps: readonly string[];
  /** The comments that are left of an old item that is not kept. */
  remains(index: number): readonly string[];
  /** That of the line with the opening brace, or null for a module. */
  readonly outerIndent: string | null;
  readonly indent: string;
  readonly lineEnd: string;
}

/** The rest of an item's line with its line end, the whole lines after it, and the start of the next item's line. */
interface Gap {
  readonly tail: string;
  readonly lines: readonly string[];
  readonly lead: string;
}

export function gapsAround(text: string, inside: TextSpan, items: readonly TextSpan[]): string[] {
  const starts = [...items.map(({ start }) => start), inside.end];
  return starts.map((start, index) => text.slice(index === 0 ? inside.start : items[index - 1].end, start));
}

/** `place` gives the text of an item whose line has that indentation. `entries` are in their new order. */
export function mergeLines<Item, Rendered>(
  old: OldList,
  entries: readonly ListEntry<Item>[],
  render: (item: Item, indent: string) => Rendered,
): (Verbatim | Rendered)[] {
  const lines = new LineBuilder<Rendered>(old.lineEnd);
  const gaps = old.gaps.map((gap, index) => splitGap(gap, index, old));
  const last = gaps.length - 1;
  const isModule = old.outerIndent === null;
  const write = ({ item, above, after }: ListEntry<Item>, before: Gap | null, tail: string): void => {
    const indent = before?.lead ?? old.indent;
    const isNew = (comment: string): boolean => !before?.lines.some((line) => trimBlanks(line) === comment);
    for (const comment of above.filter(isNew)) lines.add(indent + comment + old.lineEnd);
    const trailingComment = after === undefined || tail.includes(after) ? "" : ` ${after}`;
    lines.addItem(indent, render(item, indent), trailingComment + tail);
  };
  const insert = (entry: ListEntry<Item>): void => {
    lines.wantsBlank ||= isModule;
    write(entry, null, old.lineEnd);
    lines.wantsBlank = isModule;
  };

  lines.pieces.push({ text: gaps[0].tail });
  let next = 0;
  for (let index = 0; index <= last; index++) {
    const gap = gaps[index];
    const come: ListEntry<Item>[] = [];
    while (entries[next]?.index === index && !entries[next].isKept) come.push(entries[next++]);
    const kept = entries[next]?.index === index ? entries[next++] : null;
    // What takes the place of an item comes under its comments, and what is appended comes after all comments.
    if (kept !== null) for (const entry of come.splice(0)) insert(entry);
    for (const line of gap.lines) lines.add(line);
    const tail = gaps[index + 1]?.tail ?? "";
    if (kept !== null) write(kept, gap, tail);
    else if (index < last) {
      const heir = isModule ? undefined : come.shift();
      const remains = [
        ...old.remains(index),
        ...(heir === undefined && trimBlanks(tail) !== "" ? [trimBlanks(tail)] : []),
      ];
      for (const comment of remains) lines.add(gap.lead + comment + old.lineEnd);
      if (heir !== undefined) write(heir, gap, tail);
      else if (come.length === 0 && remains.length === 0) lines.hasHole = true;
    }
    for (const entry of come) insert(entry);
  }
  return lines.finish(gaps[last].lead);
}

/** Items that shared a line get one each. */
function splitGap(text: string, index: number, { gaps, outerIndent, indent, lineEnd }: OldList): Gap {
  const lines: string[] = text.match(/[^\n]*\n/g) ?? [];
  const lead = text.slice(text.lastIndexOf("\n") + 1);
  if (outerIndent === null && index === 0) return { tail: "", lines, lead };
  if (lines.length > 0) return { tail: lines[0], lines: lines.slice(1), lead };
  return { tail: lineEnd, lines, lead: index === gaps.length - 1 ? (outerIndent ?? "") : indent };
}

class LineBuilder<Rendered> {
  readonly pieces: (Verbatim | Rendered)[] = [];
  /** A blank line is to set off the next line from the last. */
  wantsBlank = false;
  /** An item is gone, and the blank lines on both sides of it must not add up. */
  hasHole = false;
  private readonly lineEnd: string;
  private blanks: string[] = [];
  private isEmpty = true;

  constructor(lineEnd: string) {
    this.lineEnd = lineEnd;
  }

  add(line: string): void {
    if (/[^ \r\n]/.test(line)) this.startLine(line);
    else if (!this.hasHole || (this.blanks.length === 0 && !this.isEmpty)) this.blanks.push(line);
  }

  addItem(lead: string, item: Rendered, tail: string): void {
    this.startLine(lead);
    this.pieces.push(item, { text: tail });
  }

  finish(lead: string): (Verbatim | Rendered)[] {
    this.pieces.push({ text: (this.hasHole ? "" : this.blanks.join("")) + lead });
    return this.pieces;
  }

  private startLine(text: string): void {
    if (this.wantsBlank && this.blanks.length === 0 && !this.isEmpty) this.blanks.push(this.lineEnd);
    this.pieces.push({ text: this.blanks.join("") + text });
    this.blanks = [];
    this.wantsBlank = this.hasHole = this.isEmpty = false;
  }
}
