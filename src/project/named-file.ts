/** The modules to check when a command names a file that is not among its package's. `loader` knows those. */
import type { Module } from "../syntax/ast.ts";
import type { ModuleLoader } from "./modules.ts";

/**
 * The file joins the package, unless they declare the same name, as two programs do `main`. Then that name is the
 * `clash`, and the modules are just those that the file reaches.
 */
export function joined(
  path: string,
  own: readonly Module[],
  loader: ModuleLoader,
): { modules: readonly Module[]; clash: string | null } {
  const reached = loader.reach([loader.open(path)]);
  const added = without(reached, own);
  const taken = new Set(without(own, reached).flatMap(namesIn));
  const clash = added.flatMap(namesIn).find((name) => taken.has(name)) ?? null;
  return { modules: clash === null ? [...own, ...added] : reached, clash };
}

/** The file takes the place of the module that a graph had for it. */
export function reloaded(path: string, others: readonly Module[], loader: ModuleLoader): Module[] {
  const reached = loader.reach([loader.open(path)]);
  return [...reached, ...without(others, reached)];
}

function without(modules: readonly Module[], others: readonly Module[]): Module[] {
  const files = new Set(others.map(({ file }) => file));
  return modules.filter(({ file }) => !files.has(file));
}

function namesIn({ decls }: Module): string[] {
  return decls.flatMap((decl) => ("name" in decl && decl.kind !== "cImport" ? decl.name.text : []));
}
