/** Finds external programs without starting them. */
import { basename, delimiter, extname, isExecutableFile, PLATFORM, resolve } from "#host";
import type { EnvironmentVariables } from "../host/api.ts";
import type { Environment } from "./types.ts";

const ON_WINDOWS = PLATFORM === "win32";

/** What Windows can start. `PATHEXT` also lists scripts that only its shell opens, and gives the order. */
const STARTABLE = [".com", ".exe", ".bat", ".cmd"];

/** Relative paths, in `PATH` too, start at `directory`. */
export function createEnvironment(variables: EnvironmentVariables, directory: string): Environment {
  return {
    variables,
    find(command) {
      const folders = basename(command) === command ? searchPath(variables) : [""];
      const names = ON_WINDOWS ? windowsNames(command, variables) : [command];
      const paths = folders.flatMap((folder) => names.map((name) => resolve(directory, folder, name)));
      return paths.find(isExecutableFile) ?? null;
    },
  };
}

/** The folders of `PATH`. */
export function searchPath(variables: EnvironmentVariables): string[] {
  const list = ON_WINDOWS ? windowsVariable(variables, "PATH")?.replaceAll('"', "") : variables.PATH;
  return (list ?? "").split(delimiter).filter(Boolean);
}

/** Names ignore case there, and a copy of `process.env` has `Path`. */
function windowsVariable(variables: EnvironmentVariables, name: string): string | undefined {
  return variables[name] ?? Object.entries(variables).find(([key]) => key.toUpperCase() === name)?.[1];
}

function windowsNames(command: string, variables: EnvironmentVariables): string[] {
  if (STARTABLE.includes(extname(command).toLowerCase())) return [command];
  const listed = windowsVariable(variables, "PATHEXT")?.toLowerCase().split(";") ?? STARTABLE;
  return listed.filter((extension) => STARTABLE.includes(extension)).map((extension) => command + extension);
}
