/**
 * `zero-compiler`: the compiler as a library. It writes no artifact, prints nothing and never exits: a mistake in the
 * program or in the options comes back as diagnostics. Every name here is kept for good.
 */
import { copyBytes } from "#host";
import { diagnosticsOf, Failure, fail } from "./backend/failure.ts";
import { BackendRegistry, UnknownBackendError } from "./backend/registry.ts";
import { type DiagnosticJson, diagnosticToJson, warningsToJson } from "./diagnostics/json.ts";
import { registerBuiltins } from "./driver/backends/catalog.ts";
import { compile } from "./driver/compile.ts";
import { makePlan, type Plan } from "./driver/plan.ts";
import { Session } from "./driver/session.ts";
import { memoryFileSystem } from "./project/file-system.ts";
import { checkReadiness } from "./reports/check.ts";
import type { Readiness } from "./reports/schemas/check.ts";

export type { Readiness };

export interface Options {
  /** A `.0` file, a graph, or a package's folder or manifest. By default the only one of `files`, or else `.`. */
  readonly input?: string;
  /** The program's files by path, with strings as UTF-8. Without it they are read from the disk. */
  readonly files?: Readonly<Record<string, string | Uint8Array>>;
  /** These five take the values of the flags of the same names. */
  readonly target?: string;
  readonly backend?: string;
  readonly emit?: string;
  readonly profile?: string;
  readonly cpu?: string;
  /** Backends to offer beside the built-in and installed ones. */
  readonly registry?: BackendRegistry;
  /** As `--deny-warnings`. */
  readonly denyWarnings?: boolean;
  /** Read in place of `process.env`. */
  readonly env?: Readonly<Record<string, string | undefined>>;
}

/** A diagnostic as `--json` prints it. That of an unknown backend also has the name asked for and those that exist. */
export interface Diagnostic extends DiagnosticJson {
  readonly requested?: string;
  readonly available?: readonly string[];
}

export interface CheckResult {
  /** Whether the options and the program are valid. A backend's blocker shows only in `readiness`. */
  readonly ok: boolean;
  readonly diagnostics: readonly Diagnostic[];
  /** Null if the options name no known target, backend, format, profile or processor. */
  readonly readiness: Readiness | null;
  readonly warnings: readonly Diagnostic[];
  readonly notes: readonly string[];
}

export type BuildResult = {
  readonly diagnostics: readonly Diagnostic[];
  readonly warnings: readonly Diagnostic[];
  readonly notes: readonly string[];
} & (
  | {
      readonly ok: true;
      /** The artifact. It is empty under a format that has one file for each module. */
      readonly bytes: Uint8Array;
      /** The backend's other files, by what `zero build` would append to the artifact's path. */
      readonly extraFiles: Readonly<Record<string, Uint8Array>>;
    }
  | { readonly ok: false }
);

/** Finds a program's errors, and tells whether it could be built with these options. */
export function check(options: Options = {}): Promise<CheckResult> {
  return perform(options, { readiness: null }, async (plan, session) => {
    const { readiness } = checkReadiness(plan, session);
    return { ok: readiness.languageOk, diagnostics: readiness.languageOk ? [] : readiness.diagnostics, readiness };
  });
}

/** Compiles a program to the bytes of its artifact. */
export function build(options: Options = {}): Promise<BuildResult> {
  return perform(options, {}, async (plan, session) => {
    const { artifact } = await compile(plan, session);
    // Copied, as the compiler's bytes may be a view into a larger buffer.
    const files = Object.fromEntries(artifact.files.map(({ suffix, bytes }) => [suffix, copyBytes(bytes)]));
    const { "": bytes = new Uint8Array(), ...extraFiles } = files;
    return { ok: true as const, diagnostics: [], bytes, extraFiles };
  });
}

/** A new registry that holds the built-in backends: each direct emitter, and `llvm`. */
export function builtinRegistry(): Promise<BackendRegistry> {
  return registerBuiltins(new BackendRegistry());
}

async function perform<Done, Failed>(
  options: Options,
  failed: Failed,
  work: (plan: Plan, session: Session) => Promise<Done>,
): Promise<{ warnings: Diagnostic[]; notes: string[] } & (Done | (Failed & { ok: false; diagnostics: Diagnostic[] }))> {
  const notes: string[] = [];
  let input = ".";
  let session: Session | undefined;
  try {
    requireTypes(options);
    const { files, registry, env, target, backend, emit, profile, cpu } = options;
    input = options.input ?? soleFile(files) ?? input;
    const observer = { note: (text: string) => notes.push(text) };
    session = new Session({
      fileSystem: files && memoryFileSystem(files),
      variables: env,
      registry,
      observer,
      deniesWarnings: options.denyWarnings,
    });
    const done = await work(await makePlan({ input, target, backend, emit, profile, cpu }, session), session);
    return { ...done, warnings: warningsToJson(session.warnings), notes };
  } catch (error) {
    const cause = error instanceof Failure ? error.cause : null;
    const names = cause instanceof UnknownBackendError && { requested: cause.requested, available: cause.available };
    const diagnostics = diagnosticsOf(error).map((one) => ({ ...diagnosticToJson(one, input), ...names }));
    return { ...failed, ok: false, diagnostics, warnings: warningsToJson(session?.warnings ?? []), notes };
  } finally {
    session?.close();
  }
}

/** A caller in JavaScript has no compiler to tell it. */
function requireTypes(options: Options): void {
  const refuse = (what: string, expected: string): never => fail("BLD002", `${what} must be ${expected}`);
  const isTable = (value: unknown): boolean => Object.prototype.toString.call(value) === "[object Object]";
  if (!isTable(options)) refuse("the options", "an object");
  for (const name of ["input", "target", "backend", "emit", "profile", "cpu"] as const) {
    if (options[name] !== undefined && typeof options[name] !== "string") refuse(`'${name}'`, "a string");
  }
  const { files = {}, registry, denyWarnings = false } = options;
  if (typeof denyWarnings !== "boolean") refuse("'denyWarnings'", "a boolean");
  const isContents = (value: unknown): boolean => typeof value === "string" || value instanceof Uint8Array;
  if (!isTable(files) || !Object.values(files).every(isContents)) refuse("'files'", "an object of strings or bytes");
  if (registry !== undefined && typeof registry?.names !== "function") refuse("'registry'", "a BackendRegistry");
}

function soleFile(files: Options["files"]): string | undefined {
  const paths = Object.keys(files ?? {});
  return paths.length === 1 ? paths[0] : undefined;
}
