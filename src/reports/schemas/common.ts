/** The pieces that several reports share. */
import type { BackendBlocker, Code } from "../../diagnostics/diagnostic.ts";
import type { DiagnosticJson } from "../../diagnostics/json.ts";
import { CPUS } from "../../driver/cpus.ts";
import {
  array,
  boolean,
  count,
  describes,
  type Infer,
  matching,
  object,
  oneOf,
  optional,
  string,
} from "../../json-schema/dsl.ts";

/** With `native` resolved. */
export const cpu = oneOf(...CPUS);

export const schemaVersion = oneOf(1);

export const STAGES = ["backend-selection", "target-selection", "lower", "buildability", "toolchain", "emit"] as const;

/** A stage, or `ready` if nothing blocks. */
export const stage = oneOf("ready", ...STAGES);

/** The state of a backend's external tool for one target. */
export const toolStatus = oneOf("unsupported-target", "tool-missing", "ready");

export const fallbackPolicy = oneOf("none", "explicit-direct-never-c-bridge");

/** Scripts assert these two constants. */
export const noGeneratedC = { generatedCBytes: oneOf(0), cBridgeFallback: oneOf(false) };

export const lifecycle = object({
  stability: oneOf("stable", "experimental"),
  defaultEligible: boolean,
  releaseEligible: boolean,
  fallbackEligible: oneOf(false),
  supportedReleaseFamily: oneOf("direct"),
  reason: string,
});

export const graph = object({
  artifact: string,
  moduleIdentity: string,
  graphHash: string,
  sourceProjectionState: optional(string),
});

const location = { path: string, line: count, column: count };

const backendBlocker = describes<BackendBlocker>()(
  object({
    target: string,
    objectFormat: string,
    backend: string,
    stage: oneOf(...STAGES),
    unsupportedFeature: string,
    capability: optional(string),
  }),
);

const borrowTrace = object({
  rule: oneOf("lexical"),
  truncated: boolean,
  repair: string,
  activeBorrows: array(
    object({
      root: string,
      path: string,
      kind: oneOf("shared", "mutable"),
      binding: string,
      bindingDecl: object(location),
      scopeExit: object(location),
    }),
  ),
});

export const diagnostic = describes<DiagnosticJson>()(
  object({
    severity: oneOf("error", "warning"),
    code: matching<Code>(/^[A-Z]{3,4}[0-9]{3}$/),
    message: string,
    ...location,
    length: count,
    expected: string,
    actual: string,
    help: string,
    fixSafety: oneOf(
      "format-only",
      "behavior-preserving",
      "local-edit",
      "api-changing",
      "target-changing",
      "requires-human-review",
    ),
    repair: object({ id: string, summary: string }),
    backendBlocker: optional(backendBlocker),
    borrowTrace: optional(borrowTrace),
    related: array(object({ ...location, message: string })),
  }),
);

export const failure = object({
  schemaVersion,
  ok: oneOf(false),
  diagnostics: array(diagnostic),
  warnings: optional(array(diagnostic)),
});

export type ToolState = Infer<typeof toolStatus>;
export type LifecycleReport = Infer<typeof lifecycle>;
export type FailureReport = Infer<typeof failure>;
