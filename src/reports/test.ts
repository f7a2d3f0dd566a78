/** `zero test --json`. */
import { backendName } from "../backend/readiness.ts";
import { warningsToJson } from "../diagnostics/json.ts";
import { headline, isFailure, summary, type TestRun } from "../driver/commands/test.ts";
import type { TestResult } from "../driver/commands/test-result.ts";
import { NO_GENERATED_C } from "./program.ts";
import type { TestReport } from "./schemas/test.ts";

export function testReport(run: TestRun, durationMs: number): TestReport {
  const { plan, analysis, results, externalToolchain } = run;
  const { project, program } = analysis;
  const failures = results.filter(isFailure);
  const ok = failures.length === 0;
  const counts = { discoveredTests: program.tests.length, selectedTests: results.length };
  const countOf = (status: TestResult["status"]): number => results.filter((result) => result.status === status).length;
  const sourceFiles = [...new Set(project.modules.map(({ file }) => file.path))];
  return {
    schemaVersion: 1,
    ok,
    exitCode: ok ? 0 : 1,
    durationMs,
    sourceFile: project.sourceFile,
    graph: project.graphFacts(),
    target: plan.choice.target.name,
    cpu: plan.choice.cpu,
    ...NO_GENERATED_C,
    testBackend: backendName(plan.choice),
    ...(externalToolchain && { externalToolchain }),
    ...counts,
    passedTests: countOf("passed"),
    failedTests: failures.length,
    expectedFailures: countOf("expected-fail"),
    unexpectedPasses: countOf("unexpected-pass"),
    stdout: ok ? `${summary(run)}\n` : "",
    stderr: ok ? "" : `${headline(failures[0])}\n`,
    results,
    warnings: warningsToJson(analysis.warnings),
    testDiscovery: {
      mode: project.package === null ? "program-graph" : "package-graph",
      filter: run.filter ?? null,
      packageRoot: project.package?.root ?? null,
      manifestPath: project.package?.manifestPath ?? null,
      sourceFileCount: sourceFiles.length,
      moduleCount: project.modules.length,
      ...counts,
    },
    fixtures: { sourceFiles, goldenOutput: `${results.length} test(s) ok\n`, snapshotKey: "zero-test-graph-native-v1" },
    // A missing capability is TAR002, which ends the command before there is a report.
    targetFacts: {
      hostTarget: plan.choice.host.name,
      capabilitySupport: { status: "supported", missingCapabilities: [] },
    },
  };
}
