/**
 * The interface between the compiler and every backend, built in or installed. It is structural: a backend is any
 * object of this shape. Within one `API_VERSION` it only gains optional members.
 */
import type { SourceRange } from "../diagnostics/source.ts";
import type { Module } from "../mir/ir.ts";
import type { OpFeature } from "../mir/opcodes.ts";
import type { CallFeature, RuntimeCall } from "../mir/runtime.ts";
import type { VectorUnit } from "../mir/vector-unit.ts";

export const API_VERSION = 1;

export interface Backend {
  readonly apiVersion: number;
  /** The canonical name, and the only one that reports and cache keys show. */
  readonly id: string;
  readonly aliases: readonly string[];
  readonly lifecycle: Lifecycle;
  readonly capabilities: Capabilities;
  readonly formats: readonly Format[];
  /** The targets that it adds to the compiler's own. */
  readonly targets: readonly Target[];
  /** The values of `--cpu` beyond `baseline` that it builds for. Any other is blocked at `target-selection`. */
  readonly cpus?: readonly Cpu[];
  /** These apply when the user names none. Without them: the host, and `exe` or else the first format. */
  readonly defaultTarget?: string;
  readonly defaultFormat?: string;
  /** Changes whenever old results would be wrong. The driver adds the toolchain's own identity. */
  readonly fingerprint: string;
  /** They run after all shared passes, and MIR is verified after each. */
  readonly passes: readonly Pass[];

  /** Words the refusal of a format that is not among `formats`. Without it the feature is the format's name. */
  refuseFormat?(name: string): Refusal;
  /** Blocks a build at `target-selection`. Without it every target is accepted. */
  refuseTarget?(target: Target, format: Format, host: Target): Refusal | null;
  /** Looks for the external tool of the formats that need one. It must start nothing. */
  toolchain?(environment: Environment): ToolchainStatus;
  /** Asked only of a backend with the `vectors` feature. Without it the optimiser assumes x86-64's at that level. */
  vectorUnit?(target: Target, cpu: Cpu): VectorUnit;
  /** Blocks a build at `lower`. It sees the MIR that `emit` would, and `zero check` calls it too. */
  validate?(module: Module, context: Context): Refusal | null;
  /** The module is verified and is the backend's to change. A throw is CGEN004, but a `ToolError` is BLD004. */
  emit(module: Module, context: Context): Output | Promise<Output>;
  /**
   * The command that starts an executable, without the artifact's path and the program's arguments, which follow it.
   * Null if this host cannot. The process must end as a native one would: a trap is death by SIGILL, or on
   * Windows the status 0xC000001D.
   */
  launcher?(target: Target, host: Target): readonly string[] | null;
  /** What reports call the optimisation level, such as the flag that an external tool gets. */
  optimizationLabel?(profile: Profile): string;
}

export interface Lifecycle {
  readonly stability: "stable" | "experimental";
  /** Only `--backend` can choose it: not the environment, a manifest or a format. */
  readonly explicitOnly: boolean;
  readonly releaseEligible: boolean;
  readonly reason: string;
}

/**
 * The parts of MIR that a backend may lack. The compiler makes `vectors` and `sign-bits` only for a backend that lists
 * them, and the opcodes of an `OpFeature` are expanded into others for one that does not.
 */
export type Feature =
  | "floats"
  | "vectors"
  | "sign-bits"
  | "external-calls"
  | "trap-locations"
  | "debug-variables"
  | OpFeature
  | CallFeature;

/** A program that needs more than this is blocked at `lower`, and never reaches the backend. */
export interface Capabilities {
  readonly features: readonly Feature[];
  readonly runtimeCalls: readonly RuntimeCall[];
}

