/** Code from V8's code cache cannot use `import()`, so the build keeps this one file out of the CLI's bundle. */
import { pathToFileURL } from "node:url";

export function importModule(path: string): Promise<{ readonly default?: unknown }> {
  return import(pathToFileURL(path).href);
}
