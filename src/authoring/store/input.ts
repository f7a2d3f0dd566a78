/** What the input of a graph command names. */
import { basename, dirname, sep } from "node:path";
import { Failure } from "../../backend/failure.ts";
import { decodeBytes } from "../../diagnostics/display.ts";
import type { Session } from "../../driver/session.ts";
import { FileReader, LoadError } from "../../project/file-reader.ts";
import { resolveInput, STORE_NAME } from "../../project/input.ts";
import { identityOf } from "../../project/load.ts";
import { readManifest } from "../../project/manifest.ts";

export interface PackageInput {
  readonly kind: "package";
  /** The manifest. */
  readonly path: string;
  readonly root: string;
  readonly storePath: string;
  readonly identity: string;
}

export type ResolvedInput =
  | PackageInput
  | { readonly kind: "source"; readonly path: string; readonly root: string }
  | { readonly kind: "artifact"; readonly path: string; readonly root: string; readonly bytes: string };

/** Runs a step of `src/project`, whose way of stopping is its own. */
export function reading<Result>(step: () => Result): Result {
  try {
    return step();
  } catch (error) {
    throw error instanceof LoadError ? new Failure([error.diagnostic]) : error;
  }
}

export function locate(input: string, session: Session): ResolvedInput {
  const files = new FileReader(session.fileSystem);
  return reading((): ResolvedInput => {
    const path = basename(input) === STORE_NAME && files.stat(input) === null ? dirname(input) : input;
    const found = resolveInput(path, files);
    if (found.kind === "source") return { kind: "source", path, root: dirname(path) };
    if (found.kind === "graph") return { kind: "artifact", path, root: dirname(path), bytes: found.bytes };
    const manifest = readManifest(found.manifestPath, files);
    const root = files.isFile(path) ? manifest.root : path;
    const storePath = pathIn(root, STORE_NAME);
    return { kind: "package", path: manifest.path, root, storePath, identity: identityOf(manifest) };
  });
}

/** A graph's path under `root`, which stays as it was typed. */
export function pathIn(root: string, stored: string): string {
  const isClosed = root.endsWith("/") || root.endsWith(sep);
  return `${root}${isClosed ? "" : sep}${decodeBytes(stored).replaceAll("/", sep)}`;
}

/** Whether a graph's path leads to a file under the graph's folder, on every system. */
export function staysInside(stored: string): boolean {
  return !/\\|^[A-Za-z]:/.test(stored) && stored.split("/").every((part) => !["", ".", ".."].includes(part));
}
