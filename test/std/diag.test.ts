import fc from "fast-check";
import { test } from "vitest";
import { offsets, textOf, USIZE } from "../support/std/values.ts";
import { expectExactFit, expectSame, sample, testModule } from "../support/std.ts";

const text = textOf(["a", "\xc3\xa9", "\n", "\r\n", "\r"]);

function place(source: string, offset) {
  const before = source.slice(0, Number(offset)).split("\n");
  const lineStart = Math.min(Number(offset), source.length) - before.at(-1).length;
  const lineText = source.split(/\r?\n/)[before.length - 1];
  return {
    line: before.length,
    column: before.at(-1).length + 1,
    lineStart,
    lineEnd: lineStart + lineText.length,
    lineText,
  };
}

testModule("diag", (diag) => {
  test.each(["line", "column", "lineStart", "lineEnd", "lineText"])("%s", (name) => {
    expectSame(diag[name], (source, offset) => place(source, offset)[name], sample(fc.tuple(text, offsets(9))));
  });

  test("a range is cut to the text", () => {
    const cases = sample(fc.tuple(text, offsets(9), offsets(9)), 100);
    const slice = (source, start, end) => source.slice(Number(start), Number(end));
    expectSame(diag.rangeText, slice, cases);
    expectSame(diag.rangeLen, (...args) => slice(...args).length, cases);
  });

  test("writes a location", () => {
    expectExactFit((size) => diag.formatLocation(size, "a.0", 120, USIZE.max), "a.0:120:18446744073709551615");
    expectExactFit((size) => diag.formatOffsetLocation(size, "a.0", "one\ntwo", 6), "a.0:2:3");
  });
});
