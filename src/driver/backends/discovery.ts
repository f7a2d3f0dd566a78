/**
 * Finds backend packages by their manifests, and runs none of their code. It looks at the nearest `package.json`, at its
 * dependencies, and in the folders on `ZERO_BACKEND_PATH`. The result is sorted, so their order does not matter.
 */
import { basename, delimiter, dirname, diskFileSystem, exists, join, resolve, utf8Text } from "#host";
import { messageOf, reasonOf } from "../../backend/failure.ts";
import { versionMismatch } from "../../backend/registry.ts";
import { API_VERSION, type Backend, type Options } from "../../backend/types.ts";
import { schemaFault } from "../../json-schema/validate.ts";
import type { BackendEntry } from "../manifest-schemas.ts";
import type { BackendDescriptor, CatalogProblem } from "./catalog.ts";
import { isObject } from "./guard.ts";
import { loadBackend } from "./load.ts";

interface BackendPackage {
  readonly name: string;
  readonly version: string;
  readonly folder: string;
}

export function discover(directory: string, searchPath: string, problems: CatalogProblem[]): BackendDescriptor[] {
  const onPath = searchPath.split(delimiter).filter(Boolean);
  const folders = [
    ...projectFolders(directory, problems),
    ...onPath.flatMap((folder) => packageFolders(resolve(directory, folder), problems)),
  ];
  // One package may be reached in several ways, and on macOS and Windows in letters of either case.
  const distinct = new Set(folders.filter(isPackage).map((folder) => diskFileSystem.realPath(folder)));
  return [...distinct].sort().flatMap((folder) => descriptorsOf(folder, problems));
}

function isPackage(folder: string): boolean {
  return exists(join(folder, "package.json"));
}

function ancestors(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...ancestors(dirname(folder))];
}

export function nearestPackage(folder: string): string | undefined {
  return ancestors(folder).find(isPackage);
}

function projectFolders(directory: string, problems: CatalogProblem[]): string[] {
  const project = nearestPackage(directory);
  if (project === undefined) return [];
  const manifest = readPackage(project, problems);
  if (manifest === null) return [];
  const dependencies = [manifest.dependencies, manifest.devDependencies, manifest.optionalDependencies]
    .flatMap((table) => (isObject(table) ? Object.keys(table) : []))
    .flatMap((name) => {
      const candidates = ancestors(project).map((folder) => join(folder, "node_modules", name));
      return candidates.find(isPackage) ?? [];
    });
  return [project, ...dependencies];
}

/** A folder such as `@scope` holds packages as `node_modules` does. */
function packageFolders(parent: string, problems: CatalogProblem[]): string[] {
  try {
    return (diskFileSystem.list?.(parent) ?? []).flatMap((name) => {
      const folder = join(parent, name);
      return name.startsWith("@") && !isPackage(folder) ? packageFolders(folder, problems) : folder;
    });
  } catch (error) {
    // Like PATH, it may name folders that this machine lacks.
    if (!exists(parent)) return [];
    problems.push({ message: `cannot read '${parent}', on ZERO_BACKEND_PATH: ${reasonOf(error)}`, packages: [] });
    return [];
  }
}

function readPackage(folder: string, problems: CatalogProblem[]): Record<string, unknown> | null {
  const path = join(folder, "package.json");
  try {
    const manifest: unknown = JSON.parse(utf8Text(diskFileSystem.readFile(path)).replace(/^\uFEFF/, ""));
    if (!isObject(manifest)) throw new Error("it is not a JSON object");
    return manifest;
  } catch (error) {
    problems.push({ message: `cannot read '${path}': ${reasonOf(error)}`, packages: [basename(folder)] });
    return null;
  }
}

function descriptorsOf(folder: string, problems: CatalogProblem[]): BackendDescriptor[] {
  const manifest = readPackage(folder, problems);
  const zero = manifest?.zero;
  if (manifest === null || zero === undefined || (isObject(zero) && zero.backends === undefined)) return [];
  const name = typeof manifest.name === "string" ? manifest.name : basename(folder);
  const owner = { name, version: `${manifest.version}`, folder };
  const report = (fault: string): void => {
    problems.push({ message: `package '${name}' is refused: ${fault}`, packages: [name] });
  };
  if (!isObject(zero) || !Array.isArray(zero.backends)) {
    report(`its manifest is invalid: ${schemaFault("backend-manifest", zero)}`);
    return [];
  }
  return zero.backends.flatMap((entry: unknown) => {
    const fault = entryFault(entry);
    if (fault === null) return usableDescriptor(entry as BackendEntry, owner);
    report(fault);
    return refusedDescriptor(entry, owner, fault);
  });
}

function entryFault(entry: unknown): string | null {
  // Another version may have another shape, and then the version is the reason to give.
  if (isObject(entry) && typeof entry.apiVersion === "number" && entry.apiVersion !== API_VERSION) {
    return versionMismatch(`${entry.id}`, entry.apiVersion);
  }
  const fault = schemaFault("backend-manifest", { backends: [entry] });
  return fault === null ? null : `its manifest is invalid: ${fault.replace(/^\/backends\/0\/? ?/, "")}`;
}

function usableDescriptor(entry: BackendEntry, owner: BackendPackage): BackendDescriptor {
  const load = async (options: Options): Promise<Backend> => {
    try {
      const backend = await loadBackend(resolve(owner.folder, entry.entry), options);
      if (backend.id !== entry.id) throw new Error(`its id is '${backend.id}', but its manifest says '${entry.id}'`);
      return {
        ...backend,
        defaultTarget: entry.defaultTarget ?? backend.defaultTarget,
        defaultFormat: entry.defaultFormat ?? backend.defaultFormat,
        fingerprint: `${owner.name}@${owner.version} ${backend.fingerprint}`,
      };
    } catch (error) {
      throw refusal(entry.id, owner, messageOf(error));
    }
  };
  const { id, aliases = [], formats = [], targets = [] } = entry;
  return { id, family: id, aliases, formats, targets, builtin: false, package: owner.name, load };
}

/** Whatever names can be made out still lead to the reason, instead of to "unknown backend". */
function refusedDescriptor(entry: unknown, owner: BackendPackage, fault: string): BackendDescriptor[] {
  if (!isObject(entry) || typeof entry.id !== "string" || entry.id === "") return [];
  const { id } = entry;
  const names = (list: unknown): string[] =>
    Array.isArray(list) ? list.filter((item) => typeof item === "string") : [];
  const load = (): Promise<Backend> => Promise.reject(refusal(id, owner, fault));
  const claims = { aliases: names(entry.aliases), formats: names(entry.formats), targets: [] };
  return [{ id, family: id, ...claims, builtin: false, package: owner.name, load }];
}

function refusal(id: string, owner: BackendPackage, reason: string): Error {
  return new Error(`backend '${id}' of package '${owner.name}' is refused: ${reason}`);
}
