import { fail } from "../backend/failure.ts";
import { CODES, explain } from "../diagnostics/explain/index.ts";
import type { ExplainReport } from "./schemas/authoring.ts";

export function explainReport(typed: string): ExplainReport {
  const code = CODES.find((known) => known === typed.toUpperCase());
  if (code !== undefined) return { schemaVersion: 1, ...explain(code) };
  const family = CODES.filter((known) => known.slice(0, 3) === typed.slice(0, 3).toUpperCase()).sort();
  fail("NAM003", `there is no diagnostic code '${typed}'`, {
    expected: family.length > 0 ? `one of ${family.join(", ")}` : "a code such as TYP002",
    help: "a diagnostic has its code on its first line, after the place",
  });
}
