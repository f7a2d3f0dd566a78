/**
 * `zero test`: builds the selected tests into one executable, and starts it once for each, so that a trap ends only
 * its own test. They run one after another, as they may share files.
 */
import { resolve } from "node:path";
import type { Diagnostic } from "../../diagnostics/diagnostic.ts";
import { decodeBytes } from "../../diagnostics/display.ts";
import { TEST_VARIABLE } from "../../lower/lower.ts";
import { unreachedTestFiles } from "../../project/listing.ts";
import type { Project } from "../../project/load.ts";
import { analyze, type CheckedProject, load } from "../frontend.ts";
import {
  cLinkerOf,
  createJob,
  emit,
  fitToBackend,
  lowerFor,
  requireCLink,
  requireTargetAndTools,
} from "../pipeline.ts";
import type { Plan } from "../plan.ts";
import { type Session, stopwatch } from "../session.ts";
import { write } from "./build.ts";
import { requireLauncher, start } from "./run.ts";
import { resultOf, type TestResult } from "./test-result.ts";

export interface TestRun {
  readonly plan: Plan;
  readonly analysis: CheckedProject;
  readonly filter: string | undefined;
  /** One for each selected test. */
  readonly results: readonly TestResult[];
  /** The C compiler that linked them, if they call C. */
  readonly externalToolchain?: string;
}

export async function runTests(plan: Plan, filter: string | undefined, session: Session): Promise<TestRun> {
  const { target } = plan.choice;
  const project = load(plan.request.input, target, session, true);
  if (!plan.request.input.endsWith(".0")) noteUnreached(project, session);
  const analysis = analyze(project, target, session);
  const job = createJob(plan, session, true);
  requireTargetAndTools(job);
  const launcher = requireLauncher(plan.choice);
  const tests = analysis.program.tests.filter(({ label }) => decodeBytes(label).includes(filter ?? ""));
  const results: TestResult[] = [];
  if (tests.length === 0) return { plan, analysis, filter, results };

  const unit = lowerFor(job, analysis, session, tests);
  fitToBackend(unit, session);
  requireCLink(unit, session);
  const { services, environment } = session;
  const { path } = write({ unit, artifact: await emit(unit, session) }, undefined, session, await services.folder());
  for (const [index, test] of tests.entries()) {
    const elapsed = stopwatch();
    const env = { ...environment.variables, [TEST_VARIABLE]: `${index}` };
    const result = await start(
      [...launcher, resolve(path)],
      { stdio: ["ignore", "ignore", "pipe"], env, signal: session.cancellation },
      (kill) => services.interrupts.protect(() => kill("SIGKILL")),
    );
    results.push(resultOf(test, result, unit.expectations, Math.round(elapsed())));
  }
  return { plan, analysis, filter, results, externalToolchain: cLinkerOf(unit) };
}

function noteUnreached(project: Project, session: Session): void {
  const faults: Diagnostic[] = [];
  const paths = unreachedTestFiles(project, session.fileSystem, faults);
  session.note([
    ...paths.map((path) => `the tests in '${path}' did not run, as no 'use' reaches it; give that file to 'zero test'`),
    ...faults.map(({ message }) => `some tests may not have run: ${message}`),
  ]);
}

export function isFailure({ status }: TestResult): boolean {
  return status === "failed" || status === "unexpected-pass";
}

/** The line that announces a failure. Its place and cause follow it. */
export function headline({ name, status }: TestResult): string {
  return `zero test ${status === "unexpected-pass" ? "unexpectedly passed" : "expectation failed"}: ${name}`;
}

/** What a run with no failure prints. */
export function summary({ analysis, filter, results }: TestRun): string {
  const discovered = analysis.program.tests.length;
  if (results.length > 0 || discovered === 0) return `${results.length} test(s) ok`;
  return `0 of ${discovered} test(s) matched --filter ${filter}; nothing ran`;
}
