import { explainReport } from "../../reports/explain.ts";
import type { Invocation } from "../commands.ts";
import { printJson, printLines } from "../output.ts";

export function run({ operand = "", flags }: Invocation): number {
  const report = explainReport(operand);
  const { code, title, summary, why, repair, examples } = report;
  const indented = (example: string): string => example.trimEnd().replace(/^(?=.)/gm, "  ");
  const paragraphs = [
    `${code}: ${title}`,
    summary,
    `Why: ${why}`,
    `Repair: ${repair.summary}`,
    `Bad:\n${indented(examples.bad)}`,
    `Good:\n${indented(examples.good)}`,
  ];
  if (flags.json) printJson(report);
  else printLines(paragraphs.join("\n\n").split("\n"));
  return 0;
}
