// The two packages in backends/, as a user meets them.
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { BIN, execute, folderWith, HELLO, hasTool, ROOT, zero } from "../support/cli.ts";

const env = { ZERO_BACKEND_PATH: join(ROOT, "backends") };
const WASM = ["--backend", "wasm"];
const read = (...path: string[]) => readFileSync(join(...path), "utf8");
const program = (body: string, rest = "") => `${rest}\npub fn main(world: World) -> Void raises {\n${body}\n}\n`;

test.each(["wasm", "graphviz"])("the manifest of %s is what its module declares", (name) => {
  const cwd = join(ROOT, "backends", name);
  const printed = zero(["backend-manifest", "./dist/index.js"], { cwd });
  expect(JSON.parse(printed.stdout)).toEqual(JSON.parse(read(cwd, "package.json")).zero);
});

test("both work from their packed tarballs", () => {
  const dependencies = { "zero-backend-wasm": "*", "zero-backend-graphviz": "*" };
  const cwd = folderWith({ "hello.0": HELLO, "package.json": JSON.stringify({ dependencies }) });
  const folders = ["wasm", "graphviz"].map((name) => join(ROOT, "backends", name));
  const packed = execute("npm", ["pack", "--json", "--ignore-scripts", "--cache", "cache", ...folders], { cwd });
  for (const { name, filename } of JSON.parse(packed.stdout)) {
    mkdirSync(join(cwd, "node_modules", name), { recursive: true });
    execute("tar", ["xzf", filename, "--strip-components=1", "-C", join("node_modules", name)], { cwd });
  }
  expect(zero(["run", ...WASM, "hello.0"], { cwd })).toMatchObject({ status: 0, stdout: "hello\n", stderr: "" });
  expect(zero(["build", "--emit", "dot", "hello.0"], { cwd }).status).toBe(0);
  expect(read(cwd, ".zero/out/hello.dot")).toMatch(/^digraph/);
});

test("the manual's walk-through works as printed, and is the package in backends/graphviz", () => {
  const page = read(ROOT, "docs/writing-a-backend.md");
  const blocks = [...page.matchAll(/^```(\w+) title="(.*)"\n([\s\S]*?)^```$/gm)];
  const files = Object.fromEntries(blocks.map(([, , title, text]) => [title, text]));
  expect(files["graphviz/src/index.ts"]).toBe(read(ROOT, "backends/graphviz/src/index.ts"));
  expect(JSON.parse(read(ROOT, "backends/graphviz/package.json"))).toMatchObject(
    JSON.parse(files["graphviz/package.json"]),
  );

  const { commands, printed, ...sources } = files;
  const cwd = folderWith(sources);
  mkdirSync(join(cwd, "node_modules/.bin"), { recursive: true });
  symlinkSync(ROOT, join(cwd, "node_modules/zero-compiler"));
  symlinkSync(BIN, join(cwd, "node_modules/.bin/zero"));
  symlinkSync(join(ROOT, "node_modules/.bin/esbuild"), join(cwd, "node_modules/.bin/esbuild"));
  const ran = execute("sh", ["-ec", commands], { cwd, env: { HOME: cwd, npm_config_offline: "true" } });
  expect(ran.status, ran.stderr).toBe(0);
  expect(ran.stdout.replace(/^.* ms\)\n/, "")).toBe(printed);
});

describe("wasm", () => {
  const run = (source: string, ...args: string[]) =>
    zero(["run", ...WASM, "main.0", ...args], { cwd: folderWith({ "main.0": source }), env });

  test("zero test runs each test, and a trap fails only its own", () => {
    const source = `fn at(i: usize) -> u8 {\n    let a: [1]u8 = [7]\n    return a[i]\n}
test "first" {\n    expect at(0) == 7\n}\ntest "second" {\n    expect at(1) == 7\n}\n`;
    const { stdout } = zero(["test", ...WASM, "--json", "main.0"], { cwd: folderWith({ "main.0": source }), env });
    expect(JSON.parse(stdout).results).toMatchObject([
      { status: "passed" },
      { status: "failed", failure: { message: "trap: index out of bounds" } },
    ]);
  });

  test.each([
    ["the engine's stack", "let pad: usize = n"],
    [
      "the stack in memory",
      "var pad: [9000]u8 = [0; 9000]\n    pad[n % 9000] = 1\n    check world.out.write(pad[..0])",
    ],
  ])("running out of %s is SIGSEGV, with no message but the note of zero run", (_, local) => {
    const dive = `fn dive(world: World, n: usize) -> Void raises {
    ${local}\n    check dive(world, n + 1)\n    check world.out.write("back")\n}`;
    const stderr = expect.stringMatching(/^note: .*SIGSEGV.*\n$/);
    expect(run(program("check dive(world, 0)", dive))).toMatchObject({ status: 139, stdout: "", stderr });
  });

  test("a closed pipe is SIGPIPE", () => {
    const cwd = folderWith({ "main.0": program('while true {\ncheck world.out.write("y\\n")\n}') });
    const script = `{ "$0" "$1" run --backend wasm main.0; echo $? >&2; } | head -n 1`;
    expect(execute("sh", ["-c", script, process.execPath, BIN], { cwd, env })).toMatchObject({
      stdout: "y\n",
      stderr: "141\n",
    });
  });

  test("paths can be absolute, leave the working folder, and go through links", () => {
    const source = program(`var i: usize = 1
    while i < std.args.len() {
        let path: Maybe<String> = std.args.get(i)
        if path.has && std.fs.exists(path.value) {\ncheck world.out.write("y")\n} else {\ncheck world.out.write("n")\n}
        i = i + 1
    }`);
    const root = folderWith({ "inner/main.0": source, outer: "" });
    symlinkSync("../outer", join(root, "inner/near"));
    symlinkSync(join(root, "outer"), join(root, "inner/far"));
    const paths = ["main.0", "../outer", join(root, "outer"), "near", "far", "/", ".", "outer", "x".repeat(5000)];
    expect(zero(["run", ...WASM, "main.0", ...paths], { cwd: join(root, "inner"), env }).stdout).toBe("yyyyyyynn");
  });

  test("another target is a blocker", () => {
    const args = ["build", ...WASM, "--target", "host", "--json", "main.0"];
    const [{ backendBlocker }] = JSON.parse(
      zero(args, { cwd: folderWith({ "main.0": HELLO }), env }).stdout,
    ).diagnostics;
    expect(backendBlocker).toMatchObject({ backend: "wasm", stage: "target-selection" });
  });

  test.skipIf(!hasTool("wasm-validate"))(
    "wasm-validate accepts a module, whose loops are loops and whose functions are named",
    () => {
      const cwd = folderWith();
      zero(["build", ...WASM, "--profile", "audit", join(ROOT, "bench/kernels/matmul.0")], { cwd, env });
      expect(execute("wasm-validate", [".zero/out/matmul.wasm"], { cwd })).toMatchObject({ status: 0, stderr: "" });
      const functions = execute("wasm2wat", [".zero/out/matmul.wasm"], { cwd }).stdout.split("\n  (func ");
      const looping = functions.filter((text) => /\bloop\b/.test(text));
      expect(looping.some((text) => text.startsWith("$write_all"))).toBe(true);
      expect(looping.filter((text) => text.includes("br_table"))).toEqual([]);
    },
  );
});
