import { escapeControls } from "../../diagnostics/display.ts";
import { headline, isFailure, runTests, summary } from "../../driver/commands/test.ts";
import type { TestResult } from "../../driver/commands/test-result.ts";
import { makePlan } from "../../driver/plan.ts";
import { fail, stopwatch } from "../../driver/session.ts";
import { testReport } from "../../reports/test.ts";
import type { Invocation } from "../commands.ts";
import { printError, printJson, printLines } from "../output.ts";

export async function run({ request, flags, session }: Invocation): Promise<number> {
  const elapsed = stopwatch();
  const plan = await makePlan(request, session);
  if (flags.out !== undefined) fail("BLD002", "'zero test' keeps no artifact", { help: "drop --out" });
  const tests = await runTests(plan, flags.filter, session);
  const failures = tests.results.filter(isFailure);
  if (!flags.json) tests.results.forEach(printOutput);
  if (flags.json) printJson(testReport(tests, Math.round(elapsed())));
  else if (failures.length === 0) printLines([summary(tests)]);
  else {
    for (const result of failures) {
      const { sourceFile, line, column, message } = result.failure ?? { ...result.location, message: "" };
      const cause = `  ${sourceFile}:${line}:${column}: ${message}`;
      printError(`${escapeControls(headline(result))}\n${escapeControls(cause)}\n`);
    }
    printError(`${failures.length} of ${tests.results.length} test(s) failed\n`);
  }
  return failures.length === 0 ? 0 : 1;
}

function printOutput({ name, output }: TestResult): void {
  if (output === undefined) return;
  const lines = output
    .replace(/\n$/, "")
    .split("\n")
    .map((line) => `  ${line}\n`);
  printError(`zero test output: ${escapeControls(name)}\n${lines.join("")}`);
}
