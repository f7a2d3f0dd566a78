/**
 * npm run fuzz:mutate -- [--seed N] [--count N] [--first N] [--out FOLDER]
 * The trials run in a worker, so that a hang or an exhausted heap is a finding and not the end of the run.
 */
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parseArgs } from "node:util";
import { isMainThread, parentPort, Worker, workerData } from "node:worker_threads";
import { inputOf } from "./inputs.ts";
import { type Outcome, trial } from "./trial.ts";

const HANG_SECONDS = 30;
const PROGRESS_EVERY = 1000;
/** The stack is that of Node's main thread. */
const RESOURCE_LIMITS = { maxOldGenerationSizeMb: 1024, stackSizeMb: 1.15 };

interface Batch {
  readonly seed: number;
  readonly first: number;
  readonly end: number;
}

async function work({ seed, first, end }: Batch): Promise<void> {
  for (let index = first; index < end; index++) parentPort?.postMessage(await trial(inputOf(seed, index)));
}

/** Ends with the batch, or after the outcome of an input that stopped the worker. */
function supervise(batch: Batch, record: (outcome: Outcome) => void): Promise<void> {
  const worker = new Worker(new URL(import.meta.url), { workerData: batch, resourceLimits: RESOURCE_LIMITS });
  const stop = (fault: string): void => {
    worker.removeAllListeners("message");
    record({ answer: "stopped", fault });
    void worker.terminate();
  };
  const watchdog = setTimeout(() => stop(`no answer within ${HANG_SECONDS} s`), HANG_SECONDS * 1000);
  worker.on("error", (error) => stop(String(error)));
  worker.on("message", (outcome: Outcome) => {
    watchdog.refresh();
    record(outcome);
  });
  return new Promise((resolve) => worker.on("exit", () => resolve(clearTimeout(watchdog))));
}

/** Returns the command that repeats it. */
function save(seed: number, index: number, out: string): string {
  const { files, entry, flags } = inputOf(seed, index);
  const folder = join(out, `${seed}-${index}`);
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text, "latin1");
  }
  const options = Object.entries(flags).map(([name, value]) => `--${name} ${value}`);
  return `zero build ${options.join(" ")} ${join(folder, entry)}`;
}

async function main(): Promise<void> {
  const text = (fallback: string) => ({ type: "string", default: fallback }) as const;
  const { values } = parseArgs({
    options: { seed: text("1"), count: text("2000"), first: text("0"), out: text(".zero/mutants") },
  });
  const [seed, count, first] = [values.seed, values.count, values.first].map(Number);
  if (![seed, count, first].every(Number.isSafeInteger)) throw new Error("--seed, --count and --first take integers");

  const answers = new Map<string, number>();
  let [next, faults] = [first, 0];
  const record = ({ answer, fault }: Outcome): void => {
    answers.set(answer, (answers.get(answer) ?? 0) + 1);
    if (fault !== null) {
      faults++;
      console.log(`input ${next}: ${fault.slice(0, 300)}\n  ${save(seed, next, values.out)}`);
    }
    if ((++next - first) % PROGRESS_EVERY === 0) console.log(`${next - first} of ${count} inputs, ${faults} faults`);
  };
  while (next < first + count) await supervise({ seed, first: next, end: first + count }, record);

  const commonestFirst = [...answers].sort(([, a], [, b]) => b - a);
  console.log(commonestFirst.map(([answer, times]) => `${answer} ${times}`).join(", "));
  console.log(`seed ${seed}: ${count} inputs, ${faults} faults`);
  process.exitCode = faults > 0 ? 1 : 0;
}

await (isMainThread ? main() : work(workerData));
