/** The version of the compiler, and the sources that ship with it. */
import { hasShipped, listShipped, readShipped } from "#host";
import manifest from "../../package.json" with { type: "json" };
import { TextFile } from "../diagnostics/source.ts";

/** The build defines it. */
declare const BUILD_COMMIT: string | undefined;

export const COMMIT: string = typeof BUILD_COMMIT === "string" ? BUILD_COMMIT : "unknown";
export const VERSION: string = manifest.version;

function read(path: string): TextFile {
  return new TextFile(path, readShipped(path));
}

/** The checker parses a file once, so a process that checks many programs keeps the files. */
const LIBRARY = new Map<string, TextFile[]>();

/** The files of `std.NAME`: `std/NAME.0`, or all those in `std/NAME/`. */
export function readLibraryModule(name: string): TextFile[] | null {
  const files = LIBRARY.get(name) ?? findLibraryModule(name);
  if (files !== null) LIBRARY.set(name, files);
  return files;
}

function findLibraryModule(name: string): TextFile[] | null {
  if (!/^\w+$/.test(name)) return null;
  const folder = `std/${name}`;
  if (hasShipped(`${folder}.0`)) return [read(`${folder}.0`)];
  if (!hasShipped(folder)) return null;
  const files = listShipped(folder).filter((file) => file.endsWith(".0"));
  return files.sort().map((file) => read(`${folder}/${file}`));
}

/** The runtime's `std._NAME` is each `NAME.0` in `runtime/` and in these folders of it. It can also use the library. */
export function readRuntimeModule(name: string, folders: readonly string[]): TextFile[] | null {
  const paths = ["runtime", ...folders.map((folder) => `runtime/${folder}`)].map(
    (folder) => `${folder}/${name.slice(1)}.0`,
  );
  const found = name.startsWith("_") ? paths.filter(hasShipped) : [];
  return found.length > 0 ? found.map(read) : readLibraryModule(name);
}
