/** One process's share of a campaign. It shrinks and saves what fails, and tells the process that started it. */
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Outcome } from "../test/support/compile.ts";
import { type Disagreement, runCampaign } from "./campaign.ts";
import { chooseEngines } from "./engines.ts";
import { printProgram } from "./model/print.ts";
import { shrink } from "./shrink.ts";

export interface Job {
  readonly seed: number;
  readonly count: number;
  readonly pattern?: string;
  readonly auditPeriod: number;
  /** It stops after this many failing programs. */
  readonly failures: number;
  readonly shrinks: boolean;
  readonly folder: string;
}

/** All that a job has done so far. */
export interface Report {
  readonly programs: number;
  /** How many programs each engine has run. */
  readonly runs: Readonly<Record<string, number>>;
  /** A description of each failing program. */
  readonly failures: readonly string[];
}

export async function* runJob(job: Job): AsyncGenerator<Report> {
  const engines = chooseEngines(job.pattern).filter(({ usable }) => usable);
  const failures = new Map<number, string>();
  for await (const { programs, runs, found } of runCampaign({ ...job, engines })) {
    for (const failure of found) {
      if (failures.has(failure.seed) || failures.size >= job.failures) continue;
      const names = found.filter(({ seed }) => seed === failure.seed).map(({ engine }) => engine.name);
      const saved = save(job.shrinks ? await shrink(failure) : failure, job.folder);
      failures.set(failure.seed, `seed ${failure.seed} fails in ${names.join(" ")}\n${saved}`);
    }
    const counts = [...runs].map(([{ name }, count]) => [name, count]);
    yield { programs, runs: Object.fromEntries(counts), failures: [...failures.values()] };
    if (failures.size >= job.failures) return;
  }
}

const describe = ({ status, stdout, stderr }: Outcome): string =>
  status === null
    ? `the compiler failed: ${stderr}`
    : `status ${status}, stdout ${JSON.stringify(stdout?.slice(0, 500))}, stderr ${JSON.stringify(stderr?.slice(0, 200))}`;

function save({ seed, engine, program, expected, actual }: Disagreement, folder: string): string {
  const path = join(folder, `${seed}.0`);
  const summary = `expected: ${describe(expected)}\n${engine.name}: ${describe(actual)}`;
  mkdirSync(folder, { recursive: true });
  writeFileSync(path, `${printProgram(program)}\n${summary.replace(/^/gm, "// ")}\n`);
  return `${summary}\nsaved as ${path}`;
}
