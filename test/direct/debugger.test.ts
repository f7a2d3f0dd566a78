// Breakpoints, steps and frames in real gdb.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { ROOT } from "../support/cli.ts";
import { GDB_SUBJECTS, gdb, VALUES } from "./debugger-support.ts";

const PROGRAM = `fn pick(items: Span<u32>, index: usize) -> u32 {
    let item: u32 = items[index]
    return item + 1
}

fn total(count: usize) -> u32 {
    var items: [20000]u32 = [0; 20000]
    var sum: u32 = 0
    var index: usize = 0
    while index < count {
        sum = sum + pick(items[0..3], index)
        index = index + 1
    }
    return sum
}

pub fn main(world: World) -> Void raises {
    let small: u32 = total(2)
    check world.out.write("so far\\n")
    if total(4) == small {
        check world.out.write("never\\n")
    }
}
`;

const STEPS = readFileSync(new URL("steps.0", import.meta.url), "utf8");

/** `name:line`, or the name alone, from the innermost frame out. */
function framesIn(answers: string[]): string[] {
  const frames = answers.join("\n").matchAll(/^#\d+ +(?:0x\w+ in )?(\S+) \(.*\)(?: at \S*walk\.0(:\d+))?$/gm);
  return [...frames].map(([, name, line]) => name + (line ?? ""));
}

/** The numbers of the source lines that gdb shows, which it can only do if it finds the file. */
function linesIn(answers: string[], source = PROGRAM): number[] {
  const shown = [...answers.join("\n").matchAll(/^(\d+)\t(.*)$/gm)];
  for (const [, line, text] of shown) expect(text).toBe(source.split("\n")[Number(line) - 1]);
  return shown.map(([, line]) => Number(line));
}

describe.each(GDB_SUBJECTS)("$title", (subject) => {
  const { skip } = subject;

  test.skipIf(skip)("breaks on a line, and steps in, over and out", async () => {
    const commands = ["break walk.0:11", "run", "step", "backtrace 3", "next", "finish", "next", "next"];
    const answers = await gdb(subject, PROGRAM, commands);
    expect(answers[2]).toMatch("pick (items=..., index=0)");
    expect(framesIn(answers).slice(0, 3)).toEqual(["pick:2", "total:11", "main:18"]);
    expect(linesIn(answers)).toEqual([11, 2, 3, 11, 12, 10]);
    expect(answers[5]).toMatch("Value returned is $1 = 1");
  });

  test.skipIf(skip)("gives Zero's names, lines and variables from a trap", async () => {
    const answers = await gdb(subject, PROGRAM, ["run", "backtrace", "frame function pick", "info args"]);
    expect(answers[0]).toMatch("SIGILL");
    expect(
      framesIn([answers[1]])
        .filter((frame) => frame.includes(":"))
        .slice(0, 3),
    ).toEqual(["pick:2", "total:11", "main:20"]);
    expect(answers[3]).toBe("items = Span<u32> [0, 0, 0]\nindex = 3");
  });

  test.skipIf(skip)("stops on every statement, in the order that they run", async () => {
    const opening = [26, 27, 28, 29, 30, 31];
    const loops = [33, 34, 35, 33, 34, 36, 37, 40, 41, 42, 41, 42, 41];
    const rest = [44, 45, 49, 53, 56, 57, 58, 60, 61, 28];
    const lines = [...opening, ...loops, ...rest];
    const answers = await gdb(subject, STEPS, ["break walk.0:26", "run", ...lines.slice(1).map(() => "next")]);
    expect(linesIn(answers, STEPS)).toEqual(lines);
  });

  test.skipIf(skip)("shows a variable from its declaration to the end of its block", async () => {
    const at = (line: number) => [`tbreak walk.0:${line}`, "continue", "info locals", "print x"];
    const commands = ["tbreak walk.0:26", "run", "info locals", "next", ...[30, 31, 37, 49, 53, 61].flatMap(at)];
    const answers = await gdb(subject, STEPS, [
      ...commands,
      "next",
      "info locals",
      "break Guard.drop",
      "continue",
      "print self.id",
    ]);
    const outer = "guard = Guard {id: 7}\nx = 1";
    const matching = `step = Step::walk(3)\nn = 2\n${outer}`;
    expect(answers.filter((_, index) => commands[index] === "info locals")).toEqual([
      "No locals.",
      outer,
      `x = true\n${outer}`,
      `i = 1\n${outer}`,
      `x = 3\n${matching}`,
      `far = 3\n${matching}`,
      `got = 9\nsum = 9\nstep = Step::walk(3)\nn = 3\n${outer}`,
    ]);
    const xs = answers.filter((_, index) => commands[index] === "print x").map((answer) => answer.split(" = ")[1]);
    expect(xs).toEqual(["1", "true", "1", "3", "1", "1"]);
    // A deferred expression sees the variables of its own line.
    expect(answers.at(-4)).toBe(outer);
    expect(answers.at(-1)).toBe("$7 = 7");
  });

  test.skipIf(skip)("steps into the library, and finds its source", async () => {
    const line = VALUES.split("\n").findIndex((text) => text.includes("std.list.push")) + 1;
    const answers = await gdb(subject, VALUES, [`break walk.0:${line}`, "run", "step", "print item"]);
    expect(answers[2]).toMatch(/^std\.list\.push<Point> /);
    expect(linesIn([answers[2]], readFileSync(join(ROOT, "std/list.0"), "utf8"))).toHaveLength(1);
    expect(answers[3]).toBe("$1 = Point {x: 5, y: 6}");
  });
});
