/** Compiles a request in memory. */
import type { Artifact } from "../backend/emit.ts";
import { analyze, load } from "./frontend.ts";
import { type Compilation, emit, prepare } from "./pipeline.ts";
import type { Plan } from "./plan.ts";
import type { Session } from "./session.ts";

export interface CompileOutput {
  readonly plan: Plan;
  readonly unit: Compilation;
  readonly artifact: Artifact;
}

export async function compile(plan: Plan, session: Session, needsExecutable = false): Promise<CompileOutput> {
  const { target } = plan.choice;
  const analysis = analyze(load(plan.request.input, target, session), target, session);
  const unit = prepare(plan, analysis, session, needsExecutable);
  return { plan, unit, artifact: await emit(unit, session) };
}
