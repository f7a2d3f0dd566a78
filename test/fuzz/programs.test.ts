// A slice of `npm run fuzz`, and proof that it notices and shrinks a wrong result.
import { describe, expect, test } from "vitest";
import { type Disagreement, runCampaign } from "../../fuzz/campaign.ts";
import { chooseEngines, type Engine } from "../../fuzz/engines.ts";
import { generate } from "../../fuzz/generate/program.ts";
import { printBatch, printProgram } from "../../fuzz/model/print.ts";
import { runAll } from "../../fuzz/processes.ts";
import { shrink } from "../../fuzz/shrink.ts";

async function disagreements(engines: readonly Engine[], count: number): Promise<Disagreement[]> {
  const all = [];
  let runs = new Map();
  for await (const progress of runCampaign({ seed: 1, count, engines, auditPeriod: 5 })) {
    all.push(...progress.found);
    runs = progress.runs;
  }
  expect([...runs.values()]).toEqual(engines.map(() => count));
  return all;
}

describe.each([
  ["^interpreter:(none|speed)$", 20],
  ["^zero-elf64", 30],
  ["linux-arm64", 12],
  ["^llvm", 4],
  ["^wasm", 4],
])("%s", (pattern, count) => {
  const engines = chooseEngines(pattern);
  test.skipIf(!engines[0].usable)(`agrees with the generator on ${count} programs, if it can run here`, async () => {
    const found = await disagreements(engines, count);
    expect(found.map(({ seed, engine, expected, actual }) => ({ seed, name: engine.name, expected, actual }))).toEqual(
      [],
    );
  });
});

test("a seed always gives the same program", () => {
  const [first, again, next] = [7, 7, 8].map((seed) => printProgram(generate(seed).program));
  expect(again).toBe(first);
  expect(next).not.toBe(first);
});

test("a batch renames a program's own names, and no built-in type", () => {
  const programs = Array.from({ length: 100 }, (_, index) => generate(index + 1).program);
  expect(printBatch(programs).match(/\b[fiu](?:8|16|32|64)_\d+\b/g)).toBeNull();
});

test("a program inherits no spare end of a pipe, which an emulator's server would hold open", () => {
  const [outcome] = runAll([], [["sh", "-c", "(true >&3) 2>/dev/null || echo closed >&2"]]);
  expect(outcome).toEqual({ status: 0, stdout: "", stderr: "closed\n" });
});

test("a program that an engine gets wrong is found, and shrinks to what shows the fault", async () => {
  const [sound] = chooseEngines("^interpreter:none$");
  const silent: Engine = {
    ...sound,
    run: async (subjects) => (await sound.run(subjects)).map((outcome) => ({ ...outcome, stdout: "" })),
  };
  const [failure] = await disagreements([silent], 3);
  const { program, expected } = await shrink(failure);
  expect(expected.stdout).toMatch(/^\d+\n$/);
  expect(printProgram(program).split("pub fn main")[0].split("\n").length).toBeLessThan(25);
});
