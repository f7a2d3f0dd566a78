/** For `zero size`: emits a program in memory, with no external tool, and notes what it used before any inlining. */
import { isLibrary, runtimeCallsOf } from "../backend/capabilities.ts";
import type { Artifact, BackendJob } from "../backend/emit.ts";
import { type Blocker, blockerOf, entryBlocker } from "../backend/readiness.ts";
import type { Format } from "../backend/types.ts";
import type { LibraryCall } from "../check/program.ts";
import type { SourceRange } from "../diagnostics/source.ts";
import type { RuntimeCall } from "../mir/runtime.ts";
import { linkDataBlocker } from "./c/libraries.ts";
import type { CheckedProject } from "./frontend.ts";
import { type Compilation, emit, fitToBackend, lowerFor } from "./pipeline.ts";
import { type Session, stopwatch } from "./session.ts";

export interface Measured {
  readonly unit: Compilation;
  /** Of the format that was asked for, or else of one that needs no tool. Null if there is none, or MIR was refused. */
  readonly artifact: Artifact | null;
  /** What in the program stops an executable. */
  readonly blocker: Blocker | null;
  /** Those in the functions that the entry and the exports reach. */
  readonly libraryCalls: readonly LibraryCall[];
  /** Those that the backend got. It may have changed the module since. */
  readonly runtimeCalls: readonly RuntimeCall[];
  readonly elapsedMs: number;
}

/** Throws only if there is no MIR at all, or the backend fails. */
export async function measure(job: BackendJob, analysis: CheckedProject, session: Session): Promise<Measured> {
  const elapsed = stopwatch();
  const unit = lowerFor(job, analysis, session);
  const reached = new Set(
    unit.module.functions.filter((func) => !isLibrary(func)).map((func) => declarationKey(func.location)),
  );
  const libraryCalls = analysis.program.libraryCalls.filter(({ caller }) => reached.has(declarationKey(caller.range)));
  let runtimeCalls = runtimeCallsOf(unit.module);
  const done = (artifact: Artifact | null, blocker: Blocker | null): Measured => {
    return { unit, artifact, blocker, libraryCalls, runtimeCalls, elapsedMs: Math.round(elapsed()) };
  };
  try {
    fitToBackend(unit, session);
    runtimeCalls = runtimeCallsOf(unit.module);
  } catch (error) {
    const refusal = blockerOf(error);
    if (refusal.code !== "BLD004") throw error;
    return done(null, refusal);
  }
  const { selection } = unit.job;
  const linksC = selection.cLibraries !== undefined;
  const blocker =
    entryBlocker(selection, unit.entryPoints) ??
    (linksC ? linkDataBlocker(selection, analysis.project, unit.cCalls) : null);
  const format = [selection.format, ...selection.backend.formats].find(
    (candidate) => isSelfContained(candidate) && ((blocker === null && !linksC) || !candidate.executable),
  );
  return done(format === undefined ? null : await emit({ ...unit, job: withFormat(job, format) }, session), blocker);
}

export function withFormat(job: BackendJob, format: Format): BackendJob {
  return { ...job, selection: { ...job.selection, format, emit: format.name } };
}

function isSelfContained({ needsToolchain, link, scope }: Format): boolean {
  return !needsToolchain && link === undefined && scope === "program";
}

/** The same for a declared function and for each MIR function that is an instance of it. */
export function declarationKey(range: SourceRange | null): string {
  return range === null ? "" : `${range.start} ${range.file.path}`;
}
