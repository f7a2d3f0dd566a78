/**
 * Turns the names in a request into a target, a backend, a format and a profile. A name that means nothing is an
 * error here; whether the combination can be built is for `backend/readiness.ts` to say.
 */
import { Failure, fail, messageOf } from "../backend/failure.ts";
import { type BuildChoice, DIRECT } from "../backend/readiness.ts";
import { UnknownBackendError } from "../backend/registry.ts";
import type { Backend, Options, Target } from "../backend/types.ts";
import { type BuildSettings, readBuildSettings } from "../project/load.ts";
import {
  type BackendDescriptor,
  BUILTIN_DESCRIPTORS,
  BUILTIN_FORMATS,
  BUILTIN_NAMES,
  REMOVED_FORMAT,
} from "./backends/catalog.ts";
import { requireCpu } from "./cpus.ts";
import { DEFAULT_PROFILE, findProfile, PROFILES, type ProfileEntry } from "./profiles.ts";
import type { Session } from "./session.ts";
import { findTarget, HOST, TARGETS } from "./targets.ts";

/** A command's input and flags, as typed. */
export interface BuildRequest {
  readonly input: string;
  readonly target?: string;
  readonly backend?: string;
  readonly emit?: string;
  readonly profile?: string;
  readonly cpu?: string;
  readonly cc?: string;
  readonly legacyBackend?: boolean;
}

export interface Plan {
  readonly request: BuildRequest;
  readonly choice: BuildChoice;
  readonly profile: ProfileEntry;
  readonly options: Options;
}

/** A backend as it was asked for, and by what, unless by `--backend` itself. */
interface RequestedBackend {
  readonly name: string;
  readonly impliedBy: string | null;
}

/** The errors come in this order: format, target, backend, removed flags, profile, processor. */
export async function makePlan(request: BuildRequest, session: Session): Promise<Plan> {
  await requireFormat(request.emit, session);
  const namedTarget = request.target === undefined ? null : await requireTarget(request.target, session);
  const settings = readBuildSettings(request.input, session.fileSystem);
  const wanted = await requestedBackend(request, settings, session);
  const named = await findDescriptor(wanted.name, session);
  if (request.emit === REMOVED_FORMAT || request.legacyBackend) {
    fail("BLD003", "the C backend has been removed", { help: "drop the flag: the direct emitter needs no C compiler" });
  }
  const profile = requireProfile(request.profile ?? DEFAULT_PROFILE);
  const cpu = await (request.cpu === undefined
    ? requireCpu(settings.cpu ?? "baseline", settings.manifestPath)
    : requireCpu(request.cpu));

  const requested = wanted.name === DIRECT ? null : (named?.id ?? wanted.name);
  const descriptor = requested === null ? emitterOf(namedTarget ?? HOST) : named;
  const options = optionsOf(descriptor, settings);
  const { backend, refusal } = await tryToLoad(descriptor, options);
  if (backend?.lifecycle.explicitOnly && wanted.impliedBy !== null) {
    const message = `backend '${backend.id}' is explicit-only, so ${wanted.impliedBy} cannot choose it`;
    fail("BLD002", message, { help: `pass '--backend ${backend.id}'` });
  }
  const target = namedTarget ?? (await defaultTarget(backend, session));
  const emit = request.emit ?? defaultFormat(backend, descriptor);
  const choice = {
    target,
    host: HOST,
    ...cpu,
    emit,
    family: descriptor?.family ?? DIRECT,
    requested,
    backend,
    refusal,
  };
  return { request, choice, profile, options };
}

export function emitterOf(target: Target): BackendDescriptor | undefined {
  return BUILTIN_DESCRIPTORS.find(({ id }) => id === target.emitter);
}

export function optionsOf(descriptor: BackendDescriptor | undefined, { backendOptions }: BuildSettings): Options {
  return descriptor !== undefined && Object.hasOwn(backendOptions, descriptor.id) ? backendOptions[descriptor.id] : {};
}

