import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { decodeBytes } from "../../src/diagnostics/display.ts";
import { sample } from "../graph/support.ts";
import { bytes } from "../project/support.ts";
import { CASES } from "../support/cases.ts";
import { folderWith, zero } from "../support/cli.ts";

const lone = ["collatz", "tank", "std-words"].flatMap((name) => [
  `${name}.0`,
  `${name}.text.graph`,
  `${name}.binary.graph`,
]);

test.each([...lone, "calendar", "calendar-text"])("%s prints its output", (input) => {
  const ran = zero(["run", join(CASES, "graph", input)], { cwd: folderWith() });
  expect(ran).toMatchObject({
    status: 0,
    stderr: "",
    stdout: decodeBytes(sample(`${input.replace(/\..*|-text/, "")}.stdout`)),
  });
});

test("edited sources are compiled with a note, and the graph is left alone", () => {
  const files = Object.fromEntries(
    ["zero.toml", "zero.graph", "src/years.0"].map((name) => [name, bytes(sample(`calendar/${name}`))]),
  );
  const cwd = folderWith({ ...files, "src/main.0": "export c fn main() -> i32 {\n    return 7\n}\n" });
  expect(zero(["run"], { cwd })).toMatchObject({
    status: 7,
    stderr: expect.stringMatching(/^note: the sources have changed/),
  });
  expect(readFileSync(join(cwd, "zero.graph")).equals(files["zero.graph"])).toBe(true);
});
