/** The cases that ship with the compiler: those that it generates, then the MIR and the programs in `test/cases`. */
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../host/root.ts";
import type { Case } from "./case.ts";
import { graphCase } from "./graphs.ts";
import { operationCases, wideVectorCase } from "./operations.ts";
import { trapCase } from "./traps.ts";

let known: readonly Case[] | undefined;
let wide: readonly Case[] | undefined;

/**
 * For a backend whose widest vectors have this many bits. They are the same objects each time, so that the
 * interpreter runs each only once.
 */
export function cases(vectorBits = 128): readonly Case[] {
  known ??= collect();
  if (vectorBits < 256) return known;
  wide ??= [...known, wideVectorCase()];
  return wide;
}

function collect(): Case[] {
  const mir = pathsIn("mir", ".mir").map(
    ({ name, path }): Case => ({
      name: `mir/${name}`,
      language: "mir",
      source: readFileSync(path, "utf8"),
      runs: [["one", "", "thrée"]],
      stdin: "standard input\n",
    }),
  );
  // A program with no expected output is one that must be rejected.
  const programs = ["run", "additions"]
    .flatMap((folder) => pathsIn(folder, ".0"))
    .filter(({ path }) => existsSync(path.replace(/\.0$/, ".stdout")))
    .map(({ name, path }): Case => {
      const source = readFileSync(path);
      const args = source.toString().match(/^\/\/ args: (.*)$/m)?.[1];
      return { name: `zero/${name}`, language: "zero", source, runs: [args?.trim().split(/ +/) ?? []] };
    });
  return [...operationCases(), trapCase(), graphCase(), ...mir, ...programs];
}

function pathsIn(kind: string, suffix: string): { name: string; path: string }[] {
  const folder = join(ROOT, "test/cases", kind);
  return readdirSync(folder)
    .filter((file) => file.endsWith(suffix))
    .sort()
    .map((file) => ({ name: file.slice(0, -suffix.length), path: join(folder, file) }));
}
