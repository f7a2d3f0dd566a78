/** Puts into words the first way in which a process differs from the interpreter. */
import type { SpawnSyncReturns } from "node:child_process";
import { normalizeExitStatus } from "../backend/exit-status.ts";
import type { Execution } from "../mir/interpret/index.ts";
import type { CallLog } from "./call-log.ts";
import type { Case } from "./case.ts";

export interface Expected extends Execution {
  readonly calls: CallLog;
}

export function difference(expected: Expected, actual: SpawnSyncReturns<Buffer>, test: Case): string | null {
  if (actual.status === null && actual.signal === null) return `it did not start: ${actual.error?.message}`;
  const wanted = expectedExit(expected);
  const { status, signal } = normalizeExitStatus(actual);
  const ending = signal ?? `status ${status}`;
  const after = test.explain ? "" : expected.calls.describe(firstDifferent(expected.stdout, actual.stdout));
  if (ending !== wanted) {
    const said = actual.stderr.toString().trim();
    return `it ended with ${ending} instead of ${wanted}${after}${said && `: ${said}`}`;
  }
  const printed = streamDifference("stdout", expected.stdout, actual.stdout, test.explain);
  return printed === null ? streamDifference("stderr", expected.stderr, actual.stderr) : printed + after;
}

function firstDifferent(expected: Buffer, actual: Buffer): number {
  let offset = 0;
  while (offset < expected.length && expected[offset] === actual[offset]) offset++;
  return offset;
}

function expectedExit({ ending, status, fault }: Execution): string {
  if (ending === "exit") return `status ${status}`;
  if (ending === "trap") return "SIGILL";
  if (ending === "stack-overflow") return "SIGSEGV";
  throw new Error(`the case has no defined result: ${fault ?? "it runs too long to interpret"}`);
}

function streamDifference(stream: string, expected: Buffer, actual: Buffer, explain?: Case["explain"]): string | null {
  if (expected.equals(actual)) return null;
  const offset = firstDifferent(expected, actual);
  if (explain !== undefined && offset < expected.length) {
    const word = (bytes: Buffer): string => {
      const start = offset - (offset % 8);
      return `0x${Buffer.from(bytes.subarray(start, start + 8))
        .reverse()
        .toString("hex")}`;
    };
    return `${explain(offset)}: got ${word(actual)} instead of ${word(expected)}`;
  }
  const before = expected.toString("latin1", 0, offset).split("\n");
  const start = offset - (before.at(-1) as string).length;
  const line = (bytes: Buffer): string => JSON.stringify(bytes.toString("utf8", start).match(/^.*\n?/)?.[0]);
  return `line ${before.length} of ${stream} is ${line(actual)} instead of ${line(expected)}`;
}
