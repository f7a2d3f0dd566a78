/** One table of flags serves every command, and a command ignores those that it has no use for. */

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
  watch: { summary: "stay, and do it again whenever a file of the program changes" },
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

interface Option {
  readonly kind: "option";
  /** Of its first argument. */
  readonly index: number;
  /** As it was typed, without any `=VALUE`. */
  readonly typed: string;
  readonly value: string | undefined;
}

type ArgumentToken =
  Option | { readonly kind: "positional" | "terminator"; readonly index: number; readonly value: string };

/** Gives the flag's name in `known`. */
export function readFlag(token: Option, args: readonly string[], known: FlagTable): string {
  const { typed } = token;
  const name = nameOf(typed, known);
  if (name === null) throw new UsageError(`unknown flag: ${typed}`);
  const { value } = known[name];
  if (value !== undefined && token.value === undefined)
    throw new UsageError(`unknown flag: ${typed} (it needs a value)`);
  if (value === undefined && token.value !== undefined) throw new UsageError(`unknown flag: ${args[token.index]}`);
  return name;
}

function nameOf(typed: string, known: FlagTable): string | null {
  return SYNONYMS[typed] ?? (typed.startsWith("--") && Object.hasOwn(known, typed.slice(2)) ? typed.slice(2) : null);
}

/** Node's `parseArgs` does the same, but takes a twentieth of a small build's time to load. */
export function tokenize(args: readonly string[], known: FlagTable): ArgumentToken[] {
  const tokens: ArgumentToken[] = [];
  let isOver = false;
  for (let index = 0; index < args.length; index++) {
    const arg = args[index];
    if (isOver || arg === "-" || !arg.startsWith("-")) tokens.push({ kind: "positional", index, value: arg });
    else if (arg === "--") {
      tokens.push({ kind: "terminator", index, value: arg });
      isOver = true;
    } else {
      const equals = arg.startsWith("--") ? arg.indexOf("=", 3) : -1;
      const takesNext = equals < 0 && known[nameOf(arg, known) ?? ""]?.value !== undefined;
      const value = equals >= 0 ? arg.slice(equals + 1) : takesNext ? args[index + 1] : undefined;
      tokens.push({ kind: "option", index, typed: equals < 0 ? arg : arg.slice(0, equals), value });
      if (takesNext) index++;
    }
  }
  return tokens;
}
