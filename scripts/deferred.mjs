// Code that a program of a few lines never runs goes into one chunk of the command line's bundle, which is loaded at
// its first call. Each import below gets a stand-in for its module, with the module's functions and nothing else.
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";

/** By importer. */
const DEFERRED = {
  "src/check/borrow/borrow.ts": ["./analyse.ts"],
  "src/check/safety/safety.ts": ["./analyse.ts"],
  "src/opt/passes.ts": [
    "./calls/recursion.ts",
    "./counted/fast-paths.ts",
    ...["carry", "hoist", "promote", "rotate", "unroll", "unswitch"].map((name) => `./loops/${name}.ts`),
    "./vector/pack-floats.ts",
  ],
  "src/project/load.ts": ["../graph/from-ast/graph.ts", "../graph/to-ast/modules.ts"],
};

const ROOT = fileURLToPath(new URL("../", import.meta.url));

const imports = Object.entries(DEFERRED).flatMap(([importer, paths]) =>
  paths.map((path) => ({ importer: resolve(ROOT, importer), path, file: resolve(ROOT, importer, "..", path) })),
);

function functionsOf(file) {
  return [...readFileSync(file, "utf8").matchAll(/^export function (\w+)/gm)].map((match) => match[1]);
}

/** `chunks.mjs` makes `loadNow` of an `import()` give the module at once. */
function standIn(file) {
  const forward = (name) => `export const ${name} = (...args) => loadNow(import("deferred")).${name}(...args);`;
  return functionsOf(file).map(forward).join("\n");
}

export const deferredImports = {
  name: "deferred",
  setup(plugin) {
    plugin.onResolve({ filter: /^deferred$/ }, ({ path }) => ({ path, namespace: "deferred" }));
    plugin.onResolve({ filter: /^\.\.?\// }, ({ importer, path }) => {
      const found = imports.find((each) => each.importer === importer && each.path === path);
      return found && { path: found.file, namespace: "stand-in" };
    });
    plugin.onLoad({ filter: /./, namespace: "stand-in" }, ({ path }) => ({ contents: standIn(path) }));
    plugin.onLoad({ filter: /./, namespace: "deferred" }, () => ({
      contents: imports.map(({ file }) => `export * from ${JSON.stringify(file)};`).join("\n"),
      resolveDir: ROOT,
    }));
  },
};
