import { readFileSync } from "node:fs";
import { join } from "node:path";
import { CASES } from "../support/cases.ts";

export function sample(path: string): string {
  return readFileSync(join(CASES, "graph", path), "latin1");
}

/** The `calendar` package's text store, as if its graph had been patched since its sources were written. */
export function patchedStore(): string {
  return sample("calendar-text/zero.graph").replace('projection path:"src/main.0" text:"', "$&// patched\\n");
}
