/** npm run fuzz:lsp -- [--seed N] [--count N] [--first N] */
import { parseArgs } from "node:util";
import { trial } from "./trial.ts";

const text = (fallback: string) => ({ type: "string", default: fallback }) as const;
const { values } = parseArgs({ options: { seed: text("1"), count: text("2000"), first: text("0") } });
const [seed, count, first] = [values.seed, values.count, values.first].map(Number);
if (![seed, count, first].every(Number.isSafeInteger)) throw new Error("--seed, --count and --first take integers");

let [answers, faults] = [0, 0];
for (let index = first; index < first + count; index++) {
  try {
    answers += trial(seed, index);
  } catch (error) {
    faults++;
    console.log(`input ${index}: ${(error as Error).stack}`);
  }
}
console.log(`seed ${seed}: ${count} inputs, ${answers} requests with an answer, ${faults} faults`);
process.exitCode = faults > 0 ? 1 : 0;
