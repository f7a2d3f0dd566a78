/** Shows diagnostics: as text on stderr, or as the failure object on stdout. */
import type { Diagnostic } from "../diagnostics/diagnostic.ts";
import { renderDiagnostic } from "../diagnostics/text.ts";
import { failureReport } from "../reports/failure.ts";
import { printError, printJson } from "./output.ts";

export function printDiagnostics(
  diagnostics: readonly Diagnostic[],
  input: string,
  json: boolean | undefined,
  warnings: readonly Diagnostic[] = [],
): void {
  if (json) {
    printJson(failureReport(diagnostics, input, warnings));
    return;
  }
  // Loading it takes as long as a small build.
  const { isatty } = require("node:tty") as typeof import("node:tty");
  const color = isatty(2) && !process.env.NO_COLOR && process.env.TERM !== "dumb";
  printError(diagnostics.map((diagnostic) => renderDiagnostic(diagnostic, { input, color })).join(""));
}
