/**
 * A persistent map from small integers, as a trie. Versions share what they have not changed, so merging two paths
 * through a function costs what they did differently, not what the function has in scope.
 */
export type IdMap<T> = TrieNode<T> | null;

interface TrieNode<T> {
  readonly value: T | null;
  readonly children: readonly IdMap<T>[];
}

const WIDTH = 8;
const LEAF: readonly null[] = Array.from({ length: WIDTH }, () => null);

export function lookup<T>(map: IdMap<T>, id: number): T | null {
  let node = map;
  for (let rest = id; rest > 0 && node !== null; rest = (rest - 1) >> 3) node = node.children[(rest - 1) & 7];
  return node === null ? null : node.value;
}

/** Null removes the entry. Gives `map` itself if nothing changes. */
export function updated<T>(map: IdMap<T>, id: number, value: T | null): IdMap<T> {
  const own = map === null ? null : map.value;
  const children: readonly IdMap<T>[] = map === null ? LEAF : map.children;
  if (id === 0) return value === own ? map : nodeOf(value, children);
  const digit = (id - 1) & 7;
  const child = updated(children[digit], (id - 1) >> 3, value);
  if (child === children[digit]) return map;
  const changed = children.slice();
  changed[digit] = child;
  return nodeOf(own, changed);
}

/** Gives `a` itself if `b` adds nothing to it. */
export function union<T>(a: IdMap<T>, b: IdMap<T>, join: (a: T, b: T) => T | null): IdMap<T> {
  if (a === b || b === null) return a;
  if (a === null) return b;
  const value = a.value === null || b.value === null ? (a.value ?? b.value) : join(a.value, b.value);
  const children = a.children.map((child, digit) => union(child, b.children[digit], join));
  return sharing(a, b, value, children);
}

export function intersection<T>(a: IdMap<T>, b: IdMap<T>): IdMap<T> {
  if (a === b) return a;
  if (a === null || b === null) return null;
  const children = a.children.map((child, digit) => intersection(child, b.children[digit]));
  return sharing(a, b, b.value === null ? null : a.value, children);
}

function sharing<T>(a: TrieNode<T>, b: TrieNode<T>, value: T | null, children: readonly IdMap<T>[]): IdMap<T> {
  const equals = (node: TrieNode<T>): boolean =>
    node.value === value && node.children.every((child, digit) => child === children[digit]);
  return equals(a) ? a : equals(b) ? b : nodeOf(value, children);
}

function nodeOf<T>(value: T | null, children: readonly IdMap<T>[]): IdMap<T> {
  return value === null && children.every((child) => child === null) ? null : { value, children };
}
