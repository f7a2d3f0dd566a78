/** `npm run fuzz`: see docs/testing.md. */
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { createEnvironment } from "../src/backend/environment.ts";
import { type Outcome, RUNS_NATIVE } from "../test/support/compile.ts";
import { type Disagreement, type Progress, runCampaign } from "./campaign.ts";
import { ENGINES, type Engine } from "./engines.ts";
import { generate } from "./generate/program.ts";
import { printProgram } from "./model/print.ts";
import { shrink } from "./shrink.ts";

const USAGE = `usage: npm run fuzz -- [options]
  --seed N         the first program's seed (1)
  --count N        how many programs (1000)
  --engine REGEX   give every program to the engines that match, and to no other:
                   ${ENGINES.map(({ name }) => name).join(" ")}
  --failures N     stop after this many failing programs (1)
  --no-shrink      save a failing program as it is
  --out FOLDER     where failing programs go (.zero/fuzz)
  --print          print the program of --seed, and run nothing`;

const OPTIONS = {
  seed: { type: "string", default: "1" },
  count: { type: "string", default: "1000" },
  engine: { type: "string" },
  failures: { type: "string", default: "1" },
  "no-shrink": { type: "boolean" },
  out: { type: "string", default: join(".zero", "fuzz") },
  print: { type: "boolean" },
  help: { type: "boolean" },
} as const;

function refuse(message: string): never {
  console.error(`${message}\n${USAGE}`);
  process.exit(2);
}

function readOptions() {
  try {
    return parseArgs({ options: OPTIONS }).values;
  } catch (error) {
    return refuse((error as Error).message);
  }
}

function wholeNumber(text: string): number {
  return /^\d{1,15}$/.test(text) ? Number(text) : refuse(`'${text}' is not a whole number`);
}

function chooseEngines(pattern: string | undefined): Engine[] {
  const hasClang = createEnvironment(process.env, ".").find(process.env.ZERO_LLVM_CLANG || "clang") !== null;
  const chosen =
    pattern === undefined
      ? ENGINES
      : ENGINES.filter(({ name }) => name.match(pattern)).map((engine) => ({ ...engine, period: 1 }));
  const usable = chosen.filter(({ name }) =>
    name.startsWith("llvm") ? hasClang : RUNS_NATIVE || !name.startsWith("zero-elf64"),
  );
  for (const { name } of chosen.filter((engine) => !usable.includes(engine)))
    console.log(`skipping ${name}, which cannot run here`);
  return usable.length > 0 ? usable : refuse("there is no engine to run");
}

const describe = ({ status, stdout, stderr }: Outcome): string =>
  status === null
    ? `the compiler failed: ${stderr}`
    : `status ${status}, stdout ${JSON.stringify(stdout?.slice(0, 500))}, stderr ${JSON.stringify(stderr?.slice(0, 200))}`;

function save({ seed, engine, program, expected, actual }: Disagreement, folder: string): string {
  const path = join(folder, `${seed}.0`);
  const summary = `seed ${seed}, ${engine.name}\nexpected: ${describe(expected)}\nactual:   ${describe(actual)}`;
  mkdirSync(folder, { recursive: true });
  writeFileSync(path, `${printProgram(program)}\n${summary.replace(/^/gm, "// ")}\n`);
  return `${summary}\nsaved as ${path}`;
}

/** Rewrites one line on a terminal, and otherwise prints one now and then. */
function progressPrinter(count: number): (programs: number, failures: number) => void {
  const start = Date.now();
  let last = start;
  return (programs, failures) => {
    const { isTTY } = process.stdout;
    if (!isTTY && programs < count && Date.now() - last < 30_000) return;
    last = Date.now();
    const line = `${programs} of ${count} programs, ${failures} failing, ${((last - start) / 1000).toFixed(0)} s`;
    process.stdout.write(isTTY && programs < count ? `${line}\r` : `${line}\n`);
  };
}

async function main(): Promise<number> {
  const options = readOptions();
  const [seed, count, limit] = [options.seed, options.count, options.failures].map(wholeNumber);
  if (options.help || options.print) {
    console.log(options.help ? USAGE : printProgram(generate(seed).program));
    return 0;
  }
  const showProgress = progressPrinter(count);
  const failing = new Set<number>();
  let runs: Progress["runs"] = new Map();
  for await (const progress of runCampaign({ seed, count, engines: chooseEngines(options.engine) })) {
    for (const found of progress.found) {
      if (failing.has(found.seed)) continue;
      failing.add(found.seed);
      const engines = progress.found.filter((other) => other.seed === found.seed).map(({ engine }) => engine.name);
      console.log(`program ${found.seed - seed + 1} fails in ${engines.join(" ")}`);
      console.log(`${save(options["no-shrink"] ? found : await shrink(found), options.out)}\n`);
      if (failing.size >= limit) return 1;
    }
    showProgress(progress.programs, failing.size);
    runs = progress.runs;
  }
  for (const [{ name }, programs] of runs) console.log(`${String(programs).padStart(8)}  ${name}`);
  return failing.size > 0 ? 1 : 0;
}

process.exitCode = await main();
