/** `zero init --json` and `zero explain --json`. */

import { array, boolean, type Infer, object, oneOf, string } from "../../json-schema/dsl.ts";
import { schemaVersion } from "./common.ts";

export const init = object({
  schemaVersion,
  ok: oneOf(true),
  project: string,
  template: oneOf("cli", "lib", "package", "empty"),
  compilerInput: oneOf("source", "repository-graph"),
  writes: array(string),
  sourceProjection: object({ path: string, materialized: boolean }),
  next: array(string),
});

export const explain = object({
  schemaVersion,
  code: string,
  category: string,
  title: string,
  summary: string,
  why: string,
  repair: object({ id: string, summary: string }),
  examples: object({ bad: string, good: string }),
});

export type InitReport = Infer<typeof init>;
export type ExplainReport = Infer<typeof explain>;
