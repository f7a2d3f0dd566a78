/** Store to sources. */
import { existsSync, realpathSync } from "node:fs";
import { dirname, isAbsolute, relative, sep } from "node:path";
import { fail } from "../../backend/failure.ts";
import { decodeBytes } from "../../diagnostics/display.ts";
import { sourceHash } from "../../graph/hashes.ts";
import { readManifest } from "../../project/manifest.ts";
import { pathIn, reading, staysInside } from "./input.ts";
import type { Lock } from "./lock.ts";
import {
  type Encoding,
  encodeStore,
  matchesProjections,
  projectionsOf,
  type Store,
  type StoredPackage,
} from "./package.ts";

/** Gives the paths that it wrote. */
export function exportPackage(
  pkg: StoredPackage,
  store: Store,
  lock: Lock,
  encoding: Encoding = store.encoding,
): string[] {
  const { root, storePath } = pkg.input;
  if (!matchesProjections(store)) {
    const help = "'zero view' prints the program of its nodes, and 'zero import' makes it again from the sources";
    fail("RGP004", "the text in this store is not that of its nodes", { path: storePath, help });
  }
  const projections = projectionsOf(store.graph.projections);
  for (const { path } of projections) requireSourcePath(path, pkg);
  const changed = projections.filter(({ path, text }) => text !== pkg.source(path));
  for (const { path } of changed) if (!liesUnder(root, pathIn(root, path))) refusePath(path, storePath);
  const files = changed.map(({ path, text }) => ({
    path: pathIn(root, path),
    bytes: Buffer.from(text, "latin1") as Uint8Array,
  }));

  const recorded = sourceHash(projections);
  if (recorded !== store.graph.sourceHash || encoding !== store.encoding) {
    files.push({
      path: storePath,
      bytes: encodeStore({ ...store.graph, projections, sourceHash: recorded }, encoding),
    });
  }
  const wereEdited = pkg.sourceHash(projections) !== store.graph.sourceHash;
  const precious = wereEdited ? changed.map(({ path }) => path).filter((path) => pkg.source(path) !== null) : [];
  pkg.write(files, precious, lock);
  return files.map(({ path }) => path);
}

/** A store may come from anywhere, so it gets to write nothing but source files. */
function requireSourcePath(path: string, { input, files }: StoredPackage): void {
  const isEntry = (): boolean => {
    const { main } = reading(() => readManifest(input.path, files));
    return main !== null && relative(main, decodeBytes(path)) === "";
  };
  if (!staysInside(path) || !(path.endsWith(".0") || isEntry())) refusePath(path, input.storePath);
}

function refusePath(path: string, storePath: string): never {
  fail("RGP004", `'${path}' is not the path of a source file inside the package`, { path: storePath });
}

/** With links followed. */
function liesUnder(root: string, path: string): boolean {
  let existing = path;
  while (!existsSync(existing)) existing = dirname(existing);
  const way = relative(realpathSync.native(root), realpathSync.native(existing));
  return !isAbsolute(way) && way.split(sep)[0] !== "..";
}
