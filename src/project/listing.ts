/** The source files of a package, whether or not a `use` reaches them. */
import { basename, join } from "#host";
import type { Diagnostic } from "../diagnostics/diagnostic.ts";
import type { TextFile } from "../diagnostics/source.ts";
import { attempt, FileReader, refuse } from "./file-reader.ts";
import type { FileSystem } from "./file-system.ts";
import { resolveInput, STORE_NAME } from "./input.ts";
import type { Project } from "./load.ts";
import { entryPathOf, findManifest, type Manifest, readManifest, refuseMissingEntry } from "./manifest.ts";
import { readSource } from "./modules.ts";
import { compareWithSources, type ProjectionState, readStore } from "./store.ts";

/** No string or comment spans lines, so this is always a declaration. It is found even in a file that does not parse. */
const TEST = /^(?:\xef\xbb\xbf)?[ \t]*test[ \t]*"/m;

export interface SourceFiles {
  readonly sources: readonly TextFile[];
  /** How they stand to their package's `zero.graph`, or null if there is none. */
  storeState(): ProjectionState | null;
}

/** The source file that `input` names, or of the package that it names the entry file, or with `all` every file. */
export function readSourceFiles(
  input: string,
  all: boolean,
  fileSystem: FileSystem,
  diagnostics: Diagnostic[],
): SourceFiles | null {
  const files = new FileReader(fileSystem);
  return attempt(diagnostics, () => {
    const resolved = resolveInput(input, files);
    if (resolved.kind === "graph" || basename(input) === STORE_NAME) {
      refuse("BLD002", input, "a graph has no source text", "give a .0 file or a package");
    }
    if (resolved.kind === "source") return { sources: [readSource(input, files)], storeState: () => null };
    const { manifestPath, namedSource } = resolved;
    const paths = namedSource === null ? pathsIn(readManifest(manifestPath, files), all, files) : [namedSource];
    const storeState = () => attempt(diagnostics, () => storeStateOf(join(manifestPath, ".."), files));
    return { sources: paths.map((path) => readSource(path, files)), storeState };
  });
}

function pathsIn(manifest: Manifest, all: boolean, files: FileReader): string[] {
  const entry = entryPathOf(manifest);
  if (!files.isFile(entry)) refuseMissingEntry(manifest);
  return all ? distinct([entry, ...sourcesUnder(manifest.root, files)], files) : [entry];
}

function storeStateOf(root: string, files: FileReader): ProjectionState | null {
  const path = join(root, STORE_NAME);
  const store = readStore(path, files);
  return store && compareWithSources(store, path, root, files);
}

/** The files of the project's package that have tests, and are no part of the project. */
export function unreachedTestFiles(
  { package: pkg, modules }: Project,
  fileSystem: FileSystem,
  diagnostics: Diagnostic[],
): string[] {
  if (pkg === null) return [];
  const files = new FileReader(fileSystem);
  const reached = modules.map(({ file }) => file.path).filter((path) => files.isFile(path));
  const others = attempt(diagnostics, () => distinct(sourcesUnder(pkg.root, files), files, reached)) ?? [];
  return others.filter((path) => attempt(diagnostics, () => TEST.test(readSource(path, files).text)));
}

/** The first spelling of each file that is not among `known`. */
function distinct(paths: readonly string[], files: FileReader, known: readonly string[] = []): string[] {
  const seen = new Set(known.map((path) => files.realPath(path)));
  return paths.filter((path) => seen.size < seen.add(files.realPath(path)).size);
}

/**
 * Hidden files and folders, `node_modules` and other packages are left out. Links to folders are followed only under
 * `src`, where `use` follows them too.
 */
function sourcesUnder(root: string, files: FileReader): string[] {
  const found: string[] = [];
  const seen = new Set([files.realPath(root)]);
  const folders = [{ folder: root, followsLinks: false }];
  for (const { folder, followsLinks } of folders) {
    for (const name of files.list(folder)) {
      if (name.startsWith(".") || name === "node_modules") continue;
      const path = join(folder, name);
      const kind = attempt([], () => files.stat(path))?.kind;
      if (kind === "file" && name.endsWith(".0")) found.push(path);
      if (kind !== "directory" || attempt([], () => findManifest(path, files)) !== null) continue;
      const real = files.realPath(path);
      const isSource = followsLinks || (folder === root && name === "src");
      if (seen.has(real) || (!isSource && real !== join(files.realPath(folder), name))) continue;
      seen.add(real);
      folders.push({ folder: path, followsLinks: isSource });
    }
  }
  return found.sort();
}
