import { doctorReport } from "../../reports/doctor.ts";
import type { Invocation } from "../commands.ts";
import { printJson, printLines } from "../output.ts";

export async function run({ flags, session }: Invocation): Promise<number> {
  const report = await doctorReport(session);
  const checks = report.checks.map(({ name, status, message }) => `${name}: ${status} (${message})`);
  if (flags.json) printJson(report);
  else printLines([`zero doctor: ${report.status}`, ...checks]);
  return report.status === "error" ? 1 : 0;
}
