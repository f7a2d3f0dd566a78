/**
 * Turns the names in a request into a target, a backend, a format and a profile. A name that means nothing is an
 * error here; whether the combination can be built is for `backend/readiness.ts` to say.
 */
import { Failure, fail, messageOf } from "../backend/failure.ts";
import { type Choice, DIRECT } from "../backend/readiness.ts";
import { UnknownBackendError } from "../backend/registry.ts";
import type { Backend, Options, Target } from "../backend/types.ts";
import { type BuildSettings, readBuildSettings } from "../project/load.ts";
import { BUILTIN_FORMATS, BUILTIN_NAMES, BUILTIN_OFFERS, type Offer, REMOVED_FORMAT } from "./backends/catalog.ts";
import { requireCpu } from "./cpus.ts";
import { DEFAULT_PROFILE, findProfile, PROFILES, type ProfileEntry } from "./profiles.ts";
import type { Session } from "./session.ts";
import { findTarget, HOST, TARGETS } from "./targets.ts";

/** A command's input and flags, as typed. */
export interface Request {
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
  readonly request: Request;
  readonly choice: Choice;
  readonly profile: ProfileEntry;
  readonly options: Options;
}

/** A backend as it was asked for, and by what, unless by `--backend` itself. */
interface Wish {
  readonly name: string;
  readonly implicitly: string | null;
}

/** The errors come in this order: format, target, backend, removed flags, profile, processor. */
export async function makePlan(request: Request, session: Session): Promise<Plan> {
  await requireFormat(request.emit, session);
  const namedTarget = request.target === undefined ? null : await requireTarget(request.target, session);
  const settings = readBuildSettings(request.input, session.host);
  const wish = await findWish(request, settings, session);
  const named = await findOffer(wish.name, session);
  if (request.emit === REMOVED_FORMAT || request.legacyBackend) {
    fail("BLD003", "the C backend has been removed", { help: "drop the flag: the direct emitter needs no C compiler" });
  }
  const profile = requireProfile(request.profile ?? DEFAULT_PROFILE);
  const cpu = await (request.cpu === undefined
    ? requireCpu(settings.cpu ?? "baseline", settings.manifestPath)
    : requireCpu(request.cpu));

  const requested = wish.name === DIRECT ? null : (named?.id ?? wish.name);
  const offer = requested === null ? emitterOf(namedTarget ?? HOST) : named;
  const options = optionsOf(offer, settings);
  const { backend, refusal } = await tryToLoad(offer, options);
  if (backend?.lifecycle.explicitOnly && wish.implicitly !== null) {
    const message = `backend '${backend.id}' is explicit-only, so ${wish.implicitly} cannot choose it`;
    fail("BLD002", message, { help: `pass '--backend ${backend.id}'` });
  }
  const target = namedTarget ?? (await defaultTarget(backend, session));
  const emit = request.emit ?? defaultFormat(backend, offer);
  const choice = { target, host: HOST, ...cpu, emit, family: offer?.family ?? DIRECT, requested, backend, refusal };
  return { request, choice, profile, options };
}

export function emitterOf(target: Target): Offer | undefined {
  return BUILTIN_OFFERS.find(({ id }) => id === target.emitter);
}

export function optionsOf(offer: Offer | undefined, { backendOptions }: BuildSettings): Options {
  return offer !== undefined && Object.hasOwn(backendOptions, offer.id) ? backendOptions[offer.id] : {};
}

/** Undefined for the `direct` family, and for an emitter that this compiler lacks. */
export async function findOffer(name: string, session: Session): Promise<Offer | undefined> {
  if (BUILTIN_NAMES.includes(name)) return BUILTIN_OFFERS.find(({ id }) => id === name);
  const catalog = await session.catalog();
  const offer = catalog.byName(name);
  if (offer !== undefined || catalog.targets.some(({ emitter }) => emitter === name)) return offer;
  const available = catalog.names();
  const problems = catalog.problems.length > 0 ? ", and the problems that were found with installed ones" : "";
  const details = { expected: `one of ${available.join(", ")}`, help: `'zero backends' shows each backend${problems}` };
  throw new Failure(
    [{ code: "BLD002", message: `unknown backend '${name}'`, range: null, actual: name, ...details }],
    new UnknownBackendError(name, available),
  );
}

export async function tryToLoad(
  offer: Offer | undefined,
  options: Options,
): Promise<Pick<Choice, "backend" | "refusal">> {
  try {
    return { backend: (await offer?.load(options)) ?? null, refusal: null };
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

async function findWish({ backend, emit }: Request, settings: BuildSettings, session: Session): Promise<Wish> {
  const { ZERO_BACKEND } = session.environment.variables;
  if (backend) return { name: backend, implicitly: null };
  if (ZERO_BACKEND) return { name: ZERO_BACKEND, implicitly: "ZERO_BACKEND" };
  if (settings.backend) return { name: settings.backend, implicitly: `'${settings.manifestPath}'` };
  const owned = emit !== undefined && !BUILTIN_FORMATS.includes(emit) && emit !== REMOVED_FORMAT;
  const owner = owned ? (await session.catalog()).byFormat(emit) : undefined;
  return { name: owner?.id ?? DIRECT, implicitly: owner ? `'--emit ${emit}'` : null };
}

async function defaultTarget(backend: Backend | null, session: Session): Promise<Target> {
  const name = backend?.defaultTarget;
  if (backend === null || name === undefined) return HOST;
  return findTarget([...TARGETS, ...backend.targets], name) ?? requireTarget(name, session);
}

function defaultFormat(backend: Backend | null, offer: Offer | undefined): string {
  const formats = backend?.formats.map(({ name }) => name) ?? offer?.formats ?? [];
  return backend?.defaultFormat ?? (formats.includes("exe") ? "exe" : (formats[0] ?? "exe"));
}
