// The run cases in the interpreter. The testing kit then holds each backend to the interpreter.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { nodeSystem } from "../../src/mir/interpret/index.ts";
import { runCases } from "../support/cases.ts";
import { checkSource, compile, LEVELS, runInterpreted } from "../support/compile.ts";

const scratch = mkdtempSync(join(tmpdir(), "zero-cases-"));
afterAll(() => rmSync(scratch, { recursive: true }));

test.each(runCases())("$name gives its output before and after each pipeline", ({ source, args, ...expected }) => {
  const program = checkSource(source);
  const run = (level) =>
    runInterpreted(compile(program, level, true), { args, system: nodeSystem(mkdtempSync(join(scratch, "run-"))) });
  const plain = run("none");
  expect(plain).toMatchObject({ stdout: expected.stdout, status: expected.traps ? 132 : expected.exit });
  if (expected.traps) expect(plain.stderr).toMatch(/^trap: .+\n$/m);
  for (const level of LEVELS.filter((each) => each !== "none")) expect(run(level), level).toEqual(plain);
});
