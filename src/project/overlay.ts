/** Files in memory, laid over those of another host. */
import { basename, dirname, join, resolve } from "#host";
import type { FileSystem } from "./file-system.ts";

/** The real path that a file has, or will have once it is written. */
export function realPathToBe(path: string, fileSystem: FileSystem): string {
  const absolute = resolve(path);
  try {
    return fileSystem.realPath(absolute);
  } catch {
    const folder = dirname(absolute);
    return folder === absolute ? absolute : join(realPathToBe(folder, fileSystem), basename(absolute));
  }
}

/** A file system in which these files have this content, by whatever links they are reached. */
export function overlayFileSystem(
  fileSystem: FileSystem,
  files: readonly { readonly path: string; readonly bytes: Uint8Array }[],
): FileSystem {
  const known = new Map<string, string>();
  const realPath = (path: string): string => {
    const real = known.get(path) ?? realPathToBe(path, fileSystem);
    known.set(path, real);
    return real;
  };
  const contents = new Map(files.map(({ path, bytes }) => [realPath(path), bytes]));
  return {
    stat(path) {
      const size = contents.get(realPath(path))?.length;
      return size === undefined ? fileSystem.stat(path) : { kind: "file", size };
    },
    readFile: (path) => contents.get(realPath(path)) ?? fileSystem.readFile(path),
    realPath,
  };
}
