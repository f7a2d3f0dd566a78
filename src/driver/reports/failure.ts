import type { Diagnostic } from "../../diagnostics/diagnostic.ts";
import { diagnosticToJson } from "../../diagnostics/json.ts";
import type { FailureReport } from "../schemas/common.ts";

export function failureReport(diagnostics: readonly Diagnostic[], input: string): FailureReport {
  return { schemaVersion: 1, ok: false, diagnostics: diagnostics.map((one) => diagnosticToJson(one, input)) };
}
