/** Decides what a command's input names: a package, or one file. */
import { basename, dirname, join, resolve } from "#host";
import { MAX_GRAPH_BYTES } from "../graph/model.ts";
import { containerOf } from "../graph/read.ts";
import { MAX_SOURCE_BYTES } from "../syntax/limits.ts";
import { type FileReader, refuse } from "./file-reader.ts";
import { findManifest, MANIFEST_NAMES } from "./manifest.ts";

export const STORE_NAME = "zero.graph";

const WHAT_TO_GIVE = "give a .0 file, a graph file, or a folder with zero.toml or zero.json";

export type InputKind =
  | { readonly kind: "package"; readonly manifestPath: string; readonly namedSource: string | null }
  | { readonly kind: "source" }
  | { readonly kind: "graph"; readonly bytes: string };

export function resolveInput(path: string, files: FileReader): InputKind {
  const facts = files.stat(path) ?? refuse("BLD002", path, `there is no file or folder '${path}'`, WHAT_TO_GIVE);
  const inPackage = (manifestPath: string, namedSource: string | null = null): InputKind => {
    return { kind: "package", manifestPath, namedSource };
  };
  if (facts.kind === "directory") {
    const help = "name a .0 file, or create a package with 'zero init'";
    return inPackage(
      findManifest(path, files) ?? refuse("BLD002", path, `'${path}' has no zero.toml or zero.json`, help),
    );
  }
  if (facts.kind !== "file") refuse("BLD002", path, `'${path}' is not a regular file`, WHAT_TO_GIVE);

  const name = basename(path);
  if (MANIFEST_NAMES.includes(name)) return inPackage(path);
  const beside = name === STORE_NAME ? findManifest(dirname(path), files) : null;
  if (beside !== null) return inPackage(beside);

  const isSource = name.endsWith(".0");
  const bytes = isSource && facts.size > MAX_SOURCE_BYTES ? "" : files.bytes(path, MAX_GRAPH_BYTES);
  if (containerOf(bytes) !== null) return { kind: "graph", bytes };
  if (!isSource) {
    const fault = name.endsWith("graph")
      ? "does not start with a graph's header"
      : "is neither Zero source nor a graph";
    refuse("BLD002", path, `'${path}' ${fault}`, WHAT_TO_GIVE);
  }
  const above = findManifestAbove(dirname(path), files);
  return above === null ? { kind: "source" } : inPackage(above, path);
}

function findManifestAbove(start: string, files: FileReader): string | null {
  for (let folder = start; ; folder = join(folder, "..")) {
    const found = findManifest(folder, files);
    if (found !== null || resolve(folder) === resolve(folder, "..")) return found;
  }
}
