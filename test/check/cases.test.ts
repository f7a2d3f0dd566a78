import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { checkLibrary } from "../../src/check/check.ts";
import { rejectCases } from "../support/cases.ts";
import { OPTIONS, reported } from "./support.ts";

// The loader finds the faults of `use`, and has its own tests.
test.each(rejectCases().filter(({ code }) => !code.startsWith("IMP")))(
  "$name has one error",
  ({ source, line, code }) => {
    expect(reported(source)).toEqual([`${line} ${code}`]);
  },
);

test("the library keeps the rules of a program", () => {
  const entries = readdirSync(new URL("../../std/", import.meta.url)).filter((name) => !name.endsWith(".md"));
  const modules = entries.map((name) => name.replace(/\.0$/, ""));
  const faults = checkLibrary(modules, OPTIONS).map(({ range, message }) => `${range?.file.path}: ${message}`);
  expect(faults).toEqual([]);
});
