// Packages that use the code of their path dependencies.
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { check } from "../../src/index.ts";
import { folderWith, hasTool, zero } from "../support/cli.ts";

/** The files of a package in the folder `name`. Its entry is `src/main.0`. */
function pkg(name: string, needs: string[], sources: Record<string, string>, more = ""): Record<string, string> {
  const dependencies = needs.map((each) => `${each} = { path = "../${each}" }\n`).join("");
  const manifest = `[package]\nname = "${name}"\n[targets.cli]\nmain = "src/main.0"\n[dependencies]\n${dependencies}${more}`;
  const files = Object.entries(sources).map(([file, text]) => [`${name}/src/${file}.0`, text]);
  return { [`${name}/zero.toml`]: manifest, ...Object.fromEntries(files) };
}

const fn = (head: string, value: string | number): string => `${head}() -> i32 {\n    return ${value}\n}\n`;
const main = (value: string): string => fn("pub fn main", value);

const BASE = pkg("base", [], {
  main: `pub const SIZE: usize = 3
pub type Box {
    value: i32,

    fn doubled(self: ref<Self>) -> i32 {
        return self.value * secret()
    }
}
pub interface Valued<T: Type> {
    fn doubled(self: ref<T>) -> i32
}
type Hidden {
    a: u8,
}
const LIMIT: i32 = 1
${fn("fn secret", 2)}${main("99")}test "never runs" {
    expect nonsense
}
`,
  "deep/part": fn("pub fn part", 7),
  broken: "fn (",
});
const LEFT = pkg("left", ["base"], {
  main: `use base\npub fn make() -> Box {\n    return Box { value: secret() }\n}\n${fn("fn secret", 10)}`,
});

async function errorsOf(needs: string[], source: string, more = {}) {
  const files = { ...BASE, ...LEFT, ...pkg("app", needs, { main: source }), ...more };
  return (await check({ input: "app", files })).diagnostics;
}

test("public names are shared, and private ones, tests and 'main' clash with nothing", () => {
  const source = `use left
use base
use base.deep.part
type Hidden {
    b: i32,
}
const LIMIT: i32 = 90
const MORE: usize = SIZE + 1
fn twice<T: Valued<T>>(item: ref<T>) -> i32 {
    return T.doubled(item)
}
${fn("fn secret", 1)}
pub fn main() -> i32 {
    let box: Box = make()
    let items: [SIZE]Hidden = [Hidden { b: LIMIT }; SIZE]
    return twice<Box>(&box) + part() + secret() + items[2].b + MORE as i32
}
test "own" {
    expect part() == 7
}
`;
  const cwd = folderWith({ ...BASE, ...LEFT, ...pkg("app", ["left", "base"], { main: source }) });
  expect(zero(["run", "app"], { cwd })).toMatchObject({ status: 122, stderr: "" });
  expect(zero(["test", "app"], { cwd })).toMatchObject({ status: 0, stdout: "1 test(s) ok\n", stderr: "" });
});

test.each([
  ["NAM003", "is not 'pub'", ["base"], `use base\n${main("secret()")}`],
  ["NAM003", "is not 'pub'", ["base"], `use base\n${main("LIMIT")}`],
  ["NAM003", "is not 'pub'", ["base"], `use base\nalias A = Hidden\n${main("0")}`],
  ["NAM003", "no function named 'part'", ["base"], `use base\n${main("part()")}`],
  ["NAM003", "no function named 'make'", ["left"], main("make().value")],
  ["NAM003", "no type named 'Box'", ["left"], `use left\nalias A = Box\n${main("make().value")}`],
  ["APP001", "no 'main'", ["base"], "use base\n"],
  ["IMP001", "no module 'base'", ["left"], `use base\n${main("0")}`],
  ["IMP001", "base/src/gone.0", ["base"], `use base.gone\n${main("0")}`],
  ["PAR100", "base/src/broken.0", ["base"], `use base.broken\n${main("0")}`],
])("%s, which mentions %j", async (code, words, needs, source) => {
  const errors = await errorsOf(needs, source);
  expect(errors).toMatchObject([{ code }]);
  expect(JSON.stringify(errors)).toContain(words);
});

