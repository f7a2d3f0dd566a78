import { expect, test } from "vitest";
import { testModule } from "../support/std.ts";

const room = (length: number) => Array(length).fill(0);

testModule("rand", (rand, probes) => {
  test.each([0, 7, 2 ** 32 - 1])("seed %i gives the documented sequence", (seed) => {
    let state = seed;
    const expected = room(50).map(() => {
      state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
      return state;
    });
    expect(probes.numbers(seed, room(50))).toEqual(expected);
    expect(probes.bits(seed, room(50))).toEqual(expected.map((number) => number >= 2 ** 31));
  });

  test("an empty range has no number", () => {
    expect(probes.below(1, 0, room(1))).toBeNull();
    expect(probes.within(1, 4, 4, room(1))).toBeNull();
    expect(probes.within(1, 5, 4, room(1))).toBeNull();
  });

  test("every number of a range is drawn, and no other", () => {
    expect(new Set(probes.below(1, 1, room(20)))).toEqual(new Set([0]));
    expect(new Set(probes.within(1, 40, 44, room(100)))).toEqual(new Set([40, 41, 42, 43]));
    expect(new Set(probes.within(1, 2 ** 32 - 3, 2 ** 32 - 1, room(50)))).toEqual(new Set([2 ** 32 - 3, 2 ** 32 - 2]));
  });

  test("a large bound favours no numbers", () => {
    // Without rejection, a remainder favours the lowest third, and a product the multiples of 3: each would get half.
    const draws = probes.below(1, 3 * 2 ** 30, room(6000));
    expect(draws.filter((number) => number < 2 ** 30).length / 6000).toBeCloseTo(1 / 3, 1);
    expect(draws.filter((number) => number % 3 === 0).length / 6000).toBeCloseTo(1 / 3, 1);
  });

  test("a small bound does not show the short period of the low bits", () => {
    expect(probes.below(1, 2, room(40)).join("")).toMatch(/00|11/);
  });

  test("entropy differs from call to call", () => {
    for (const draw of [rand.entropyU32, probes.firstFromEntropy, () => rand.entropyHex32(8)]) {
      expect(new Set(room(8).map(() => draw())).size).toBeGreaterThan(6);
    }
  });

  test("an identifier always has eight digits", () => {
    for (const _ of room(100)) expect(rand.entropyHex32(12)).toMatch(/^[0-9a-f]{8}$/);
    expect(rand.entropyHex32(7)).toBeNull();
  });
});
