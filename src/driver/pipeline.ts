/**
 * From a typed program to the MIR that a backend gets, and to its artifact. `prepare` asks every question of the
 * decision table that can be answered without emitting, so `check` and `build` cannot disagree.
 */
import {
  type Artifact,
  type BackendJob,
  callBackend,
  emitArtifact,
  runBackendPasses,
  validationBlocker,
  vectorUnitOf,
} from "../backend/emit.ts";
import { Failure, fail, failOn } from "../backend/failure.ts";
import {
  capabilityBlocker,
  cLinkBlocker,
  cpuBlocker,
  type EntryPoints,
  emptyProgramBlocker,
  entryBlocker,
  type Selection,
  select,
  targetBlocker,
  toolchainBlocker,
  toolsNeeded,
} from "../backend/readiness.ts";
import type { Test } from "../check/program.ts";
import type { SourceRange } from "../diagnostics/source.ts";
import { type CCall, locateTraps, type Tracer } from "../lower/lower.ts";
import type { Func, Module } from "../mir/ir.ts";
import { printFunc, printModule } from "../mir/print.ts";
import { RuntimeCall } from "../mir/runtime.ts";
import { verifyModule } from "../mir/verify.ts";
import { expandOpcodes } from "../opt/expand.ts";
import { optimize, PASS_NAMES } from "../opt/pipeline.ts";
import { X64_VECTOR_UNITS } from "../opt/vector/costs.ts";
import { BUILTINS } from "./builtins.ts";
import {
  hostLibraryBlocker,
  inactiveCallBlocker,
  inMemoryBlocker,
  librariesToLink,
  linkDataBlocker,
} from "./c/libraries.ts";
import { debugSourcesOf } from "./debug-sources.ts";
import { type CheckedProject, lower, moduleNames } from "./frontend.ts";
import { COMMIT, VERSION } from "./installation.ts";
import type { Plan } from "./plan.ts";
import type { Session } from "./session.ts";

const MODEST_BYTES = 2 ** 24;

/** A program as MIR, on its way to one backend. */
export interface Compilation {
  readonly analysis: CheckedProject;
  readonly job: BackendJob;
  readonly module: Module;
  readonly entryPoints: EntryPoints;
  /** The place of each `expect`, if it is of tests. */
  readonly expectations: readonly SourceRange[];
  readonly cCalls: readonly CCall[];
  readonly tracer: Tracer | null;
}

export function prepare(
  plan: Plan,
  analysis: CheckedProject,
  session: Session,
  needsExecutable: boolean,
  makeFit = fitToBackend,
): Compilation {
  const job = createJob(plan, session, needsExecutable);
  const { selection } = job;
  // No backend could use the host's C libraries there, so that is said before this one refuses the target.
  if (selection.format.executable && analysis.program.cSymbols.length > 0) {
    const refused = callBackend(selection, "while it was selected", () => targetBlocker(selection));
    failOn(refused && hostLibraryBlocker(selection, analysis.project));
  }
  requireTargetAndTools(job);
  const unit = lowerFor(job, analysis, session);
  makeFit(unit, session);
  failOn(entryBlocker(job.selection, unit.entryPoints));
  requireCLink(unit, session);
  return unit;
}

/** Throws what `prepare` would. The passes run only where the backend could refuse or break their result. */
export function requireBuildable(plan: Plan, analysis: CheckedProject, session: Session): Compilation {
  const { backend } = plan.choice;
  const inspects = backend !== null && (backend.validate !== undefined || backend.passes.length > 0);
  const unoptimized: Plan = { ...plan, profile: { ...plan.profile, optimization: "none" } };
  return prepare(inspects ? plan : unoptimized, analysis, session, false, (unit) => {
    if (!isPlainlyAccepted(unit)) fitToBackend(unit, session);
  });
}

/**
 * A built-in backend refuses only some imports and exports, and frames or data of a gigabyte. The passes add no import
 * or export, and cannot inline a module this small up to that size, so they cannot turn its yes into a no.
 */
function isPlainlyAccepted({ job, module, entryPoints, cCalls }: Compilation): boolean {
  const { selection } = job;
  if (entryPoints.exports || !BUILTINS.some(({ id }) => id === selection.backend.id)) return false;
  const objects = [...module.data, ...module.functions.flatMap(({ slots }) => slots.map(({ slot }) => slot))];
  if (objects.reduce((sum, { size }) => sum + size, 0) > MODEST_BYTES) return false;
  const blocker = capabilityBlocker(selection, module) ?? cLinkBlocker(selection, cCalls[0]?.range);
  return (blocker ?? validationBlocker(module, job)) === null;
}

export function createJob(
  { choice, profile, options, request }: Plan,
  session: Session,
  needsExecutable: boolean,
): BackendJob {
  const selection = callBackend(choice, "while it was selected", () => select(choice, needsExecutable));
  if ("code" in selection) throw new Failure([selection]);
  const compilerVersion = `${VERSION}+${COMMIT}`;
  return { selection, profile, options, cc: request.cc, compilerVersion, services: session.services };
}

export function requireTargetAndTools({ selection, services, cc }: BackendJob): void {
  failOn(
    callBackend(
      selection,
      "while it was selected",
      () =>
        targetBlocker(selection) ??
        cpuBlocker(selection) ??
        toolchainBlocker(selection, toolsNeeded(selection, services.environment, cc)),
    ),
  );
}

