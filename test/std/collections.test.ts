import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { offsets } from "../support/std/values.ts";
import { expectSame, sample, testModule } from "../support/std.ts";

const item = fc.nat(4);
const storage = fc.array(item, { maxLength: 5 });
const index = offsets(5);

const live = (items, length) => items.slice(0, Number(length));
const indexOrLength = (list, value) => (list.includes(value) ? list.indexOf(value) : list.length);

function removeSwap(list, at): boolean {
  if (at >= list.length) return false;
  list[at] = list.at(-1);
  list.pop();
  return true;
}

function truncate(list, limit): number {
  list.splice(Number(limit));
  return list.length;
}

function rotate(list, amount): void {
  list.push(...list.splice(0, Number(BigInt(amount) % BigInt(list.length || 1))));
}

/** Functions that only read: their other arguments, and their result for the live items and the capacity. */
const READERS = {
  "view setView mapKeys": [[], (list) => list],
  "remaining setRemaining": [[], (list, capacity) => capacity - list.length],
  "isFull setIsFull": [[], (list, capacity) => list.length === capacity],
  "first dequeFront": [[], (list) => list[0] ?? null],
  "last dequeBack": [[], (list) => list.at(-1) ?? null],
  "pop dequePopBack": [[], (list) => Math.max(list.length - 1, 0)],
  "clear setClear": [[], () => 0],
  "truncate setTruncate": [[index], (list, _, limit) => truncate(list, limit)],
  "contains setContains mapContains": [[item], (list, _, value) => list.includes(value)],
  count: [[item], (list, _, value) => list.filter((other) => other === value).length],
  mapIndex: [[item], (list, _, value) => indexOrLength(list, value)],
};

/** Functions that return the new length: their other arguments, and what they do to the live items if that fits. */
const EDITORS = {
  "push dequePushBack": [[item], (list, value) => list.push(value)],
  dequePushFront: [[item], (list, value) => list.unshift(value)],
  dequePopFront: [[], (list) => list.shift()],
  append: [[fc.array(item, { maxLength: 3 })], (list, values) => list.push(...values)],
  insertAt: [[index, item], (list, at, value) => at <= list.length && list.splice(at, 0, value)],
  "insertUnique setInsert": [[item], (list, value) => list.includes(value) || list.push(value)],
  removeAt: [[index], (list, at) => list.splice(Number(at), 1)],
  removeSwap: [[index], removeSwap],
  "removeValue setRemove": [[item], (list, value) => removeSwap(list, indexOrLength(list, value))],
  moveToFront: [[index], (list, at) => list.unshift(...list.splice(Number(at), 1))],
};

/** Functions that return whether they could act. A model refuses by giving false. */
const REARRANGERS = {
  replaceAt: [[index, item], (list, at, value) => at < list.length && list.splice(at, 1, value)],
  swapAt: [
    [index, index],
    (list, a, b) => a < list.length && b < list.length && Object.assign(list, { [a]: list[b], [b]: list[a] }),
  ],
  fill: [[item], (list, value) => list.fill(value)],
  reverse: [[], (list) => list.reverse()],
  rotateLeft: [[index], rotate],
  rotateRight: [[index], (list, amount) => rotate(list.reverse(), amount) ?? list.reverse()],
};

const rows = (table) =>
  Object.entries(table).flatMap(([names, [others, model]]) =>
    names.split(" ").map((name) => ({ name, model, cases: sample(fc.tuple(storage, index, ...others), 100) })),
  );

function putEntry({ keys, values, capacity }, key, value): boolean {
  const at = indexOrLength(keys, key);
  if (at === capacity) return false;
  keys[at] = key;
  values[at] = value;
  return true;
}

function removeEntry({ keys, values }, key): boolean {
  const at = indexOrLength(keys, key);
  return removeSwap(keys, at) && removeSwap(values, at);
}

function mapOf(keys, values, length) {
  const capacity = Math.min(keys.length, values.length);
  const count = Math.min(capacity, Number(length));
  return { keys: live(keys, count), values: live(values, count), capacity };
}

