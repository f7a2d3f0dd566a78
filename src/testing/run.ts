/** Builds one case through a backend, runs it, and compares what it did with what the interpreter does. */
import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type BackendDefinition, defineBackend } from "../backend/define.ts";
import { type Artifact, type BackendJob, emitArtifact, runBackendPasses, validationBlocker } from "../backend/emit.ts";
import { extraFilePath } from "../backend/extra-files.ts";
import { Failure, failOn } from "../backend/failure.ts";
import { capabilityBlocker } from "../backend/readiness.ts";
import type { Backend, Cpu, Options } from "../backend/types.ts";
import { guarded } from "../driver/backends/guard.ts";
import { instantiate } from "../driver/backends/load.ts";
import { requireLauncher } from "../driver/commands/run.ts";
import { analyze, load } from "../driver/frontend.ts";
import { createJob, fitToBackend, lowerFor, requireTargetAndTools } from "../driver/pipeline.ts";
import { type Plan, requireProfile } from "../driver/plan.ts";
import { DEFAULT_PROFILE } from "../driver/profiles.ts";
import { Session } from "../driver/session.ts";
import { findTarget, HOST, TARGETS } from "../driver/targets.ts";
import { interpret, nodeSystem } from "../mir/interpret/index.ts";
import type { Module } from "../mir/ir.ts";
import { parseModule } from "../mir/parse.ts";
import { verifyModule } from "../mir/verify.ts";
import { memoryFileSystem } from "../project/file-system.ts";
import { CallLog } from "./call-log.ts";
import type { Case } from "./case.ts";
import { difference, type Expected } from "./compare.ts";

/** What a backend's module may have as its default export. */
export type BackendExport =
  | BackendDefinition
  | ((options: Options) => BackendDefinition | Promise<BackendDefinition>)
  | (new (
      options: Options,
    ) => BackendDefinition);

export interface KitOptions {
  /** As `--profile` takes it. */
  readonly profile?: string;
  /** By default the backend's default target, or else the host. */
  readonly target?: string;
  /** One of the backend's `cpus`. By default the baseline. */
  readonly cpu?: Cpu;
  /** What the backend gets as `context.options`. */
  readonly options?: Options;
  /** Read in place of `process.env` while building. */
  readonly env?: Readonly<Record<string, string | undefined>>;
}

export interface Verdict {
  /** `unsupported` means that the backend's capabilities, target or `validate` exclude the case. */
  readonly status: "passed" | "failed" | "unsupported";
  /** Why, and empty if it passed. */
  readonly detail: string;
}

const INPUT = "case.0";
const TIME_LIMIT_MS = 60_000;
/** Of every run. `PATH` is for a launcher's sake. */
const ENVIRONMENT = { PATH: process.env.PATH, ZERO_CASE: "a=b" };

/** By target name, since a program can ask for its target's facts. */
const interpreted = new WeakMap<Case, Map<string, Expected[]>>();

/** The backend needs a format that is `executable`, and this host must be able to start it. */
export async function runCase(exported: BackendExport, test: Case, options: KitOptions = {}): Promise<Verdict> {
  const backend = guarded(defineBackend((await instantiate(exported, options.options ?? {})) as BackendDefinition));
  const lacking = test.features?.find((feature) => !backend.capabilities.features.includes(feature));
  if (lacking !== undefined) return { status: "unsupported", detail: `the backend does not support ${lacking}` };
  const session = new Session({ fileSystem: memoryFileSystem({ [INPUT]: test.source }), variables: options.env });
  try {
    const detail = await firstDifference(planFor(backend, options), test, session);
    return detail === null ? { status: "passed", detail: "" } : { status: "failed", detail };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const [{ code, message, backendBlocker }] = error.diagnostics;
    const excluded = code === "TAR002" || backendBlocker?.stage === "lower";
    return { status: excluded ? "unsupported" : "failed", detail: `${code}: ${message}` };
  } finally {
    session.close();
  }
}

