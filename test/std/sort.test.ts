import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { ascending, descending, I32, offsets, U32, USIZE } from "../support/std/values.ts";
import { expectSame, sample, testModule } from "../support/std.ts";

/** Inputs on which some quicksort is quadratic: the item at `at` of `length`. */
const PATTERNS = {
  ascending: (at) => at,
  descending: (at, length) => length - at,
  "all equal but one": (at, length) => Number(at === length >> 1),
  "two values": (at) => at % 2,
  "organ pipe": (at, length) => Math.min(at, length - at),
  sawtooth: (at) => at % 97,
  "least last": (at, length) => (at + 1) % length,
  "median-of-three killer": (at, length) => (at >= length / 2 ? 2 * at - length : at + (at % 2) * (length / 2)),
};

/**
 * After McIlroy's adversary: follows the splits of `std/sort/algorithm.0`, and makes each item that is looked at for a
 * pivot the least of those left. Every split is then lopsided, and the sort must fall back on heapsort.
 */
function adversary(length: number): number[] {
  const items = Array.from({ length }, (_, at) => ({ value: length + ((at * 7919) % length) }));
  let [rest, next] = [[...items], 0];
  while (rest.length >= length / 2) {
    const third = Math.floor(rest.length / 3);
    const medians = [third, third, rest.length - 2 * third].map((size, part) => {
      const looked = [1, 3, 5].map((sixths) => rest[part * third + sixths * Math.floor(size / 6)]);
      for (const item of looked) if (item.value >= length) item.value = next++;
      return looked.map(({ value }) => value).sort(ascending)[1];
    });
    const pivot = medians.sort(ascending)[1];
    let moved = 0;
    for (let at = 0; at < rest.length; at++) {
      [rest[at], rest[moved]] = [rest[moved], rest[at]];
      if (rest[moved].value < pivot) moved++;
    }
    rest = rest.slice(moved);
  }
  return items.map(({ value }) => value);
}

const rotated = (items, amount) => {
  const cut = Number(BigInt(amount) % BigInt(items.length || 1));
  return [...items.slice(cut), ...items.slice(0, cut)];
};

/** A model of a function that replaces the items and returns nothing. */
const inPlace =
  (rearrange) =>
  (items, ...rest) =>
    void Object.assign(items, rearrange(items, ...rest));

testModule("sort", (sort) => {
  describe.each([I32, U32, USIZE])("$name", ({ name, values }) => {
    const lists = [
      [],
      ...sample(fc.array(values, { maxLength: 4 }), 12),
      ...sample(fc.array(values, { minLength: 15, maxLength: 200, size: "max" }), 8),
    ];
    const withIndexes = sample(fc.tuple(fc.array(values, { maxLength: 5 }), offsets(6), offsets(6)), 50);

    describe.each([
      [name, ascending],
      [`Desc${name}`, descending],
    ])("%s", (suffix, order) => {
      const sorted = lists.map((items) => items.toSorted(order));
      const inOrder = (items) => items.every((item, at) => at === 0 || order(items[at - 1], item) <= 0);

      test.each(["insertion", "stable", "unstable"])("%s sorts", (family) => {
        expectSame(
          sort[family + suffix],
          inPlace((items) => items.sort(order)),
          lists.map((items) => [items]),
        );
      });

      test("isSorted", () => {
        expectSame(
          sort[`isSorted${suffix}`],
          inOrder,
          [...lists, ...sorted].map((items) => [items]),
        );
      });

      test("partition keeps the order of the front, and loses no item", () => {
        lists.forEach((list, number) => {
          const pivot = list[0] ?? 1;
          const front = list.filter((item) => order(item, pivot) < 0);
          const items = [...list];
          expect(sort[`isPartitioned${suffix}`](items, pivot)).toBe(front.length === 0);
          expect(sort[`partition${suffix}`](items, pivot)).toBe(front.length);
          expect(sort[`isPartitioned${suffix}`](items, pivot)).toBe(true);
          expect(items.slice(0, front.length)).toEqual(front);
          expect(items.sort(order)).toEqual(sorted[number]);
        });
      });

      test("selectNth splits the items at the one that belongs there", () => {
        lists.forEach((list, number) => {
          for (const index of [0, list.length >> 1, Math.max(list.length - 1, 0), list.length]) {
            const items = [...list];
            expect(sort[`selectNth${suffix}`](items, index)).toBe(index < list.length);
            if (index === list.length) expect(items).toEqual(list);
            else {
              const halves = [items.slice(0, index).sort(order), [items[index]], items.slice(index + 1).sort(order)];
              expect(halves.flat()).toEqual(sorted[number]);
            }
          }
        });
      });

      test("a merge stops when its output is full", () => {
        const merge = (out, left, right) => {
          const merged = [...left, ...right].sort(order).slice(0, out.length);
          Object.assign(out, merged);
          return merged.length;
        };
        const short = fc.array(values, { maxLength: 5 }).map((items) => items.sort(order));
        const out = fc.nat(12).map((length) => Array(length).fill(7));
        expectSame(sort[`mergeSorted${suffix}`], merge, sample(fc.tuple(out, short, short), 50));
      });
    });

    test("dedupeSorted", () => {
      for (const list of lists) {
        const items = list.toSorted(ascending);
        const unique = [...new Set(items)];
        expect(items.slice(0, sort[`dedupeSorted${name}`](items))).toEqual(unique);
      }
    });

    test("reverse, rotate and swap", () => {
      const amounts = withIndexes.map(([items, amount]) => [items, amount]);
      expectSame(
        sort[`reverse${name}`],
        inPlace((items) => items.reverse()),
        lists.map((items) => [items]),
      );
      expectSame(sort[`rotateLeft${name}`], inPlace(rotated), amounts);
      expectSame(
        sort[`rotateRight${name}`],
        inPlace((items, by) => rotated(items.toReversed(), by).reverse()),
        amounts,
      );
      const swap = (items, a, b) => {
        if (a >= items.length || b >= items.length) return false;
        [items[a], items[b]] = [items[b], items[a]];
        return true;
      };
      expectSame(sort[`swap${name}`], swap, withIndexes);
    });
  });

  test.each(Object.entries(PATTERNS))("sorts a long input: %s", (_, pattern) => {
    const items = Array.from({ length: 3000 }, (_, at) => pattern(at, 3000));
    const expected = items.toSorted(ascending);
    sort.unstableI32(items);
    expect(items.join()).toBe(expected.join());
  });

  test("sorts an input that is made to defeat its pivots", () => {
    const items = adversary(1000);
    const expected = items.toSorted(ascending);
    sort.unstableI32(items);
    expect(items.join()).toBe(expected.join());
  });
});
