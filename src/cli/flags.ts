/** One table of flags serves every command, and a command ignores those that it has no use for. */
import { parseArgs } from "node:util";

interface FlagInfo {
  /** What its value is called in the usage; a flag without one is a switch. */
  readonly value?: string;
  readonly summary: string;
}

export const FLAGS = {
  target: { value: "NAME", summary: "what to build for; 'zero targets' lists the names (default: host)" },
  backend: { value: "NAME", summary: "a family, an emitter or an installed backend (default: direct)" },
  emit: { value: "KIND", summary: "exe, obj, or another format that 'zero backends' lists (default: exe)" },
  profile: { value: "NAME", summary: "debug, dev, fast, small, tiny or audit (default: small)" },
  cpu: { value: "NAME", summary: "baseline, x86-64-v2, x86-64-v3 or native (default: baseline)" },
  out: { value: "PATH", summary: "where to write (default: .zero/out/NAME)" },
  cc: { value: "PATH", summary: "the C compiler that links C libraries, or an installed backend's runtime units" },
  "print-mir": { value: "PASS", summary: "print MIR on stderr after a pass, or at 'lower', 'final' or 'all'" },
  timings: { summary: "print on stderr the time that each phase took" },
  filter: { value: "TEXT", summary: "run only the tests whose label contains TEXT" },
  check: { summary: "only tell which files are not formatted" },
  write: { summary: "rewrite the files that are not formatted" },
  template: { value: "NAME", summary: "cli, lib, package, or empty for a graph with no source (default: cli)" },
  manifest: { value: "KIND", summary: "toml or json (default: toml)" },
  format: { value: "KIND", summary: "write the graph as binary or as text" },
  "deny-warnings": { summary: "fail if the program gets a warning" },
  json: { summary: "print one JSON object on stdout" },
  stdio: { summary: "changes nothing; some editors pass it to every language server" },
  help: { summary: "show the usage" },
  "legacy-backend": { summary: "removed with the C backend" },
} as const satisfies Record<string, FlagInfo>;

export type FlagName = keyof typeof FLAGS;
export type FlagTable = Readonly<Record<string, FlagInfo>>;
export type FlagValues<Table> = {
  readonly [Name in keyof Table]?: Table[Name] extends { value: string } ? string : true;
};
export type Flags = FlagValues<typeof FLAGS>;

const SYNONYMS: Readonly<Record<string, FlagName>> = { "--release": "profile", "-h": "help" };

export interface Arguments {
  readonly flags: Flags;
  /** The one argument that is not a flag. */
  readonly operand: string | undefined;
  readonly programArguments: readonly string[];
}

/** A mistake in the shape of the command line. It has no code, and is plain text even under `--json`. */
export class UsageError extends Error {}

/** With `passesOn`, all that follows the operand or a `--` is the program's. */
export function parseArguments(args: string[], passesOn: boolean): Arguments {
  const flags: Record<string, string | true> = {};
  let operand: string | undefined;
  for (const token of tokenize(args, FLAGS)) {
    if (token.kind === "option") {
      flags[readFlag(token, args, FLAGS)] = token.value ?? true;
      continue;
    }
    if (token.kind === "positional") {
      if (operand !== undefined) throw new UsageError(`unexpected argument: ${token.value}`);
      operand = token.value;
    }
    if (passesOn) {
      const rest = args.slice(token.index + 1);
      return { flags, operand, programArguments: operand !== undefined && rest[0] === "--" ? rest.slice(1) : rest };
    }
  }
  return { flags, operand, programArguments: [] };
}

type Option = Extract<ReturnType<typeof tokenize>[number], { kind: "option" }>;

/** Gives the flag's name in `known`. */
export function readFlag(token: Option, args: readonly string[], known: FlagTable): string {
  const typed = token.rawName.startsWith("--") ? token.rawName : args[token.index];
  const name = SYNONYMS[typed] ?? (typed.startsWith("--") && Object.hasOwn(known, token.name) ? token.name : null);
  if (name === null) throw new UsageError(`unknown flag: ${typed}`);
  const { value } = known[name];
  if (value !== undefined && token.value === undefined)
    throw new UsageError(`unknown flag: ${typed} (it needs a value)`);
  if (value === undefined && token.value !== undefined) throw new UsageError(`unknown flag: ${args[token.index]}`);
  return name;
}

export function tokenize(args: string[], known: FlagTable) {
  const withValues = [...Object.keys(known).filter((name) => known[name].value), "release"];
  const options = Object.fromEntries(withValues.map((name) => [name, { type: "string" as const }]));
  return parseArgs({ args, options, strict: false, tokens: true }).tokens;
}
