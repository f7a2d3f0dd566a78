/** What `zero explain` knows. The type of the table makes sure that no code is without an explanation. */
import type { Code } from "../diagnostic.ts";
import { type Repair, repairOf } from "../repairs.ts";
import type { ExplanationEntry } from "./entry.ts";
import { GENERICS } from "./generics.ts";
import { GRAPHS } from "./graphs.ts";
import { LIBRARY } from "./library.ts";
import { NAMES } from "./names.ts";
import { OWNERSHIP } from "./ownership.ts";
import { PROJECTS } from "./projects.ts";
import { TYPES } from "./types.ts";
import { VARIANTS } from "./variants.ts";

export interface Explanation extends ExplanationEntry {
  readonly code: Code;
  readonly category: string;
  readonly repair: Repair;
}

type Family<Of> = Of extends `${infer Letters}0${number}${number}` ? Letters : "PAR";

const ENTRIES: Readonly<Record<Code, ExplanationEntry>> = {
  ...NAMES,
  ...TYPES,
  ...GENERICS,
  ...VARIANTS,
  ...OWNERSHIP,
  ...LIBRARY,
  ...PROJECTS,
  ...GRAPHS,
};

// biome-ignore format: a table
const CATEGORIES: Readonly<Record<Family<Code>, string>> = {
  PAR: "syntax", APP: "entry-point", NAM: "name", PUB: "public-api", MET: "meta", TYP: "type", FLD: "field",
  MEM: "memory", STC: "static-value", SHM: "method", RCV: "method", IFC: "interface", VAR: "variant", MAT: "match",
  ERR: "error-handling", BOR: "borrow", OWN: "ownership", STD: "stdlib", ABI: "c-abi", CIMP: "c-import",
  IMP: "import", PKG: "package", TAR: "target", BLD: "build", CGEN: "codegen", RGP: "graph", GPH: "graph-patch",
};

export const CODES = Object.keys(ENTRIES) as readonly Code[];

export function explain(code: Code): Explanation {
  const { title, summary, why, examples } = ENTRIES[code];
  const category = CATEGORIES[code.slice(0, -3) as Family<Code>];
  return { code, category, title, summary, why, repair: repairOf(code).repair, examples };
}