export interface Format {
  /** The value of `--emit`. */
  readonly name: string;
  /** A few words on what it is, for `zero backend-info`. */
  readonly description?: string;
  /** Ends the default path of the artifact. */
  readonly suffix: string;
  readonly binary: boolean;
  /** With `module`, `emit` is called once per source module, and the artifact is a folder of the results. */
  readonly scope: "program" | "module";
  readonly needsToolchain: boolean;
  /** A whole program: `Module.entry` is set, and `zero run` and `zero test` can start it through `launcher`. */
  readonly executable: boolean;
  /** Set if what `emit` returns is not the artifact yet: the driver links it with its runtime units. */
  readonly link?: Link;
  /**
   * Set if the executable can call C. For such a program `Context.linksC` is true, and this takes the place of `link`:
   * `--cc`, `ZERO_CC` or `cc` links what `emit` returns, which must define `main`, with the manifest's libraries.
   */
  readonly linkWithC?: Link;
  readonly labels?: FormatLabels;
}

/** The C compiler is the toolchain if that `compilesC`, and otherwise `--cc`, `ZERO_CC` or `cc`. */
export interface Link {
  /** Tells the C compiler what kind of input it gets, such as `.o`, `.s` or `.ll`. */
  readonly suffix: string;
  flags?(context: Context): readonly string[];
}

/** The words that `build --json` and `size` use for a format. Each defaults to one made from the names. */
export interface FormatLabels {
  /** `releaseTargetContract.artifactKind` */
  readonly artifactKind?: string;
  /** `selectedEmitter` */
  readonly emitter?: string;
  /** `objectBackend.objectEmission.path` */
  readonly emission?: string;
  /** `linkerFlavor` */
  readonly linkerFlavor?: string;
  /** `objectBackend.linkerPlan.format` */
  readonly linkFormat?: string;
}

/** One file of `targets/`. */
export interface Target {
  readonly name: string;
  readonly aliases: readonly string[];
  readonly os: string;
  readonly arch: string;
  readonly abi: string;
  readonly objectFormat: string;
  readonly libc: string;
  /** Ends the name of every executable. */
  readonly exeSuffix: string;
  /** The short triple, such as `x86_64-linux-musl`. */
  readonly compilerTarget: string;
  /** The full triple, such as `x86_64-unknown-linux-musl`. */
  readonly triple: string;
  /** The emitter that the `direct` family uses for it, if it has one. */
  readonly emitter?: string;
  readonly capabilities: readonly TargetCapability[];
  /** What it gains when it is the host. */
  readonly hostCapabilities?: readonly TargetCapability[];
}

export type TargetCapability = "memory" | "stdio" | "args" | "env" | "fs" | "net" | "proc" | "time" | "rand" | "web";

/** The oldest processor that the code must run on: any of its target, or a level of the x86-64 psABI. */
export type Cpu = "baseline" | "x86-64-v2" | "x86-64-v3";

export interface Profile {
  readonly name: "debug" | "dev" | "release-fast" | "release-small" | "tiny" | "audit";
  /** `quick` puts compile time first; `size` grows code only in and around loops; `size-min` never does. */
  readonly optimization: "none" | "quick" | "speed" | "size" | "size-min";
  /** Whether an executable keeps a symbol table. */
  readonly symbols: boolean;
  /** Whether it carries line tables and unwind information, and with the feature `debug-variables` variables. */
  readonly debugInfo: boolean;
}

/** The `[backends.ID]` table of `zero.toml`. */
export type Options = Readonly<Record<string, unknown>>;

export interface Pass {
  readonly name: string;
  run(module: Module, context: Context): void;
}

/** Why a backend cannot build something. It becomes a BLD004. */
export interface Refusal {
  /** The blocker's `unsupportedFeature`: a few stable words. */
  readonly feature: string;
  /** The capability that the backend lacks, if that is why: a `Feature`, the name of a runtime call, or one of its own. */
  readonly capability?: string;
  readonly message?: string;
  readonly help?: string;
  readonly location?: SourceRange | null;
}

export interface Environment {
  readonly variables: Readonly<Record<string, string | undefined>>;
  /** The executable file that `command` names: itself if it has a folder, or else in `PATH`. Windows adds `PATHEXT`. */
  find(command: string): string | null;
}

