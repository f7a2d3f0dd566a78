/**
 * Who offers which backend name, format and target. The compiler's own names always win, and a name that two others
 * claim belongs to neither. Nothing here loads a backend.
 */
import { fail } from "../../backend/failure.ts";
import { DIRECT } from "../../backend/readiness.ts";
import type { BackendRegistry } from "../../backend/registry.ts";
import type { Backend, Options, Target } from "../../backend/types.ts";
import { BUILTINS } from "../builtins.ts";
import { TARGETS } from "../targets.ts";

/** A backend as it is known before it is loaded. */
export interface BackendDescriptor {
  readonly id: string;
  readonly family: string;
  readonly aliases: readonly string[];
  readonly formats: readonly string[];
  readonly targets: readonly Target[];
  readonly builtin: boolean;
  /** Null if it is built in, or comes from a registry in code. */
  readonly package: string | null;
  /** Rejects with the reason why the backend is refused. */
  load(options: Options): Promise<Backend>;
}

export interface CatalogProblem {
  readonly message: string;
  /** Sorted. */
  readonly packages: readonly string[];
}

/** The format of the removed C backend, which nobody can claim. */
export const REMOVED_FORMAT = "c";

export const BUILTIN_DESCRIPTORS: readonly BackendDescriptor[] = BUILTINS.map(({ id, family, formats, load }) => ({
  id,
  family,
  aliases: [],
  formats,
  targets: [],
  builtin: true,
  package: null,
  load,
}));

/** Every direct emitter that a target names, whether or not this compiler has it. */
export const EMITTERS: readonly string[] = [...new Set(TARGETS.flatMap((target) => target.emitter ?? []))];
export const BUILTIN_NAMES: readonly string[] = [...new Set([DIRECT, ...BUILTINS.map(({ id }) => id), ...EMITTERS])];
export const BUILTIN_FORMATS: readonly string[] = [...new Set(BUILTINS.flatMap(({ formats }) => formats))];

/** The formats that a backend can be chosen by: all may offer the built-in ones, but none owns them. */
export function ownFormats(backend: Backend): string[] {
  return backend.formats.map(({ name }) => name).filter((name) => !BUILTIN_FORMATS.includes(name));
}

/** They are offered anyway, so a registry that holds them claims nothing. */
const REGISTERED_BUILTINS = new WeakSet<Backend>();

export async function registerBuiltins(registry: BackendRegistry): Promise<BackendRegistry> {
  for (const { id, load } of BUILTINS) REGISTERED_BUILTINS.add(registry.register(await load()).get(id));
  return registry;
}

export function registeredDescriptors(registry: BackendRegistry): BackendDescriptor[] {
  const added = registry.names().filter((id) => !REGISTERED_BUILTINS.has(registry.get(id)));
  return added.map((id) => {
    const backend = registry.get(id);
    const claims = { aliases: backend.aliases, formats: ownFormats(backend), targets: backend.targets };
    const load = async (): Promise<Backend> => (await import("./guard.ts")).guarded(backend);
    return { id, family: id, ...claims, builtin: false, package: null, load };
  });
}

export class Catalog {
  /** The built-in ones, then the others by id. */
  readonly descriptors: readonly BackendDescriptor[];
  readonly targets: readonly Target[];
  readonly problems: readonly CatalogProblem[];
  private readonly added: readonly BackendDescriptor[];

  constructor(descriptors: readonly BackendDescriptor[], problems: readonly CatalogProblem[]) {
    const found = [...problems];
    const sorted = descriptors.toSorted(
      (left, right) => compare(left.id, right.id) || compare(ownerOf(left), ownerOf(right)),
    );
    this.added = sorted.flatMap((descriptor) => withoutBuiltinClaims(descriptor, found));
    this.descriptors = [...BUILTIN_DESCRIPTORS, ...this.added];
    reportClashes("name", this.added, namesOf, found);
    reportClashes("format", this.added, (descriptor) => descriptor.formats, found);
    this.targets = [...TARGETS, ...this.addedTargets(found)];
    this.problems = found.sort((left, right) => compare(left.message, right.message));
  }

  /** Every name that `--backend` takes, without aliases. */
  names(): string[] {
    return [...new Set([...BUILTIN_NAMES, ...this.added.map(({ id }) => id)])];
  }

