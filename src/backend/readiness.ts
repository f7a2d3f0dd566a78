/**
 * The decision table: whether a target, backend, format and program can be built together. Every command asks these
 * functions, in the order in which they stand here, and the first blocker decides. None falls back to anything.
 */
import type { BackendBlocker, Diagnostic, Stage } from "../diagnostics/diagnostic.ts";
import type { Module } from "../mir/ir.ts";
import { findUnsupported } from "./capabilities.ts";
import { Failure } from "./failure.ts";
import type { Backend, Cpu, Environment, Format, Profile, Refusal, Target, ToolchainStatus } from "./types.ts";

/** The default family. It is no backend itself: each target names the emitter that stands for it. */
export const DIRECT = "direct";
export const DIRECT_FORMATS: readonly string[] = ["exe", "obj"];

const SEE_TARGETS = "'zero targets' shows what can be built for each target";

/** What the user asked for, with every name made canonical. */
export interface BuildChoice {
  readonly target: Target;
  readonly host: Target;
  /** With `native` resolved for the host, whatever the target. */
  readonly cpu: Cpu;
  /** Whether it was asked for as `native`. */
  readonly isNativeCpu?: boolean;
  readonly emit: string;
  /** `DIRECT`, or the id of a backend that is a family of its own. */
  readonly family: string;
  /** The id that was asked for; null if the target is to choose the emitter. */
  readonly requested: string | null;
  /** Null for an emitter that does not exist here, or a package that was refused. */
  readonly backend: Backend | null;
  /** Why the package was refused. */
  readonly refusal: string | null;
}

/** A choice whose backend exists and has the format. */
export interface Selection extends BuildChoice {
  readonly backend: Backend;
  readonly format: Format;
  /** Set once the program is known to be an executable that calls C. */
  readonly cLibraries?: CLibraries;
}

export interface CLibraries {
  /** The absolute path of the folder that the entries' paths start from. */
  readonly root: string;
  readonly entries: readonly (Readonly<Record<"include" | "lib" | "link", readonly string[]>> & {
    readonly name: string;
  })[];
}

export interface Blocker extends Diagnostic {
  readonly backendBlocker: BackendBlocker;
}

/** What readiness and blockers call the choice. */
export function backendName({ requested, backend, emit }: BuildChoice): string {
  if (requested !== null) return requested;
  if (backend === null || !DIRECT_FORMATS.includes(emit)) return DIRECT;
  return emit === "exe" ? `${backend.id}-exe` : backend.id;
}

export function blocker(choice: BuildChoice, stage: Stage, refusal: Refusal): Blocker {
  const { target } = choice;
  const backend = backendName(choice);
  return {
    code: stage === "emit" ? "CGEN004" : "BLD004",
    message: refusal.message ?? `backend '${backend}' cannot build this program: ${refusal.feature}`,
    range: refusal.location ?? null,
    actual: refusal.feature,
    help: refusal.help,
    backendBlocker: {
      target: target.name,
      objectFormat: target.objectFormat,
      backend,
      stage,
      unsupportedFeature: refusal.feature,
      ...(refusal.capability !== undefined && { capability: refusal.capability }),
    },
  };
}

/** The blocker that a step threw. Anything else is thrown on. */
export function blockerOf(error: unknown): Blocker {
  const diagnostic = error instanceof Failure ? error.diagnostics[0] : undefined;
  if (diagnostic?.backendBlocker === undefined) throw error;
  return { ...diagnostic, backendBlocker: diagnostic.backendBlocker };
}

/** Decides all that the names alone can. A command that starts or measures the program `needsExecutable`. */
export function select(choice: BuildChoice, needsExecutable: boolean): Selection | Blocker {
  const { backend, emit } = choice;
  if (choice.refusal !== null) return unavailableBlocker(choice);
  const format = backend?.formats.find(({ name }) => name === emit);
  const direct = choice.family === DIRECT;
  if (direct ? !DIRECT_FORMATS.includes(emit) : format === undefined) return formatBlocker(choice);
  if (needsExecutable && !(format?.executable ?? emit === "exe")) {
    const message = `this command needs an executable, and '${emit}' is not one`;
    return blocker(choice, "buildability", { feature: `${emit} command`, message, help: "use 'zero build'" });
  }
  const mismatch = direct ? emitterBlocker(choice) : null;
  if (mismatch !== null) return mismatch;
  return backend === null || format === undefined ? formatBlocker(choice) : { ...choice, backend, format };
}

