import { versionReport } from "../../reports/version.ts";
import type { Invocation } from "../commands.ts";
import { printJson, printLines } from "../output.ts";

export function run({ flags }: Invocation): number {
  const report = versionReport();
  if (flags.json) printJson(report);
  else printLines([`zero ${report.version} (build ${report.commit})`]);
  return 0;
}