/** Undefined for the `direct` family, and for an emitter that this compiler lacks. */
export async function findDescriptor(name: string, session: Session): Promise<BackendDescriptor | undefined> {
  if (BUILTIN_NAMES.includes(name)) return BUILTIN_DESCRIPTORS.find(({ id }) => id === name);
  const catalog = await session.catalog();
  const descriptor = catalog.byName(name);
  if (descriptor !== undefined || catalog.targets.some(({ emitter }) => emitter === name)) return descriptor;
  const available = catalog.names();
  const problems = catalog.problems.length > 0 ? ", and the problems that were found with installed ones" : "";
  const details = { expected: `one of ${available.join(", ")}`, help: `'zero backends' shows each backend${problems}` };
  throw new Failure(
    [{ code: "BLD002", message: `unknown backend '${name}'`, range: null, actual: name, ...details }],
    new UnknownBackendError(name, available),
  );
}

export async function tryToLoad(
  descriptor: BackendDescriptor | undefined,
  options: Options,
): Promise<Pick<BuildChoice, "backend" | "refusal">> {
  try {
    return { backend: (await descriptor?.load(options)) ?? null, refusal: null };
  } catch (error) {
    return { backend: null, refusal: messageOf(error) };
  }
}

export function requireProfile(name: string): ProfileEntry {
  const expected = `one of ${PROFILES.flatMap(({ aliases }) => aliases).join(", ")}`;
  return findProfile(name) ?? fail("BLD002", `unknown profile '${name}'`, { expected, actual: name });
}

async function requireFormat(emit: string | undefined, session: Session): Promise<void> {
  if (emit === undefined || emit === REMOVED_FORMAT || BUILTIN_FORMATS.includes(emit)) return;
  const formats = (await session.catalog()).formats();
  if (formats.includes(emit)) return;
  fail("BLD002", `unknown artifact kind '${emit}'`, { expected: `one of ${formats.join(", ")}`, actual: emit });
}

async function requireTarget(name: string, session: Session): Promise<Target> {
  const builtin = findTarget(TARGETS, name);
  if (builtin !== undefined) return builtin;
  const { targets } = await session.catalog();
  const expected = `one of ${targets.map((target) => target.name).join(", ")}`;
  const help = "'zero targets' lists the targets with their aliases";
  return findTarget(targets, name) ?? fail("TAR001", `unknown target '${name}'`, { expected, actual: name, help });
}

async function requestedBackend(
  { backend, emit }: BuildRequest,
  settings: BuildSettings,
  session: Session,
): Promise<RequestedBackend> {
  const { ZERO_BACKEND } = session.environment.variables;
  if (backend) return { name: backend, impliedBy: null };
  if (ZERO_BACKEND) return { name: ZERO_BACKEND, impliedBy: "ZERO_BACKEND" };
  if (settings.backend) return { name: settings.backend, impliedBy: `'${settings.manifestPath}'` };
  const owned = emit !== undefined && !BUILTIN_FORMATS.includes(emit) && emit !== REMOVED_FORMAT;
  const owner = owned ? (await session.catalog()).byFormat(emit) : undefined;
  return { name: owner?.id ?? DIRECT, impliedBy: owner ? `'--emit ${emit}'` : null };
}

async function defaultTarget(backend: Backend | null, session: Session): Promise<Target> {
  const name = backend?.defaultTarget;
  if (backend === null || name === undefined) return HOST;
  return findTarget([...TARGETS, ...backend.targets], name) ?? requireTarget(name, session);
}

function defaultFormat(backend: Backend | null, descriptor: BackendDescriptor | undefined): string {
  const formats = backend?.formats.map(({ name }) => name) ?? descriptor?.formats ?? [];
  return backend?.defaultFormat ?? (formats.includes("exe") ? "exe" : (formats[0] ?? "exe"));
}