function planFor(
  backend: Backend,
  { profile = DEFAULT_PROFILE, target: named, cpu = "baseline", options = {} }: KitOptions,
): Plan {
  const name = named ?? backend.defaultTarget;
  const target = name === undefined ? HOST : findTarget([...TARGETS, ...backend.targets], name);
  const emit = backend.formats.find((format) => format.executable)?.name;
  if (target === undefined) throw new Error(`unknown target '${name}'`);
  if (emit === undefined) throw new Error(`backend '${backend.id}' has no executable format`);
  const choice = { target, host: HOST, cpu, emit, family: backend.id, requested: backend.id, backend, refusal: null };
  return { request: { input: INPUT }, choice, profile: requireProfile(profile), options };
}

async function firstDifference(plan: Plan, test: Case, session: Session): Promise<string | null> {
  const job = createJob(plan, session, true);
  requireTargetAndTools(job);
  const { module, prepare } = test.language === "zero" ? fromSource(job, session) : fromText(job, test);
  failOn(capabilityBlocker(job.selection, module));
  const { runs = [[]], stdin = "" } = test;
  const expected = await interpretRuns(module, test, job);
  prepare();
  const program = await install(await emitArtifact(module, job), job, session);
  const [command, ...words] = [...requireLauncher(plan.choice), program];
  for (const [index, args] of runs.entries()) {
    const cwd = await session.services.folder();
    const settings = {
      cwd,
      env: ENVIRONMENT,
      input: stdin,
      timeout: TIME_LIMIT_MS,
      maxBuffer: Number.POSITIVE_INFINITY,
    };
    const found = difference(expected[index], spawnSync(command, [...words, ...args], settings), test);
    if (found !== null) return runs.length > 1 ? `run ${index}: ${found}` : found;
  }
  return null;
}

/** No pass may have touched the module yet. Each run gets an empty folder, as it will through the backend. */
async function interpretRuns(module: Module, test: Case, { selection, services }: BackendJob): Promise<Expected[]> {
  const known = interpreted.get(test) ?? new Map<string, Expected[]>();
  const executions = known.get(selection.target.name) ?? [];
  if (executions.length > 0) return executions;
  for (const args of test.runs ?? [[]]) {
    const system = nodeSystem(await services.folder());
    const calls = new CallLog();
    // Each case in Zero would end in the same few calls.
    const watch = test.language === "mir" ? calls.watch : undefined;
    executions.push({ ...interpret(module, { args, env: ENVIRONMENT, stdin: test.stdin, system, watch }), calls });
  }
  interpreted.set(test, known.set(selection.target.name, executions));
  return executions;
}

interface Prepared {
  readonly module: Module;
  /** Makes the module what the backend's `emit` gets. */
  prepare(): void;
}

function fromSource(job: BackendJob, session: Session): Prepared {
  const { target } = job.selection;
  // The interpreter runs the module before its traps would get their locations, so no failure is traced.
  const unit = lowerFor(job, analyze(load(INPUT, target, session), target, session), session, undefined, false);
  return { module: unit.module, prepare: () => fitToBackend(unit, session) };
}

function fromText(job: BackendJob, { name, source }: Case): Prepared {
  const module = parseModule(Buffer.from(source).toString());
  const [fault] = verifyModule(module);
  if (fault !== undefined) throw new Error(`the case '${name}' is not valid MIR: ${fault}`);
  const prepare = (): void => {
    runBackendPasses(module, job);
    failOn(validationBlocker(module, job));
  };
  return { module, prepare };
}

async function install({ files }: Artifact, { selection }: BackendJob, session: Session): Promise<string> {
  const path = join(await session.services.folder(), `program${selection.target.exeSuffix || selection.format.suffix}`);
  for (const { suffix, bytes } of files) {
    const destination = extraFilePath(path, suffix);
    mkdirSync(dirname(destination), { recursive: true });
    writeFileSync(destination, bytes, { mode: 0o755 });
  }
  return path;
}
