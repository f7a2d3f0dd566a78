/** Finds the headers that a program imports, and those that they include. */
import { basename, dirname, isAbsolute, join, latin1Bytes, latin1Text, requireShipped, resolve, utf8Text } from "#host";
import type { Target } from "../../backend/types.ts";
import type { FindInclude, HeaderFile } from "../../c/api.ts";
import type { ImportedHeader } from "../../check/declare/c-imports.ts";
import type { SourceFile } from "../../diagnostics/source.ts";
import type { FileSystem } from "../../project/file-system.ts";
import type { Project } from "../../project/load.ts";
import type { CLibrary } from "../../project/manifest.ts";

/** Of one header with all that it includes. */
export const MAX_HEADER_BYTES = 32 * 1024 * 1024;

class TooLarge extends Error {}

/** The entries of `c.libs` that list a header, as the import spells it or by its path from the package's root. */
export function librariesOf(project: Project, header: string, path: string): CLibrary[] {
  if (project.package === null) return [];
  const { root, cLibraries } = project.package;
  const isIt = (listed: string): boolean => listed === header || resolve(root, listed) === resolve(path);
  return cLibraries.filter(({ headers }) => headers.some(isIt));
}

export class Headers {
  /** Every file that was read. */
  readonly files = new Set<string>();
  private readonly project: Project;
  private readonly target: Target;
  private readonly fileSystem: FileSystem;
  private readonly imported = new Map<string, ImportedHeader["contents"]>();

  constructor(project: Project, target: Target, fileSystem: FileSystem) {
    this.project = project;
    this.target = target;
    this.fileSystem = fileSystem;
  }

  /** A file is read once, however its path is spelled. */
  import(header: string, importer: SourceFile): ImportedHeader | null {
    const owner = this.project.dependencies.find(({ modules }) => modules.some(({ file }) => file === importer));
    const root = (owner?.manifest ?? this.project.package)?.root;
    const folders = [...(root === undefined ? [] : [root]), dirname(importer.path), "."];
    const candidates = isAbsolute(header) ? [header] : folders.map((folder) => join(folder, header));
    const path = candidates.find((candidate) => this.sizeOf(candidate) !== null);
    if (path === undefined) return null;
    const key = this.fileSystem.realPath(path);
    const contents = this.imported.get(key) ?? this.read(header, path);
    if (contents !== null) this.imported.set(key, contents);
    return contents && { path, contents };
  }

  private read(header: string, path: string): ImportedHeader["contents"] | null {
    const known = new Map<string, HeaderFile | null>();
    let bytes = 0;
    const open = (candidate: string): HeaderFile | null => {
      const absolute = resolve(candidate);
      let file = known.get(absolute);
      if (file !== undefined) return file;
      const size = this.sizeOf(absolute);
      bytes += size ?? 0;
      if (bytes > MAX_HEADER_BYTES) throw new TooLarge();
      file = size === null ? null : this.load(absolute);
      known.set(absolute, file);
      return file;
    };
    const folders = this.searchPath(header, path);
    const find: FindInclude = (name, from, quoted) => {
      const decoded = utf8Text(latin1Bytes(name));
      for (const folder of quoted ? [dirname(from.path), ...folders] : folders) {
        const file = open(resolve(folder, decoded));
        if (file !== null) return file;
      }
      return null;
    };
    try {
      const file = open(path);
      const reader = requireShipped("dist/cli/c-header.cjs") as typeof import("../../c/header.ts");
      return file && reader.readHeader(file, this.target, find);
    } catch (error) {
      if (!(error instanceof TooLarge)) throw error;
      const obstacle = `is larger than ${MAX_HEADER_BYTES >> 20} MiB with what it includes`;
      return { obstacle, skipped: [], lookup: () => undefined, names: () => [] };
    }
  }

  /** The manifest's folders, then the `include` folder that the header is installed in. */
  private searchPath(header: string, path: string): string[] {
    const root = this.project.package?.root ?? ".";
    const libraries = librariesOf(this.project, header, path);
    const folders = libraries.flatMap(({ include }) => include.map((folder) => resolve(root, folder)));
    let installed = dirname(resolve(path));
    while (basename(installed) !== "include" && installed !== dirname(installed)) installed = dirname(installed);
    if (basename(installed) === "include") folders.push(installed);
    // Debian keeps what depends on the target in a folder of its name.
    return folders.flatMap((folder) => [join(folder, this.target.compilerTarget), folder]);
  }

  /** Null for all but a plain file. */
  private sizeOf(path: string): number | null {
    try {
      const facts = this.fileSystem.stat(path);
      return facts?.kind === "file" ? facts.size : null;
    } catch {
      return null;
    }
  }

  private load(path: string): HeaderFile | null {
    try {
      const text = latin1Text(this.fileSystem.readFile(path));
      this.files.add(path);
      return { path, text };
    } catch {
      return null;
    }
  }
}
