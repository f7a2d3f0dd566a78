/**
 * The files that ship with the compiler. The source and both bundles lie two folders below the package's root, so
 * one relative path finds it from each.
 */
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import manifest from "../../package.json" with { type: "json" };
import { TextFile } from "../diagnostics/source.ts";

/** The build defines it. */
declare const BUILD_COMMIT: string | undefined;

export const COMMIT: string = typeof BUILD_COMMIT === "string" ? BUILD_COMMIT : "unknown";
export const VERSION: string = manifest.version;
export const ROOT: string = fileURLToPath(new URL("../../", import.meta.url));

/** The files of `std.NAME`: `std/NAME.0`, or all those in `std/NAME/`. */
export function readLibraryModule(name: string): TextFile[] | null {
  if (!/^\w+$/.test(name)) return null;
  const exists = (path: string): boolean => statSync(join(ROOT, path), { throwIfNoEntry: false }) !== undefined;
  const read = (path: string): TextFile => new TextFile(path, readFileSync(join(ROOT, path), "latin1"));
  const folder = `std/${name}`;
  if (exists(`${folder}.0`)) return [read(`${folder}.0`)];
  if (!exists(folder)) return null;
  const files = readdirSync(join(ROOT, folder)).filter((file) => file.endsWith(".0"));
  return files.sort().map((file) => read(`${folder}/${file}`));
}
