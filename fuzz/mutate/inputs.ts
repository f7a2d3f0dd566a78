/** Makes the input with a given number: a program from the repository, changed in a few ways. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { stringify as stringifyToml } from "smol-toml";
import { CODES, explain } from "../../src/diagnostics/explain/index.ts";
import { ROOT } from "../../src/host/root.ts";
import { Random } from "../random.ts";
import { artifactOf, graphOf } from "./artifact.ts";
import { mutateBytes, mutateLines } from "./bytes.ts";
import { mutateGraph } from "./graphs.ts";
import { MANIFEST, mutateManifest } from "./manifests.ts";
import { mutateSource, parses } from "./sources.ts";

export interface Input {
  readonly kind: "source" | "graph" | "package";
  /** One character per byte. */
  readonly files: Readonly<Record<string, string>>;
  readonly entry: string;
  readonly flags: {
    readonly target: string;
    readonly profile: string;
    readonly backend?: string;
    readonly emit?: string;
  };
}

const read = (path: string): string => readFileSync(join(ROOT, path), "latin1");

function filesIn(folder: string, suffix: string): string[] {
  const names = readdirSync(join(ROOT, folder)).filter((name) => name.endsWith(suffix));
  return names.sort().map((name) => read(join(folder, name)));
}

const EXAMPLES = CODES.flatMap((code) => Object.values(explain(code).examples)).filter(
  (text) => !text.includes("\n$ "),
);
const RUNNING = ["test/cases/run", "test/cases/additions"].flatMap((folder) => filesIn(folder, ".0"));
const PROGRAMS = [...RUNNING, ...RUNNING, ...RUNNING, ...filesIn("test/cases/reject", ".0"), ...EXAMPLES];
const GRAPHS = filesIn("test/cases/graph", ".graph");
const STORES = ["calendar", "calendar-text"].map((name) => read(`test/cases/graph/${name}/zero.graph`));

const ROUTES = [{}, {}, {}, {}, { emit: "obj" }, { backend: "llvm", emit: "llvm-ir" }];

export function inputOf(seed: number, index: number): Input {
  const random = new Random(seed * 2 ** 32 + index);
  const profile = random.pick(["debug", "dev", "fast", "small", "tiny"]);
  const flags = { target: "linux-musl-x64", profile, ...random.pick(ROUTES) };
  return random.choose<Input>(
    [15, () => ({ kind: "source", files: { "main.0": source(random) }, entry: "main.0", flags })],
    [3, () => ({ kind: "graph", files: { "main.graph": graph(random) }, entry: "main.graph", flags })],
    [2, () => ({ kind: "package", files: packageFiles(random), entry: ".", flags })],
  );
}

function repeatedly<T>(start: T, random: Random, mutate: (value: T) => T): T {
  let value = mutate(start);
  while (random.chance(0.3)) value = mutate(value);
  return value;
}

/** Most changes that break the syntax are undone, as they would only ever reach the parser. */
function source(random: Random): string {
  return repeatedly(random.pick(PROGRAMS), random, (text) => {
    for (;;) {
      const mutant = mutateSource(text, random.pick(PROGRAMS), random);
      if (mutant !== text && (parses(mutant) || random.chance(0.3))) return mutant;
    }
  });
}

function damaged(text: string, random: Random): string {
  return random.chance(0.7) ? mutateBytes(text, random) : mutateLines(text, text, random);
}

function graph(random: Random): string {
  if (random.chance(0.3)) return damaged(random.pick(GRAPHS), random);
  return artifactOf(repeatedly(graphOf(random.pick(RUNNING)), random, (sound) => mutateGraph(sound, random)));
}

function packageFiles(random: Random): Record<string, string> {
  const table = random.chance(0.7) ? repeatedly(MANIFEST, random, (sound) => mutateManifest(sound, random)) : MANIFEST;
  const files: Record<string, string> = {
    ...(random.chance(0.5) ? { "zero.toml": stringifyToml(table) } : { "zero.json": JSON.stringify(table, null, 1) }),
    ...(random.chance(0.4) && { "zero.graph": random.pick(STORES) }),
    "src/main.0": read("test/cases/graph/calendar/src/main.0"),
    "src/years.0": read("test/cases/graph/calendar/src/years.0"),
    "lib/zero.toml": '[package]\nname = "lib"\nversion = "1.0.0"\n',
  };
  const path = random.pick(Object.keys(files));
  if (table === MANIFEST || random.chance(0.2)) files[path] = damaged(files[path], random);
  return files;
}
