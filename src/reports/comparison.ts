/** The rows of `zero size` that set the two built-in families side by side. No external tool is started for them. */
import { blockerOf, DIRECT } from "../backend/readiness.ts";
import type { Backend } from "../backend/types.ts";
import type { CheckedProject } from "../driver/frontend.ts";
import { emit, prepare } from "../driver/pipeline.ts";
import { emitterOf, type Plan, requireProfile, tryToLoad } from "../driver/plan.ts";
import type { ProfileEntry } from "../driver/profiles.ts";
import { Session, stopwatch } from "../driver/session.ts";
import { directFacts } from "./family.ts";
import { LlvmFamily } from "./llvm.ts";
import type { ComparisonRow } from "./schemas/size.ts";

const UNMEASURED = { compileTimeMs: null, artifactBytes: null };

export function optimizationLevel(backend: Backend | null, profile: ProfileEntry): string {
  return backend?.optimizationLabel?.(profile) ?? profile.levelLabel;
}

export async function comparisonRows(plan: Plan, analysis: CheckedProject, session: Session): Promise<ComparisonRow[]> {
  const { target, host, cpu } = plan.choice;
  const llvm = await LlvmFamily.load(session.environment);
  const { status, buildable } = llvm.factsFor(target);
  const emitter = await tryToLoad(emitterOf(target), {});
  const choice = { target, host, cpu, emit: "exe", family: DIRECT, requested: null, ...emitter };
  const row = (id: string, backendFamily: string, backend: Backend | null, profile: string) => {
    const level = optimizationLevel(backend, requireProfile(profile));
    return { id: `${backendFamily}-${id}`, backendFamily, profile, optimizationLevel: level, target: target.name };
  };
  const directRow = async (profile: string): Promise<ComparisonRow> => ({
    ...row(profile, DIRECT, emitter.backend, profile),
    available: emitter.backend !== null,
    status: emitter.backend === null ? directFacts(target).status : "available",
    ...(await build({ request: plan.request, choice, profile: requireProfile(profile), options: {} }, analysis)),
  });
  const llvmRow = (id: string, profile: string): ComparisonRow => {
    return { ...row(id, llvm.backend.id, llvm.backend, profile), available: buildable, status, ...UNMEASURED };
  };
  return [
    await directRow("debug"),
    await directRow("small"),
    llvmRow("no-opt", "debug"),
    llvmRow("optimized", "small"),
  ];
}

/** In a session of its own, as the user asked to watch only the build that the report is about. */
async function build(plan: Plan, analysis: CheckedProject): Promise<Pick<ComparisonRow, keyof typeof UNMEASURED>> {
  const session = new Session();
  const elapsed = stopwatch();
  try {
    const unit = prepare(plan, analysis, session, true);
    if (unit.job.selection.cLibraries !== undefined) return UNMEASURED;
    const { files } = await emit(unit, session);
    return { compileTimeMs: Math.round(elapsed()), artifactBytes: files[0].bytes.length };
  } catch (error) {
    if (blockerOf(error).code === "CGEN004") throw error;
    return UNMEASURED;
  } finally {
    session.close();
  }
}