  formats(): string[] {
    return [...new Set([...BUILTIN_FORMATS, ...this.added.flatMap(({ formats }) => formats)])];
  }

  /** The backend that is not built in and has this id or alias. */
  byName(name: string): BackendDescriptor | undefined {
    return soleClaimant(
      "name",
      name,
      this.added.filter((descriptor) => namesOf(descriptor).includes(name)),
    );
  }

  byFormat(format: string): BackendDescriptor | undefined {
    return soleClaimant(
      "format",
      format,
      this.added.filter((descriptor) => descriptor.formats.includes(format)),
    );
  }

  /** Two backends may add the same target, if they agree on its facts. */
  private addedTargets(problems: CatalogProblem[]): Target[] {
    const all = this.added.flatMap((descriptor) => descriptor.targets);
    const rivals = (one: Target, other: Target): boolean =>
      factsOf(one) !== factsOf(other) && targetNames(one).some((name) => targetNames(other).includes(name));
    const isDisputed = (target: Target): boolean => all.some((other) => rivals(target, other));
    reportClashes(
      "target",
      this.added,
      (descriptor) => descriptor.targets.filter(isDisputed).flatMap(targetNames),
      problems,
    );
    return [...new Map(all.filter((target) => !isDisputed(target)).map((target) => [target.name, target])).values()];
  }
}

export function factsOf(target: Target): string {
  return JSON.stringify(target, Object.keys(target).sort());
}

function compare(left: string, right: string): number {
  return left < right ? -1 : Number(left > right);
}

function namesOf(descriptor: BackendDescriptor): readonly string[] {
  return [descriptor.id, ...descriptor.aliases];
}

function targetNames(target: Target): string[] {
  return [target.name, ...target.aliases];
}

function ownerOf(descriptor: BackendDescriptor): string {
  return descriptor.package ?? `${descriptor.id} (registered in code)`;
}

function withoutBuiltinClaims(descriptor: BackendDescriptor, problems: CatalogProblem[]): BackendDescriptor[] {
  const isFree = (kind: string, taken: readonly string[], name: string): boolean => {
    if (!taken.includes(name)) return true;
    const message = `package '${ownerOf(descriptor)}' claims the ${kind} '${name}', which is built in; the claim is ignored`;
    problems.push({ message, packages: [ownerOf(descriptor)] });
    return false;
  };
  const names = [...BUILTIN_NAMES, ...EMITTERS.map((emitter) => `${emitter}-exe`)];
  if (!isFree("name", names, descriptor.id)) return [];
  const targets = ["host", ...TARGETS.flatMap(targetNames)];
  return [
    {
      ...descriptor,
      aliases: descriptor.aliases.filter((alias) => isFree("name", names, alias)),
      formats: descriptor.formats.filter((format) => isFree("format", [...BUILTIN_FORMATS, REMOVED_FORMAT], format)),
      targets: descriptor.targets.filter((target) =>
        targetNames(target).every((name) => isFree("target", targets, name)),
      ),
    },
  ];
}

function clash(kind: string, name: string, claimants: readonly BackendDescriptor[]): CatalogProblem {
  const packages = claimants.map(ownerOf).sort();
  return { message: `the ${kind} '${name}' is claimed by ${packages.map((by) => `'${by}'`).join(" and ")}`, packages };
}

function reportClashes(
  kind: string,
  descriptors: readonly BackendDescriptor[],
  claimsOf: (descriptor: BackendDescriptor) => readonly string[],
  problems: CatalogProblem[],
): void {
  for (const name of new Set(descriptors.flatMap(claimsOf))) {
    const claimants = descriptors.filter((descriptor) => claimsOf(descriptor).includes(name));
    if (claimants.length > 1) problems.push(clash(kind, name, claimants));
  }
}

function soleClaimant(
  kind: string,
  name: string,
  claimants: readonly BackendDescriptor[],
): BackendDescriptor | undefined {
  if (claimants.length <= 1) return claimants[0];
  const help = kind === "format" ? "choose one with --backend, or remove the other" : "remove one of the packages";
  return fail("BLD002", clash(kind, name, claimants).message, { help });
}
