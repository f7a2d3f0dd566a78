/** Compiles a request in memory. */
import type { Artifact } from "../backend/emit.ts";
import { analyze, load } from "./frontend.ts";
import { emit, prepare, type Unit } from "./pipeline.ts";
import type { Plan } from "./plan.ts";
import type { Session } from "./session.ts";

export interface Built {
  readonly plan: Plan;
  readonly unit: Unit;
  readonly artifact: Artifact;
}

export async function compile(plan: Plan, session: Session, needsExecutable = false): Promise<Built> {
  const { target } = plan.choice;
  const analysis = analyze(load(plan.request.input, target, session), target, session);
  const unit = prepare(plan, analysis, session, needsExecutable);
  return { plan, unit, artifact: await emit(unit, session) };
}
