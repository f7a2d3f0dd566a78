import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { ascending, I32, offsets, U32, USIZE } from "../support/std/values.ts";
import { expectSame, sample, testModule } from "../support/std.ts";

const orLength = (items, index) => (index < 0 ? items.length : index);
const slice = (items, start, count) => items.slice(Number(start), Number(start) + Number(count));
const windowCount = (items, size) => (size > 0 ? Math.max(0, items.length + 1 - Number(size)) : 0);
const same = (left, right) => left.join() === right.join();

function compare(left, right) {
  const at = left.findIndex((item, index) => item !== right[index]);
  return at >= 0 && at < right.length ? ascending(left[at], right[at]) : ascending(left.length, right.length);
}

/** Functions of a span and up to two numbers. */
const VIEWS = {
  len: (items) => items.length,
  isEmpty: (items) => items.length === 0,
  get: (items, index) => items[index] ?? null,
  prefix: (items, count) => slice(items, 0, count),
  dropPrefix: (items, count) => items.slice(Number(count)),
  remaining: (items, cursor) => items.slice(Number(cursor)),
  suffix: (items, count) => items.filter((_, at) => items.length - at <= count),
  dropSuffix: (items, count) => items.filter((_, at) => items.length - at > count),
  slice,
  cursorChunk: slice,
  chunkCount: (items, size) => (size > 0 ? Math.ceil(items.length / Number(size)) : 0),
  chunk: (items, index, size) => slice(items, Number(index) * Number(size), size),
  windowCount,
  window: (items, index, size) => (index < windowCount(items, size) ? slice(items, index, size) : []),
  advance: (items, cursor, count) => Math.min(items.length, Number(cursor) + Number(count)),
  cursorDone: (items, cursor) => cursor >= items.length,
};

function swapRemove(list, index) {
  if (index < 0 || index >= list.length) return false;
  list.copyWithin(index, -1).pop();
  return true;
}

const CAPACITY = 4;
const push = (list, _, value) => list.length < CAPACITY && list.push(value) > 0;

/** In the order of `vecStep` in mem.0. */
const VEC_STEPS = [
  push,
  push,
  push,
  (list, _, value) => !list.includes(value) && push(list, 0, value),
  (list) => list.pop() !== undefined,
  (list, index, value) => index < list.length && list.splice(index, 1, value).length > 0,
  swapRemove,
  (list, _, value) => swapRemove(list, list.indexOf(value)),
  (list, index) => list.splice(index) && list.length,
  (list) => list.splice(0) && 0,
  (list, index) => list[index] ?? 255,
  (list, _, value) => orLength(list, list.indexOf(value)),
  (list, _, value) => list.includes(value),
  (list) => list.length,
  () => CAPACITY,
  (list) => CAPACITY - list.length,
  (list) => list.length === 0,
  (list) => list.length === CAPACITY,
];

/** Two spans that agree for a while, so that their difference falls anywhere in a word or a vector. */
const alike = (values) => {
  const tail = fc.array(values, { maxLength: 2 });
  return sample(fc.tuple(fc.array(values, { maxLength: 70, size: "max" }), tail, tail), 100).map(([head, a, b]) => [
    [...head, ...a],
    [...head, ...b],
  ]);
};

