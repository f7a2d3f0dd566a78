import { expect, test } from "vitest";
import { trial } from "../../fuzz/lsp/trial.ts";

test("mutated inputs crash no request of the language server", () => {
  let answers = 0;
  for (let index = 0; index < 100; index++) {
    const run = () => (answers += trial(0, index));
    expect(run, `npm run fuzz:lsp -- --seed 0 --first ${index} --count 1`).not.toThrow();
  }
  expect(answers).toBeGreaterThan(1000);
});
