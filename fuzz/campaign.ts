/** Generates programs from a run of seeds, gives them to engines, and reports each disagreement. */
import type { Outcome } from "../test/support/compile.ts";
import { type Engine, Subject } from "./engines.ts";
import { generate, type Sample } from "./generate/program.ts";

export interface Campaign {
  /** That of the first program. The others count up from it. */
  readonly seed: number;
  readonly count: number;
  readonly engines: readonly Engine[];
  /** Programs whose seed is a multiple of this are audited: see `Subject`. */
  readonly auditPeriod: number;
}

export interface Disagreement extends Sample {
  readonly engine: Engine;
  readonly audited: boolean;
  readonly actual: Outcome;
}

export interface Progress {
  /** How many programs have been generated, and how many each engine has run. */
  readonly programs: number;
  readonly runs: ReadonlyMap<Engine, number>;
  /** Since the last report, by seed. */
  readonly found: readonly Disagreement[];
}

const ROUND = 25;

export function agree(a: Outcome, b: Outcome): boolean {
  return a.status === b.status && a.stdout === b.stdout && a.stderr === b.stderr;
}

export async function* runCampaign({ seed, count, engines, auditPeriod }: Campaign): AsyncGenerator<Progress> {
  const waiting = new Map(engines.map((engine) => [engine, [] as [Sample, Subject][]]));
  const runs = new Map(engines.map((engine) => [engine, 0]));
  for (let programs = 0; programs < count; ) {
    for (const end = Math.min(programs + ROUND, count); programs < end; programs++) {
      const sample = generate(seed + programs);
      const subject = new Subject(sample.program, sample.seed % auditPeriod === 0);
      for (const [{ period }, queue] of waiting) if (sample.seed % period === 0) queue.push([sample, subject]);
    }
    const found: Disagreement[] = [];
    for (const [engine, queue] of waiting) {
      if (queue.length < (programs < count ? engine.batch : 1)) continue;
      const outcomes = await engine.run(queue.map(([, subject]) => subject));
      for (const [index, [sample, { audited }]] of queue.splice(0).entries()) {
        if (!agree(outcomes[index], sample.expected))
          found.push({ ...sample, engine, audited, actual: outcomes[index] });
      }
      runs.set(engine, (runs.get(engine) ?? 0) + outcomes.length);
    }
    yield { programs, runs, found: found.sort((a, b) => a.seed - b.seed) };
  }
}
