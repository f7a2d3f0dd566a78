import fc from "fast-check";
import { expect, test } from "vitest";
import { textOf, USIZE } from "../support/std/values.ts";
import { expectExactFit, expectSame, sample, testModule } from "../support/std.ts";

testModule("testing", (testing) => {
  test("compares scalars", () => {
    expect([true, false].map((value) => testing.isTrue(value))).toEqual([true, false]);
    expect([true, false].map((value) => testing.isFalse(value))).toEqual([false, true]);
    const differing = { Bool: [true, false], I32: [-1, 1], U32: [2 ** 31, 0], Usize: [2 ** 32, 0] };
    for (const [type, [a, b]] of Object.entries(differing)) {
      expectSame(testing[`equal${type}`], Object.is, [
        [a, a],
        [a, b],
        [b, a],
        [b, b],
      ]);
    }
  });

  test.each(
    Object.entries({
      equalBytes: (a, b) => a === b,
      notEqualBytes: (a, b) => a !== b,
      containsBytes: (a, b) => a.includes(b),
      startsWith: (a, b) => a.startsWith(b),
      endsWith: (a, b) => a.endsWith(b),
      diffIndexBytes: (a, b) => (a === b ? null : [...a, "end"].findIndex((byte, at) => byte !== b[at])),
    }),
  )("%s", (name, model) => {
    expectSame(testing[name], model, sample(fc.tuple(textOf(["a", "\0"], 3), textOf(["a", "\0"], 3)), 100));
  });

  test("compares JSON values as they are written", () => {
    const json = '{"count": 10, "user": {"name": "zero"}}';
    const counts = ["10", "1", "10.0", ""];
    expect(counts.filter((text) => testing.jsonFieldEquals(json, "count", text))).toEqual(["10"]);
    expect(['"zero"', "zero"].filter((text) => testing.jsonPathEquals(json, "user.name", text))).toEqual(['"zero"']);
    expect(testing.jsonFieldEquals(json, "name", '"zero"')).toBe(false);
    expect(testing.jsonPathEquals(json, "user.age", "")).toBe(false);
  });

  test("names a case", () => {
    expectExactFit((size) => testing.caseName(size, "suite", 0), "suite[0]");
    expectExactFit((size) => testing.caseName(size, "", USIZE.max), "[18446744073709551615]");
  });
});
