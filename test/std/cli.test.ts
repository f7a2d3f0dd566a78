import { expect, test } from "vitest";
import { USIZE } from "../support/std/values.ts";
import { expectExactFit, testModule } from "../support/std.ts";

testModule("cli", (bare, _, launch) => {
  test("reads the command and the arguments after it", () => {
    const [cli] = launch({ args: ["add", "42", "4294967296", ""] });
    expect([cli.command(), cli.commandOr("?"), cli.needsHelp()]).toEqual(["add", "add", false]);
    expect([cli.commandEquals("add"), cli.commandEquals("ad")]).toEqual([true, false]);
    expect([2, 4, 5, USIZE.max].map((index) => cli.argOr(index, "?"))).toEqual(["42", "", "?", "?"]);
    expect([3, 4, 5].map((index) => cli.argEquals(index, ""))).toEqual([false, true, false]);
    expect([1, 2, 3, 4, 5].map((index) => cli.argU32Or(index, 7))).toEqual([7, 42, 7, 7, 7]);
  });

  test("with no arguments there is no command", () => {
    expect([bare.command(), bare.commandOr("?"), bare.commandEquals("")]).toEqual([null, "?", false]);
    expect(bare.needsHelp()).toBe(true);
  });

  test("an option's value is the argument after its first mention", () => {
    const [cli] = launch({ args: ["--jobs", "4", "--name", "x", "--jobs", "5", "--last"] });
    const names = ["--jobs", "--name", "--last", "--job"];
    expect(names.map((name) => cli.hasFlag(name))).toEqual([true, true, true, false]);
    expect(names.map((name) => cli.optionValue(name))).toEqual(["4", "x", null, null]);
    expect(names.map((name) => cli.optionValueOr(name, "?"))).toEqual(["4", "x", "?", "?"]);
    expect(names.map((name) => cli.optionU32(name))).toEqual([4, null, null, null]);
  });

  test("recognizes commands", () => {
    const words = ["help", "--help", "-h", "-help", "h", ""];
    expect(words.filter((word) => bare.isHelp(word))).toEqual(["help", "--help", "-h"]);
    expect(words.filter((word) => bare.commandIn2(word, "h", "-h"))).toEqual(["-h", "h"]);
    expect(words.filter((word) => bare.commandIn3(word, "h", "-h", ""))).toEqual(["-h", "h", ""]);
    expect(launch({ args: ["-h"] })[0].needsHelp()).toBe(true);
    expect([bare.successExitCode(), bare.usageExitCode()]).toEqual([0, 2]);
  });

  test.each([
    ["formatUsage", ["tool", "[file]"], "usage: tool [file]"],
    ["formatUsage", ["tool", ""], "usage: tool"],
    ["formatHelp", ["tool [file]", "Counts."], "Usage: tool [file]\n\nCounts.\n"],
    ["formatHelp", ["tool", ""], "Usage: tool\n"],
    ["formatSection", ["Options"], "Options:\n"],
    ["formatCommand", ["add", "<n>", "adds"], "  add <n>  adds"],
    ["formatCommand", ["add", "", ""], "  add"],
    ["formatOption", ["--jobs", "N", "how many"], "  --jobs N  how many"],
    ["formatHelpRow", ["add", "adds"], `  ${"add".padEnd(17)}  adds\n`],
    ["formatHelpRowWithWidth", ["add", "adds", 5], "  add    adds\n"],
    ["formatHelpRowCustom", ["longer", "adds", 4, 3], "    longer  adds\n"],
    ["formatError", ["no"], "error: no"],
    ["formatUnknownCommand", ["ad"], "error: unknown command: ad"],
    ["formatMissingOperand", ["file"], "error: missing operand: file"],
    ["formatInvalidOption", ["-x"], "error: invalid option: -x"],
  ])("%s of %j", (name, args, expected) => {
    expectExactFit((size) => bare[name](size, ...args), expected);
  });

  test("a huge width or indent does not fit", () => {
    expect(bare.formatHelpRowCustom(64, "a", "b", USIZE.max, 1)).toBeNull();
    expect(bare.formatHelpRowCustom(64, "a", "b", 1, USIZE.max)).toBeNull();
  });
});
