import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { check } from "../../src/index.ts";
import { execute, folderWith, ROOT, zero } from "../support/cli.ts";
import { textOf } from "../support/std/values.ts";
import { buildProgram, sample } from "../support/std.ts";

const PACKAGE = join(ROOT, "examples/wordfreq");

describe("examples/wordfreq", () => {
  const wordfreq = buildProgram(PACKAGE);

  test("has no warning, and passes its own tests", async () => {
    expect(await check({ input: PACKAGE })).toMatchObject({ diagnostics: [], warnings: [] });
    expect(zero(["test", PACKAGE], { cwd: ROOT })).toMatchObject({ status: 0, stderr: "" });
  });

  test("counts the files of a tree", () => {
    expect(execute(wordfreq, ["--top", "3", "fixtures/tree"], { cwd: PACKAGE })).toMatchObject({
      status: 0,
      stdout: "       4  17.39%  the\n       3  13.04%  42\n       3  13.04%  fox\n23 words, 14 distinct, 4 files\n",
    });
  });

  test("does not loop over a link to its own folder, and follows links to files and those that it is given", () => {
    const cwd = folderWith({ "tree/\\a.txt": "one two", "tree/in/b.txt": "two" });
    for (const [path, target] of [
      ["tree/loop", "."],
      ["tree/in/up", ".."],
      ["tree/c.txt", "in/b.txt"],
      ["given", "tree"],
    ])
      symlinkSync(target, join(cwd, path));
    for (const path of ["tree", "given"]) {
      expect(execute(wordfreq, ["--top", "1", "--ext", "txt", path], { cwd })).toMatchObject({
        status: 0,
        stdout: "       3  75.00%  two\n4 words, 2 distinct, 3 files\n",
        stderr: "",
      });
    }
  });

  test("names a path that is missing, and counts the rest", () => {
    expect(execute(wordfreq, ["missing", "-"], { cwd: PACKAGE, input: "" })).toMatchObject({
      status: 1,
      stdout: "0 words, 0 distinct, 1 files\n",
      stderr: "wordfreq: no such file or directory: missing\n",
    });
  });

  test("ranks by count and then by word, as a Map and a sort do", () => {
    const input = sample(textOf(["a", "B", "c", "d", "7", " ", "\n"], 30), 5000).join("");
    const words = input.toLowerCase().match(/\w+/g);
    const counts = new Map();
    for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
    const top = [...counts]
      .sort(([a, m], [b, n]) => n - m || (a < b ? -1 : 1))
      .map(([word, count]) => ({ word, count }));
    expect(JSON.parse(execute(wordfreq, ["--json", "--top", "0", "-"], { input }).stdout)).toEqual({
      files: 1,
      words: words.length,
      distinct: counts.size,
      top,
    });
  });
});
