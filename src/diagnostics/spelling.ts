/** Finds what a misspelt name was meant to be. */

/** Beyond these, a name is not worth comparing. */
const MAX_SUGGESTED_LENGTH = 64;
const MAX_CANDIDATES = 2000;

/** The first of the candidates that are fewest edits from `name`, unless that is more than `edits`. */
export function nearest(name: string, candidates: Iterable<string>, edits: number): string | null {
  let best: string | null = null;
  let limit = name.length > MAX_SUGGESTED_LENGTH ? -1 : edits;
  let compared = 0;
  for (const candidate of candidates) {
    if (limit < 0 || compared++ > MAX_CANDIDATES) break;
    if (candidate === name || Math.abs(candidate.length - name.length) > limit) continue;
    const distance = editDistance(name.toLowerCase(), candidate.toLowerCase());
    if (distance > limit) continue;
    best = candidate;
    limit = distance - 1;
  }
  return best;
}

/** The restricted Damerau-Levenshtein distance: insertions, deletions, replacements and swaps of neighbours. */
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
