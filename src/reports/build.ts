/** `zero build --json`. */
import { warningsToJson } from "../diagnostics/json.ts";
import type { WrittenArtifact } from "../driver/commands/build.ts";
import type { CompileOutput } from "../driver/compile.ts";
import { capabilitiesOf } from "../driver/targets.ts";
import { directFacts, fallbackPolicyOf, familyFields } from "./family.ts";
import { llvmFields } from "./llvm.ts";
import { NO_GENERATED_C, programFacts } from "./program.ts";
import { Route } from "./route.ts";
import type { BuildReport } from "./schemas/build.ts";

export function buildReport(
  { plan, unit, artifact }: CompileOutput,
  written: WrittenArtifact,
  elapsedMs: number,
): BuildReport {
  const route = new Route(unit.job);
  const { selection } = route;
  const direct = directFacts(selection.target);
  const toolchain = route.toolchain();
  return {
    ...programFacts(plan, unit.analysis.project),
    ok: true,
    emit: selection.emit,
    artifactPath: written.path,
    artifactBytes: written.bytes,
    elapsedMs,
    warnings: warningsToJson(unit.analysis.warnings),
    compiler: toolchain.compiler,
    toolchain,
    targetSupport: {
      fsAvailable: capabilitiesOf(selection.target).includes("fs"),
      directStatus: direct.status,
      directObjectEmitter: direct.objectEmitter,
      directExeEmitter: direct.exeEmitter,
      fallbackPolicy: fallbackPolicyOf(selection),
      ...familyFields(selection),
      ...llvmFields(selection, { llvmStatus: route.status }),
    },
    releaseTargetContract: releaseContract(route),
    objectBackend: route.objectBackend(unit, artifact),
  };
}

function releaseContract({ selection, labels, direct, reproducible }: Route): BuildReport["releaseTargetContract"] {
  const { target, host, backend } = selection;
  return {
    schemaVersion: 1,
    target: target.name,
    hostTarget: host.name,
    crossCompilation: target !== host,
    emit: selection.emit,
    artifactKind: labels.artifactKind,
    objectFormat: target.objectFormat,
    os: target.os,
    arch: target.arch,
    abi: target.abi,
    linkerFlavor: labels.linkerFlavor,
    selectedEmitter: labels.emitter,
    fallbackPolicy: fallbackPolicyOf(selection),
    ...NO_GENERATED_C,
    ...familyFields(selection),
    capabilities: capabilitiesOf(target),
    sysroot: { status: "not-required", missing: false },
    readiness: {
      status: "supported",
      directArtifact: direct,
      ...llvmFields(selection, { llvmArtifact: true }),
      ...(!direct && { releaseEligible: backend.lifecycle.releaseEligible }),
    },
    determinism: { reproducible },
  };
}
