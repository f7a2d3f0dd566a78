/** Comments, which no tree holds: finding them in text, and tying those of new code to its statements. */
import type { Draft, TextSpan } from "../../graph/draft.ts";
import { itemsOf } from "./layout.ts";

/** A quoted literal, or a comment. Whoever looks for anything in source must step over both. */
export const LITERAL_OR_COMMENT = /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\/\/[^\r\n]*/g;

export interface Comment {
  readonly start: number;
  readonly text: string;
}

/** The span must not start inside a literal. */
export function commentsIn(text: string, { start, end }: TextSpan): Comment[] {
  const part = text.slice(start, end);
  if (!part.includes("//")) return [];
  const found = [...part.matchAll(LITERAL_OR_COMMENT)].filter(([match]) => match.startsWith("//"));
  return found.map((match) => ({ start: start + match.index, text: match[0] }));
}

/** `trim` would also take the byte 0xa0, which ends some characters. */
export function trimBlanks(line: string): string {
  let [start, end] = [0, line.length];
  while (line[start] <= " ") start++;
  while (end > start && line[end - 1] <= " ") end--;
  return line.slice(start, end);
}

export function contains({ start, end }: TextSpan, offset: number): boolean {
  return start <= offset && offset < end;
}

/** The comments of an item of a list, and of the list that it has. */
export interface AttachedComments {
  readonly above: string[];
  /** At the end of its last line. */
  after?: string;
  /** At the end of the line of its opening brace, and before its closing one. */
  opening?: string;
  readonly closing: string[];
}

/** What `view --handles` puts at the end of a line, and people copy along with it. */
const HANDLES = /^\/\/ #[\w.-]+(?: #[\w.-]+)?$/;

/** Adds those of `list`, a module or a block that was parsed from `text`, to `remarks`. */
export function attachComments(list: Draft, text: string, attachedComments: Map<Draft, AttachedComments>): void {
  const remarksOf = (node: Draft): AttachedComments => {
    if (!attachedComments.has(node)) attachedComments.set(node, { above: [], closing: [] });
    return attachedComments.get(node) as AttachedComments;
  };
  for (const { start, text: spelled } of commentsIn(text, list)) {
    const comment = trimBlanks(spelled);
    const followsCode = text.slice(text.lastIndexOf("\n", start) + 1, start).trim() !== "";
    if (followsCode && HANDLES.test(comment)) continue;
    for (let owner: Draft | null = list; owner !== null; ) {
      const items = itemsOf(owner);
      const index = items.findIndex(({ end }) => end > start);
      const [before, next] = index < 0 ? [items.at(-1), undefined] : [items[index - 1], items[index]];
      const inner: Draft | null = next !== undefined && contains(next, start) ? listAround(next, start, text) : null;
      if (inner === null) {
        if (next !== undefined && (contains(next, start) || !followsCode)) remarksOf(next).above.push(comment);
        else if (!followsCode) remarksOf(owner).closing.push(comment);
        else if (before === undefined) remarksOf(owner).opening = comment;
        else remarksOf(before).after = comment;
      }
      owner = inner;
    }
  }
}

/** The list of `item`, or of a later branch of it, that holds the offset. */
function listAround(item: Draft, offset: number, text: string): Draft | null {
  if (item.kind === "Match") return item;
  for (let owner = item; ; ) {
    const block = owner.links.find(({ child }) => child.kind === "Block" && contains(child, offset))?.child ?? null;
    if (block === null || text[block.start] === "{") return block;
    owner = block.links[0].child;
  }
}
