/** `zero check --json`: whether the program is valid, and apart from that, whether it can be built. */
import { Failure } from "../backend/failure.ts";
import { type Blocker, backendName, blockerOf } from "../backend/readiness.ts";
import type { Diagnostic } from "../diagnostics/diagnostic.ts";
import { diagnosticToJson, warningsToJson } from "../diagnostics/json.ts";
import { analyze, type CheckedProject, load } from "../driver/frontend.ts";
import { cLinkerOf, requireBuildable } from "../driver/pipeline.ts";
import type { Plan } from "../driver/plan.ts";
import type { Session } from "../driver/session.ts";
import { validated } from "../json-schema/validate.ts";
import type { Project } from "../project/load.ts";
import { lifecycleFields } from "./family.ts";
import type { CheckReport, Readiness } from "./schemas/check.ts";

export interface ReadinessResult {
  /** Null if the input could not be read or parsed. */
  readonly project: Project | null;
  readonly readiness: Readiness;
}

export function checkReadiness(plan: Plan, session: Session): ReadinessResult {
  const { target } = plan.choice;
  let project: Project | null = null;
  let analysis: CheckedProject;
  try {
    project = load(plan.request.input, target, session, true);
    analysis = analyze(project, target, session, project.hasStore);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return { project, readiness: readinessOf(plan, error.diagnostics, null) };
  }
  try {
    const externalToolchain = cLinkerOf(requireBuildable(plan, analysis, session));
    return { project, readiness: { ...readinessOf(plan, [], null), ...(externalToolchain && { externalToolchain }) } };
  } catch (error) {
    return { project, readiness: readinessOf(plan, [], blockerOf(error)) };
  }
}

export function checkReport(plan: Plan, session: Session): CheckReport {
  const { project, readiness } = checkReadiness(plan, session);
  const graph = project?.graphFacts() ?? null;
  return {
    schemaVersion: 1,
    ok: readiness.languageOk,
    sourceFile: project?.sourceFile ?? null,
    graph,
    artifact: graph?.artifact ?? null,
    moduleIdentity: graph?.moduleIdentity ?? null,
    graphHash: graph?.graphHash ?? null,
    diagnostics: readiness.languageOk ? [] : readiness.diagnostics,
    warnings: warningsToJson(session.warnings),
    targetReadiness: validated("readiness", readiness),
  };
}

/** A program with errors cannot become MIR, so it stops at `lower`. */
function readinessOf({ choice, request }: Plan, errors: readonly Diagnostic[], blocker: Blocker | null): Readiness {
  const languageOk = errors.length === 0;
  const buildable = languageOk && blocker === null;
  return {
    schemaVersion: 1,
    ok: buildable,
    buildable,
    languageOk,
    target: choice.target.name,
    cpu: choice.cpu,
    emit: choice.emit,
    objectFormat: choice.target.objectFormat,
    backend: backendName(choice),
    ...lifecycleFields(choice),
    stage: blocker?.backendBlocker.stage ?? (languageOk ? "ready" : "lower"),
    diagnostics: (blocker === null ? errors : [blocker]).map((one) => diagnosticToJson(one, request.input)),
  };
}
