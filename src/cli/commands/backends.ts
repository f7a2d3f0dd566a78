import { backendsReport } from "../../reports/backends.ts";
import type { Invocation } from "../commands.ts";
import { list, printJson, printLines, table } from "../output.ts";

export async function run({ flags, session }: Invocation): Promise<number> {
  const report = await backendsReport(session);
  if (flags.json) {
    printJson(report);
    return 0;
  }
  const rows = report.backends.map((one) => [
    one.id,
    list(one.aliases),
    list(one.formats),
    one.package ?? "built in",
    one.available === undefined ? "?" : one.available ? "yes" : "no",
  ]);
  const problems = report.problems.map(({ message }) => `problem: ${message}`);
  printLines([...table([["BACKEND", "ALIASES", "FORMATS", "FROM", "AVAILABLE"], ...rows]), ...problems]);
  return 0;
}
