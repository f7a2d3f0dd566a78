/** Phrases that many diagnostics share. */
import type { Details } from "./context.ts";
import { type Type, typeName } from "./types.ts";

/** Beyond these, a name is not worth comparing and a list not worth reading. */
const MAX_SUGGESTED_LENGTH = 64;
const MAX_CANDIDATES = 2000;
const MAX_LISTED = 8;

export function quoted(type: Type): string {
  return `'${typeName(type)}'`;
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function listed(names: readonly string[]): string {
  const shown = names.slice(0, MAX_LISTED).map((name) => `'${name}'`);
  return shown.join(", ") + (names.length > MAX_LISTED ? ` and ${names.length - MAX_LISTED} more` : "");
}

/** Suggests the candidate that `name` is most likely a misspelling of, or else gives the help `otherwise`. */
export function didYouMean(name: string, candidates: Iterable<string>, otherwise?: string): Details {
  let best: string | null = null;
  let limit = name.length > MAX_SUGGESTED_LENGTH ? -1 : Math.min(Math.floor(name.length / 3), 3);
  let compared = 0;
  for (const candidate of candidates) {
    if (limit < 0 || compared++ > MAX_CANDIDATES) break;
    if (candidate === name || Math.abs(candidate.length - name.length) > limit) continue;
    const distance = editDistance(name.toLowerCase(), candidate.toLowerCase());
    if (distance > limit) continue;
    best = candidate;
    limit = distance - 1;
  }
  const help = best === null ? otherwise : `did you mean '${best}'?`;
  return help === undefined ? {} : { help };
}

/** Insertions, deletions, replacements and swaps of neighbours. */
function editDistance(a: string, b: string): number {
  let older: number[] = [];
  let previous = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      row[j] = Math.min(previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (a[i - 1] === b[j - 1] ? 0 : 1));
      if (i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1]) row[j] = Math.min(row[j], older[j - 2] + 1);
    }
    older = previous;
    previous = row;
  }
  return previous[b.length];
}
