import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { ascending, descending, I32, U32, USIZE } from "../support/std/values.ts";
import { expectSame, sample, testModule } from "../support/std.ts";

const orLength = (items, index) => (index < 0 ? items.length : index);

testModule("search", (search) => {
  test("a linear search gives the length for an absent item", () => {
    const cases = sample(fc.tuple(fc.array(fc.nat(4)), fc.nat(5)), 100);
    expectSame(search.indexOf, (items, needle) => orLength(items, items.indexOf(needle)), cases);
    expectSame(search.lastIndexOf, (items, needle) => orLength(items, items.lastIndexOf(needle)), cases);
  });

  describe.each([I32, U32, USIZE])("$name", ({ name, values }) => {
    // Drawn from a few values, so that needles are often present, and often repeated.
    const fromPool = (pool) =>
      fc.tuple(fc.array(fc.constantFrom(...pool), { maxLength: 20 }), fc.constantFrom(...pool));
    const unsorted = [[[], 1], ...sample(fc.array(values, { minLength: 2 }).chain(fromPool), 60)];

    test.each([
      ["min", ascending],
      ["max", descending],
    ])("%s and its first index", (extreme, order) => {
      const cases = unsorted.map(([items]) => [items]);
      const best = (items) => items.toSorted(order)[0] ?? null;
      expectSame(search[extreme + name], best, cases);
      expectSame(search[`${extreme}Index${name}`], (items) => orLength(items, items.indexOf(best(items))), cases);
    });

    test.each([
      [name, ascending],
      [`Desc${name}`, descending],
    ])("binary search, as %s", (suffix, order) => {
      const cases = unsorted.map(([items, needle]) => [items.toSorted(order), needle]);
      const preceding = (items, needle) => items.filter((item) => order(item, needle) < 0);
      const equal = (items, needle) => items.filter((item) => item === needle);
      const models = {
        binary: (items, needle) => orLength(items, items.indexOf(needle)),
        containsSorted: (items, needle) => items.includes(needle),
        countSorted: (...args) => equal(...args).length,
        equalRange: equal,
        lowerBound: (...args) => preceding(...args).length,
        upperBound: (...args) => preceding(...args).length + equal(...args).length,
        partitionPoint: (...args) => preceding(...args).length,
      };
      for (const [family, model] of Object.entries(models)) expectSame(search[family + suffix], model, cases);
    });

    test("items in the wrong order do not trap", () => {
      for (const [items, needle] of unsorted) {
        expect(search[`countSorted${name}`](items, needle)).toBeLessThanOrEqual(items.length);
      }
    });
  });

  test("a partition point needs no order within its halves", () => {
    expect(search.partitionPointI32([3, -1, 2, 9, 5, 7], 5)).toBe(3);
    expect(search.partitionPointDescI32([7, 9, 6, 1, 5, 2], 5)).toBe(3);
  });
});
