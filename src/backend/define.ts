/** Fills in a backend's defaults, and holds the pieces that most backends share. */
import { RUNTIME_CALLS, type RuntimeCall } from "../mir/runtime.ts";
import { API_VERSION, type Backend, type Capabilities, type Format, type Lifecycle, type Target } from "./types.ts";

/** By default a format is text, is one artifact for the program, needs no toolchain and is not executable. */
export type FormatDefinition = Pick<Format, "name"> & Partial<Format>;

export interface BackendDefinition extends Partial<Omit<Backend, "lifecycle" | "capabilities" | "formats">> {
  readonly id: string;
  readonly formats: readonly FormatDefinition[];
  /** By default: experimental, not explicit-only, not release eligible. */
  readonly lifecycle?: Partial<Lifecycle>;
  /** By default: floats, external calls and every `RuntimeCall`, but no other feature. */
  readonly capabilities?: Partial<Capabilities>;
  emit: Backend["emit"];
}

export function defineBackend(definition: BackendDefinition): Backend {
  const { lifecycle, capabilities } = definition;
  return {
    apiVersion: definition.apiVersion ?? API_VERSION,
    id: definition.id,
    aliases: definition.aliases ?? [],
    lifecycle: {
      stability: lifecycle?.stability ?? "experimental",
      explicitOnly: lifecycle?.explicitOnly ?? false,
      releaseEligible: lifecycle?.releaseEligible ?? false,
      reason: lifecycle?.reason ?? "",
    },
    capabilities: {
      features: capabilities?.features ?? ["floats", "external-calls"],
      runtimeCalls: capabilities?.runtimeCalls ?? runtimeCallsExcept(),
    },
    formats: definition.formats.map(defineFormat),
    targets: definition.targets ?? [],
    cpus: definition.cpus,
    defaultTarget: definition.defaultTarget,
    defaultFormat: definition.defaultFormat,
    fingerprint: definition.fingerprint ?? "",
    passes: definition.passes ?? [],
    // Bound, as the definition may be an instance of a class.
    refuseFormat: definition.refuseFormat?.bind(definition),
    refuseTarget: definition.refuseTarget?.bind(definition),
    toolchain: definition.toolchain?.bind(definition),
    vectorUnit: definition.vectorUnit?.bind(definition),
    validate: definition.validate?.bind(definition),
    emit: definition.emit.bind(definition),
    launcher: definition.launcher?.bind(definition),
    optimizationLabel: definition.optimizationLabel?.bind(definition),
  };
}

function defineFormat(format: FormatDefinition): Format {
  return {
    name: format.name,
    description: format.description,
    suffix: format.suffix ?? "",
    binary: format.binary ?? false,
    scope: format.scope ?? "program",
    needsToolchain: format.needsToolchain ?? format.link !== undefined,
    executable: format.executable ?? false,
    link: format.link,
    linkWithC: format.linkWithC,
    labels: format.labels,
  };
}

/** Every `RuntimeCall` but those given. The calls of a feature are never among them. */
export function runtimeCallsExcept(...lacking: RuntimeCall[]): RuntimeCall[] {
  return RUNTIME_CALLS.map((_, call): RuntimeCall => call).filter((call) => !lacking.includes(call));
}

/** The `launcher` of executables that the operating system starts by itself. */
export function nativeLauncher(target: Target, host: Target): readonly string[] | null {
  return target.os === host.os && target.arch === host.arch ? [] : null;
}
