/** What became of a test, from how its process ended and what it wrote to stderr. */
import type { Test } from "../check/program.ts";
import { decodeBytes } from "../diagnostics/display.ts";
import type { SourceRange } from "../diagnostics/source.ts";
import { EXPECTATION_MARKER } from "../lower/lower.ts";
import { deathBy, type Outcome } from "./run.ts";
import type { TestResult } from "./schemas/test.ts";

type Place = TestResult["location"];

interface Cause {
  readonly message: string;
  readonly place?: Place;
  /** Where in stderr the test's own output ends. */
  readonly start?: number;
}

const COMPARED = /(?: {2}compared: (?<compared>[^\n]*)\n)?/.source;
const EXPECTATION = new RegExp(`${EXPECTATION_MARKER}(?<index>\\d+)\n${COMPARED}`, "g");
const PLACE = /(?: {2}at (?<path>.*?):(?<line>\d+)(?::(?<column>\d+))?\n)?/.source;
/** A backend without the feature `trap-places` writes the line a second time. */
const TRAP = new RegExp(`(?<head>trap: .*)\n${PLACE}${COMPARED}(?:\\k<head>\n)?`, "g");
const ERROR = new RegExp(`(?<head>error: .*)\n${PLACE}`, "g");

export function resultOf(
  test: Test,
  outcome: Outcome,
  expectations: readonly SourceRange[],
  durationMs: number,
): TestResult {
  const name = decodeBytes(test.label);
  const expectedFailure = /^(xfail|expected fail):|\[xfail\]/.test(name);
  const location = placeOf(test.func.range);
  const cause = outcome.status === 0 ? null : causeOf(outcome, expectations);
  const output = outcome.stderr.slice(0, cause?.start);
  const facts = { name, expectedFailure, durationMs, location, ...(output !== "" && { output }) };
  if (cause !== null) {
    const failure = { message: cause.message, ...(cause.place ?? location) };
    return { ...facts, status: expectedFailure ? "expected-fail" : "failed", failure };
  }
  if (!expectedFailure) return { ...facts, status: "passed", failure: null };
  return { ...facts, status: "unexpected-pass", failure: { message: "it is marked to fail, but passed", ...location } };
}

function causeOf({ status, signal, stderr }: Outcome, expectations: readonly SourceRange[]): Cause {
  const last = (pattern: RegExp) => [...stderr.matchAll(pattern)].at(-1);
  const found = signal === "SIGILL" ? last(TRAP) : status === 1 ? (last(EXPECTATION) ?? last(ERROR)) : undefined;
  if (found?.groups === undefined)
    return { message: signal === null ? `it exited with status ${status}` : `it ${deathBy(signal)}` };
  const { head = "this expectation is false", compared, index, path, line, column = 1 } = found.groups;
  const expectation: SourceRange | undefined = expectations[Number(index)];
  const printed = path === undefined ? undefined : { sourceFile: path, line: Number(line), column: Number(column) };
  const message = compared === undefined ? head : `${head}: ${compared}`;
  return { message, place: expectation === undefined ? printed : placeOf(expectation), start: found.index };
}

function placeOf({ file, start }: SourceRange): Place {
  return { sourceFile: file.path, ...file.position(start) };
}
