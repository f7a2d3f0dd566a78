/** Where a debugger is to look for the sources. The folders are absolute, so that it finds them from any other. */
import { shippedFolder } from "#host";
import type { HostServices } from "../backend/host-services.ts";
import type { DebugSources } from "../mir/debug.ts";
import type { Project } from "../project/load.ts";
import { moduleNames } from "./frontend.ts";

export function debugSourcesOf(project: Project, { directory, environment }: HostServices): DebugSources {
  const own = moduleNames(project);
  const relative = environment.variables.ZERO_SOURCE_PATHS === "relative";
  return {
    directory: relative ? "." : directory,
    libraryDirectory: relative ? "." : shippedFolder(),
    inLibrary: (file) => !own.has(file),
  };
}
