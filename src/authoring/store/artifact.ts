/** What `--out` writes: a graph that is no package's store, or text. */
import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, relative, resolve, sep } from "node:path";
import { fail } from "../../backend/failure.ts";
import { decodeBytes, encodeBytes } from "../../diagnostics/display.ts";
import { replaceFiles } from "../../driver/output/replace-files.ts";
import { subtree } from "../../graph/draft.ts";
import type { HashedGraph } from "../../graph/from-ast/graph.ts";
import { sourceHash } from "../../graph/hashes.ts";
import { writeBinary } from "../../graph/write/binary.ts";
import { writeTextArtifact } from "../../graph/write/text.ts";
import { STORE_NAME } from "../../project/input.ts";
import { MANIFEST_NAMES } from "../../project/manifest.ts";
import { moduleText } from "../text/canonical.ts";
import { staysInside } from "./input.ts";
import { type Encoding, projectionsOf, requireStorable } from "./package.ts";
import type { Snapshot } from "./snapshot.ts";

export function textArtifact(snapshot: Snapshot): Uint8Array {
  const { input, graph, modules, base } = snapshot;
  // A lone file's paths are as they were typed, so that errors in the artifact lead to the file.
  const typed = modules.map(({ path }) => storedPath(relative(".", resolve(base, decodeBytes(path)))));
  const isMoved = input.kind === "source" && !typed.some(isLibraryPath);
  return Buffer.from(writeTextArtifact(isMoved ? withPaths(snapshot, typed) : graph), "latin1");
}

export function writeArtifact(snapshot: Snapshot, out: string, encoding: Encoding = "text"): void {
  if (out.endsWith(".0")) {
    fail("BLD002", `a graph cannot be named '${out}', which is the name of source`, { help: "end the name in .graph" });
  }
  const bytes = encoding === "text" ? textArtifact(snapshot) : binaryArtifact(snapshot, dirname(out));
  writeOut(snapshot, out, requireStorable(snapshot.graph, bytes));
}

/** Never over a package's own files, or the sources that were read. */
export function writeOut({ modules, base, input }: Snapshot, out: string, bytes: Uint8Array): void {
  const existing = statSync(out, { throwIfNoEntry: false, bigint: true });
  if (out === "" || out.endsWith("/") || out.endsWith(sep) || existing?.isDirectory()) {
    fail("BLD002", `cannot write '${out}': it is not the path of a file`, { help: "give --out the path of a file" });
  }
  // A device or a pipe takes the bytes, and must itself stay.
  if (existing !== undefined && !existing.isFile()) {
    writeFileSync(out, bytes);
    return;
  }
  const isSame = (path: string): boolean => {
    const stats = statSync(path, { throwIfNoEntry: false, bigint: true });
    return (
      resolve(path) === resolve(out) ||
      (stats !== undefined && stats.ino === existing?.ino && stats.dev === existing.dev)
    );
  };
  const inPackage = MANIFEST_NAMES.some((name) => existsSync(resolve(dirname(out), name)));
  const sources = input.kind === "artifact" ? [] : modules.map(({ path }) => resolve(base, decodeBytes(path)));
  const own = [...sources, ...(input.kind === "package" ? [input.storePath, input.path] : [])];
  if (own.some(isSame) || (inPackage && basename(out) === STORE_NAME)) {
    fail("BLD002", `cannot write '${out}': it is one of the program's own files`, { help: "choose another path" });
  }
  replaceFiles([{ path: out, bytes }], "BLD002");
}

function storedPath(path: string): string {
  return encodeBytes(path.replaceAll(sep, "/"));
}

/** A reader would drop a module at such a path. */
function isLibraryPath(path: string): boolean {
  return path.startsWith("std/");
}

/** `paths` are those of the modules. They do not enter the hash. */
function withPaths({ graph, modules }: Snapshot, paths: readonly string[]): HashedGraph {
  const moved = new Map(modules.flatMap(({ root }, index) => subtree(root).map(({ id }) => [id, paths[index]])));
  return { ...graph, nodes: graph.nodes.map((node) => ({ ...node, path: moved.get(node.id) ?? node.path })) };
}

/** Its paths must lead down from its own folder, so files elsewhere keep their old paths, or else go by their modules. */
function binaryArtifact(snapshot: Snapshot, folder: string): Uint8Array {
  const { modules, base } = snapshot;
  const choices = [
    modules.map(({ path }) => storedPath(relative(folder, resolve(base, decodeBytes(path))))),
    modules.map(({ path }) => path),
  ];
  const suits = (paths: string[]): boolean =>
    new Set(paths).size === paths.length && paths.every((path) => staysInside(path) && !isLibraryPath(path));
  const paths = choices.find(suits) ?? modules.map(({ root }) => `${root.name.replace(/[/\\:]/g, "_")}.0`);
  const projections = projectionsOf(modules.map(({ root }, index) => ({ path: paths[index], text: moduleText(root) })));
  const onDisk = projections.map(({ path }) => {
    const file = resolve(folder, decodeBytes(path));
    return { path, text: statSync(file, { throwIfNoEntry: false })?.isFile() ? readFileSync(file, "latin1") : null };
  });
  const recorded = onDisk.some(({ text }) => text !== null) ? sourceHash(onDisk) : null;
  return writeBinary({ ...withPaths(snapshot, paths), projections, sourceHash: recorded }, false);
}
