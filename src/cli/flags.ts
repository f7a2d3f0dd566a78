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
  out: { value: "PATH", summary: "where to write (default: .zero/out/NAME)" },
  cc: { value: "PATH", summary: "the C compiler for an installed backend's runtime units" },
  "print-mir": { value: "PASS", summary: "print MIR on stderr after a pass, or at 'lower', 'final' or 'all'" },
  timings: { summary: "print on stderr the time that each phase took" },
  filter: { value: "TEXT", summary: "run only the tests whose label contains TEXT" },
  check: { summary: "only tell whether the file is formatted" },
  template: { value: "NAME", summary: "cli, lib or package (default: cli)" },
  manifest: { value: "KIND", summary: "toml or json (default: toml)" },
  format: { value: "KIND", summary: "accepted for the reference compiler's sake: no graph is written" },
  json: { summary: "print one JSON object on stdout" },
  help: { summary: "show the usage" },
  "legacy-backend": { summary: "removed with the C backend" },
} as const satisfies Record<string, FlagInfo>;

export type FlagName = keyof typeof FLAGS;
export type Flags = { readonly [Name in FlagName]?: (typeof FLAGS)[Name] extends { value: string } ? string : true };

const SYNONYMS: Readonly<Record<string, FlagName>> = { "--release": "profile", "-h": "help" };

export interface Arguments {
  readonly flags: Flags;
  /** The one argument that is not a flag. */
  readonly operand: string | undefined;
  readonly programArguments: readonly string[];
}

/** A mistake in the shape of the command line. It has no code, and is plain text even under `--json`. */
export class UsageError extends Error {}

export function valueName(name: FlagName): string | undefined {
  return (FLAGS[name] as FlagInfo).value;
}

/** With `passesOn`, all that follows the operand or a `--` is the program's. */
export function parseArguments(args: string[], passesOn: boolean): Arguments {
  const flags: Record<string, string | true> = {};
  let operand: string | undefined;
  for (const token of tokenize(args)) {
    if (token.kind === "option") {
      const typed = token.rawName.startsWith("--") ? token.rawName : args[token.index];
      const name = SYNONYMS[typed] ?? (typed.startsWith("--") && Object.hasOwn(FLAGS, token.name) ? token.name : null);
      if (name === null) throw new UsageError(`unknown flag: ${typed}`);
      const value = valueName(name);
      if (value !== undefined && token.value === undefined)
        throw new UsageError(`unknown flag: ${typed} (it needs a value)`);
      if (value === undefined && token.value !== undefined) throw new UsageError(`unknown flag: ${args[token.index]}`);
      flags[name] = token.value ?? true;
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

function tokenize(args: string[]) {
  const withValues = [...(Object.keys(FLAGS) as FlagName[]).filter(valueName), "release"];
  const options = Object.fromEntries(withValues.map((name) => [name, { type: "string" as const }]));
  return parseArgs({ args, options, strict: false, tokens: true }).tokens;
}