testModule("collections", (collections, probes) => {
  test.each(rows(READERS))("$name reads only the live items", ({ name, model, cases }) => {
    expectSame(collections[name], (items, length, ...rest) => model(live(items, length), items.length, ...rest), cases);
  });

  test.each(rows(EDITORS))("$name changes nothing unless all of it fits", ({ name, model, cases }) => {
    const edit = (items, length, ...rest) => {
      const list = live(items, length);
      model(list, ...rest);
      if (length > items.length || list.length > items.length) return length;
      Object.assign(items, list);
      return list.length;
    };
    expectSame(collections[name], edit, cases);
  });

  test.each(rows(REARRANGERS))("$name refuses a length beyond the storage", ({ name, model, cases }) => {
    const rearrange = (items, length, ...rest) => {
      const list = live(items, length);
      if (length > items.length || model(list, ...rest) === false) return false;
      Object.assign(items, list);
      return true;
    };
    expectSame(collections[name], rearrange, cases);
  });

  describe("a map in two spans has the capacity of the shorter", () => {
    const value = item.map(BigInt);
    const casesWith = (...others) => sample(fc.tuple(storage, fc.array(value, { maxLength: 5 }), index, ...others));

    test.each([
      ["mapValues", [], (map) => map.values],
      ["mapGet", [item], (map, key) => map.values[map.keys.indexOf(key)] ?? null],
      ["mapRemaining", [], (map) => map.capacity - map.keys.length],
      ["mapIsFull", [], (map) => map.capacity === map.keys.length],
      ["mapTruncate", [index], (map, limit) => truncate(map.keys, limit)],
      ["mapClear", [], () => 0],
    ])("%s", (name, others, model) => {
      const read = (keys, values, length, ...rest) => model(mapOf(keys, values, length), ...rest);
      expectSame(collections[name], read, casesWith(...others));
    });

    test.each([
      ["mapPut", [item, value], putEntry],
      ["mapRemove", [item], removeEntry],
    ])("%s", (name, others, model) => {
      const edit = (keys, values, length, ...rest) => {
        const map = mapOf(keys, values, length);
        if (length > map.capacity) return length;
        model(map, ...rest);
        Object.assign(keys, map.keys);
        Object.assign(values, map.values);
        return map.keys.length;
      };
      expectSame(collections[name], edit, casesWith(...others));
    });
  });

  describe("the Fixed types follow a model through random steps", () => {
    const steps = fc.array(fc.tuple(fc.constantFrom(0, 0, 0, 1, 1, 1, 2, 2, 3, 3, 4, 5), item), { minLength: 15 });
    const runs = sample(fc.record({ items: storage, values: storage, head: index, length: index, steps }), 60);
    const entries = () => Array(600).fill(0);
    const sizes = (list, capacity) => [list.length, capacity - list.length, list.length === capacity];

    /** What a probe logs. Operations 4 and 5 truncate and clear the lists. */
    const logOf = (steps, lists, operations, state) =>
      steps.flatMap(([operation, operand], step) => {
        const limit = operation === 4 ? operand : 0;
        const result = operations[operation]?.(operand, step) ?? lists.map((list) => truncate(list, limit))[0];
        return [result, ...state(operand)].map(Number);
      });

    const dequeLog = (list, capacity, steps) => {
      const operations = [
        (value) => list.length < capacity && list.unshift(value) > 0,
        (value) => list.length < capacity && list.push(value) > 0,
        () => list.shift() ?? -1,
        () => list.pop() ?? -1,
      ];
      return logOf(steps, [list], operations, () => [
        ...sizes(list, capacity),
        list[0] ?? -1,
        list.at(-1) ?? -1,
        ...list,
      ]);
    };

    test("FixedDeque", () => {
      for (const { items, length, steps } of runs) {
        const expected = dequeLog(live(items, length), items.length, steps);
        expect(probes.runDeque([...items], length, steps.flat(), entries())).toEqual(expected);
      }
    });

    test("FixedRingBuffer", () => {
      for (const { items, head, length, steps } of runs) {
        const fromHead = [...items];
        rotate(fromHead, head < items.length ? head : 0);
        const expected = dequeLog(live(fromHead, length), items.length, steps);
        expect(probes.runRing([...items], head, length, steps.flat(), entries())).toEqual(expected);
      }
    });

    test("FixedSet", () => {
      for (const { items, length, steps } of runs) {
        const list = live(items, length);
        const insert = (value) => list.length < items.length && !list.includes(value) && list.push(value) > 0;
        const remove = (value) => removeSwap(list, indexOrLength(list, value));
        const operations = [insert, insert, remove, (value) => list.includes(value)];
        const expected = logOf(steps, [list], operations, () => [...sizes(list, items.length), ...list]);
        expect(probes.runSet([...items], length, steps.flat(), entries())).toEqual(expected);
      }
    });

    test("FixedMap", () => {
      for (const run of runs) {
        const map = mapOf(run.items, run.values, run.length);
        const { keys, values } = map;
        const put = (key, step) => putEntry(map, key, step);
        const operations = [put, put, (key) => removeEntry(map, key), (key) => keys.includes(key)];
        const entry = (key) => [indexOrLength(keys, key), values[keys.indexOf(key)] ?? -1];
        const state = (key) => [...sizes(keys, map.capacity), ...entry(key), ...keys, ...values];
        const expected = logOf(run.steps, [keys, values], operations, state);
        expect(probes.runMap([...run.items], [...run.values], run.length, run.steps.flat(), entries())).toEqual(
          expected,
        );
      }
    });
  });
});
