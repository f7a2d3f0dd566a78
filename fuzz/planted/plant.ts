/** Runs a fuzzer against the compiler with one bug planted, for each of some bugs. */
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import { ROOT } from "../../src/host/root.ts";
import type { Bug } from "./bugs.ts";

/** Its `main.ts`, from the root, and its flags. It takes `--out`, and prints "seed N fails". */
export interface Fuzzer {
  readonly entry: string;
  flags(bug: Bug): string;
}

async function bundleWith({ path, right, wrong }: Bug, entry: string, outfile: string): Promise<void> {
  const target = join(ROOT, path);
  const pieces = readFileSync(target, "utf8").split(right);
  if (pieces.length !== 2) throw new Error(`${path} no longer has '${right}' exactly once`);
  const load = (file: { path: string }) =>
    file.path === target ? { contents: pieces.join(wrong), loader: "ts" as const } : null;
  await build({
    entryPoints: [join(ROOT, entry)],
    outfile,
    bundle: true,
    format: "esm",
    platform: "node",
    packages: "external",
    plugins: [{ name: "plant", setup: (plugin) => plugin.onLoad({ filter: /\.ts$/ }, load) }],
  });
}

/** Seeds count up from 1, so the first that fails is also the number of programs. */
async function programsToFind(bug: Bug, { entry, flags }: Fuzzer): Promise<string | null> {
  const bundle = join(ROOT, "dist/scripts", `planted-${process.pid}.mjs`);
  const folder = mkdtempSync(join(tmpdir(), "zero-planted-"));
  try {
    await bundleWith(bug, entry, bundle);
    const { stdout } = spawnSync(process.execPath, [bundle, ...flags(bug).split(" "), "--out", folder], {
      encoding: "utf8",
      stdio: ["ignore", "pipe", "inherit"],
    });
    return stdout.match(/^seed (\d+) fails/m)?.[1] ?? null;
  } finally {
    for (const path of [bundle, folder]) rmSync(path, { recursive: true, force: true });
  }
}

/** Prints a line for each bug that the first argument matches. A miss fails the command. */
export async function findEach(bugs: readonly Bug[], fuzzer: Fuzzer): Promise<void> {
  for (const bug of bugs.filter(({ name }) => name.match(process.argv[2] ?? ""))) {
    const programs = await programsToFind(bug, fuzzer);
    console.log(`${(programs ?? "missed").padStart(6)}  ${bug.name}`);
    if (programs === null) process.exitCode = 1;
  }
}
