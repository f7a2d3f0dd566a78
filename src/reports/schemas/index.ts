/** Every file of `schemas/`, by its stem. A test keeps the files equal to these, and `vitest -u` rewrites them. */

import { backendManifest, target } from "../../driver/manifest-schemas.ts";
import type { Schema } from "../../json-schema/dsl.ts";
import { explain, init } from "./authoring.ts";
import { build } from "./build.ts";
import { check, readiness } from "./check.ts";
import { failure } from "./common.ts";
import { dump, imported, patch, query, repository, skills, validate, view } from "./graph.ts";
import { backendInfo, backends, doctor, targets, version } from "./installation.ts";
import { size, sizeMetadata } from "./size.ts";
import { test } from "./test.ts";

function document(title: string, { json }: Schema<unknown>): object {
  return { $schema: "http://json-schema.org/draft-07/schema#", title, ...json };
}

export const SCHEMAS: Readonly<Record<string, object>> = {
  "backend-info": document("zero backend-info --json", backendInfo),
  "backend-manifest": document("The 'zero' key of a backend's package.json", backendManifest),
  backends: document("zero backends --json", backends),
  build: document("zero build --json", build),
  check: document("zero check --json", check),
  diff: document("zero diff --json", view),
  doctor: document("zero doctor --json", doctor),
  dump: document("zero dump --json", dump),
  explain: document("zero explain --json", explain),
  export: document("zero export --json", repository),
  failure: document("What any command prints under --json when it fails with diagnostics", failure),
  import: document("zero import --json", imported),
  init: document("zero init --json", init),
  patch: document("zero patch --json", patch),
  query: document("zero query --json", query),
  readiness: document("The 'targetReadiness' of zero check --json", readiness),
  size: document("zero size", size),
  "size-metadata": document("The file that zero size --out writes", sizeMetadata),
  skills: document("zero skills --json", skills),
  status: document("zero status --json", repository),
  target: document("A file of targets/, or a target that a backend adds", target),
  targets: document("zero targets", targets),
  test: document("zero test --json", test),
  validate: document("zero validate --json", validate),
  "verify-projection": document("zero verify-projection --json", repository),
  version: document("zero --version --json", version),
  view: document("zero view --json", view),
};
