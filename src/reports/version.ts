import { DIRECT } from "../backend/readiness.ts";
import { COMMIT, VERSION } from "../driver/installation.ts";
import { HOST, TARGETS } from "../driver/targets.ts";
import type { VersionReport } from "./schemas/installation.ts";

export function versionReport(): VersionReport {
  const targets = TARGETS.map(({ name }) => name);
  return { schemaVersion: 1, version: VERSION, commit: COMMIT, host: HOST.name, backend: DIRECT, targets };
}
