import { posix } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { textOf, USIZE } from "../support/std/values.ts";
import { expectExactFit, expectSame, sample, testModule } from "../support/std.ts";

const anyPath = textOf(["/", "/", "/", ".", "..", "a", "bcd", ".txt"]);
const paths = ["", "/", "//", ".", "..", "...", "a.", ".a", ".a.b", ...sample(anyPath, 300)];
const cases = paths.map((path) => [path]);

const components = (path: string) => path.split("/").filter(Boolean);

/** Node keeps some final separators. */
const trimmed = (path: string) => path.replace(/(?<=.)\/+$/, "");

testModule("path", (path, probes) => {
  test("takes paths apart as path.posix does", () => {
    const extension = (text) => posix.extname(posix.basename(text));
    expectSame(path.isAbs, posix.isAbsolute, cases);
    expectSame(path.basename, posix.basename, cases);
    expectSame(path.splitBase, posix.basename, cases);
    expectSame(path.dirname, (text) => trimmed(posix.dirname(text)), cases);
    expectSame(path.extension, (text) => extension(text).slice(1), cases);
    expectSame(path.stem, (text) => posix.basename(text).slice(0, -extension(text).length || undefined), cases);
  });

  test("splitDir is empty where there is no directory part", () => {
    expect(["a", "a/", "", "./a", "/a", "a//b/"].map((text) => path.splitDir(text))).toEqual([
      "",
      "",
      "",
      ".",
      "/",
      "a",
    ]);
  });

  test("counts and finds components", () => {
    expectSame(path.componentCount, (text) => components(text).length, cases);
    const indexed = paths.map((text, number) => [text, [0, 1, 2, USIZE.max][number % 4]]);
    expectSame(path.component, (text, index) => components(text)[index] ?? null, indexed);
  });

  test("normalizes as path.posix does, in a buffer of just the result's size", () => {
    for (const text of paths) {
      const expected = trimmed(posix.normalize(text));
      expect(path.normalize(expected.length, text), text).toBe(expected);
      expect(path.normalize(expected.length - 1, text), text).toBeNull();
      expect(probes.normalizeInPlace(`${text} `, text.length), text).toBe(expected);
    }
  });

  test.each([
    ["a", "b", "a/b"],
    ["a//", "//b/", "a/b/"],
    ["/", "b", "/b"],
    ["", "/b", "/b"],
    ["a/", "", "a/"],
    ["", "", ""],
    ["a/..", "./b", "a/.././b"],
  ])("joins %j and %j", (left, right, joined) => {
    expectExactFit((size) => path.join(size, left, right), joined);
  });

  test("a joined path means what that of path.posix means, and either part may lie in the buffer", () => {
    for (const [left, right] of sample(fc.tuple(anyPath, anyPath), 100)) {
      const joined = path.join(99, left, right);
      expect(posix.normalize(joined)).toBe(posix.join(left, right));
      expect(probes.joinAfter(left.padEnd(99), left.length, right)).toBe(joined);
      expect(probes.joinBefore(right.padEnd(99), right.length, left)).toBe(joined);
    }
  });

  test("abs joins only a relative target", () => {
    expectExactFit((size) => path.abs(size, "/base", "a/b"), "/base/a/b");
    expectExactFit((size) => path.abs(size, "/base", "/a"), "/a");
  });

  test.each([
    ["src", "src/a/b", "a/b"],
    ["src/", "src//a", "a"],
    ["src", "src", "."],
    ["/", "/a", "a"],
    ["", "a", "a"],
    ["src", "srcs/a", "srcs/a"],
    ["src/a", "src", "src"],
    ["src", "/src/a", "/src/a"],
  ])("from %j, %j is %j", (base, target, relative) => {
    expectExactFit((size) => path.relative(size, base, target), relative);
  });

  test("the native functions take a backslash as part of a name, as path.posix does", () => {
    const names = sample(textOf(["/", "\\", "\\", ".", "..", "a", ".txt"]), 200).map((text) => [text]);
    const extension = (text) => posix.extname(posix.basename(text));
    expectSame(path.basenameNative, posix.basename, names);
    expectSame(path.dirnameNative, (text) => trimmed(posix.dirname(text).replace(/\/+$/, "/")), names);
    expectSame(path.extensionNative, (text) => extension(text).slice(1), names);
    expectSame(path.stemNative, (text) => posix.basename(text).slice(0, -extension(text).length || undefined), names);
    expectSame(
      (text) => path.normalizeNative(99, text),
      (text) => trimmed(posix.normalize(text)),
      names,
    );
    expectExactFit((size) => path.joinNative(size, "a\\/", "/\\b"), "a\\/\\b");
    expectExactFit((size) => path.relativeNative(size, "a", "a/\\b"), "\\b");
  });

  test("a backslash separates too", () => {
    expect([path.basename("a\\b.c"), path.dirname("a\\b"), path.isAbs("\\a")]).toEqual(["b.c", "a", true]);
    expect([path.normalize(9, "a\\.\\b\\..\\c"), path.join(9, "a\\", "\\b")]).toEqual(["a/c", "a/b"]);
  });
});