testModule("mem", (mem, probes) => {
  test.each(Object.entries(VIEWS))("%s", (name, model) => {
    const cases = sample(fc.tuple(fc.array(I32.values, { maxLength: 6 }), offsets(7), offsets(7)), 100);
    expectSame(
      mem[name],
      model,
      cases.map((args) => args.slice(0, model.length)),
    );
  });

  test("searches and splits at the first delimiter", () => {
    const cases = sample(fc.tuple(fc.array(fc.nat(4)), fc.nat(5)), 100);
    const at = (items, item) => orLength(items, items.indexOf(item));
    expectSame(mem.contains, (items, item) => items.includes(item), cases);
    expectSame(mem.splitBefore, (items, item) => items.slice(0, at(items, item)), cases);
    expectSame(mem.splitAfter, (items, item) => items.slice(at(items, item) + 1), cases);
  });

  describe("comparisons", () => {
    test.each([I32, U32, USIZE])("of $name are in dictionary order", ({ name, values }) => {
      expectSame(mem[`compare${name}`], compare, alike(values));
    });

    test("of bytes agree with Buffer", () => {
      const cases = alike(fc.constantFrom(0, 1, 127, 128, 255)).map((pair) => pair.map((bytes) => Buffer.from(bytes)));
      expectSame(mem.compareBytes, Buffer.compare, cases);
      expectSame(mem.compareU8, Buffer.compare, cases);
      expectSame(mem.eql, same, cases);
      expectSame(mem.span, (text) => text, [[""], ["caf\xe9"]]);
    });

    test("for equal items", () => {
      const cases = alike(fc.nat(1));
      expectSame(mem.eqlBytes, same, cases);
      expectSame(mem.startsWith, (items, start) => same(items.slice(0, start.length), start), cases);
      const reversed = cases.map((pair) => pair.map((items) => items.toReversed()));
      expectSame(mem.endsWith, (items, end) => same(VIEWS.suffix(items, end.length), end), reversed);
    });

    test("of floats go by value, not by bits", () => {
      expect([probes.floatsEqual([0], [-0]), probes.floatsEqual([NaN], [NaN])]).toEqual([true, false]);
    });
  });

  describe("copies and fills", () => {
    const lengths = [...Array(70).keys(), 127, 129, 255, 1025, 2051];
    const counting = (length) => Array.from({ length }, (_, at) => at % 251);

    test("a copy stops at the end of the shorter span", () => {
      const copy = (target, source) =>
        VIEWS.prefix([...source], target.length).map((item, at) => (target[at] = item)).length;
      const cases = lengths.flatMap((length) => [40, length].map((room) => [Array(room).fill(9), counting(length)]));
      expectSame(mem.copyItems, copy, cases);
      expectSame(
        mem.copy,
        copy,
        cases.map((pair) => pair.map((items) => Buffer.from(items))),
      );
    });

    test("a copy may overlap its source in either direction", () => {
      const cases = sample(fc.tuple(fc.nat(40), fc.nat(40), fc.constantFrom(...lengths)), 150);
      expectSame(
        probes.copyWithin,
        (bytes, to, from, end) => bytes.copy(bytes, to, from, end),
        cases.map(([to, from, length]) => [Buffer.from(counting(length + 40)), to, from, from + length]),
      );
    });

    test("a fill reaches every item", () => {
      const fill = (target, value) => target.fill(value).length;
      for (const length of lengths) {
        expectSame(mem.fill, fill, [[Buffer.alloc(length), 200]]);
        expectSame(mem.fillItems, fill, [[counting(length), -7]]);
      }
    });
  });

  test("a Vec behaves as an array with a capacity", () => {
    const step = fc.tuple(fc.nat(VEC_STEPS.length - 1), fc.nat(CAPACITY), fc.nat(5));
    for (const steps of sample(fc.array(step, { minLength: 40 }), 60)) {
      const [list, answers] = [[], steps.map(() => 0)];
      const bytes = probes.vecSteps(CAPACITY, Buffer.from(steps.flat()), answers);
      expect(answers).toEqual(steps.map(([kind, index, value]) => Number(VEC_STEPS[kind](list, index, value))));
      expect(bytes).toBe(String.fromCharCode(...list));
    }
  });

  describe("allocators", () => {
    test("an arena hands out its buffer from the front, until it is reset", () => {
      const sizes = [2, 5, USIZE.max, 4, 0, 1, 99, 1];
      const [storage, granted] = [Buffer.alloc(6), sizes.map(() => false)];
      expect(probes.arenaBlocks(storage, sizes, granted)).toBe(6);
      expect(granted).toEqual([true, false, false, true, true, false, false, true]);
      expect([...storage]).toEqual([7, 0, 3, 3, 3, 3]);
    });

    test("the null allocator grants nothing", () => {
      expect([0, 1].map((size) => probes.nullAllocGrants(size))).toEqual([false, false]);
    });

    test("items come filled, and a size that no system has, or that would wrap around, is null", () => {
      expect(probes.pageItems(3, -5n)).toEqual([-5n, -5n, -5n]);
      expect(probes.pageItems(0, 1n)).toEqual([]);
      for (const count of [1n << 58n, (1n << 61n) - 1n, (1n << 61n) + 1n]) {
        expect(probes.pageItems(count, 0n)).toBeNull();
      }
      expect(probes.heapBuffersAreApart([USIZE.max])).toBeNull();
    });

    test("heap buffers of every size class are zeroed and apart, also when they are reused", () => {
      const size = fc.tuple(fc.nat(16), fc.integer({ min: 4, max: 7 }), fc.constantFrom(-1, 0, 1));
      for (const sizes of sample(fc.array(size, { minLength: 30 }), 30)) {
        expect(probes.heapBuffersAreApart([0, ...sizes.map(([bits, by, off]) => (by << bits) + off)])).toBe(true);
      }
    });
  });
});
