// Builds the playground after `npm run build`, and serves it on the loopback.
// npm run playground -- [--port N] [--out FOLDER] [--no-serve]
import { copyFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { build, context } from "esbuild";
import { FOR_BROWSERS, licencesOf, shippedFiles, wasmRuntimeFiles } from "./browser.mjs";

const ROOT = fileURLToPath(new URL("../", import.meta.url));
const OPTIONS = { port: { type: "string" }, out: { type: "string" }, "no-serve": { type: "boolean" } };

async function buildSite(outdir) {
  const { metafile } = await build({
    ...FOR_BROWSERS,
    absWorkingDir: ROOT,
    entryPoints: ["main", "compiler-worker", "program-worker"].map((name) => `playground/src/${name}.ts`),
    outdir,
    bundle: true,
    loader: { ".0": "text" },
    alias: { "zero-compiler/backend": "./src/backend/index.ts" },
    define: { ...shippedFiles(), ...wasmRuntimeFiles() },
  });
  for (const name of ["index.html", "style.css", "icon.svg"])
    copyFileSync(join("playground", name), join(outdir, name));
  writeFileSync(join(outdir, "LICENSES.txt"), licencesOf(metafile));
}

/** Without a port, esbuild takes the first free one from 8000. */
async function serve(servedir, port) {
  if (port !== undefined && !(/^\d+$/.test(port) && port < 65536)) throw new Error(`'${port}' is not a port`);
  const server = await context({ logLevel: "silent" });
  const address = await server.serve({ servedir, host: "127.0.0.1", port: port && Number(port) });
  console.log(`Serving it at http://127.0.0.1:${address.port}/ until Ctrl+C.`);
}

try {
  const { values } = parseArgs({ options: OPTIONS });
  const outdir = resolve(values.out ?? join(ROOT, "dist/playground"));
  process.chdir(ROOT);
  await buildSite(outdir);
  console.log(`The playground is in ${outdir}.`);
  if (!values["no-serve"]) await serve(outdir, values.port);
} catch (error) {
  console.error(error.message);
  process.exit(1);
}
