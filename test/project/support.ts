import { diagnosticToJson } from "../../src/diagnostics/json.ts";
import { memoryFileSystem } from "../../src/project/file-system.ts";
import { loadProject } from "../../src/project/load.ts";

export const bytes = (text: string): Buffer => Buffer.from(text, "latin1");

export function load(files: Record<string, string | Uint8Array>, input = ".", options = {}) {
  const { project, diagnostics } = loadProject(input, memoryFileSystem(files), { target: "linux-x64", ...options });
  const errors = diagnostics.map((diagnostic) => diagnosticToJson(diagnostic, input));
  return { project, errors, paths: project?.modules.map(({ file }) => file.path) };
}
