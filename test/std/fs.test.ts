import { execFileSync, spawn } from "node:child_process";
import { linkSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { folderWith } from "../support/cli.ts";
import { USIZE } from "../support/std/values.ts";
import { testModule } from "../support/std.ts";

/** Longer than two pages, and without a short period. */
const LONG = Array.from({ length: 2500 }, (_, number) => number).join(" ");

/** With the signal ignored, a write that crosses 512 bytes is short and the next one fails, as on a full disk. */
const FILE_SIZE_LIMIT = "trap '' XFSZ; ulimit -f 1";

testModule("fs", (_, __, launch) => {
  /** Runs the library in a new folder that holds these files. */
  function inFolder(files: Record<string, string> = {}, setUp?: string) {
    const cwd = folderWith(files);
    const [fs, probes] = launch({ cwd, setUp });
    const path = (name: string) => join(cwd, name);
    const contents = () => {
      const names = readdirSync(cwd, { recursive: true }).filter((name) => statSync(path(name)).isFile());
      return Object.fromEntries(names.map((name) => [name, readFileSync(path(name), "latin1")]));
    };
    return { fs, probes, path, contents };
  }

  describe("reading", () => {
    test("a small buffer gets the start of the file, and the result is the whole size", () => {
      const { fs } = inFolder({ file: "abcdef" });
      for (const read of [fs.readBytes, fs.readFile]) {
        for (const size of [0, 4, 6, 8]) {
          const buffer = Buffer.alloc(size, ".");
          expect([read("file", buffer), `${buffer}`]).toEqual([6, "abcdef..".slice(0, size)]);
        }
      }
      expect([0, 4, 6, 8].map((size) => fs.read("file", size))).toEqual([0, 4, 6, 6]);
      expect([0, 5, 6, 8].map((size) => fs.readFileBytes("file", size))).toEqual([null, null, "abcdef", "abcdef"]);
      expect(fs.readFileEquals("file", 6, "abcdef")).toBe(true);
      expect([fs.readFileEquals("file", 5, "abcde"), fs.readFileEquals("file", 6, "abcdeg")]).toEqual([false, false]);
    });

    test.each([
      [0, "abcd"],
      [2, "cdef"],
      [4, "ef.."],
      [6, "...."],
      [7, "...."],
      [USIZE.max, "...."],
    ])("from offset %s", (offset, expected) => {
      const buffer = Buffer.from("....");
      expect([inFolder({ file: "abcdef" }).fs.readBytesAt("file", offset, buffer), `${buffer}`]).toEqual([6, expected]);
    });

    test("an empty file is no failure", () => {
      const { fs, probes } = inFolder({ file: "" });
      expect([fs.fileSize("file"), fs.readBytes("file", 0), fs.readBytes("file", 4)]).toEqual([0, 0, 0]);
      expect([1, USIZE.max].map((offset) => fs.readBytesAt("file", offset, 4))).toEqual([0, 0]);
      expect([fs.readFileBytes("file", 0), probes.readAllIn(0, "file", 0, 0)]).toEqual(["", ""]);
    });

    test.each([
      ["a missing file", "missing"],
      ["a directory", "folder"],
      ["the empty path", ""],
      ["a path with a NUL", "file\0"],
      ["a path that is too long", `${"./".repeat(2046)}file`],
    ])("%s cannot be read", (_, path) => {
      const { fs, probes } = inFolder({ file: "abc", "folder/inner": "" });
      expect([fs.read(path, 9), fs.readFileEquals(path, 9, "")]).toEqual([0, false]);
      const results = [fs.fileSize(path), fs.readBytes(path, 9), fs.readFileBytes(path, 9), fs.readBytesAt(path, 1, 9)];
      results.push(probes.readInSteps(path, 1, 9), probes.readAllIn(9, path, 9, 9), probes.copyRaising(path, "copy"));
      expect(results).toEqual(results.map(() => null));
    });

    test("an open file is read piece by piece", () => {
      expect(inFolder({ file: LONG }).probes.readInSteps("file", 1000, LONG.length + 1000)).toBe(LONG);
    });

    test.each(["abc", LONG].map((text) => [text.length, text]))("readAll of %i bytes needs no more", (size, text) => {
      const { probes } = inFolder({ file: text });
      expect(probes.readAllIn(size, "file", size, size)).toBe(text);
      expect(probes.readAllOnHeap("file", USIZE.max, size)).toBe(text);
      expect(probes.readAllIn(size - 1, "file", size, size)).toBeNull();
      expect(probes.readAllIn(size, "file", size - 1, size)).toBeNull();
      expect(probes.readAllOnHeap("file", size - 1, size)).toBeNull();
    });

    test("a pipe is read to its end, though it has no size and its bytes come in pieces", () => {
      const { fs, probes, path } = inFolder({ file: LONG });
      const through = (name: string) => {
        execFileSync("mkfifo", [path(name)]);
        spawn("sh", ["-c", `(printf a; sleep 0.02; cat file) > ${name}`], { cwd: path("."), stdio: "ignore" });
        return name;
      };
      expect(fs.readFileBytes(through("first"), LONG.length + 1)).toBe(`a${LONG}`);
      expect(fs.readFileBytes(through("second"), LONG.length)).toBeNull();
      expect(probes.readAllOnHeap(through("third"), USIZE.max, LONG.length + 1)).toBe(`a${LONG}`);
    });
  });

  describe("writing", () => {
    test("replaces or appends", () => {
      const { fs, contents } = inFolder({ a: "old text", b: "old text", c: "old text", d: "old" });
      expect([fs.write("a", "one"), fs.writeBytes("b", ""), fs.writeFile("c", "\0\xff")]).toEqual([3, 0, true]);
      expect([fs.appendBytes("d", "er"), fs.appendFile("e", "new"), fs.appendFile("e", "er")]).toEqual([2, true, true]);
      expect(contents()).toEqual({ a: "one", b: "", c: "\0\xff", d: "older", e: "newer" });
    });

    test("through an open file", () => {
      const { probes, contents } = inFolder({ a: "old text" });
      expect([probes.writeTwice("a", "ab"), probes.copyRaising("a", "b")]).toEqual([true, 4]);
      expect(contents()).toEqual({ a: "abab", b: "abab" });
    });

    test.each(["missing/file", "folder", "", "file\0tail"])("%j cannot be written", (path) => {
      const { fs, probes, contents } = inFolder({ "folder/inner": "x" });
      expect([fs.write(path, "x"), fs.writeBytes(path, ""), fs.appendBytes(path, "")]).toEqual([0, null, null]);
      expect([fs.atomicWrite(path, "temp", "x"), fs.copyFile("folder/inner", path, 9)]).toEqual([false, false]);
      expect([probes.writeTwice(path, "x"), probes.copyRaising("folder/inner", path)]).toEqual([null, null]);
      expect(contents()).toEqual({ "folder/inner": "x" });
    });

    test("a write that runs out of room fails, and an atomic one leaves the old file", () => {
      const { fs, probes, contents } = inFolder({ long: LONG, kept: "old" }, FILE_SIZE_LIMIT);
      expect(fs.atomicWrite("kept", "temp", LONG)).toBe(false);
      expect(contents()).toEqual({ long: LONG, kept: "old" });
      expect([fs.write("a", LONG), fs.writeBytes("b", LONG), fs.appendBytes("c", LONG)]).toEqual([0, null, null]);
      expect([fs.copyFile("long", "d", 300), probes.writeTwice("e", LONG)]).toEqual([false, false]);
      expect(probes.copyRaising("long", "f")).toBeNull();
    });

    test("an atomic write replaces the file, so that whoever has the old one keeps it", () => {
      const { fs, path, contents } = inFolder({ file: "old", stale: "left by a crash" });
      linkSync(path("file"), path("held"));
      expect([fs.atomicWrite("file", "stale", "new"), fs.atomicWrite("fresh", "temp", "")]).toEqual([true, true]);
      expect(contents()).toEqual({ file: "new", held: "old", fresh: "" });
    });

    test("an atomic write may name its target as its temporary file", () => {
      const { fs, contents } = inFolder({ file: "old" });
      expect(fs.atomicWrite("file", "./file", "new")).toBe(true);
      expect(contents()).toEqual({ file: "new" });
    });

    test("copies through a buffer of any size but none", () => {
      const { fs, contents } = inFolder({ from: LONG, same: LONG.replace(/9$/, "0"), kept: "old" });
      expect([fs.copyFile("from", "new", 7), fs.copyFile("from", "same", 99_999)]).toEqual([true, true]);
      expect([fs.copyFile("from", "kept", 0), fs.copyFile("missing", "kept", 7)]).toEqual([false, false]);
      expect(contents()).toEqual({ from: LONG, new: LONG, same: LONG, kept: "old" });
    });

    test("copying a file onto itself loses nothing", () => {
      const { fs, path, contents } = inFolder({ file: LONG });
      symlinkSync("file", path("link"));
      expect([fs.copyFile("file", "file", 7), fs.copyFile("file", "link", 7)]).toEqual([true, true]);
      expect(contents().file).toBe(LONG);
    });
  });

  describe("handles", () => {
    test("a closed file cannot reach the next one that is opened", () => {
      const { probes, contents } = inFolder();
      expect(probes.useAfterClose("a", "b")).toBe(true);
      expect(contents()).toEqual({ a: "", b: "fresh" });
    });

    test("none is left open, on success or on failure", () => {
      const { fs, probes } = inFolder({ file: "abc" }, "ulimit -n 16");
      const round = () => [
        [fs.read("file", 1), fs.readBytesAt("file", 9, 1), fs.fileSize("file"), fs.readFileBytes("file", 1)],
        [fs.write("a", "x"), fs.copyFile("file", "b", 1), fs.copyFile("file", "no/b", 1), fs.atomicWrite("c", "t", "")],
        [fs.dirEntryCount("."), fs.dirEntryName(0, ".", 0), probes.readAllIn(9, "file", 1, 9), fs.read(".", 1)],
        [probes.copyRaising("file", "a"), probes.copyRaising("file", "no/a"), probes.readAllOnHeap("file", 9, 9)],
      ];
      const first = round();
      for (let count = 0; count < 16; count++) expect(round()).toEqual(first);
    });
  });

  describe("names", () => {
    test("tells files from directories, through links", () => {
      const { fs, path } = inFolder({ "folder/file": "" });
      symlinkSync("folder", path("link"));
      symlinkSync("missing", path("dangling"));
      execFileSync("mkfifo", [path("pipe")]);
      const names = ["folder/file", "folder", "link", "pipe", "dangling", "missing", "", "folder\0"];
      expect(names.filter((name) => fs.exists(name))).toEqual(["folder/file", "folder", "link", "pipe"]);
      expect(names.filter((name) => fs.isFile(name))).toEqual(["folder/file"]);
      expect(names.filter((name) => fs.isDir(name))).toEqual(["folder", "link"]);
    });

    test("makes and removes directories", () => {
      const { fs, path } = inFolder({ "full/file": "" });
      const names = ["new", "full", "full/file", "missing/new"];
      expect(names.filter((name) => fs.makeDir(name))).toEqual(["new"]);
      expect(names.filter((name) => fs.removeDir(name))).toEqual(["new"]);
      expect(names.filter((name) => fs.ensureDir(name))).toEqual(["new", "full"]);
      expect(names.filter((name) => fs.remove(name))).toEqual(["full/file"]);
      expect(readdirSync(path("."), { recursive: true }).sort()).toEqual(["full", "new"]);
    });

    test("renames over a file", () => {
      const { fs, contents } = inFolder({ a: "moved", b: "old" });
      expect([fs.rename("a", "b"), fs.rename("a", "b"), fs.rename("b", "missing/b")]).toEqual([true, false, false]);
      expect(contents()).toEqual({ b: "moved" });
    });

    test("lists a directory that takes many reads", () => {
      const names = [".hidden", "..twice", ...Array.from({ length: 200 }, (_, number) => `${number}`.padEnd(200, "x"))];
      const { fs } = inFolder(Object.fromEntries(names.map((name) => [name, ""])));
      expect(fs.dirEntryCount(".")).toBe(names.length);
      const listed = names.map((_, index) => fs.dirEntryName(200, ".", index));
      expect(listed.toSorted()).toEqual(names.sort());
      expect(fs.dirEntryName(listed[0].length - 1, ".", 0)).toBeNull();
      expect([names.length, USIZE.max].map((index) => fs.dirEntryName(200, ".", index))).toEqual([null, null]);
      expect([fs.dirEntryCount(".hidden"), fs.dirEntryCount("missing")]).toEqual([null, null]);
    });

    test("a temporary name is new each time, and creates nothing", () => {
      const { fs, contents } = inFolder();
      const names = [fs.tempName(13, "temp"), fs.tempName(13, "temp")];
      expect(names.join(" ")).toMatch(/^temp-([0-9a-z]{8}) temp-(?!\1)[0-9a-z]{8}$/);
      expect([fs.tempName(12, "temp"), contents()]).toEqual([null, {}]);
    });
  });

  test("a cursor meets every entry, though they are removed on the way, and keeps no handle", () => {
    const names = Array.from({ length: 300 }, (_, at) => `folder/${"\\".repeat(at % 200)}${at}`);
    const { probes, contents } = inFolder(Object.fromEntries(names.map((name) => [name, ""])), "ulimit -n 12");
    expect([probes.removeEntries("folder/"), contents()]).toEqual([300, {}]);
    for (let round = 0; round < 20; round++) expect(probes.removeEntries("folder")).toBe(0);
  });

  describe("lastError", () => {
    const FILES = { file: "abc", "folder/inner": "" };
    const LONG_NAME = "n".repeat(300);
    const LONG_PATH = "./".repeat(2048);

    test.each([
      ["no such file or directory", "fileSize missing", "read missing 1", "readBytes missing 1", "exists missing"],
      ["no such file or directory", "write missing/a a", "appendFile missing/a a", "copyFile file missing/a 1"],
      ["no such file or directory", "atomicWrite missing/a temp a", "rename missing a", "dirEntryName 9 folder 1"],
      ["already exists", "makeDir folder", "ensureDir file"],
      ["no space left", "write /dev/full a", "copyFile file /dev/full 1"],
      ["too large", "readFileBytes file 2", "dirEntryName 1 folder 0", "tempName 1 a", "readAllOnHeap file 2 9"],
      ["out of memory", "readAllIn 2 file 9 9"],
      [
        "name too long",
        `write ${LONG_NAME} a`,
        `isDir ${LONG_PATH}`,
        `rename file ${LONG_PATH}`,
        `removeEntries ${LONG_PATH}`,
      ],
      ["is a directory", "read folder 1", "write folder a", "remove folder", "isFile folder", "rename file folder"],
      ["is a directory", "atomicWrite folder temp a", "copyFile folder a 1", "copyRaising file folder"],
      [
        "not a directory",
        "removeDir file",
        "dirEntryCount file",
        "removeEntries file",
        "isDir file",
        "rename folder file",
      ],
      ["directory not empty", "removeDir folder"],
    ])("is '%s' after %s and its like", (cause, ...calls) => {
      const { fs, probes } = inFolder(FILES);
      for (const call of calls) {
        const [name, ...words] = call.split(" ");
        fs.isFile("/dev/null");
        (fs[name] ?? probes[name])(...words.map((word) => (/^\d+$/.test(word) ? Number(word) : word)));
        expect(probes.cause(), call.slice(0, 40)).toBe(cause);
      }
    });

    test("is not changed by a call that succeeds", () => {
      const { fs, probes } = inFolder(FILES);
      const results = [
        fs.ensureDir("folder"),
        fs.atomicWrite("a", "temp", "a"),
        fs.copyFile("a", "b", 1),
        fs.isLink("a"),
      ];
      results.push(fs.write("c", "c"), fs.readBytesAt("c", 5, 1), probes.removeEntries("folder"));
      expect([results, probes.cause()]).toEqual([[true, true, true, false, 1, 1, 1], "no error"]);
    });
  });
});
