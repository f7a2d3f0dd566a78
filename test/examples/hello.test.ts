import { join } from "node:path";
import { expect, test } from "vitest";
import { execute, ROOT } from "../support/cli.ts";
import { buildProgram } from "../support/std.ts";

const hello = buildProgram(join(ROOT, "examples/hello.0"));

test("examples/hello.0 greets", () => {
  expect(execute(hello)).toEqual({ status: 0, signal: null, stdout: "hello from zero\n", stderr: "" });
});
