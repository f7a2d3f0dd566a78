/** The way from MIR to one kind of artifact, in the words of the `build` and `size` reports. */
import type { Artifact, BackendJob } from "../backend/emit.ts";
import { DIRECT, type Selection, toolsNeeded } from "../backend/readiness.ts";
import type { FormatLabels, Measurements, ToolchainStatus } from "../backend/types.ts";
import type { Compilation } from "../driver/pipeline.ts";
import { capabilitiesOf } from "../driver/targets.ts";
import { fallbackPolicyOf, familyFields, lifecycleFields, toolStateOf } from "./family.ts";
import type { BuildReport } from "./schemas/build.ts";
import type { ToolState } from "./schemas/common.ts";

export class Route {
  readonly selection: Selection;
  readonly direct: boolean;
  readonly labels: Required<FormatLabels>;
  /** The external program that finishes the artifact, if one does. */
  readonly tool: ToolchainStatus | undefined;
  readonly toolState: ToolState;

  constructor({ selection, services, cc }: BackendJob) {
    const { backend, format } = selection;
    this.selection = selection;
    this.direct = selection.family === DIRECT;
    this.tool = toolsNeeded(selection, services.environment, cc).at(-1);
    this.toolState = toolStateOf(selection, services.environment, cc);
    const emitter =
      format.labels?.emitter ?? (format.name === backend.id ? backend.id : `${backend.id}-${format.name}`);
    this.labels = {
      artifactKind: format.labels?.artifactKind ?? format.name,
      emitter,
      emission: format.labels?.emission ?? emitter,
      linkerFlavor: (selection.cLibraries ? undefined : format.labels?.linkerFlavor) ?? this.tool?.name ?? "none",
      linkFormat: format.labels?.linkFormat ?? format.name,
    };
  }

  /** Whether a direct emitter writes the whole artifact. */
  get standalone(): boolean {
    return this.direct && this.tool === undefined;
  }

  /** Nothing is promised for the output of another's tool. */
  get reproducible(): boolean {
    return this.tool === undefined;
  }

  get status(): string {
    if (this.standalone) return "native-exe";
    return this.tool !== undefined || this.selection.format.executable ? this.toolState : "ir-only";
  }

  toolchain(): BuildReport["toolchain"] {
    const { tool, selection, labels } = this;
    const { backend, target } = selection;
    const linking = {
      linkerFlavor: labels.linkerFlavor,
      requiresSysroot: false,
      sysrootStatus: "not-required",
    } as const;
    if (tool !== undefined) {
      return {
        driverKind: tool.name,
        selectionSource: tool.source ?? "path",
        compiler: tool.command ?? tool.name,
        targetTriple: target.triple,
        ...linking,
        status: this.toolState,
        available: tool.available,
        ...lifecycleFields(selection),
      };
    }
    const own = { targetTriple: target.compilerTarget, ...linking };
    return this.direct
      ? { driverKind: backend.id, selectionSource: "direct-backend", compiler: backend.id, ...own }
      : { driverKind: "none", selectionSource: "not-required", compiler: `zero-${labels.emitter}`, ...own };
  }

  /** Without an artifact, only what MIR tells is filled in. */
  objectBackend({ module, analysis }: Compilation, artifact: Artifact | null): BuildReport["objectBackend"] {
    const { selection, labels, tool } = this;
    const { target } = selection;
    const measurements = artifact?.measurements ?? null;
    const runtimeUnits = artifact?.runtimeUnits ?? [];
    const cLibraries = selection.cLibraries?.entries ?? [];
    const imported = measurements?.systemLibraries ?? [];
    const libraries = [...[...runtimeUnits, ...cLibraries].map(({ name }) => name), ...imported];
    const externalToolchain = tool?.command ?? tool?.name ?? "none";
    const defined = module.functions.filter((func) => func.blocks.length > 0);
    const directFacts = {
      functionCount: defined.length,
      exportCount: defined.filter((func) => func.linkage !== null || func === module.entry).length,
      stackBytes: stackBytes(measurements),
      maxFrameBytes: measurements?.functions.reduce((most, func) => Math.max(most, func.frameBytes), 0) ?? null,
      readonlyDataBytes: measurements?.readonlyDataBytes ?? null,
      runtimeHelperCount: measurements?.helpers.length ?? null,
    };
    return {
      emitKind: selection.emit,
      moduleCount: analysis.project.modules.length,
      ...familyFields(selection),
      objectEmission: { path: labels.emission, symbolCount: measurements?.symbolCount ?? null },
      linking: {
        linkerFlavor: labels.linkerFlavor,
        objectFormat: target.objectFormat,
        targetLibraries: libraries.join(",") || "none",
        externalToolchain,
      },
      linkerPlan: {
        format: labels.linkFormat,
        flavor: labels.linkerFlavor,
        staticLibraries: [...runtimeUnits.map(({ stem }) => `${stem}.o`), ...cLibraries.flatMap(({ lib }) => lib)],
        systemLibraries: [...new Set([...cLibraries.flatMap(({ link }) => link), ...imported])],
        externalToolchain,
        reproducible: this.reproducible,
      },
      targetFacts: {
        status: this.status,
        selectedEmitter: labels.emitter,
        objectFormat: target.objectFormat,
        arch: target.arch,
        abi: target.abi,
        capabilities: capabilitiesOf(target),
        fallbackPolicy: fallbackPolicyOf(selection),
      },
      ...(this.direct && { directFacts }),
    };
  }
}

/** The frames of all functions together. */
export function stackBytes(measurements: Measurements | null): number | null {
  return measurements?.functions.reduce((sum, func) => sum + func.frameBytes, 0) ?? null;
}
