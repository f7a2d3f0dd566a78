import { escapeControls } from "../../diagnostics/display.ts";
import { init } from "../../driver/init.ts";
import type { Invocation } from "../commands.ts";
import { printJson, printLines } from "../output.ts";

export function run({ request, flags, session }: Invocation): number {
  const report = init(request.input, flags, session);
  const lines = [
    flags.template === undefined ? "graph project init ok" : "graph template init ok",
    `template: ${report.template}`,
    ...report.writes.map((path) => `wrote: ${path}`),
    `next: ${report.next.join(" && ")}`,
  ];
  if (flags.json) printJson(report);
  else printLines(lines.map(escapeControls));
  return 0;
}
