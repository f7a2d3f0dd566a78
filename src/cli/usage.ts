/** The help texts, made from the tables of commands and flags. */
import { escapeControls } from "../diagnostics/display.ts";
import { nearest } from "../diagnostics/spelling.ts";
import { FLAGS, type FlagTable } from "./flags.ts";
import { table } from "./output.ts";

export interface Synopsis {
  readonly name: string;
  /** As the usage shows it. In brackets it may be left out; without them its absence prints the usage. */
  readonly operand?: string;
  readonly summary: string;
  /** The flags that its usage lists. */
  readonly flags: readonly string[];
}

const INPUT = "INPUT is a .0 file, a graph, or a package's folder or manifest. The default is the current folder.";

export function usage(commands: readonly Synopsis[], authoring: readonly Synopsis[]): string[] {
  const rows = (list: readonly Synopsis[]) =>
    list.map(({ name, operand = "", summary }) => [`${name} ${operand}`, summary]);
  return [
    "usage: zero COMMAND [flags] [input]",
    ...section("commands", rows(commands)),
    ...section("commands that create, read and edit a program", rows(authoring)),
    ...flagSection(["target", "backend", "emit", "profile", "out", "json"], FLAGS),
    "",
    INPUT,
    "'zero COMMAND --help' lists all the flags of a command.",
  ];
}

/** Other tools' words for our commands. */
const SYNONYMS: ReadonlyMap<string, string> = new Map(
  Object.entries({ format: "fmt", compile: "build", new: "init", "-V": "version", "-v": "version" }),
);

export function unknownCommand(name: string, commands: readonly Synopsis[]): string {
  const names = commands.map((command) => command.name);
  const meant = SYNONYMS.get(name) ?? nearest(name, names, Math.ceil(name.length / 2));
  let help = meant === null ? "'zero --help' lists the commands" : `did you mean 'zero ${meant}'?`;
  if (name.endsWith(".0")) help = `did you mean 'zero run ${name}'?`;
  return `unknown command: ${escapeControls(name)}\nhelp: ${escapeControls(help)}\n`;
}

export function commandUsage({ name, operand = "", summary, flags }: Synopsis, known: FlagTable = FLAGS): string[] {
  return [
    `usage: zero ${name} [flags] ${operand}`.trimEnd(),
    "",
    `${summary[0].toUpperCase()}${summary.slice(1)}.`,
    ...(operand.startsWith("[INPUT]") ? [INPUT] : []),
    ...flagSection([...flags, "help"], known),
  ];
}

function flagSection(names: readonly string[], known: FlagTable): string[] {
  const rows = names.map((name) => [`--${name} ${known[name].value ?? ""}`, known[name].summary]);
  return section("flags", rows);
}

function section(title: string, rows: readonly (readonly string[])[]): string[] {
  return ["", `${title}:`, ...table(rows).map((line) => `  ${line}`)];
}
