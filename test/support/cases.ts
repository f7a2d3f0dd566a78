// Lists the programs under test/cases, with what their comments say must happen.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const CASES = fileURLToPath(new URL("../cases/", import.meta.url));

interface Case {
  /** The file's name without `.0`. */
  name: string;
  path: string;
  /** One character per byte. */
  source: string;
  /** `core` uses at most `std.mem` and `std.args`. */
  group: "core" | "std";
}

/** It must write exactly `NAME.stdout`. The comments `// exit: N`, `// trap` and `// args: a b` give the rest. */
export interface RunCase extends Case {
  stdout: string;
  exit: number;
  traps: boolean;
  args: string[];
}

/** It must fail with the code, and on the line, of its `// error: CODE` comment. */
export interface RejectCase extends Case {
  code: string;
  line: number;
}

const ERROR = /\/\/ error: (\w+)/;

function list(folders: string[]): Case[] {
  return folders.flatMap((folder) =>
    readdirSync(join(CASES, folder))
      .filter((file) => file.endsWith(".0"))
      .sort()
      .map((file): Case => {
        const path = join(CASES, folder, file);
        const source = readFileSync(path, "latin1");
        const group = /\bstd\.(?!mem\.|args\.)\w+\./.test(source) ? "std" : "core";
        return { name: file.slice(0, -2), path, source, group };
      }),
  );
}

export function runCases(folders = ["run", "additions"]): RunCase[] {
  return list(folders).flatMap((found) => {
    const expected = found.path.replace(/\.0$/, ".stdout");
    if (!existsSync(expected)) return [];
    return {
      ...found,
      stdout: readFileSync(expected, "utf8"),
      exit: Number(found.source.match(/^\/\/ exit: (\d+)/m)?.[1] ?? 0),
      traps: /^\/\/ trap\b/m.test(found.source),
      args:
        found.source
          .match(/^\/\/ args: (.*)$/m)?.[1]
          .trim()
          .split(/ +/) ?? [],
    };
  });
}

export function rejectCases(folders = ["reject", "additions"]): RejectCase[] {
  return list(folders).flatMap((found) => {
    const error = found.source.match(ERROR);
    return error ? { ...found, code: error[1], line: found.source.slice(0, error.index).split("\n").length } : [];
  });
}
