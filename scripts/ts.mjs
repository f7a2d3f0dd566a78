// Runs a TypeScript file, which Node 20 cannot do itself: node scripts/ts.mjs FILE [args]
import { mkdirSync, rmSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { buildSync } from "esbuild";

// Two levels below the root, like the sources that find the package's files from their own place.
const folder = fileURLToPath(new URL("../dist/scripts/", import.meta.url));
const outfile = resolve(folder, `${process.pid}.mjs`);
const [entry] = process.argv.splice(2, 1);
mkdirSync(folder, { recursive: true });
buildSync({
  entryPoints: [entry],
  outfile,
  bundle: true,
  format: "esm",
  platform: "node",
  packages: "external",
  sourcemap: "inline",
});
process.on("exit", () => rmSync(outfile, { force: true }));
process.setSourceMapsEnabled(true);
await import(pathToFileURL(outfile).href);
