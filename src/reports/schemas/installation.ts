/** The reports about the compiler and its machine: `version`, `targets`, `doctor`, `backends` and `backend-info`. */

import { capability } from "../../driver/manifest-schemas.ts";
import { array, boolean, count, type Infer, nullable, object, oneOf, optional, string } from "../../json-schema/dsl.ts";
import { cpu, lifecycle, schemaVersion, toolStatus } from "./common.ts";

const selectionSource = oneOf("env", "path");
const health = oneOf("ok", "warning", "error");

export const version = object({
  schemaVersion,
  version: string,
  commit: string,
  host: string,
  backend: string,
  targets: array(string),
});

const directBackend = object({
  status: oneOf("native-exe", "known-unimplemented"),
  objectSupported: boolean,
  exeSupported: boolean,
  objectEmitter: string,
  exeEmitter: string,
  objectFormat: string,
  arch: string,
  abi: string,
  reason: string,
  fallback: oneOf("removed"),
  explicitDirectFallback: oneOf("never-c-bridge"),
});

const llvmFamily = object({
  status: toolStatus,
  buildable: boolean,
  emit: array(string),
  targetTriple: string,
  toolchain: object({ driverKind: string, selectionSource, available: boolean }),
  reason: string,
  backendLifecycle: lifecycle,
});

const targetFacts = object({
  name: string,
  aliases: array(string),
  os: string,
  arch: string,
  abi: string,
  objectFormat: string,
  libc: string,
  exeSuffix: string,
  compilerTarget: string,
  hosted: boolean,
  cpus: array(cpu),
  capabilities: array(capability),
  capabilityFacts: array(object({ name: capability, available: boolean, source: oneOf("manifest", "unavailable") })),
  directBackend,
  backendFamilies: object({
    default: oneOf("direct"),
    known: array(string),
    available: array(string),
    fallbackPolicy: oneOf("none"),
    llvm: llvmFamily,
  }),
  httpRuntime: object({ status: oneOf("supported", "unsupported"), provider: nullable(string), reason: string }),
});

export const targets = object({ schemaVersion, host: string, targets: array(targetFacts) });

const healthCheck = object({ name: string, status: health, message: string });

export const doctor = object({
  schemaVersion,
  status: health,
  host: string,
  checks: array(healthCheck),
  targetToolchains: array(
    object({
      target: string,
      status: health,
      message: string,
      driverKind: string,
      compiler: string,
      targetTriple: string,
      requiresSysroot: oneOf(false),
      sysrootStatus: oneOf("not-required"),
    }),
  ),
  llvmToolchain: object({
    status: toolStatus,
    target: string,
    driverKind: string,
    selectionSource,
    compiler: string,
    targetTriple: string,
    nativeExecutable: boolean,
    backendLifecycle: lifecycle,
    reason: string,
  }),
});

const descriptor = { id: string, aliases: array(string), builtin: boolean, package: nullable(string) };

export const backends = object({
  schemaVersion,
  backends: array(
    object({
      ...descriptor,
      formats: array(string),
      /** Whether its toolchain is here. Absent if it is not built in, since only its code could tell. */
      available: optional(boolean),
    }),
  ),
  problems: array(object({ message: string, packages: array(string) })),
});

export const backendInfo = object({
  schemaVersion,
  ...descriptor,
  family: string,
  apiVersion: count,
  lifecycle: object({
    stability: oneOf("stable", "experimental"),
    explicitOnly: boolean,
    releaseEligible: boolean,
    reason: string,
  }),
  capabilities: object({ features: array(string), runtimeCalls: array(string) }),
  formats: array(
    object({
      name: string,
      description: string,
      suffix: string,
      binary: boolean,
      scope: oneOf("program", "module"),
      needsToolchain: boolean,
      executable: boolean,
    }),
  ),
  targets: array(string),
  cpus: array(cpu),
  passes: array(string),
  /** Null if it needs no external tool. */
  toolchain: nullable(object({ name: string, available: boolean, detail: string })),
});

export type VersionReport = Infer<typeof version>;
export type DirectFacts = Infer<typeof directBackend>;
export type LlvmFacts = Infer<typeof llvmFamily>;
export type TargetsReport = Infer<typeof targets>;
export type HealthCheck = Infer<typeof healthCheck>;
export type DoctorReport = Infer<typeof doctor>;
export type BackendsReport = Infer<typeof backends>;
export type BackendInfoReport = Infer<typeof backendInfo>;