export interface ToolchainStatus {
  /** The kind of tool, such as `clang`. It is the blocker's feature when the tool is missing or fails. */
  readonly name: string;
  readonly available: boolean;
  /** What was found or missed. */
  readonly detail: string;
  /** The command as the user would type it, and whether a variable or the default chose it. */
  readonly command?: string;
  readonly source?: "env" | "path";
  /** Whether `command` takes the flags of `cc`, and so is the one to compile and link runtime units. */
  readonly compilesC?: boolean;
}

export interface Context {
  readonly target: Target;
  readonly format: Format;
  readonly profile: Profile;
  /** Set only to one of the backend's `cpus`. Without it, the code is for the baseline. */
  readonly cpu?: Cpu;
  readonly options: Options;
  /** The folder that the paths of source files are relative to. */
  readonly directory: string;
  /** The source module being emitted, under a format whose scope is `module`; otherwise null. */
  readonly sourceModule: string | null;
  /** Whether the executable calls C, and so is finished by the format's `linkWithC`. */
  readonly linksC?: boolean;
  readonly tools: Tools;
  /** A digest of the compiler's version, the MIR and its sources, the fingerprint, the tools and all the above. */
  identity(): string;
  /** For a backend that compiles C itself: the compiler that the driver would use. */
  cCompiler(): CCompiler;
}

export interface CCompiler {
  /** For `tools.run`. It need not be installed. */
  readonly command: string;
  /** Those of the profile, such as `-O2`. */
  readonly flags: readonly string[];
}

export interface Tools extends Environment {
  /** Runs a program with no shell. It rejects with a `ToolError` unless the program exits with 0. */
  run(command: string, args: readonly string[], options?: RunOptions): Promise<ToolResult>;
  /** A new empty folder, which is removed when the build ends, however it ends. */
  folder(): Promise<string>;
  /** The bytes that `produce` gave for this step of an artifact with the same identity, or else new ones. */
  cached(step: string, produce: () => Promise<Uint8Array>): Promise<Uint8Array>;
}

export interface RunOptions {
  readonly cwd?: string;
  readonly input?: string | Uint8Array;
}

export interface ToolResult {
  readonly stdout: Uint8Array;
  readonly stderr: string;
}

export interface ToolError extends Error {
  readonly name: "ToolError";
  readonly command: string;
  readonly args: readonly string[];
  /** Null if it did not start, or died by a signal. */
  readonly status: number | null;
  readonly stderr: string;
}

export type Output = string | Uint8Array | Emission;

export interface Emission {
  readonly contents: string | Uint8Array;
  /** More files, each written at the artifact's path plus its suffix. After a last `/` comes the artifact's name. */
  readonly files?: readonly { readonly suffix: string; readonly contents: string | Uint8Array }[];
  /** Shown to the user as `note:` lines. */
  readonly notes?: readonly string[];
  /** What `contents` needs at link time. They are always reported, and compiled only under a format with `link`. */
  readonly runtimeUnits?: readonly RuntimeUnit[];
  /** Without them, reports give null for every size. */
  readonly measurements?: Measurements;
}

export interface RuntimeUnit {
  /** The library's name in reports, such as `zero-runtime`. */
  readonly name: string;
  /** Its files are this plus `.c` and `.o`, such as `zero_runtime`. */
  readonly stem: string;
  readonly source: string;
  readonly flags?: readonly string[];
}

/** Counted in the artifact, never estimated. */
export interface Measurements {
  /** One for each MIR function with code, under its `Func.name`. */
  readonly functions: readonly { readonly name: string; readonly bytes: number; readonly frameBytes: number }[];
  /** The code that the backend adds: start-up, traps and runtime calls. */
  readonly helpers: readonly { readonly name: string; readonly bytes: number }[];
  readonly codeBytes: number;
  readonly readonlyDataBytes: number;
  /** Symbols, line tables and unwind information. */
  readonly debugBytes: number;
  readonly symbolCount: number;
  /** Those of the system's libraries that it imports from, as a linker's `-l` names them. */
  readonly systemLibraries?: readonly string[];
}
