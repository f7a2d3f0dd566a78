import { DIRECT } from "../../backend/readiness.ts";
import { COMMIT, VERSION } from "../installation.ts";
import type { VersionReport } from "../schemas/installation.ts";
import { HOST, TARGETS } from "../targets.ts";

export function versionReport(): VersionReport {
  const targets = TARGETS.map(({ name }) => name);
  return { schemaVersion: 1, version: VERSION, commit: COMMIT, host: HOST.name, backend: DIRECT, targets };
}
