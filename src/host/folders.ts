import { existsSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";

/**
 * Makes a folder and those above it, and gives those that it made, outermost first. Node's recursive `mkdir` never
 * returns where a folder exists but answers ENOENT for a new entry, as /proc does.
 */
export function makeFolders(path: string): string[] {
  const parent = dirname(path);
  if (parent === path || existsSync(path)) return [];
  const made = makeFolders(parent);
  try {
    mkdirSync(path);
    return [...made, path];
  } catch (error) {
    // Another build may have just made it.
    if (existsSync(path)) return made;
    throw error;
  }
}
