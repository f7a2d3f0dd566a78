/** Takes optimised MIR through one backend: its passes, `validate`, `emit`, and the link if the format has one. */
import { utf8Bytes } from "#host";
import type { Module } from "../mir/ir.ts";
import type { VectorUnit } from "../mir/vector-unit.ts";
import { verifyModule } from "../mir/verify.ts";
import { asFileName } from "./extra-files.ts";
import { Failure, isSystemError, messageOf } from "./failure.ts";
import { type HostServices, isToolError } from "./host-services.ts";
import { identify } from "./identity.ts";
import type { LinkResult } from "./link.ts";
import {
  type Blocker,
  type BuildChoice,
  blocker,
  cCompiler,
  cFlags,
  type Selection,
  toolsNeeded,
} from "./readiness.ts";
import type {
  CCompiler,
  Context,
  Emission,
  Link,
  Measurements,
  Options,
  Output,
  Profile,
  RuntimeUnit,
  ToolchainStatus,
  ToolError,
} from "./types.ts";

/** All that a backend's work depends on, besides the MIR. */
export interface BackendJob {
  readonly selection: Selection;
  readonly profile: Profile;
  readonly options: Options;
  /** The value of `--cc`. */
  readonly cc: string | undefined;
  readonly compilerVersion: string;
  readonly services: HostServices;
}

export interface Artifact {
  /** Each goes at the artifact's path plus its suffix. The artifact itself has none, unless it is a folder. */
  readonly files: readonly { readonly suffix: string; readonly bytes: Uint8Array }[];
  readonly notes: readonly string[];
  readonly runtimeUnits: readonly RuntimeUnit[];
  readonly measurements: Measurements | null;
}

export function runBackendPasses(module: Module, job: BackendJob, afterPass?: (pass: string) => void): void {
  for (const pass of job.selection.backend.passes) {
    callBackend(job.selection, `in its pass '${pass.name}'`, () => {
      pass.run(module, createContext(module, job, null));
      const [fault] = verifyModule(module);
      if (fault !== undefined) throw new Error(`it left invalid MIR: ${fault}`);
    });
    afterPass?.(pass.name);
  }
}

/** The unit that the backend describes, if it does. A throw from it is laid at the backend's door. */
export function vectorUnitOf(selection: Selection): VectorUnit | undefined {
  const { backend, target, cpu } = selection;
  const unit = callBackend(selection, "in 'vectorUnit'", () => backend.vectorUnit?.(target, cpu));
  return unit && { widths: unit.widths, cost: (inst) => callBackend(selection, "in 'cost'", () => unit.cost(inst)) };
}

export function validationBlocker(module: Module, job: BackendJob): Blocker | null {
  const { selection } = job;
  const refusal = callBackend(selection, "in 'validate'", () =>
    selection.backend.validate?.(module, createContext(module, job, null)),
  );
  return refusal ? blocker(selection, "lower", refusal) : null;
}

/** Under a format of `module` scope, each of `sourceModules` gets a file even if all its code was inlined. */
export async function emitArtifact(module: Module, job: BackendJob, sourceModules?: () => string[]): Promise<Artifact> {
  const { format } = job.selection;
  if (format.scope === "program") return emitOne(module, job, null);
  const { partsOf } = await import("./parts.ts");
  const parts: Artifact[] = [];
  for (const [name, code] of partsOf(module, sourceModules?.() ?? [])) {
    const part = await emitOne(code, job, name);
    const stem = `/${asFileName(name)}${format.suffix}`;
    parts.push({ ...part, files: part.files.map(({ suffix, bytes }) => ({ suffix: stem + suffix, bytes })) });
  }
  return {
    files: parts.flatMap((part) => part.files),
    notes: parts.flatMap((part) => part.notes),
    runtimeUnits: [...new Map(parts.flatMap((part) => part.runtimeUnits).map((unit) => [unit.name, unit])).values()],
    measurements: null,
  };
}