function formatBlocker(choice: BuildChoice): Blocker {
  const { backend, emit, family } = choice;
  const formats = family === DIRECT ? DIRECT_FORMATS : (backend?.formats.map(({ name }) => name) ?? []);
  return blocker(choice, "buildability", {
    feature: emit,
    message: `backend '${backendName(choice)}' cannot emit '${emit}'`,
    help: `it emits ${formats.join(", ")}; 'zero backends' lists the formats of the others`,
    ...(family === DIRECT ? null : backend?.refuseFormat?.(emit)),
  });
}

function emitterBlocker(choice: BuildChoice): Blocker | null {
  const { target, requested } = choice;
  if (requested !== null && requested !== target.emitter) {
    const message = `the emitter '${requested}' does not generate code for ${target.name}`;
    const feature = "requested direct emitter does not match target";
    return blocker(choice, "target-selection", { feature, message, help: SEE_TARGETS });
  }
  return choice.backend === null ? unavailableBlocker(choice) : null;
}

/** Why a choice has no backend. */
export function unavailableBlocker(choice: BuildChoice): Blocker {
  const { target, requested, refusal } = choice;
  if (refusal !== null) {
    const help = "repair or reinstall its package; 'zero backends' lists the others";
    return blocker(choice, "backend-selection", { feature: "backend unavailable", message: refusal, help });
  }
  if (requested !== null) {
    const message = `this compiler does not have the emitter '${requested}'`;
    return blocker(choice, "backend-selection", { feature: "direct emitter unavailable", message, help: SEE_TARGETS });
  }
  const message = `this compiler has no direct emitter for ${target.name}`;
  const hostHelp = target === choice.host ? "name another target, such as linux-musl-x64, or " : "";
  const help = target.emitter
    ? SEE_TARGETS
    : `${hostHelp}choose a backend for it with --backend; 'zero backends' lists them`;
  return blocker(choice, "target-selection", { feature: "direct target", message, help });
}

export function targetBlocker(selection: Selection): Blocker | null {
  const { backend, target, format, host } = selection;
  const refusal = backend.refuseTarget?.(target, format, host);
  if (!refusal) return null;
  const message = `backend '${backend.id}' cannot build '${format.name}' for ${target.name} on this host`;
  return blocker(selection, "target-selection", { message, ...refusal });
}

export function cpuBlocker(selection: Selection): Blocker | null {
  const { backend, target, host, cpu, isNativeCpu } = selection;
  const refuse = (feature: string, message: string): Blocker =>
    blocker(selection, "target-selection", { feature, message, help: "pass '--cpu baseline'" });
  if (isNativeCpu && target.arch !== host.arch) {
    return refuse("cpu native", `cpu 'native' is this machine's, which cannot run code for ${target.name}`);
  }
  if (cpu === "baseline") return null;
  const named = isNativeCpu ? `cpu 'native', which is '${cpu}' here,` : `cpu '${cpu}'`;
  if (target.arch !== "x86_64") return refuse(`cpu ${cpu}`, `${named} cannot run code for ${target.name}`);
  return backend.cpus?.includes(cpu)
    ? null
    : refuse(`cpu ${cpu}`, `${named} is not one that '${backend.id}' builds for`);
}

/** The external tools that a build starts: the backend's own, then the C compiler if that is another. */
export function toolsNeeded(selection: Selection, environment: Environment, cc: string | undefined): ToolchainStatus[] {
  const { backend, format } = selection;
  const own = format.needsToolchain ? backend.toolchain?.(environment) : undefined;
  const tools = own === undefined ? [] : [own];
  const links = selection.cLibraries !== undefined || (format.link !== undefined && own?.compilesC !== true);
  if (links) tools.push(linker(selection, environment, cc));
  return tools;
}

