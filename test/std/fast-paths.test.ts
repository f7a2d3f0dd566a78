// The library's fast paths against plain ones, with vectors on each instruction set and without them.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { type LowerOptions, lowerProgram } from "../../src/lower/lower.ts";
import { optimize } from "../../src/opt/pipeline.ts";
import { checkSource, emitExecutable, runInterpreted, vectorUnitOf } from "../support/compile.ts";
import { canRun, launcherOf } from "../support/targets.ts";

const folder = mkdtempSync(join(tmpdir(), "zero-test-"));
afterAll(() => rmSync(folder, { recursive: true, force: true }));

const lower = (name: string, options: LowerOptions) =>
  lowerProgram(checkSource(readFileSync(new URL(name, import.meta.url), "latin1")), options).module;

function run(name: string, options: LowerOptions, target: string, args: string): string {
  const module = lower(name, options);
  optimize(module, { level: "size", vectors: options.signBits ? vectorUnitOf(target) : null });
  const path = join(folder, "program");
  writeFileSync(path, emitExecutable(module, "size", true, target), { mode: 0o755 });
  const [command, ...words] = [...launcherOf(target), path, ...args.split(" ")];
  const ran = spawnSync(command, words, { encoding: "utf8", maxBuffer: 1 << 26 });
  expect(ran).toMatchObject({ status: 0, stderr: "" });
  return ran.stdout;
}

test.for([
  ["linux-x64", true, "150 16 1"],
  ["linux-x64", true, "320 2 3"],
  ["linux-x64", false, "150 2 1"],
  ["linux-arm64", true, "200 3 7"],
] as const)("searches and comparisons on %s, with vectors %s, for %s", ([target, signBits, args], { skip }) => {
  skip(!canRun(target));
  expect(run("fast-paths.0", { signBits }, target, args)).toMatch(/^\d{5,} agree$/);
});

test("the interpreter sees no access outside an object", () => {
  const module = lower("fast-paths.0", { signBits: true });
  expect(runInterpreted(module, { args: ["70", "1", "1000"] }).stdout).toMatch(/^\d{3,} agree$/);
});

test.skipIf(!canRun("linux-x64"))("the automaton and its prefilters find what Pike's machine does", () => {
  const [fast, plain] = [false, true].map((linkable) =>
    run("regex-engines.0", { signBits: true, linkable }, "linux-x64", "2000").split("\n"),
  );
  expect(plain).toHaveLength(2001);
  expect(fast.filter((line, at) => line !== plain[at])).toEqual([]);
});
