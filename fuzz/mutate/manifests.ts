/** Changes to the keys and values of a manifest. */
import type { Random } from "../random.ts";

type Table = Record<string, unknown>;

const KEYS =
  "package name version targets cli main kind dependencies deps path build backend backends direct llvm __proto__ constructor".split(
    " ",
  );
// biome-ignore format: a list of values
const VALUES: readonly unknown[] = [
  "", ".", "..", "src", "src/years.0", "zero.toml", "lib", "a\0b", "é \n", "x".repeat(5000), "llvm", "toString", "1.0.0",
  0, 1.5, true, [], ["linux-x64"], [1], {}, { path: "." }, { path: "lib", version: "9" },
];

export const MANIFEST: Table = {
  package: { name: "calendar", version: "0.1.0" },
  targets: { cli: { kind: "exe", main: "src/main.0" } },
  dependencies: { lib: { path: "lib", version: "1.0.0", targets: ["linux-musl-x64"] }, remote: "2.0" },
  build: { backend: "direct" },
};

export function mutateManifest(table: Table, random: Random): Table {
  const key = (random.chance(0.75) && random.pickOrNull(Object.keys(table))) || random.pick(KEYS);
  const { [key]: value, ...rest } = table;
  const isTable = Object.hasOwn(table, key) && typeof value === "object" && !Array.isArray(value);
  if (isTable && random.chance(0.8)) return { ...table, [key]: mutateManifest(value as Table, random) };
  return random.chance(0.2) ? rest : { ...table, [key]: random.pick(VALUES) };
}
