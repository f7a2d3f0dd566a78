/** All that the compiler asks of a file system while it reads a program. */
import { readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";

export interface FileFacts {
  /** `other` is a device, a pipe or a socket, which might never end. */
  readonly kind: "file" | "directory" | "other";
  readonly size: number;
}

/** Paths are absolute, or relative to the current folder. A method may throw what `node:fs` would. */
export interface Host {
  /** Whether other programs cannot see its files. */
  readonly isInMemory?: boolean;
  /** Null if nothing is there. */
  stat(path: string): FileFacts | null;
  readFile(path: string): Uint8Array;
  /** The names in a folder. Only the commands that go over a whole package ask. */
  list?(folder: string): string[];
  /** The one absolute spelling of an existing path, with links followed. */
  realPath(path: string): string;
}

export const diskHost: Host = {
  stat(path) {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats === undefined) return null;
    return { kind: stats.isFile() ? "file" : stats.isDirectory() ? "directory" : "other", size: stats.size };
  },
  readFile: (path) => readFileSync(path),
  list: (folder) => readdirSync(folder),
  realPath: (path) => realpathSync.native(path),
};

/** A file system that holds just these files, with strings as UTF-8, and the folders above them. */
export function memoryHost(files: Readonly<Record<string, string | Uint8Array>>): Host {
  const contents = new Map<string, Uint8Array>();
  const folders = new Set<string>();
  for (const [path, content] of Object.entries(files)) {
    contents.set(resolve(path), typeof content === "string" ? Buffer.from(content) : content);
    for (let folder = dirname(resolve(path)); !folders.has(folder); folder = dirname(folder)) folders.add(folder);
  }
  return {
    isInMemory: true,
    stat(path) {
      const content = contents.get(resolve(path));
      if (content !== undefined) return { kind: "file", size: content.length };
      return folders.has(resolve(path)) ? { kind: "directory", size: 0 } : null;
    },
    readFile(path) {
      const content = contents.get(resolve(path));
      if (content === undefined) throw Object.assign(new Error(`no such file: ${path}`), { code: "ENOENT" });
      return content;
    },
    realPath: (path) => resolve(path),
  };
}
