// Builds dist/ and the packages in backends/. With --types it also writes the declarations, as a published package needs.
import { execFile, execFileSync, spawn, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { build, transform } from "esbuild";
import { FOR_BROWSERS, licencesOf, shippedFiles, wasmRuntimeFiles } from "./browser.mjs";
import { joinChunks } from "./chunks.mjs";
import { deferredImports } from "./deferred.mjs";

process.chdir(fileURLToPath(new URL("../", import.meta.url)));

const COMMON = {
  absWorkingDir: process.cwd(),
  bundle: true,
  platform: "node",
  target: "node20",
  write: false,
  logLevel: "warning",
};

/** A file appears whole, and is left alone if it is unchanged, so a running compiler is not disturbed. */
function write(path, contents, mode = 0o644) {
  if (existsSync(path) && readFileSync(path).equals(Buffer.from(contents))) return;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(`${path}.${process.pid}`, contents, { mode });
  renameSync(`${path}.${process.pid}`, path);
}

/** Chunks are named by their contents, so those of earlier builds are removed. */
async function bundle(options) {
  const { outputFiles, metafile } = await build({ ...COMMON, ...options });
  for (const { path, contents } of outputFiles) write(path, contents);
  const licences = metafile && licencesOf(metafile);
  if (licences) write(join(options.outdir, "LICENSES.txt"), licences);
  for (const name of readdirSync(options.outdir)) {
    const path = resolve(options.outdir, name);
    if (name.endsWith(".js") && !outputFiles.some((file) => file.path === path)) rmSync(path);
  }
}

function commit() {
  // Inside another project's node_modules, git would answer for that project.
  if (!existsSync(".git")) return "unknown";
  return spawnSync("git", ["rev-parse", "--short", "HEAD"], { encoding: "utf8" }).stdout?.trim() || "unknown";
}

/** One function expression, for the loader to compile with its code cache. Such code cannot use `import()`. */
async function buildCli(define) {
  const outsideBundle = {
    name: "import-module",
    setup(plugin) {
      plugin.onResolve({ filter: /\/import-module\.ts$/ }, () => ({ path: "./import-module.cjs", external: true }));
      plugin.onResolve({ filter: /\/authoring\/main\.ts$/ }, () => ({ path: "./authoring.cjs", external: true }));
      plugin.onResolve({ filter: /\/lsp\/main\.ts$/ }, () => ({ path: "./lsp.cjs", external: true }));
      // The bundle has a `require` of its own, and `node:module` would load Node's ES module loader on every run.
      plugin.onResolve({ filter: /^node:module$/ }, ({ path }) => ({ path, namespace: "inside" }));
      plugin.onLoad({ filter: /./, namespace: "inside" }, () => ({
        contents: "export const createRequire = () => outerRequire;",
      }));
    },
  };
  const { outputFiles } = await build({
    ...COMMON,
    entryPoints: ["src/cli/main.ts"],
    outdir: "dist/cli",
    format: "esm",
    splitting: true,
    minify: true,
    define: { ...define, "import.meta.url": "bundleFacts.url", PACKAGE_ROOT: "bundleFacts.root" },
    plugins: [outsideBundle, deferredImports],
  });
  // The loader reads it as Latin-1, and esbuild leaves regular expressions and comments as they are.
  const escaped = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  write("dist/cli/main.cjs", joinChunks(outputFiles, "main.js").replace(/[\x80-\uffff]/g, escaped));
  const importer = readFileSync("src/host/import-module.ts", "utf8");
  write("dist/cli/import-module.cjs", (await transform(importer, { loader: "ts", format: "cjs" })).code);
  write("dist/zero.cjs", readFileSync("src/cli/loader.cjs"), 0o755);
}

/** A bundle that the main one loads only for its commands. It ends with the licences of the packages in it. */
async function buildApart(entry, path, define) {
  const { outputFiles, metafile } = await build({
    ...COMMON,
    entryPoints: [entry],
    metafile: true,
    format: "cjs",
    minifyWhitespace: true,
    lineLimit: 200,
    define: { ...define, "import.meta.url": "bundleUrl" },
    banner: { js: '"use strict"; const bundleUrl = require("node:url").pathToFileURL(__filename).href;' },
  });
  const packages = Object.keys(metafile.inputs).flatMap(
    (input) => /.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? [],
  );
  const notices = [...new Set(packages)].flatMap((folder) =>
    readdirSync(folder)
      .filter((name) => /^licen[cs]e/i.test(name))
      .map((name) => `/*! ${basename(folder)}\n\n${readFileSync(join(folder, name), "utf8")}*/\n`),
  );
  write(path, outputFiles[0].text + notices.join(""));
}

/** The reader of C headers, which is loaded only for a program that has `extern c`. */
async function buildHeaderReader() {
  const { outputFiles } = await build({ ...COMMON, entryPoints: ["src/c/header.ts"], format: "cjs" });
  write("dist/cli/c-header.cjs", outputFiles[0].text);
}

/** Builds a tiny program and a varied one, so that the loader saves both its code caches, and the package ships with them. */
async function warmCli() {
  const warm = async (input, index) => {
    const out = `dist/warm${index}`;
    const args = ["dist/zero.cjs", "build", "--target", "linux-musl-x64", "--profile", "fast", input, "--out", out];
    // A compiler that is broken for now must still build, or it could not be debugged.
    await once(spawn(process.execPath, args, { env: {}, stdio: ["ignore", "ignore", "inherit"] }), "exit");
    rmSync(out, { force: true });
  };
  await Promise.all(["examples/hello.0", "scripts/warm.0"].map(warm));
  // Those of earlier bundles are useless, and must not be packed.
  const bundle = readFileSync("dist/cli/main.cjs");
  for (const name of readdirSync("dist/cli").filter((name) => name.endsWith(".cache"))) {
    const path = join("dist/cli", name);
    if (!bundle.equals(readFileSync(path).subarray(0, bundle.length))) rmSync(path);
  }
}

/** The entries of `exports` in package.json. They share chunks, so each class exists once. */
function buildLibrary(define) {
  return bundle({
    entryPoints: { index: "src/index.ts", backend: "src/backend/index.ts", testing: "src/testing/index.ts" },
    outdir: "dist/lib",
    format: "esm",
    splitting: true,
    packages: "external",
    define,
    banner: {
      js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
    },
  });
}

/** The same entries for browsers, with all that they would read from the package. */
function buildBrowserLibrary(define) {
  return bundle({
    ...FOR_BROWSERS,
    entryPoints: { index: "src/index.ts", backend: "src/backend/index.ts" },
    outdir: "dist/browser",
    splitting: true,
    define: { ...define, ...shippedFiles() },
  });
}

/** Each takes its own copy of the API's helpers, so it loads from any folder. */
function buildBackends() {
  const folders = existsSync("backends") ? readdirSync("backends").map((name) => join("backends", name)) : [];
  const sources = folders.filter((folder) => existsSync(join(folder, "src/index.ts")));
  return Promise.all(
    sources.flatMap((folder) => {
      const options = {
        entryPoints: [join(folder, "src/index.ts")],
        format: "esm",
        alias: { "zero-compiler/backend": "./src/backend/index.ts" },
      };
      return [
        bundle({ ...options, outdir: join(folder, "dist") }),
        bundle({ ...options, ...FOR_BROWSERS, outdir: join(folder, "dist/browser"), define: wasmRuntimeFiles() }),
      ];
    }),
  );
}

/** The direct emitters' runtime, which is Zero, as MIR. */
async function buildRuntime() {
  const args = ["scripts/ts.mjs", "scripts/runtime.ts"];
  const { stdout } = await promisify(execFile)(process.execPath, args, { maxBuffer: 2 ** 28 });
  for (const [path, text] of JSON.parse(stdout)) write(path, text);
}

/** ajv's standalone code for the schemas that the compiler itself validates against. */
async function buildValidators() {
  for (const name of ["readiness", "targets", "backend-manifest"]) {
    const schema = readFileSync(`schemas/${name}.json`, "utf8");
    const path = `dist/validators/${name}.cjs`;
    const stamp = `// ${createHash("sha256").update(schema).digest("hex")}\n`;
    if (existsSync(path) && readFileSync(path, "utf8").startsWith(stamp)) continue;
    const { Ajv } = await import("ajv");
    const { default: standalone } = await import("ajv/dist/standalone/index.js");
    const ajv = new Ajv({ code: { source: true } });
    write(path, stamp + standalone(ajv, ajv.compile(JSON.parse(schema))));
  }
}

const define = { BUILD_COMMIT: JSON.stringify(commit()) };
try {
  await Promise.all([
    buildCli(define),
    buildApart("src/cli/authoring/main.ts", "dist/cli/authoring.cjs", define),
    buildApart("src/lsp/main.ts", "dist/cli/lsp.cjs", define),
    buildHeaderReader(),
    buildLibrary(define),
    buildBackends(),
    buildValidators(),
    buildRuntime().then(() => buildBrowserLibrary(define)),
  ]);
} catch (error) {
  // esbuild has printed its own errors.
  if (error.errors === undefined) throw error;
  process.exit(1);
}
await warmCli();
if (process.argv.includes("--types")) {
  execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "-p", "tsconfig.types.json"], {
    stdio: "inherit",
  });
}
