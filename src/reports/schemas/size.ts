/** `zero size`, and the stub that it writes to `--out`. */

import {
  array,
  boolean,
  count,
  either,
  type Infer,
  nullable,
  object,
  oneOf,
  optional,
  string,
} from "../../json-schema/dsl.ts";
import { measured, objectBackend, programFacts, toolchain } from "./build.ts";
import { diagnostic, fallbackPolicy, lifecycle, noGeneratedC, schemaVersion, stage } from "./common.ts";

const helpers = array(
  object({ name: string, module: string, returnType: string, capability: string, estimatedDirectBytes: measured }),
);
const runtimeShims = array(object({ name: string, reason: string }));
const profile = { profile: string, profileKey: string };

const sizeBreakdown = object({
  schemaVersion,
  ...profile,
  target: string,
  summary: object({
    functionCount: count,
    stdlibHelperCount: count,
    runtimeImportCount: count,
    debugMetadataBytes: measured,
  }),
  functions: array(object({ name: string, estimatedDirectBytes: measured, retainedBy: string })),
  sections: array(
    object({ name: string, kind: oneOf("code", "literals", "memory", "debug"), bytes: measured, retainedBy: string }),
  ),
  literals: object({ readonlyDataBytes: count }),
  stdlibHelpers: array(object({ name: string, module: string, estimatedDirectBytes: measured, retainedBy: string })),
  imports: array(object({ name: string, retainedBy: string })),
  runtimeShims,
  debugMetadata: object({ bytes: measured }),
});

const backendProfile = object({
  schemaVersion,
  backendFamily: string,
  emit: string,
  ...profile,
  selectedEmitter: string,
  targetTriple: string,
  optimizationLevel: string,
  fallbackPolicy,
  compileTimeMs: count,
  llvmIrBytes: measured,
  retained: object({
    functionCount: count,
    usedStdlibHelperCount: count,
    runtimeHelperCount: count,
    readonlyDataBytes: count,
    stackBytes: measured,
    worldRuntimeShim: boolean,
    hostFsRuntimeShim: boolean,
  }),
  toolchain: either(object({ driverKind: oneOf("none"), status: oneOf("direct-emitter") }), toolchain),
  readiness: object({
    nativeExecutable: boolean,
    toolchainStatus: string,
    mir: object({ ok: boolean, stage, unsupportedFeature: string }),
  }),
  backendLifecycle: optional(lifecycle),
});

const comparisonRow = object({
  id: string,
  backendFamily: string,
  profile: string,
  optimizationLevel: string,
  target: string,
  available: boolean,
  status: string,
  compileTimeMs: measured,
  artifactBytes: measured,
});

export const size = object({
  ...programFacts,
  objectBackend,
  warnings: array(diagnostic),
  artifactPath: nullable(string),
  artifactBytes: nullable(count),
  targetSupport: object({
    fsAvailable: boolean,
    backendFamily: string,
    fallbackPolicy,
    backendLifecycle: optional(lifecycle),
    llvmStatus: optional(string),
    llvmTargetTriple: optional(string),
  }),
  requiresCapabilities: array(string),
  usedStdlibHelpers: helpers,
  topLargestEmittedHelpers: helpers,
  runtimeShims,
  sizeBreakdown,
  retentionReasons: array(object({ kind: oneOf("function", "stdlibHelper", "literal"), name: string, reason: string })),
  optimizationHints: array(object({ id: string, message: string })),
  backendProfile,
  backendComparison: object({ schemaVersion, rows: array(comparisonRow) }),
});

export const sizeMetadata = object({
  schemaVersion,
  kind: oneOf("zero-size-metadata"),
  sourceFile: string,
  target: string,
  backendFamily: string,
  generatedCBytes: noGeneratedC.generatedCBytes,
  /** The length of the MIR text that the backend was given. */
  loweredIrBytes: count,
});

export type SizeReport = Infer<typeof size>;
export type SizeMetadata = Infer<typeof sizeMetadata>;
export type ComparisonRow = Infer<typeof comparisonRow>;
