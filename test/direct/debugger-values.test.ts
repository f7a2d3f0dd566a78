// Each kind of value in real debuggers, in the current frame and in a caller's.
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { execute, folderWith, hasTool, zero } from "../support/cli.ts";
import { buildForDebugger, GDB_SUBJECTS, gdb, startEmulator, VALUES } from "./debugger-support.ts";
import { link, llvm, MACOS } from "./macho-support.ts";
import { needing } from "./support.ts";

const present = (value: number) => `Maybe<u32>::present{has: true, value: ${value}}`;
const ABSENT = "Maybe<u32>::null{has: false}";

const LOCALS = {
  small: "-5",
  byte: "200",
  large: "18446744073709551615",
  ratio: "2.5",
  truth: "true",
  letter: "122 'z'",
  name: '"größe\\n"',
  nothing: '""',
  grade: "Grade::premium",
  point: "Point {x: 4, y: -4}",
  header: "Header {kind: 1, size: 70000}",
  table: "[10, 20, 30]",
  wide: "[1, -2, 3, -4]",
  grid: "[[1, 2], [3, 4]]",
  view: "Span<i64> [-2, 3]",
  words: '["fig", "pear"]',
  figure: "Shape::circle(1.5)",
  shapes: '[Shape::empty, Shape::at(Point {x: 1, y: 2}), Shape::named("blob")]',
  some: present(4),
  none: ABSENT,
  ring: "Ring<u8, 2> {items: [7, 9], head: 1}",
  node: 'Node {label: "leaf", next: Maybe<ref<Node>>::null{has: false}}',
  list: "List<Point> [Point {x: 5, y: 6}, Point {x: 7, y: 8}]",
  text: '"grown"',
  map: 'Map<String, u64> {keys: Span<String> ["fig", "plum"], values: Span<u64> [3, 1]}',
  bytes: "[65, 0, 0, 0]",
  vec: '"A"',
  room: "[[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]]",
  members: "FixedSet<u32> [1]",
  deque: "FixedDeque<u32> [1, 2]",
  pairs: "FixedMap<u32, u32> {keys: Span<u32> [5, 6], values: Span<u32> [9, 10]}",
  halves: `[${ABSENT}, ${present(1)}, ${ABSENT}]`,
  head: "9",
};

const PARAMETERS = {
  count: "21",
  origin: "Point {x: 4, y: -4}",
  table: "[10, 20, 30]",
  view: "Span<i64> [-2, 3]",
  name: '"arg"',
  figure: "Shape::at(Point {x: 1, y: 2})",
  ratio: "0.25",
  spot: "@ADDRESS: Point {x: 4, y: -4}",
  found: present(4),
};

const EXPRESSIONS = {
  "point.x + 1": "5",
  "view[1]": "3",
  "name.length": "8",
  "some.has": "true",
  "halves[1].value": "1",
  "shapes[1].0.y": "2",
  "grade == Grade::premium": "true",
  "list[1].x": "7",
  "map.values[0]": "3",
};

function variablesIn(answer: string): Record<string, string> {
  const lines = answer.replace(/0x\w+/g, "ADDRESS").split("\n");
  return Object.fromEntries(lines.map((line) => line.split(/ = (.*)/, 2)));
}

const printed = (answer: string) => answer.replace(/^\$\d+ = /, "");

describe.each(GDB_SUBJECTS)("$title", (subject) => {
  test.skipIf(subject.skip)("prints each kind of value, in the current frame and in a caller's", async () => {
    const line = VALUES.split("\n").findIndex((text) => text.includes("= inspect(")) + 1;
    const expressions = Object.keys(EXPRESSIONS).map((expression) => `print ${expression}`);
    const inMain = [`break walk.0:${line}`, "run", "info locals"];
    const inCallee = ["step", "info args", "up", "info locals"];
    const answers = await gdb(subject, VALUES, [...inMain, ...inCallee, ...expressions]);
    expect(variablesIn(answers[2])).toEqual(LOCALS);
    expect(variablesIn(answers[4])).toEqual(PARAMETERS);
    expect(variablesIn(answers[6])).toEqual(LOCALS);
    expect(answers.slice(7).map(printed)).toEqual(Object.values(EXPRESSIONS));
  });

  test.skipIf(subject.skip)("breaks in a method and in a generic function, and changes variables", async () => {
    const inMethod = ["break Point.shift if self.x == 3", "run", "set var by = 10", "finish", "print point.x"];
    const inGeneric = ["break first<u8, 2>", "continue", "next", "whatis item", "print (*&ring).items[ring.head]"];
    const answers = await gdb(subject, VALUES, [...inMethod, ...inGeneric]);
    expect([answers[4], answers[8], answers[9]].map(printed)).toEqual(["13", "type = u8", "9"]);
  });
});

