import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { EMITTERS } from "../../emitters/direct.ts";
import { checkLibrary } from "../../src/check/check.ts";
import { TextFile } from "../../src/diagnostics/source.ts";
import { runtimeOptions } from "../../src/driver/runtime.ts";
import { TARGETS } from "../../src/driver/targets.ts";
import { rejectCases } from "../support/cases.ts";
import { OPTIONS, reported } from "./support.ts";

// The loader finds the faults of `use`, and has its own tests.
test.each(rejectCases().filter(({ code }) => !code.startsWith("IMP")))(
  "$name has one error",
  ({ source, line, code }) => {
    expect(reported(source)).toEqual([`${line} ${code}`]);
  },
);

test("a constant of another library module is an array's length", () => {
  const sources = {
    _sizes: "pub const SIZE: usize = 4\n",
    _user: "use std._sizes\npub fn last() -> u8 {\n    let items: [SIZE]u8 = [1; SIZE]\n    return items[3]\n}\n",
  };
  const library = (name: string) => (name in sources ? [new TextFile(name, sources[name])] : OPTIONS.library(name));
  expect(checkLibrary(["_user"], { ...OPTIONS, library })).toEqual([]);
});

test("the library keeps the rules of a program", () => {
  const entries = readdirSync(new URL("../../std/", import.meta.url)).filter((name) => !name.endsWith(".md"));
  const modules = entries.map((name) => name.replace(/\.0$/, ""));
  const faults = checkLibrary(modules, OPTIONS).map(({ range, message }) => `${range?.file.path}: ${message}`);
  expect(faults).toEqual([]);
});

test.each(TARGETS.filter(({ emitter = "" }) => emitter in EMITTERS))(
  "and so does the runtime of $name",
  async (target) => {
    const folders = (await EMITTERS[target.emitter as string].load()).system.runtimeFolders(target);
    const files = ["", ...folders].flatMap((folder) =>
      readdirSync(new URL(`../../runtime/${folder}`, import.meta.url)),
    );
    const modules = new Set(files.filter((name) => name.endsWith(".0")).map((name) => `_${name.slice(0, -2)}`));
    const faults = checkLibrary([...modules], runtimeOptions(target, folders));
    expect(faults.map(({ range, message }) => `${range?.file.path}: ${message}`)).toEqual([]);
  },
);
