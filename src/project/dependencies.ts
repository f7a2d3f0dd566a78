/** Finds and validates a package's path dependencies, transitively. `imports.ts` loads the code that is used. */
import { isAbsolute, join } from "#host";
import type { Code, Diagnostic } from "../diagnostics/diagnostic.ts";
import { attempt, type FileReader } from "./file-reader.ts";
import { type Dependency, findManifest, type Manifest, readManifest } from "./manifest.ts";
import { dependencyOrder, describeCycle } from "./walk.ts";

export interface DependencyGraph {
  /** Each comes after those that it depends on, so the root is last. */
  readonly packages: readonly Manifest[];
  readonly resolved: ReadonlyMap<Dependency, Manifest>;
}

export function resolveDependencies(
  root: Manifest,
  target: string,
  files: FileReader,
  diagnostics: Diagnostic[],
): DependencyGraph {
  const resolved = new Map<Dependency, Manifest>();
  const report = (code: Code, { path }: Manifest, message: string, help: string): void => {
    diagnostics.push({ code, range: null, path, message, help });
  };
  const loaded = new Map<string, Manifest | null>([[files.realPath(root.path), root]]);

  function load(dependency: Dependency, path: string, from: Manifest): Manifest | null {
    const folder = isAbsolute(path) ? path : join(from.root, path);
    const manifestPath = findManifest(folder, files);
    if (manifestPath === null) {
      const message = `the dependency '${dependency.name}' has no zero.toml or zero.json in '${folder}'`;
      report("PKG001", from, message, "correct its path, which is relative to this manifest");
      return null;
    }
    const key = files.realPath(manifestPath);
    if (!loaded.has(key))
      loaded.set(
        key,
        attempt(diagnostics, () => readManifest(manifestPath, files)),
      );
    return loaded.get(key) ?? null;
  }

  function follow(dependency: Dependency, from: Manifest): Manifest | null {
    const { name, path, version, targets } = dependency;
    if (targets !== null && targets.length > 0 && !targets.includes(target)) {
      const help = `build for one of its targets (${targets.join(", ")}), or add this one to the list`;
      report("PKG004", from, `the dependency '${name}' is not for the target '${target}'`, help);
    }
    const found = path === null ? null : load(dependency, path, from);
    if (found !== null && version !== null && version !== found.version) {
      const message = `the dependency '${name}' asks for version ${version}, but '${found.path}' has ${versionOf(found)}`;
      report("PKG003", from, message, "make the two versions equal");
    }
    if (found !== null) resolved.set(dependency, found);
    return found;
  }

  const packages = dependencyOrder([root], {
    edgesOf: (manifest) => manifest.dependencies,
    follow,
    onCycle(cycle) {
      const names = describeCycle(cycle.map((manifest) => manifest.name ?? manifest.root));
      const help = "remove one of these dependencies";
      report("PKG002", cycle[cycle.length - 1], `packages depend on each other in a cycle: ${names}`, help);
    },
  });

  const byName = new Map<string, Manifest>();
  for (const manifest of packages) {
    if (manifest.name === null) continue;
    const first = byName.get(manifest.name) ?? manifest;
    byName.set(manifest.name, first);
    if (first.version === manifest.version) continue;
    const versions = [first, manifest].map((each) => `${versionOf(each)} in '${each.root}'`).join(" and ");
    report("PKG003", root, `the package '${manifest.name}' is used at ${versions}`, "depend on one of them only");
  }
  return { packages, resolved };
}

function versionOf({ version }: Manifest): string {
  return version === null ? "no version" : `version ${version}`;
}
