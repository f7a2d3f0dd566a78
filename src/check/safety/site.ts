import type { SourceRange } from "../../diagnostics/source.ts";
import { describe } from "../dataflow/describe.ts";
import type { Expr } from "../program.ts";

/** Where something happens, and what a warning calls the thing that does it. */
export interface WarningSite {
  /** The same object in every walk. */
  readonly key: object;
  readonly range: SourceRange;
  subject(): string;
}

export function siteOf(expr: Expr): WarningSite {
  return { key: expr, range: expr.range, subject: () => describe(expr) };
}
