import { expect, test } from "vitest";
import { inputOf } from "../../fuzz/mutate/inputs.ts";
import { trial } from "../../fuzz/mutate/trial.ts";

test("mutated sources, graphs and packages get an artifact or a diagnostic", async () => {
  const seen = new Set<string>();
  for (let index = 0; index < 400; index++) {
    const input = inputOf(0, index);
    const { answer, fault } = await trial(input);
    expect(fault, `npm run fuzz:mutate -- --seed 0 --first ${index} --count 1`).toBeNull();
    seen.add(`${input.kind} ${answer === "built" ? "built" : "refused"}`);
  }
  expect(seen.size, "each kind of input is both built and refused").toBe(6);
});

test("an input depends on its seed and number alone", () => {
  expect(inputOf(3, 14)).toEqual(inputOf(3, 14));
  expect(inputOf(3, 14)).not.toEqual(inputOf(4, 14));
});
