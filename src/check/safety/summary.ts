/** What a call of a function does, in terms of the function's own places. */

import type { Loan, Place, Root } from "../dataflow/places.ts";
import { allLoans, join, mapLoans, type PointsTo, sizeOf } from "../dataflow/points-to.ts";
import { joinOutside, type Outside, pointsToOf } from "../dataflow/state.ts";
import type { Type } from "../types.ts";
import { type DanglingCause, DEAD, type HeapBlock, Precision, type StorageTable } from "./storage.ts";
import type { SafetyWalk } from "./walk.ts";

/** Blocks that have come through more calls than this are told apart only by their type. */
const MAX_GENERATION = 3;
/** With more types than this, as when each kind of node has its own, not even by that. */
const MAX_ITEM_TYPES = 8;

export interface SafetySummary extends Outside {
  readonly storage: StorageTable;
  readonly result: PointsTo;
  /** All that it ever stores in its caller's storage, where `outside` is what it leaves there. */
  readonly stored: ReadonlyMap<Root, PointsTo>;
  /** What is in the blocks that it allocates and hands on. */
  readonly heap: ReadonlyMap<Root, PointsTo>;
  readonly effects: ReadonlyMap<Place, number>;
}

export function summarySize({ result, outside, stored, heap }: SafetySummary): number {
  return [...outside.values(), ...stored.values(), ...heap.values()].reduce(
    (sum, value) => sum + sizeOf(value),
    sizeOf(result),
  );
}

/** Adds what `walk` found to `before`, and gives `before` itself if that is nothing. Its state is the one at the exit. */
export function summarise(walk: SafetyWalk, before: SafetySummary | null): SafetySummary {
  const { storage, state } = walk;
  const reached = new Set<Root>();
  const exported = (value: PointsTo): PointsTo => {
    for (const { place } of allLoans(value)) {
      const block = storage.blocks.get(place.root);
      if (block !== undefined) reached.add(block.root).add(block.older);
    }
    return mapLoans(value, (loan) => exportedLoan(walk, loan));
  };
  const exportedMap = (map: ReadonlyMap<Root, PointsTo>): Map<Root, PointsTo> =>
    new Map([...map].map(([root, value]) => [root, exported(value)]));
  const result = join(before?.result ?? null, exported(pointsToOf(state, walk.result)));
  const left = { outside: exportedMap(state.outside), aged: state.aged };
  const outside = before === null ? left.outside : joinOutside(before, left);
  const stored = added(before?.stored, exportedMap(walk.stored), join);
  const blocks: [Root, PointsTo][] = [];
  for (const root of reached) blocks.push([exportedBlock(storage, root), exported(pointsToOf(state, root))]);
  const heap = added(before?.heap, blocks, join);
  const effects = added(before?.effects, walk.effects, (a, b) => a | b);
  const aged = state.aged || before?.aged === true;
  const after: SafetySummary = { storage, result, outside, aged, stored, heap, effects };
  const keys = Object.keys(after) as (keyof SafetySummary)[];
  return before !== null && keys.every((key) => before[key] === after[key]) ? before : after;
}

/** Gives `map` itself if the entries add nothing to it. */
function added<K, V>(
  map: ReadonlyMap<K, V> | undefined,
  entries: Iterable<[K, V]>,
  merge: (a: V, b: V) => V,
): ReadonlyMap<K, V> {
  const all = new Map(map);
  let isNew = false;
  for (const [key, value] of entries) {
    const known = all.get(key);
    const merged = known === undefined ? value : merge(known, value);
    isNew ||= merged !== known;
    all.set(key, merged);
  }
  return isNew || map === undefined ? all : map;
}

function exportedBlock(storage: StorageTable, root: Root): Root {
  const { root: latest, older, generation, isOfArena } = storage.blocks.get(root) as HeapBlock;
  const staysApart = (storage.precision === Precision.Paths || isOfArena) && generation < MAX_GENERATION;
  if (staysApart || latest === older) return latest;
  const isOneOfMany = storage.itemTypes.size > MAX_ITEM_TYPES && storage.itemTypes.has(root.place.type as Type);
  const type = isOneOfMany ? null : root.place.type;
  const merged = storage.block(storage.hidden(storage, isOfArena), type ?? storage, type, MAX_GENERATION);
  merged.isOfArena = isOfArena;
  return merged.root;
}

/** The function's own storage ends with the call. Its dead loans become one for each type. */
function exportedLoan({ storage, instance }: SafetyWalk, loan: Loan): Loan {
  const { root, path, key, isToken } = loan.place;
  if (root.origin !== null) return loan;
  if (storage.blocks.has(root)) return exportedBlock(storage, root).place.descendant(path).loan(loan);
  const cause = (): DanglingCause =>
    storage.danglingCauses.get(root) ?? {
      what: `${root.variable === null ? "a temporary value" : `'${root.variable.name}'`} after '${instance.func.name}' has returned`,
      range: root.variable?.range ?? instance.func.node.name,
      event: "it ends with the call",
      help: "let the caller provide the storage, or pass on a copy of the value",
    };
  return storage.dead(storage, isToken && key !== DEAD ? null : root.place.type, cause);
}
