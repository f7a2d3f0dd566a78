// What the bundles for browsers share: the package's entries, the backends' and the playground.
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";

export const FOR_BROWSERS = { platform: "browser", target: "es2023", format: "esm", minify: true, metafile: true };

function filesIn(folder, suffix) {
  const paths = readdirSync(folder, { recursive: true }).map((path) => `${folder}/${path.replaceAll("\\", "/")}`);
  return paths.filter((path) => path.endsWith(suffix)).sort();
}

/** The definition that src/host/browser.ts needs. The runtime must have been built. */
export function shippedFiles() {
  const paths = [...filesIn("std", ".0"), ...filesIn("dist/runtime", ".mir"), ...filesIn("emitters/llvm", ".c")];
  return {
    SHIPPED_FILES: JSON.stringify(Object.fromEntries(paths.map((path) => [path, readFileSync(path, "latin1")]))),
  };
}

/** The one that the WebAssembly backend's host-browser.ts needs. */
export function wasmRuntimeFiles() {
  const files = filesIn("backends/wasm/runtime", ".mir").map((path) => [
    basename(path, ".mir"),
    readFileSync(path, "utf8"),
  ]);
  return { RUNTIME_FILES: JSON.stringify(Object.fromEntries(files)) };
}

/** The licence of each package that has code in a bundle. */
export function licencesOf({ outputs }) {
  const inputs = Object.values(outputs).flatMap((output) => Object.entries(output.inputs));
  const folders = inputs.flatMap(([path, { bytesInOutput }]) =>
    bytesInOutput === 0 ? [] : (/^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []),
  );
  const notices = [...new Set(folders)].sort().map((folder) => {
    const texts = readdirSync(folder).filter((name) => /^licen[cs]e/i.test(name));
    if (texts.length === 0) throw new Error(`${folder} has no licence file`);
    const name = folder.replace(/^.*node_modules\//, "");
    return [`===== ${name} =====`, ...texts.map((file) => readFileSync(join(folder, file), "utf8"))].join("\n\n");
  });
  return notices.join("\n");
}
