/** Code from V8's code cache cannot use `import()`, so the build keeps this one file out of the CLI's bundle. */
export function importModule(url: string): Promise<{ readonly default?: unknown }> {
  return import(url);
}