/** The questions that arise only for an executable that calls C. */
export function requireCLink({ job, analysis, cCalls }: Compilation, { fileSystem }: Session): void {
  if (job.selection.cLibraries === undefined) return;
  failOn(linkDataBlocker(job.selection, analysis.project, cCalls) ?? inMemoryBlocker(job.selection, fileSystem));
  requireTargetAndTools(job);
}

/** The C compiler that links the unit, if it calls C. */
export function cLinkerOf({ job: { selection, services, cc } }: Compilation): string | undefined {
  return selection.cLibraries && toolsNeeded(selection, services.environment, cc).at(-1)?.command;
}

/** Whether the program is to tell where it fails. A backend that makes no executable is left alone unless it asks. */
function tracesFailures({ selection: { backend, format }, profile }: BackendJob, tests: boolean): boolean {
  const { features, runtimeCalls } = backend.capabilities;
  const canTell =
    runtimeCalls.includes(RuntimeCall.WorldWrite) && (format.executable || features.includes("trap-locations"));
  return canTell && (tests || profile.name === "debug" || profile.name === "dev");
}

/** The unit's job is this one, with the C libraries if it is an executable that calls C. */
export function lowerFor(
  job: BackendJob,
  analysis: CheckedProject,
  session: Session,
  tests?: readonly Test[],
  traced = tracesFailures(job, tests !== undefined),
): Compilation {
  const tracedFiles = traced ? new Set(moduleNames(analysis.project).keys()) : undefined;
  const { executable } = job.selection.format;
  const { features } = job.selection.backend.capabilities;
  const signBits = features.includes("vectors") && features.includes("sign-bits");
  const showsVariables = job.profile.debugInfo && features.includes("debug-variables");
  const debugSources = showsVariables ? debugSourcesOf(analysis.project, job.services) : undefined;
  const options = { tests, signBits, tracedFiles, debugSources };
  let lowered = lower(analysis, session, { ...options, linkable: !executable });
  const linksC = executable && lowered.cCalls.length > 0;
  // The C that it is linked with can call its exports, from any thread.
  if (linksC && analysis.program.functions.some(({ isExportC }) => isExportC)) {
    lowered = lower(analysis, session, { ...options, linkable: true });
  }
  const { module, main, exports, expectations, cCalls, tracer } = lowered;
  failOn(inactiveCallBlocker(job.selection, cCalls));
  const entryPoints: EntryPoints = {
    main: tests === undefined ? main : "valid",
    mainLocation: analysis.program.main?.range,
    exports: exports.length > 0,
  };
  failOn(emptyProgramBlocker(job.selection, entryPoints));
  const cLibraries = linksC ? librariesToLink(analysis.project, cCalls) : undefined;
  const linking = cLibraries === undefined ? job : { ...job, selection: { ...job.selection, cLibraries } };
  return { analysis, job: linking, module, entryPoints, expectations, cCalls, tracer };
}

/** Checks the backend's capabilities, then runs the shared passes, the backend's own, and its `validate`. */
export function fitToBackend({ job, module, cCalls, tracer }: Compilation, session: Session): void {
  const { selection, profile } = job;
  failOn(capabilityBlocker(selection, module) ?? cLinkBlocker(selection, cCalls[0]?.range));
  const show = mirPrinter(selection, session);
  show?.("lower", module);
  const { time } = session.observer;
  const takesVectors = selection.backend.capabilities.features.includes("vectors");
  const runPasses = (): void =>
    optimize(module, {
      locatesTraps: tracer !== null,
      level: profile.optimization,
      vectors: takesVectors ? (vectorUnitOf(selection) ?? X64_VECTOR_UNITS[selection.cpu]) : null,
      afterPass: show,
      time: time && ((pass, ms) => time(`optimize.${pass}`, ms)),
    });
  session.timed("optimize", () => (tracer === null ? runPasses() : tracer.keepingReporters(runPasses)));
  const { features } = selection.backend.capabilities;
  expandOpcodes(module, features);
  if (tracer !== null)
    session.timed("trap-locations", () => locateTraps(module, tracer, features.includes("trap-locations")));
  const [fault] = session.timed("verify", () => verifyModule(module));
  if (fault !== undefined) throw new Error(`the compiler made invalid MIR: ${fault}`);
  runBackendPasses(module, job, (pass) => show?.(pass, module));
  show?.("final", module);
  failOn(validationBlocker(module, job));
}

export async function emit({ module, job, analysis }: Compilation, session: Session): Promise<Artifact> {
  const stop = session.startPhase("emit");
  const artifact = await emitArtifact(module, job, () => [...moduleNames(analysis.project).values()]);
  stop();
  session.note(artifact.notes);
  return artifact;
}

function mirPrinter(
  { backend }: Selection,
  session: Session,
): ((point: string, code: Module | Func) => void) | undefined {
  const { mir } = session.observer;
  if (mir === undefined) return undefined;
  const points = ["lower", ...PASS_NAMES, ...backend.passes.map(({ name }) => name), "final", "all"];
  if (!points.includes(mir.after)) {
    fail("BLD002", `unknown pass '${mir.after}'`, { expected: `one of ${points.join(", ")}`, actual: mir.after });
  }
  return (point, code) => {
    if (mir.after !== point && mir.after !== "all") return;
    mir.print(`; after ${point}\n${"functions" in code ? printModule(code) : printFunc(code)}\n`);
  };
}
