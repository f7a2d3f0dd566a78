/** All that the compiler asks of a file system while it reads a program. */
import { dirname, resolve, utf8Bytes } from "#host";
import type { FileStat, FileSystem } from "../host/api.ts";

export { diskFileSystem } from "#host";
export type { FileStat, FileSystem };

/** A file system that holds just these files, with strings as UTF-8, and the folders above them. */
export function memoryFileSystem(files: Readonly<Record<string, string | Uint8Array>>): FileSystem {
  const contents = new Map<string, Uint8Array>();
  const folders = new Set<string>();
  for (const [path, content] of Object.entries(files)) {
    contents.set(resolve(path), typeof content === "string" ? utf8Bytes(content) : content);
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
