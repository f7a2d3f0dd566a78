/** The package's `#host` under Node. */
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

export function readRuntime(name: string): string {
  return readFileSync(new URL(`../runtime/${name}.mir`, import.meta.url), "utf8");
}

export function launcher(): string[] | null {
  return [process.execPath, fileURLToPath(new URL("../runtime/launch.cjs", import.meta.url))];
}
