/** What became of a test, from how its process ended and what it wrote to stderr. */
import type { Test } from "../../check/program.ts";
import { decodeBytes } from "../../diagnostics/display.ts";
import type { SourceRange } from "../../diagnostics/source.ts";
import { EXPECTATION_MARKER } from "../../lower/lower.ts";
import { describeSignal, type ProcessResult } from "./run.ts";

interface SourceLocation {
  readonly sourceFile: string;
  readonly line: number;
  readonly column: number;
}

export interface TestResult {
  readonly name: string;
  readonly status: "passed" | "failed" | "expected-fail" | "unexpected-pass";
  readonly expectedFailure: boolean;
  readonly durationMs: number;
  readonly location: SourceLocation;
  readonly failure: (SourceLocation & { readonly message: string }) | null;
  /** What it wrote to stderr before it ended. */
  readonly output?: string;
}

interface Cause {
  readonly message: string;
  readonly location?: SourceLocation;
  /** Where in stderr the test's own output ends. */
  readonly start?: number;
}

const COMPARED = /(?: {2}compared: (?<compared>[^\n]*)\n)?/.source;
const EXPECTATION = new RegExp(`${EXPECTATION_MARKER}(?<index>\\d+)\n${COMPARED}`, "g");
const LOCATION = /(?: {2}at (?<path>.*?):(?<line>\d+)(?::(?<column>\d+))?\n)?/.source;
/** A backend without the feature `trap-locations` writes the line a second time. */
const TRAP = new RegExp(`(?<head>trap: .*)\n${LOCATION}${COMPARED}(?:\\k<head>\n)?`, "g");
const ERROR = new RegExp(`(?<head>error: .*)\n${LOCATION}`, "g");

export function resultOf(
  test: Test,
  result: ProcessResult,
  expectations: readonly SourceRange[],
  durationMs: number,
): TestResult {
  const name = decodeBytes(test.label);
  const expectedFailure = /^(xfail|expected fail):|\[xfail\]/.test(name);
  const location = locationOf(test.func.range);
  const cause = result.status === 0 ? null : causeOf(result, expectations);
  const output = result.stderr.slice(0, cause?.start);
  const facts = { name, expectedFailure, durationMs, location, ...(output !== "" && { output }) };
  if (cause !== null) {
    const failure = { message: cause.message, ...(cause.location ?? location) };
    return { ...facts, status: expectedFailure ? "expected-fail" : "failed", failure };
  }
  if (!expectedFailure) return { ...facts, status: "passed", failure: null };
  return { ...facts, status: "unexpected-pass", failure: { message: "it is marked to fail, but passed", ...location } };
}

function causeOf({ status, signal, stderr }: ProcessResult, expectations: readonly SourceRange[]): Cause {
  const last = (pattern: RegExp) => [...stderr.matchAll(pattern)].at(-1);
  const found = signal === "SIGILL" ? last(TRAP) : status === 1 ? (last(EXPECTATION) ?? last(ERROR)) : undefined;
  if (found?.groups === undefined)
    return { message: signal === null ? `it exited with status ${status}` : `it ${describeSignal(signal)}` };
  const { head = "this expectation is false", compared, index, path, line, column = 1 } = found.groups;
  const expectation: SourceRange | undefined = expectations[Number(index)];
  const printed = path === undefined ? undefined : { sourceFile: path, line: Number(line), column: Number(column) };
  const message = compared === undefined ? head : `${head}: ${compared}`;
  return { message, location: expectation === undefined ? printed : locationOf(expectation), start: found.index };
}

function locationOf({ file, start }: SourceRange): SourceLocation {
  return { sourceFile: file.path, ...file.position(start) };
}
