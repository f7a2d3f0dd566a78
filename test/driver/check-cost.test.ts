import { expect, test } from "vitest";
import { makePlan } from "../../src/driver/plan.ts";
import { Session } from "../../src/driver/session.ts";
import { memoryFileSystem } from "../../src/project/file-system.ts";
import { checkReadiness } from "../../src/reports/check.ts";
import { HELLO } from "../support/cli.ts";

test.each([
  ["a plain program", HELLO, false],
  ["one with an export", `${HELLO}export c fn one() -> i32 {\n    return 1\n}\n`, true],
  [
    "one with much data",
    `${HELLO}const ITEMS: [20000000]u8 = [0; 20000000]\n`.replace('"hello\\n"', "ITEMS[..]"),
    true,
  ],
])("readiness runs the passes only where they could matter: %s", async (_, source, runsPasses) => {
  const phases: string[] = [];
  const session = new Session({
    fileSystem: memoryFileSystem({ "a.0": source }),
    observer: { time: (phase) => phases.push(phase) },
  });
  const { readiness } = checkReadiness(await makePlan({ input: "a.0", target: "linux-x64" }, session), session);
  expect([readiness.diagnostics, phases.includes("optimize")]).toEqual([[], runsPasses]);
});
