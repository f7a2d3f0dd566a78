/** `zero size`: a report, never a build. A missing tool or a foreign target is a fact in it, not an error. */

import { unqualified } from "../check/types.ts";
import { warningsToJson } from "../diagnostics/json.ts";
import { analyze, load } from "../driver/frontend.ts";
import { type Measured, measure, withFormat } from "../driver/measure.ts";
import { writeArtifacts } from "../driver/output/artifact.ts";
import { createJob } from "../driver/pipeline.ts";
import type { Plan } from "../driver/plan.ts";
import type { Session } from "../driver/session.ts";
import { capabilitiesOf } from "../driver/targets.ts";
import { printModule } from "../mir/print.ts";
import { comparisonRows, optimizationLevel } from "./comparison.ts";
import { fallbackPolicyOf, lifecycleFields } from "./family.ts";
import { llvmFields } from "./llvm.ts";
import { programFacts } from "./program.ts";
import { FS_SHIM, type Helper, Retention, WORLD_SHIM } from "./retention.ts";
import { Route, stackBytes } from "./route.ts";
import type { ProgramFacts } from "./schemas/build.ts";
import type { SizeMetadata, SizeReport } from "./schemas/size.ts";

const LARGEST_HELPERS = 5;

export async function sizeReport(plan: Plan, out: string | undefined, session: Session): Promise<SizeReport> {
  const { choice } = plan;
  const analysis = analyze(load(plan.request.input, choice.target, session), choice.target, session);
  const job = createJob(plan, session, true);
  const measured = await measure(job, analysis, session);
  const kept = new Retention(measured);
  const route = new Route(measured.unit.job);
  // Scripts expect a direct emitter to describe itself here by its object format.
  const object = route.standalone ? job.selection.backend.formats.find((format) => !format.executable) : undefined;
  const described = object === undefined ? route : new Route(withFormat(job, object));
  const facts = programFacts(plan, analysis.project);
  const rows = await comparisonRows(plan, analysis, session);
  const largest = kept.helpers.toSorted((a, b) => (b.estimatedDirectBytes ?? 0) - (a.estimatedDirectBytes ?? 0));
  return {
    ...facts,
    objectBackend: described.objectBackend(measured.unit, measured.artifact),
    warnings: warningsToJson(analysis.warnings),
    artifactPath: out ?? null,
    artifactBytes: out === undefined ? null : writeStub(measured, out, session),
    targetSupport: {
      fsAvailable: capabilitiesOf(choice.target).includes("fs"),
      backendFamily: choice.family,
      fallbackPolicy: fallbackPolicyOf(choice),
      ...lifecycleFields(choice),
      ...llvmFields(choice, { llvmStatus: route.status, llvmTargetTriple: choice.target.triple }),
    },
    requiresCapabilities: requiredCapabilities(measured, kept),
    usedStdlibHelpers: kept.helpers.map(withoutReason),
    topLargestEmittedHelpers: largest.slice(0, LARGEST_HELPERS).map(withoutReason),
    runtimeShims: kept.shims,
    sizeBreakdown: breakdown(facts, measured, kept),
    retentionReasons: (
      [
        ["function", kept.functions],
        ["stdlibHelper", kept.helpers],
        ["literal", kept.literals],
      ] as const
    ).flatMap(([kind, items]) => items.map(({ name, retainedBy }) => ({ kind, name, reason: retainedBy }))),
    optimizationHints: hints(plan, measured),
    backendProfile: backendProfile(plan, route, measured, kept),
    backendComparison: { schemaVersion: 1, rows },
  };
}

function withoutReason({ retainedBy, ...helper }: Helper): Omit<Helper, "retainedBy"> {
  return helper;
}

function requiredCapabilities({ unit }: Measured, kept: Retention): string[] {
  const takesWorld = unit.analysis.program.main?.paramTypes.some((type) => unqualified(type).kind === "world");
  const labels = ["memory", ...kept.helpers.map(({ capability }) => capability), ...(takesWorld ? ["world"] : [])];
  return [...new Set(labels)].filter((label) => label !== "none").sort();
}

