// `SEEDS=5000 npx vitest run test/direct/random` runs a longer campaign, and `-t x86-64-v3` one of its parts.
import { describe, expect, test } from "vitest";
import { type Cpu, verifyModule } from "../../src/backend/index.ts";
import { interpret } from "../../src/mir/interpret/index.ts";
import { folderWith } from "../support/cli.ts";
import { canRun } from "../support/targets.ts";
import { randomModule } from "./random-mir.ts";
import { emit, PIPELINES, run } from "./support.ts";

const SEEDS = Array.from({ length: Number(process.env.SEEDS ?? 30) }, (_, seed) => seed);
describe.each<[string, Cpu]>([
  ["linux-x64", "baseline"],
  ["linux-x64", "x86-64-v2"],
  ["linux-x64", "x86-64-v3"],
  ["linux-arm64", "baseline"],
])("random MIR does what the interpreter does on %s, %s", (target, cpu) => {
  test.skipIf(!canRun(target, cpu)).each(SEEDS)("seed %i", (seed) => {
    const module = randomModule(seed, cpu === "x86-64-v3");
    expect(verifyModule(module)).toEqual([]);
    const expected = interpret(module, {});
    expect(expected.status).toBe(0);
    // Every other seed goes to the profile that does the most.
    const profile = seed % 2 === 0 ? "fast" : PIPELINES[seed % PIPELINES.length];
    const { status, stdout } = run(target, folderWith(), emit(target, module, profile, "exe", cpu));
    expect(status).toBe(0);
    expect(stdout.length).toBe(expected.stdout.length);
    expect(stdout.findIndex((byte, at) => byte !== expected.stdout[at])).toBe(-1);
  });
});