test.each(["debug", "fast"])(
  "two private types of one name keep their layouts, defaults and drops under %s",
  (profile) => {
    const own = (name: string, type: string, value: number) => `const FIRST: ${type} = ${value}
type Item {
    value: ${type} = FIRST,

    fn drop(self: mutref<Self>) -> Void {
        std.testing.printNumber("${name}", self.value)
    }
}
fn fill() -> Void raises {
    var items: List<owned<Item>> = std.list.new<owned<Item>>()
    let item: owned<Item> = Item {}
    check std.list.push(&mut items, item)
}
`;
    const shared =
      "pub type Shared {\n    value: u8 = FIRST,\n}\npub fn work() -> Void raises {\n    check fill()\n}\n";
    const entry = "pub fn main() -> u8 raises {\n    check work()\n    check fill()\n    return Shared {}.value\n}\n";
    const cwd = folderWith({
      ...pkg("lib", [], { main: own("lib", "u8", 7) + shared }),
      ...pkg("app", ["lib"], { main: `use lib\n${own("app", "i64", -300)}${entry}` }),
    });
    expect(zero(["run", "--profile", profile, "app"], { cwd })).toMatchObject({
      status: 7,
      stderr: "lib: 7\napp: -300\n",
    });
  },
);

test("a dependency does not see its user, and its errors have their own place", async () => {
  const files = pkg("other", [], { main: fn("pub fn other", "mine()") });
  const errors = await errorsOf(["other"], `use other\n${fn("pub fn mine", 1)}${main("other()")}`, files);
  expect(errors).toMatchObject([{ code: "NAM003", path: "other/src/main.0", line: 2 }]);
});

test("one public name from two dependencies is an error, unless the package has its own", async () => {
  const files = pkg("other", [], { main: fn("pub fn part", 1) });
  const source = `use base.deep.part\nuse other\n${main("part()")}`;
  expect(await errorsOf(["base", "other"], source, files)).toMatchObject([{ code: "IMP003", line: 2 }]);
  expect(await errorsOf(["base", "other"], source + fn("fn part", 3), files)).toEqual([]);
});

test("the package's own module comes before a dependency", async () => {
  const own = { "app/src/base.0": fn("fn secret", 5) };
  expect(await errorsOf(["base"], `use base\n${main("secret()")}`, own)).toEqual([]);
});

test.each([
  ['far = "1.0"', "far", "never fetched"],
  ['my-base = { path = "../base" }', "my_base", "rename the dependency"],
])("%s cannot be used, and the help says why", async (entry, name, help) => {
  const files = pkg("app", [], { main: `use ${name}\n${main("0")}` }, entry);
  expect(await errorsOf([], "", files)).toMatchObject([{ code: "IMP001", help: expect.stringContaining(help) }]);
});

test("either package may be kept as a graph, and be patched", () => {
  const cwd = folderWith({
    ...pkg("lib", [], { main: `use more\n${fn("pub fn one", "two() - 1")}`, more: fn("pub fn two", 2) }),
    ...pkg("app", ["lib"], { main: `use lib\n${main("one()")}` }),
  });
  const ok = (...args: string[]) => expect(zero(args, { cwd })).toMatchObject({ status: 0 });
  ok("import", "lib");
  ok("import", "app");
  expect(readFileSync(join(cwd, "app/zero.graph"), "latin1")).not.toContain("two");
  writeFileSync(join(cwd, "body"), "return one() + two()\n");
  ok("patch", "app", "--replace-fn", "main", "--body-file", "body");
  for (const name of ["lib", "app"]) rmSync(join(cwd, name, "src"), { recursive: true });
  expect(zero(["run", "app"], { cwd })).toMatchObject({ status: 3, stderr: "" });
});

test.skipIf(!hasTool("cc"))("a dependency brings its C library", () => {
  const libs = '[c.libs.add]\nheaders = ["c/add.h"]\nlib = ["c/add.c"]\n';
  const cwd = folderWith({
    ...pkg("lib", [], { main: `extern c "c/add.h" as c\n${fn("pub fn answer", "c.add(40, 2)")}` }, libs),
    "lib/c/add.h": "int add(int, int);\n",
    "lib/c/add.c": "int add(int a, int b) { return a + b; }\n",
    ...pkg("app", ["lib"], { main: `use lib\n${main("answer()")}` }),
  });
  expect(zero(["run", "app"], { cwd })).toMatchObject({ status: 42, stderr: "" });
});
