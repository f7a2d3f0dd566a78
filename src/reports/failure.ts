import type { Diagnostic } from "../diagnostics/diagnostic.ts";
import { diagnosticToJson, warningsToJson } from "../diagnostics/json.ts";
import type { FailureReport } from "./schemas/common.ts";

export function failureReport(
  diagnostics: readonly Diagnostic[],
  input: string,
  warnings: readonly Diagnostic[] = [],
): FailureReport {
  return {
    schemaVersion: 1,
    ok: false,
    diagnostics: diagnostics.map((one) => diagnosticToJson(one, input)),
    ...(warnings.length > 0 && { warnings: warningsToJson(warnings) }),
  };
}
