/** Finds external programs without starting them. */
import { accessSync, constants, statSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import type { Environment } from "./types.ts";

/** Relative paths, in `PATH` too, start at `directory`. */
export function createEnvironment(variables: Environment["variables"], directory: string): Environment {
  return {
    variables,
    find(command) {
      const folders = command.includes("/") ? [""] : (variables.PATH ?? "").split(delimiter).filter(Boolean);
      return folders.map((folder) => resolve(directory, folder, command)).find(isExecutableFile) ?? null;
    },
  };
}

function isExecutableFile(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