function breakdown(facts: ProgramFacts, { artifact }: Measured, kept: Retention): SizeReport["sizeBreakdown"] {
  const sizes = artifact?.measurements ?? null;
  const debugBytes = sizes?.debugBytes ?? null;
  const { canonical, profileKey } = facts.profileSemantics;
  return {
    schemaVersion: 1,
    profile: canonical,
    profileKey,
    target: facts.target,
    summary: {
      functionCount: kept.functions.length,
      stdlibHelperCount: kept.helpers.length,
      runtimeImportCount: kept.imports.length,
      debugMetadataBytes: debugBytes,
    },
    functions: kept.functions,
    sections: [
      { name: "text", kind: "code", bytes: sizes?.codeBytes ?? null, retainedBy: "functions and runtime helpers" },
      {
        name: "rodata",
        kind: "literals",
        bytes: sizes?.readonlyDataBytes ?? null,
        retainedBy: "strings and constants",
      },
      { name: "stack", kind: "memory", bytes: stackBytes(sizes), retainedBy: "the frames of all functions" },
      { name: "debug-metadata", kind: "debug", bytes: debugBytes, retainedBy: `the profile ${canonical}` },
    ],
    literals: { readonlyDataBytes: kept.readonlyDataBytes },
    stdlibHelpers: kept.helpers.map(({ returnType, capability, ...helper }) => helper),
    imports: kept.imports,
    runtimeShims: kept.shims,
    debugMetadata: { bytes: debugBytes },
  };
}

function hints({ profile }: Plan, { artifact }: Measured): SizeReport["optimizationHints"] {
  const debugBytes = artifact?.measurements?.debugBytes ?? 0;
  const strip = `symbols and debug information take ${debugBytes} bytes, which '--profile small' leaves out`;
  const shrink = "'--profile tiny' runs no pass that grows code, and adds no padding";
  return [
    ...(debugBytes > 0 && profile.symbols ? [{ id: "drop-debug-metadata", message: strip }] : []),
    ...(profile.optimization === "size-min" ? [] : [{ id: "use-tiny-profile", message: shrink }]),
  ];
}

function backendProfile(plan: Plan, route: Route, measured: Measured, kept: Retention): SizeReport["backendProfile"] {
  const { selection, standalone, tool, toolState } = route;
  const { artifact, blocker } = measured;
  return {
    schemaVersion: 1,
    backendFamily: selection.family,
    emit: selection.emit,
    profile: plan.profile.name,
    profileKey: plan.profile.aliases[0],
    selectedEmitter: route.labels.emitter,
    targetTriple: route.toolchain().targetTriple,
    optimizationLevel: optimizationLevel(selection.backend, plan.profile),
    fallbackPolicy: fallbackPolicyOf(selection),
    compileTimeMs: measured.elapsedMs,
    llvmIrBytes: llvmFields(selection, artifact?.files[0].bytes.length) ?? null,
    retained: {
      functionCount: kept.functions.length,
      usedStdlibHelperCount: kept.helpers.length,
      runtimeHelperCount: kept.runtimeHelperCount,
      readonlyDataBytes: kept.readonlyDataBytes,
      stackBytes: stackBytes(artifact?.measurements ?? null),
      worldRuntimeShim: kept.hasShim(WORLD_SHIM),
      hostFsRuntimeShim: kept.hasShim(FS_SHIM),
    },
    toolchain: standalone ? { driverKind: "none", status: "direct-emitter" } : route.toolchain(),
    readiness: {
      nativeExecutable: blocker === null && toolState === "ready",
      toolchainStatus: tool === undefined && toolState === "ready" ? "not-required" : toolState,
      mir: {
        ok: blocker === null,
        stage: blocker?.backendBlocker.stage ?? "ready",
        unsupportedFeature: blocker?.backendBlocker.unsupportedFeature ?? "",
      },
    },
    ...lifecycleFields(selection),
  };
}

/** Gives the stub's size. */
function writeStub({ unit: { analysis, job, module } }: Measured, path: string, session: Session): number {
  const stub: SizeMetadata = {
    schemaVersion: 1,
    kind: "zero-size-metadata",
    sourceFile: analysis.project.sourceFile,
    target: job.selection.target.name,
    backendFamily: job.selection.family,
    generatedCBytes: 0,
    loweredIrBytes: Buffer.byteLength(printModule(module)),
  };
  const bytes = Buffer.from(`${JSON.stringify(stub, null, 2)}\n`);
  writeArtifacts([{ path, bytes, executable: false }], analysis.inputFiles, session.services);
  return bytes.length;
}