test.skipIf(GDB_SUBJECTS[0].skip)("a type that points to ever larger instances of itself is cut short", async () => {
  const source = `type Chain<T: Type> {
    item: T,
    left: Maybe<ref<Chain<Maybe<T>>>>,
    right: Maybe<ref<Chain<[2]T>>>,
}

pub fn main() -> Void {
    let chain: Chain<u8> = Chain { item: 1, left: null, right: null }
}
`;
  const answers = await gdb(GDB_SUBJECTS[0], source, ["break walk.0:9", "run", "print chain.item"]);
  expect(answers[2]).toBe("$1 = 1");
});

/** The names of the variables of `main`, in a file of which LLVM has no complaint. */
function verifiedLocals(path: string): string[] {
  expect(llvm(".", "llvm-dwarfdump", "--verify", path)).toMatch("No errors.");
  const entries = llvm(".", "llvm-dwarfdump", "--name=main", "--show-children", path);
  return [...entries.matchAll(/DW_TAG_variable\s+DW_AT_name\s+\("(\w+)"\)/g)].map(([, name]) => name);
}

const NAMES = [...Object.keys(LOCALS), "total"];

test.skipIf(!hasTool("llvm-dwarfdump-19")).each(["linux-x64", "linux-arm64", "win32-x64.exe", "win32-arm64.exe"])(
  "an executable for %s has valid DWARF",
  (target) => expect(verifiedLocals(buildForDebugger({ target, kind: "exe" }, VALUES))).toEqual(NAMES),
);

describe.each(MACOS)("$target", ({ target, skip }) => {
  test.skipIf(skip)("an executable has its variables in a .dSYM", () => {
    expect(verifiedLocals(`${buildForDebugger({ target, kind: "exe" }, VALUES)}.dSYM`)).toEqual(NAMES);
  });

  test.skipIf(skip)("an object has them too, and dsymutil takes them from there", () => {
    const cwd = folderWith({ "walk.0": VALUES });
    const flags = ["--target", target, "--profile", "debug", "--emit", "obj"];
    expect(zero(["build", ...flags, "walk.0", "--out", "walk.o"], { cwd }).status).toBe(0);
    link(cwd, target, "walk.o");
    llvm(cwd, "dsymutil", "program");
    for (const file of ["walk.o", "program.dSYM"]) expect(verifiedLocals(join(cwd, file))).toEqual(NAMES);
  });
});

const LLDB = needing("lldb prints each kind of value, under emulation", "darwin-arm64", "lldb-19");

test.skipIf(LLDB.skip)(LLDB.title, async () => {
  const program = buildForDebugger({ target: LLDB.target, kind: "exe" }, VALUES);
  const cwd = folderWith();
  // On a Mac, lldb finds the bundle and the program's address by itself.
  const commands = [
    `process connect unix-connect://${await startEmulator(LLDB.target, cwd, program)}`,
    `target symbols add ${program}.dSYM/Contents/Resources/DWARF/walk`,
    "target modules load --file walk --slide 0",
    "breakpoint set --name inspect",
    "continue",
    "frame variable count name view found figure.tag figure.payload.at",
    "up",
    "frame variable name grade table list[1] text map",
  ];
  const args = ["--batch", "--no-lldbinit", ...commands.flatMap((command) => ["-o", command]), program];
  const answers = execute("lldb-19", args, { cwd })
    .stdout.replace(/\s+/g, " ")
    .split(/\(lldb\) /);
  const [stop, parameters, , locals] = answers.slice(-4);
  expect(stop).toMatch("let doubled: u32 = count * 2");
  for (const shown of [
    "count = 21",
    'name = "arg"',
    "view = size=2 { [0] = -2 [1] = 3 }",
    "found = (has = true, value = 4)",
    "figure.tag = at",
    "figure.payload.at = { x = 1 y = 2 }",
  ])
    expect(parameters).toContain(shown);
  for (const shown of [
    'name = "größe\\n"',
    "grade = premium",
    "table = ([0] = 10, [1] = 20, [2] = 30)",
    "list[1] = { x = 7 y = 8 }",
    'text = "grown"',
    'keys = size=2 { [0] = "fig" [1] = "plum" } values = size=2 { [0] = 3 [1] = 1 }',
  ])
    expect(locals).toContain(shown);
});
