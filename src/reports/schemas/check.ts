/** `zero check --json`. */

import { array, boolean, type Infer, nullable, object, optional, string } from "../../json-schema/dsl.ts";
import { cpu, diagnostic, graph, lifecycle, schemaVersion, stage } from "./common.ts";

export const readiness = object({
  schemaVersion,
  ok: boolean,
  buildable: boolean,
  languageOk: boolean,
  target: string,
  cpu,
  emit: string,
  objectFormat: string,
  backend: string,
  backendLifecycle: optional(lifecycle),
  /** The C compiler that a build would link with, if the program calls C. */
  externalToolchain: optional(string),
  stage,
  diagnostics: array(diagnostic),
});

/** The facts of the program are null if it could not be read. */
export const check = object({
  schemaVersion,
  ok: boolean,
  sourceFile: nullable(string),
  graph: nullable(graph),
  artifact: nullable(string),
  moduleIdentity: nullable(string),
  graphHash: nullable(string),
  diagnostics: array(diagnostic),
  warnings: array(diagnostic),
  targetReadiness: readiness,
});

export type Readiness = Infer<typeof readiness>;
export type CheckReport = Infer<typeof check>;
