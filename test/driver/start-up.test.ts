// The V8 code cache that the bin starts from.
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { execute, folderWith, HELLO, ROOT } from "../support/cli.ts";

const FULL = `node-${process.version}-${process.platform}-${process.arch}.cache`;
const NAME = FULL.replace(".cache", "-lean.cache");

/** A copy of the built compiler. A cache that V8 has refused is saved anew, and so is another file. */
function install() {
  const root = folderWith({ "hello.0": HELLO });
  for (const path of ["dist/zero.cjs", "dist/cli/main.cjs", `dist/cli/${NAME}`, "dist/runtime"])
    cpSync(join(ROOT, path), join(root, path), { recursive: true });
  const build = (env = {}) =>
    execute(process.execPath, ["dist/zero.cjs", "build", "hello.0"], { cwd: root, env: { HOME: root, ...env } }).stdout;
  const keeps = (path: string, env = {}) => {
    const before = statSync(path).ino;
    expect(build(env)).toMatch(/ ms\)\n$/);
    return statSync(path).ino === before;
  };
  return { root, cache: join(root, "dist/cli", NAME), build, keeps };
}

test("the build leaves one that the first run uses, wherever the package is put", () => {
  const { root, cache, keeps } = install();
  expect(keeps(cache)).toBe(true);
  expect(existsSync(join(root, ".zero/cache"))).toBe(false);
});

test("a program of more than a few lines has a fuller one, which the build leaves too", () => {
  const { root, cache, keeps } = install();
  const full = join(root, "dist/cli", FULL);
  cpSync(join(ROOT, "dist/cli", FULL), full);
  expect(statSync(full).size).toBeGreaterThan(statSync(cache).size);
  rmSync(cache);
  writeFileSync(join(root, "hello.0"), `${"// A line.\n".repeat(100)}${HELLO}`);
  expect(keeps(full)).toBe(true);
  expect(existsSync(cache)).toBe(false);
});

test("it is not used for a bundle that has changed, even to one of the same length", () => {
  const { root, build } = install();
  const bundle = join(root, "dist/cli/main.cjs");
  writeFileSync(bundle, readFileSync(bundle, "latin1").replace(" ms)`", " MS)`"), "latin1");
  expect(build()).toMatch(/ MS\)\n$/);
});

test("a damaged one is made again", () => {
  const { cache, keeps } = install();
  writeFileSync(cache, readFileSync(cache).subarray(0, -1000));
  expect([keeps(cache), keeps(cache)]).toEqual([false, true]);
});

test("so is one with a page of zeros anywhere in its code", () => {
  const { root, cache, keeps } = install();
  const code = statSync(join(root, "dist/cli/main.cjs")).size;
  for (const share of [0.1, 0.4, 0.9]) {
    const bytes = readFileSync(cache);
    const at = Math.floor(code + (bytes.length - code) * share);
    writeFileSync(cache, bytes.fill(0, at, at + 4096));
    expect(keeps(cache)).toBe(false);
  }
});

test("a build removes what a killed write has left, and not what a running one is writing", () => {
  const { cache, build } = install();
  const ended = Number(execute(process.execPath, ["--print", "process.pid"]).stdout);
  for (const pid of [ended, process.pid]) writeFileSync(`${cache}.${pid}`, "half");
  build();
  expect([ended, process.pid].map((pid) => existsSync(`${cache}.${pid}`))).toEqual([false, true]);
});

test("Node's flags get one of their own", () => {
  const { root, cache, keeps } = install();
  expect(keeps(cache, { NODE_OPTIONS: "--max-old-space-size=999" })).toBe(true);
  expect(readdirSync(join(root, "dist/cli")).filter((name) => name.endsWith(".cache"))).toHaveLength(2);
});

test("it goes to the user's folder if the installation cannot take it", () => {
  const { root, cache, build, keeps } = install();
  // Permissions would not stop root, but a folder in its place does.
  rmSync(cache);
  mkdirSync(cache);
  build();
  expect(keeps(join(root, ".zero/cache/native", NAME))).toBe(true);
  expect(readdirSync(join(root, "dist/cli")).sort()).toEqual(["main.cjs", NAME]);
});

test("with no HOME, as on Windows, the user's folder is USERPROFILE", () => {
  const { root, cache, build } = install();
  rmSync(cache);
  mkdirSync(cache);
  build({ HOME: undefined, USERPROFILE: join(root, "profile") });
  expect(existsSync(join(root, "profile/.zero/cache/native", NAME))).toBe(true);
});

test("a build without a diagnostic loads none of Node's costly modules", () => {
  const spy =
    'process.on("exit", () => require("node:fs").writeFileSync("loaded", process.moduleLoadList.join("\\n")));';
  const { root, build } = install();
  writeFileSync(join(root, "spy.cjs"), spy);
  expect(build({ NODE_OPTIONS: "--require ./spy.cjs" })).toMatch(/ ms\)\n$/);
  const loaded = readFileSync(join(root, "loaded"), "utf8");
  expect(loaded).toMatch(/^NativeModule fs$/m);
  expect(loaded).not.toMatch(/^NativeModule (stream|net|tty|crypto|child_process|os|v8)$/m);
});

test("no module exports a variable that changes, which the bundle's chunks would copy", () => {
  const files = ["src", "emitters"].flatMap((folder) =>
    readdirSync(join(ROOT, folder), { recursive: true }).map((path) => join(ROOT, folder, `${path}`)),
  );
  const sources = files.filter((path) => path.endsWith(".ts"));
  expect(sources.length).toBeGreaterThan(100);
  expect(sources.filter((path) => /^export (let|var) /m.test(readFileSync(path, "utf8")))).toEqual([]);
});