/** A plain `cc` builds for the host, so any other target needs a compiler that the user has named, or a format's flags. */
function linker(selection: Selection, environment: Environment, flag: string | undefined): ToolchainStatus {
  const { target, host, format, cLibraries } = selection;
  const tool = cCompiler(environment, flag);
  const mayRetarget = cLibraries === undefined && format.link?.flags !== undefined;
  if (target.name === host.name || tool.source === "env" || mayRetarget) return tool;
  return { ...tool, available: false, detail: `name a C compiler for ${target.name} with --cc or ZERO_CC` };
}

export function cCompiler(environment: Environment, flag: string | undefined): ToolchainStatus {
  const chosen = flag || environment.variables.ZERO_CC;
  const command = chosen || "cc";
  const path = environment.find(command);
  return {
    name: "cc",
    available: path !== null,
    detail: path ?? `'${command}' was not found; name a C compiler with --cc or ZERO_CC`,
    command,
    source: chosen ? "env" : "path",
    compilesC: true,
  };
}

/** What the driver gives the C compiler under a profile. */
export function cFlags({ optimization, debugInfo }: Profile): string[] {
  return [optimization === "none" ? "-O0" : "-O2", ...(debugInfo ? ["-g"] : [])];
}

export function toolchainBlocker(selection: Selection, tools: readonly ToolchainStatus[]): Blocker | null {
  const missing = tools.find((tool) => !tool.available);
  if (missing === undefined) return null;
  const linksC = selection.cLibraries !== undefined && missing === tools.at(-1);
  const needer = linksC ? "a program that calls C" : `backend '${selection.backend.id}'`;
  const message = `${needer} needs ${missing.name}: ${missing.detail}`;
  return blocker(selection, "toolchain", {
    feature: missing.name,
    message,
    help: "'zero doctor' shows what was found",
  });
}

/** The ways into a program. Its `main` is `invalid` if the language does not allow that signature. */
export interface EntryPoints {
  readonly main: "valid" | "invalid" | "missing";
  readonly mainLocation: Refusal["location"];
  readonly exports: boolean;
}

export function emptyProgramBlocker(selection: Selection, { main, exports }: EntryPoints): Blocker | null {
  if (main !== "missing" || exports) return null;
  return blocker(selection, "buildability", {
    feature: "no exported function",
    message: "there is nothing to build: the program has no 'main' and no 'export c' function",
    help: "add 'pub fn main(world: World) -> Void raises', or run its tests with 'zero test'",
  });
}

export function capabilityBlocker(selection: Selection, module: Module): Blocker | null {
  const refusal = findUnsupported(module, selection.backend.capabilities);
  if (refusal === null) return null;
  const { id } = selection.backend;
  const message = `backend '${id}' does not support ${refusal.feature}`;
  return blocker(selection, "lower", { ...refusal, message, help: `'zero backend-info ${id}' shows what it supports` });
}

export function cLinkBlocker(selection: Selection, location: Refusal["location"]): Blocker | null {
  const { backend, format, cLibraries } = selection;
  if (cLibraries === undefined || format.linkWithC !== undefined) return null;
  const message = `backend '${backend.id}' cannot link its '${format.name}' with C libraries`;
  return blocker(selection, "lower", { feature: "extern C call", message, location });
}

export function entryBlocker(selection: Selection, { main, mainLocation, exports }: EntryPoints): Blocker | null {
  if (main === "valid" || (exports && !selection.format.executable)) return null;
  if (main === "missing") {
    const help = "add one, or build an object file with '--emit obj'";
    return blocker(selection, "buildability", { feature: "missing main", message: "an executable needs 'main'", help });
  }
  return blocker(selection, "buildability", {
    feature: "main",
    message: "a program cannot start at a 'main' with this signature",
    help: "it may take a World and nothing else, and returns Void, Bool or an integer",
    location: mainLocation,
  });
}
