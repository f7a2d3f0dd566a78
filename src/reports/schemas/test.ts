/** `zero test --json`. */
import type { TestResult } from "../../driver/commands/test-result.ts";
import {
  array,
  boolean,
  count,
  describes,
  type Infer,
  nullable,
  object,
  oneOf,
  optional,
  string,
} from "../../json-schema/dsl.ts";
import { cpu, diagnostic, graph, noGeneratedC, schemaVersion } from "./common.ts";

const location = { sourceFile: string, line: count, column: count };

const result = describes<TestResult>()(
  object({
    name: string,
    status: oneOf("passed", "failed", "expected-fail", "unexpected-pass"),
    expectedFailure: boolean,
    durationMs: count,
    location: object(location),
    failure: nullable(object({ message: string, ...location })),
    output: optional(string),
  }),
);

export const test = object({
  schemaVersion,
  ok: boolean,
  exitCode: oneOf(0, 1),
  durationMs: count,
  sourceFile: string,
  graph,
  target: string,
  cpu,
  ...noGeneratedC,
  testBackend: string,
  externalToolchain: optional(string),
  discoveredTests: count,
  selectedTests: count,
  passedTests: count,
  failedTests: count,
  expectedFailures: count,
  unexpectedPasses: count,
  stdout: string,
  stderr: string,
  results: array(result),
  warnings: array(diagnostic),
  testDiscovery: object({
    mode: oneOf("program-graph", "package-graph"),
    filter: nullable(string),
    packageRoot: nullable(string),
    manifestPath: nullable(string),
    sourceFileCount: count,
    moduleCount: count,
    discoveredTests: count,
    selectedTests: count,
  }),
  fixtures: object({
    sourceFiles: array(string),
    goldenOutput: string,
    snapshotKey: oneOf("zero-test-graph-native-v1"),
  }),
  targetFacts: object({
    hostTarget: string,
    capabilitySupport: object({ status: oneOf("supported"), missingCapabilities: array(string) }),
  }),
});

export type TestReport = Infer<typeof test>;