async function emitOne(module: Module, job: BackendJob, sourceModule: string | null): Promise<Artifact> {
  const { backend, format, cLibraries } = job.selection;
  const context = createContext(module, job, sourceModule);
  let emitted = false;
  try {
    const emission = toEmission(await backend.emit(module, context));
    const more = (emission.files ?? []).map(({ suffix, contents }) => ({ suffix, bytes: toBytes(contents) }));
    emitted = true;
    const how = cLibraries === undefined ? format.link : format.linkWithC;
    const { bytes, notes } = how ? await linked(emission, how, context, job) : unlinked(emission);
    return {
      files: [{ suffix: "", bytes }, ...more],
      notes: [...(emission.notes ?? []), ...notes],
      runtimeUnits: emission.runtimeUnits ?? [],
      measurements: emission.measurements ?? null,
    };
  } catch (error) {
    if (isToolError(error)) throw new Failure([toolFailure(job, error)], error);
    // A full disk under the driver's own link step is not the backend's fault.
    if (emitted && isSystemError(error)) throw error;
    throw new Failure([backendFault(job.selection, "in 'emit'", error)], error);
  }
}

async function linked(emission: Emission, how: Link, context: Context, job: BackendJob): Promise<LinkResult> {
  const { link, linkWithC } = await import("./link.ts");
  const { selection, services } = job;
  const { command = "cc", source } = compilerOf(job);
  if (selection.cLibraries === undefined)
    return { bytes: await link(emission, how, command, context, selection.host, services), notes: [] };
  return linkWithC(emission, how, { command, isNamed: source === "env" }, selection.cLibraries, context, services);
}

function compilerOf({ selection, services: { environment }, cc }: BackendJob): ToolchainStatus {
  return toolsNeeded(selection, environment, cc).findLast((tool) => tool.compilesC) ?? cCompiler(environment, cc);
}

function unlinked({ contents }: Emission): LinkResult {
  return { bytes: toBytes(contents), notes: [] };
}

function toEmission(output: Output): Emission {
  return typeof output === "string" || output instanceof Uint8Array ? { contents: output } : output;
}

function toBytes(contents: string | Uint8Array): Uint8Array {
  return typeof contents === "string" ? utf8Bytes(contents) : contents;
}

function createContext(module: Module, job: BackendJob, sourceModule: string | null): Context {
  const { selection, services, options } = job;
  const { backend, target, cpu, format } = selection;
  const { name, optimization, symbols, debugInfo } = job.profile;
  const { variables, find } = services.environment;
  let digest: string | undefined;
  const describeCompiler = (): CCompiler => ({ command: compilerOf(job).command ?? "cc", flags: cFlags(job.profile) });
  const identity = (): string => {
    const tools = [...toolsNeeded(selection, services.environment, job.cc), compilerOf(job)];
    const stamps = tools.map((tool) => services.stamp(tool.command));
    const facts = [job.compilerVersion, backend.id, backend.fingerprint, stamps, target, format.name, name, options];
    digest ??= identify(module, [...facts, cpu, sourceModule, services.directory]);
    return digest;
  };
  return {
    target,
    format,
    profile: { name, optimization, symbols, debugInfo },
    ...(cpu !== "baseline" && { cpu }),
    options,
    directory: services.directory,
    sourceModule,
    linksC: selection.cLibraries !== undefined,
    identity,
    cCompiler: describeCompiler,
    tools: {
      variables,
      find,
      run: (command, args, runOptions) => services.run(command, args, runOptions),
      folder: () => services.folder(),
      cached: (step, produce) => services.cached([identity(), step], produce),
    },
  };
}

/** Runs a backend's code, and turns a throw into a CGEN004 that names the backend. */
export function callBackend<Result>(choice: BuildChoice, where: string, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw new Failure([backendFault(choice, where, error)], error);
  }
}

function backendFault(choice: BuildChoice, where: string, error: unknown): Blocker {
  return blocker(choice, "emit", {
    feature: "backend failure",
    message: `backend '${choice.backend?.id}' failed ${where}: ${messageOf(error)}`,
    help: "this is a fault in the backend, not in the program; please report it",
  });
}

function toolFailure({ selection, services, cc }: BackendJob, error: ToolError): Blocker {
  const tool = toolsNeeded(selection, services.environment, cc).findLast(({ command }) => command === error.command);
  const said = error.stderr.trim();
  const linksC = selection.cLibraries !== undefined && tool?.name === "cc";
  return blocker(selection, "toolchain", {
    feature: tool?.name ?? error.command,
    message: said === "" ? error.message : `${error.message}: ${said}`,
    help: linksC
      ? `check 'c.libs' in the manifest, and that '${error.command}' builds for ${selection.target.name}`
      : "'zero doctor' shows which tools were found",
  });
}
