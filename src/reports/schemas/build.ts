/** `zero build --json`, with the records that `zero size` repeats. */

import { capability } from "../../driver/manifest-schemas.ts";
import { array, boolean, count, type Infer, nullable, object, oneOf, optional, string } from "../../json-schema/dsl.ts";
import {
  cpu,
  diagnostic,
  fallbackPolicy,
  graph,
  lifecycle,
  noGeneratedC,
  schemaVersion,
  toolStatus,
} from "./common.ts";

/** A figure that the backend did not measure is null. */
export const measured = nullable(count);

/** Only a family other than `direct` has these. */
const family = { backendFamily: optional(string), backendLifecycle: optional(lifecycle) };

const boundsPolicy = oneOf("checked");
const overflowPolicy = oneOf("literal-range-checked-runtime-unchecked");

const profileSemantics = object({
  requested: string,
  canonical: string,
  profileKey: string,
  aliases: array(string),
  optimizationGoal: string,
  boundsPolicy,
  overflowPolicy,
});

export const programFacts = {
  schemaVersion,
  sourceFile: string,
  graph,
  target: string,
  hostTarget: string,
  cpu,
  profile: string,
  profileSemantics,
  profileCatalog: array(profileSemantics),
  profileBudget: object({ maxHelloArtifactBytes: count }),
  safetyFacts: object({
    schemaVersion,
    profile: string,
    profileKey: string,
    bounds: object({ policy: boundsPolicy, runtimeTraps: oneOf(true) }),
    overflow: object({ policy: overflowPolicy, runtimeArithmetic: oneOf("unchecked-machine-wrap") }),
  }),
  ...noGeneratedC,
};

export const toolchain = object({
  driverKind: string,
  selectionSource: oneOf("direct-backend", "not-required", "env", "path"),
  compiler: string,
  targetTriple: string,
  linkerFlavor: string,
  requiresSysroot: oneOf(false),
  sysrootStatus: oneOf("not-required"),
  status: optional(toolStatus),
  available: optional(boolean),
  backendLifecycle: optional(lifecycle),
});

export const objectBackend = object({
  emitKind: string,
  moduleCount: count,
  ...family,
  objectEmission: object({ path: string, symbolCount: measured }),
  linking: object({ linkerFlavor: string, objectFormat: string, targetLibraries: string, externalToolchain: string }),
  linkerPlan: object({
    format: string,
    flavor: string,
    staticLibraries: array(string),
    systemLibraries: array(string),
    externalToolchain: string,
    reproducible: boolean,
  }),
  targetFacts: object({
    status: string,
    selectedEmitter: string,
    objectFormat: string,
    arch: string,
    abi: string,
    capabilities: array(capability),
    fallbackPolicy,
  }),
  directFacts: optional(
    object({
      functionCount: count,
      exportCount: count,
      stackBytes: measured,
      maxFrameBytes: measured,
      readonlyDataBytes: measured,
      runtimeHelperCount: measured,
    }),
  ),
});

export const build = object({
  ...programFacts,
  ok: oneOf(true),
  emit: string,
  artifactPath: string,
  artifactBytes: count,
  elapsedMs: count,
  warnings: array(diagnostic),
  compiler: string,
  toolchain,
  targetSupport: object({
    fsAvailable: boolean,
    directStatus: string,
    directObjectEmitter: string,
    directExeEmitter: string,
    fallbackPolicy,
    ...family,
    llvmStatus: optional(string),
  }),
  releaseTargetContract: object({
    schemaVersion,
    target: string,
    hostTarget: string,
    crossCompilation: boolean,
    emit: string,
    artifactKind: string,
    objectFormat: string,
    os: string,
    arch: string,
    abi: string,
    linkerFlavor: string,
    selectedEmitter: string,
    fallbackPolicy,
    ...noGeneratedC,
    ...family,
    capabilities: array(capability),
    sysroot: object({ status: oneOf("not-required"), missing: oneOf(false) }),
    readiness: object({
      status: oneOf("supported"),
      directArtifact: boolean,
      llvmArtifact: optional(boolean),
      releaseEligible: optional(boolean),
    }),
    determinism: object({ reproducible: boolean }),
  }),
  objectBackend,
});

export type BuildReport = Infer<typeof build>;
export type ProgramFacts = Pick<BuildReport, keyof typeof programFacts>;
