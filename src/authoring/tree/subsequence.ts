/** The longest common subsequence of two lists, as pairs of indexes. */

/** Past this many cells the table is too dear, and the result is a common subsequence that may not be the longest. */
const MAX_CELLS = 4_000_000;

export type IndexPair = readonly [left: number, right: number];

export function commonSubsequence<Key>(left: readonly Key[], right: readonly Key[]): IndexPair[] {
  const shorter = Math.min(left.length, right.length);
  let head = 0;
  while (head < shorter && left[head] === right[head]) head++;
  let tail = 0;
  while (head + tail < shorter && left[left.length - 1 - tail] === right[right.length - 1 - tail]) tail++;
  const [a, b] = [left.slice(head, left.length - tail), right.slice(head, right.length - tail)];
  const middle = a.length * b.length > MAX_CELLS ? greedily(a, b) : byTable(a, b);
  return [
    ...Array.from({ length: head }, (_, index): IndexPair => [index, index]),
    ...middle.map(([i, j]): IndexPair => [head + i, head + j]),
    ...Array.from({ length: tail }, (_, index): IndexPair => [head + a.length + index, head + b.length + index]),
  ];
}

function byTable<Key>(a: readonly Key[], b: readonly Key[]): IndexPair[] {
  const width = b.length + 1;
  const lengths = new Uint16Array((a.length + 1) * width);
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      const at = i * width + j;
      lengths[at] = a[i] === b[j] ? lengths[at + width + 1] + 1 : Math.max(lengths[at + width], lengths[at + 1]);
    }
  }
  const pairs: IndexPair[] = [];
  for (let i = 0, j = 0; i < a.length && j < b.length; ) {
    if (a[i] === b[j]) pairs.push([i++, j++]);
    else if (lengths[(i + 1) * width + j] >= lengths[i * width + j + 1]) i++;
    else j++;
  }
  return pairs;
}

/** Pairs each key of `b` with its next occurrence in `a`. */
function greedily<Key>(a: readonly Key[], b: readonly Key[]): IndexPair[] {
  const positions = groupBy([...a.keys()].reverse(), (index) => a[index]);
  const pairs: IndexPair[] = [];
  let reached = -1;
  for (const [j, key] of b.entries()) {
    const later = positions.get(key) ?? [];
    let i = later.pop();
    while (i !== undefined && i <= reached) i = later.pop();
    if (i === undefined) continue;
    pairs.push([i, j]);
    reached = i;
  }
  return pairs;
}

/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group === undefined) groups.set(key, [item]);
    else group.push(item);
  }
  return groups;
}
