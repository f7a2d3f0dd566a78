/** The help texts, made from the tables of commands and flags. */
import { COMMANDS, type Command } from "./commands.ts";
import { FLAGS, type FlagName, valueName } from "./flags.ts";
import { table } from "./output.ts";

const INPUT = "INPUT is a .0 file, a graph, or a package's folder or manifest. The default is the current folder.";

export function usage(command?: Command): string[] {
  if (command === undefined) {
    return [
      "usage: zero COMMAND [flags] [input]",
      ...section(
        "commands",
        COMMANDS.map(({ name, operand = "", summary }) => [`${name} ${operand}`, summary]),
      ),
      ...section("flags", (["target", "backend", "emit", "profile", "out", "json"] as const).map(flagRow)),
      "",
      INPUT,
      "'zero COMMAND --help' lists all the flags of a command.",
    ];
  }
  const { name, operand = "", summary, flags } = command;
  return [
    `usage: zero ${name} [flags] ${operand}`.trimEnd(),
    "",
    `${summary[0].toUpperCase()}${summary.slice(1)}.`,
    ...(operand.startsWith("[INPUT]") ? [INPUT] : []),
    ...section("flags", [...flags, "help" as const].map(flagRow)),
  ];
}

function flagRow(name: FlagName): string[] {
  return [`--${name} ${valueName(name) ?? ""}`, FLAGS[name].summary];
}

function section(title: string, rows: readonly (readonly string[])[]): string[] {
  return ["", `${title}:`, ...table(rows).map((line) => `  ${line}`)];
}
