import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { BUGS as OWNERSHIP_BUGS } from "../../fuzz/ownership/bugs.ts";
import { BUGS } from "../../fuzz/planted/bugs.ts";

test.each([...BUGS, ...OWNERSHIP_BUGS])("the code that a bug is planted in occurs once: $name", ({ path, right }) => {
  expect(readFileSync(path, "utf8").split(right).length - 1).toBe(1);
});
