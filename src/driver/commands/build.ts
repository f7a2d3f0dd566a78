/** `zero build`: writes what a request was compiled to. */
import { join, resolve } from "node:path";
import { asFileName, extraFilePath } from "../../backend/extra-files.ts";
import type { Selection } from "../../backend/readiness.ts";
import type { CompileOutput } from "../compile.ts";
import { isDevice, writeArtifacts } from "../output/artifact.ts";
import type { Session } from "../session.ts";

export interface WrittenArtifact {
  /** As the user would type it. */
  readonly path: string;
  /** Of the artifact, or of all its files if it is a folder. */
  readonly bytes: number;
}

/** To `out`, or else under the program's own name into `folder`. */
export function write(
  { unit, artifact }: Pick<CompileOutput, "unit" | "artifact">,
  out: string | undefined,
  session: Session,
  folder = join(".zero", "out"),
): WrittenArtifact {
  const { selection } = unit.job;
  const { format } = selection;
  const isFolder = format.scope === "module";
  const path = withExeSuffix(
    out ?? join(folder, unit.analysis.project.stem + (isFolder ? `.${asFileName(format.name)}.d` : format.suffix)),
    selection,
  );
  // Nothing goes beside /dev/null.
  const kept = !isFolder && isDevice(path) ? artifact.files.slice(0, 1) : artifact.files;
  const files = kept.map(({ suffix, bytes }) => ({
    path: extraFilePath(path, suffix),
    bytes,
    executable: format.executable && suffix === "",
  }));
  const { root = "", entries = [] } = selection.cLibraries ?? {};
  const inputs = [...unit.analysis.inputFiles, ...entries.flatMap(({ lib }) => lib.map((file) => resolve(root, file)))];
  session.timed("write", () => writeArtifacts(files, inputs, session.services));
  const counted = isFolder ? files : files.slice(0, 1);
  return { path, bytes: counted.reduce((sum, file) => sum + file.bytes.length, 0) };
}

function withExeSuffix(path: string, { format, target }: Selection): string {
  return format.executable && !path.endsWith(target.exeSuffix) && !isDevice(path) ? path + target.exeSuffix : path;
}
