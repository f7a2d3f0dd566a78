/** Loads what a package uses of its path dependencies, and what those use of theirs. The rest is never read. */
import type { Import, Module, Package, UseDecl } from "../syntax/ast.ts";
import type { DependencyGraph } from "./dependencies.ts";
import { entryPathOf, type Manifest, refuseMissingEntry } from "./manifest.ts";
import { type ModuleLoader, type NamedModule, usesOf } from "./modules.ts";

export interface UsedPackage extends Package {
  /** As its first user spells it. */
  readonly name: string;
  readonly manifest: Manifest;
}

export interface Imports {
  /** The package's own. */
  readonly imports: readonly Import[];
  /** Each comes after those that it imports. */
  readonly dependencies: readonly UsedPackage[];
}

export const NO_IMPORTS: Imports = { imports: [], dependencies: [] };

interface Loading extends UsedPackage {
  readonly loader: ModuleLoader;
  modules: readonly Module[];
  imports: readonly Import[];
}

/** `modules` are those of the graph's root, and `loader` knows them. */
export function loadImports(
  modules: readonly Module[],
  loader: ModuleLoader,
  { packages, resolved }: DependencyGraph,
  loaderOf: (dependency: Manifest) => ModuleLoader,
): Imports {
  const used = new Map<Manifest, Loading>();

  function importsOf(user: Pick<Loading, "modules" | "loader">): Import[] {
    const requests = new Map<Loading, UseDecl[]>();
    for (const use of user.modules.flatMap(usesOf)) {
      const dependency = user.loader.dependencyOf(use);
      const manifest = dependency && resolved.get(dependency);
      if (manifest === undefined) continue;
      const from = used.get(manifest) ?? {
        name: use.path[0],
        manifest,
        loader: loaderOf(manifest),
        modules: [],
        imports: [],
      };
      used.set(manifest, from);
      if (!requests.get(from)?.push(use)) requests.set(from, [use]);
    }
    return [...requests].map(([from, uses]) => {
      const reached = from.loader.reach(uses.map((use) => requested(from, use)));
      from.modules = [...new Set([...from.modules, ...reached])];
      return { use: uses[0], from, modules: reached };
    });
  }

  const imports = importsOf({ modules, loader });
  // Users first, so that a package has all its modules by its turn.
  for (const manifest of packages.toReversed()) {
    const user = used.get(manifest);
    if (user !== undefined) user.imports = importsOf(user);
  }
  return { imports, dependencies: packages.flatMap((manifest) => used.get(manifest) ?? []) };
}

function requested({ loader, manifest }: Loading, use: UseDecl): NamedModule | null {
  if (use.path.length > 1) return loader.find(use.path.slice(1), use);
  const entry = entryPathOf(manifest);
  return loader.has(entry) ? loader.open(entry) : refuseMissingEntry(manifest);
}
