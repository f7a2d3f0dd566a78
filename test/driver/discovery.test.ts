// How installed backends are found, loaded and chosen, with real packages on disk.
import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { BUILTINS } from "../../src/driver/builtins.ts";
import { zero } from "../support/cli.ts";
import { zeroJson } from "../support/reports.ts";
import { BARE_TARGET, backendObject, backendPackage, MANIFEST, PLUGINS, PROGRAMS, workspace } from "./programs.ts";

/** What the backend emitted. */
function emitted(cwd: string, args: string[], env: Record<string, string> = {}): string {
  const { stderr } = zero(["build", "--out", "out", ...args], { cwd, env: { ...PLUGINS, ...env } });
  expect(stderr).toBe("");
  return readFileSync(join(cwd, "out"), "latin1");
}

function refusal(cwd: string, args: string[], env: Record<string, string> = {}) {
  const { diagnostics } = zeroJson(["build", ...args], { cwd, env: { ...PLUGINS, ...env } });
  expect(diagnostics).toHaveLength(1);
  return diagnostics[0];
}

const listing = (cwd: string, env = PLUGINS) => zeroJson(["backends"], { cwd, env });
const idsOf = (report: { backends: { id: string }[] }) => report.backends.map(({ id }) => id);

describe("discovery", () => {
  test("looks at the nearest package.json's dependencies, and directly inside each folder on the path", () => {
    const root = workspace({
      "package.json": JSON.stringify({
        dependencies: { "zero-a": "1", absent: "1" },
        devDependencies: { "@my/b": "1" },
      }),
      ...backendPackage("a", { folder: "node_modules/zero-a" }),
      ...backendPackage("b", { folder: "node_modules/@my/b" }),
      ...backendPackage("undeclared", { folder: "node_modules/undeclared" }),
      ...backendPackage("d", { folder: "one/z" }),
      ...backendPackage("c", { folder: "two/y" }),
      ...backendPackage("nested", { folder: "two/deeper/x" }),
      "two/plain/package.json": "{}",
      "sub/.keep": "",
    });
    symlinkSync(join(root, "node_modules/zero-a"), join(root, "two/same-a"));
    const report = listing(join(root, "sub"), { ZERO_BACKEND_PATH: "../one::../missing:../two" });
    expect(idsOf(report)).toEqual([...BUILTINS.map(({ id }) => id), "a", "b", "c", "d"]);
    expect(report.backends[BUILTINS.length]).toEqual({
      id: "a",
      aliases: [],
      builtin: false,
      package: "zero-a",
      formats: ["a-text"],
    });
    expect(report.problems).toEqual([]);
    expect(listing(join(root, "sub"), { ZERO_BACKEND_PATH: "../two:../one" })).toEqual(report);
  });

  test("a package may add a target, and name the target and format that apply by default", () => {
    const facts = { os: "toy", arch: "toy", abi: "none", objectFormat: "toy", libc: "none", exeSuffix: "" };
    const toy = {
      name: "toy-1",
      aliases: ["toy"],
      ...facts,
      compilerTarget: "toy",
      triple: "toy",
      capabilities: ["stdio"],
    };
    const members =
      'formats: [{ name: "first" }, { name: "second" }], emit: (_, c) => c.target.name + " " + c.format.name';
    const entry = { targets: [toy], defaultTarget: "toy-1", defaultFormat: "second", formats: ["first", "second"] };
    const cwd = workspace(backendPackage("a", { members, entry }));
    expect(emitted(cwd, ["--backend", "a", "hello.0"])).toBe("toy-1 second");
    expect(emitted(cwd, ["--emit", "first", "--target", "host", "hello.0"])).toBe("linux-x64 first");
    expect(refusal(cwd, ["--target", "toy", "hello.0"]).backendBlocker).toMatchObject({
      target: "toy-1",
      backend: "direct",
    });
    const added = zeroJson(["targets"], { cwd, env: PLUGINS }).targets.at(-1);
    expect(added).toMatchObject({ name: "toy-1", backendFamilies: { known: ["direct", "llvm", "a"] } });
  });

  test("zero backend-manifest prints the manifest that makes a module a package", () => {
    const cwd = workspace(backendPackage("a", { members: 'aliases: ["b"]' }));
    expect(zeroJson(["backend-manifest", "plugins/zero-a/index.js"], { cwd })).toEqual({
      backends: [{ id: "a", aliases: ["b"], apiVersion: 1, entry: "./index.js", formats: ["a-text"] }],
    });
    expect(zeroJson(["backend-manifest", "missing.js"], { cwd }).diagnostics[0].code).toBe("BLD002");
  });
});

describe("loading", () => {
  const code = `import { writeFileSync } from "node:fs"; writeFileSync("loaded", ""); export default ${backendObject("a")}`;

  test.each([
    ["backends", false],
    ["targets", false],
    ["build hello.0", false],
    ["build --backend b hello.0", false],
    ["build --backend alias hello.0", true],
    ["build --emit a-text hello.0", true],
    ["backend-info a", true],
    ["doctor", true],
  ])("zero %s loads it: %s", (line, loads) => {
    const cwd = workspace({ ...backendPackage("a", { code, entry: { aliases: ["alias"] } }), ...backendPackage("b") });
    expect(zero(line.split(" "), { cwd, env: PLUGINS }).status).toBe(0);
    expect(existsSync(join(cwd, "loaded"))).toBe(loads);
  });

  const emit = "emit() { return JSON.stringify(this.options); }";
  test.each([
    ["a factory", `export default (options) => (${backendObject("a", `options, ${emit}`)})`],
    ["an async factory", `export default async (options) => (${backendObject("a", `options, ${emit}`)})`],
    [
      "a class",
      `export default class { apiVersion = 1; id = "a"; formats = [{ name: "a-text" }];
        constructor(options) { this.options = options; } ${emit} }`,
    ],
  ])("%s gets its own table of zero.toml", (_, module) => {
    const cwd = workspace({
      ...backendPackage("a", { code: module }),
      "app/zero.toml": `${MANIFEST}[backends.a]\nlevel = 3\n[backends.b]\nlevel = 4\n`,
      "app/src/main.0": PROGRAMS["hello.0"],
    });
    expect(emitted(cwd, ["--backend", "a", "app"])).toBe('{"level":3}');
  });

  test("an alias resolves to the id, which is all that reports and identities show", () => {
    const cwd = workspace(
      backendPackage("a", { members: "emit: (_, c) => c.identity()", entry: { aliases: ["nickname"] } }),
    );
    const { stdout } = zero(["check", "--json", "--backend", "nickname", "hello.0"], { cwd, env: PLUGINS });
    expect(JSON.parse(stdout).targetReadiness.backend).toBe("a");
    expect(stdout).not.toContain("nickname");
    expect(emitted(cwd, ["--backend", "nickname", "hello.0"])).toBe(emitted(cwd, ["--backend", "a", "hello.0"]));
  });
});

describe("a package that is refused", () => {
  const BROKEN = [
    ["old", { entry: { apiVersion: 2 } }, "version 2"],
    ["liar", { members: "apiVersion: 7" }, "version 7"],
    ["renamed", { members: 'id: "other"' }, "its id is 'other'"],
    ["number", { code: "export default 42" }, "not a backend"],
    ["mute", { members: "emit: null" }, "'emit'"],
    ["throws", { code: 'throw new Error("boom")' }, "boom"],
    ["syntax", { code: "export default {" }, "threw while loading"],
    ["factory", { code: 'export default () => { throw "bad option" }' }, "bad option"],
    ["stuck", { code: "await new Promise(() => {})" }, "never settle"],
    ["waits", { code: "export default () => new Promise(() => {})" }, "never settle"],
    ["escapes", { members: 'formats: [{ name: "up", suffix: "/../x" }]' }, "invalid 'suffix'"],
    ["lost", { entry: { entry: "./gone.js" } }, "does not exist"],
    ["garbled", { entry: { formats: "text" } }, "manifest is invalid"],
  ] as const;
  const files = Object.assign({}, backendPackage("good"), ...BROKEN.map(([id, how]) => backendPackage(id, how)));

  test.each(BROKEN)("%s is BLD004 at backend-selection, with the reason", (id, _, reason) => {
    expect(refusal(workspace(files), ["--backend", id, "hello.0"])).toMatchObject({
      code: "BLD004",
      message: expect.stringContaining(reason),
      backendBlocker: { backend: id, stage: "backend-selection" },
    });
  });

  test("is reported, and stops no other", () => {
    const cwd = workspace({ ...files, "plugins/cut/package.json": '{"name": ' });
    expect(emitted(cwd, ["--backend", "good", "hello.0"])).toBe("good");
    expect(listing(cwd).problems.map(({ packages }) => packages)).toEqual([["cut"], ["zero-garbled"], ["zero-old"]]);
    const { status, checks } = zeroJson(["doctor"], { cwd, env: PLUGINS });
    expect(status).toBe("warning");
    expect(checks).toContainEqual({
      name: "backend-throws",
      status: "warning",
      message: expect.stringContaining("boom"),
    });
    expect(checks).toContainEqual(expect.objectContaining({ name: "backend-good", status: "ok" }));
  });
});

describe("claims", () => {
  test.each([
    ["name", { id: "a" }, ["--backend", "a"]],
    ["alias", { aliases: ["a"] }, ["--backend", "a"]],
    ["format", { formats: ["a-text"] }, ["--emit", "a-text"]],
  ])("a %s that two packages claim is a problem, and asking for it names both", (_, entry, flags) => {
    const cwd = workspace({ ...backendPackage("b", { entry }), ...backendPackage("a") });
    expect(listing(cwd).problems).toMatchObject([{ packages: ["zero-a", "zero-b"] }]);
    const message = expect.stringContaining("'zero-a' and 'zero-b'");
    expect(refusal(cwd, [...flags, "hello.0"])).toMatchObject({ code: "BLD002", message });
  });

  test("one on a built-in name is a problem, and the built-in still works", () => {
    const cwd = workspace({ ...backendPackage("llvm"), ...backendPackage("a", { entry: { aliases: ["direct"] } }) });
    expect(listing(cwd).problems).toMatchObject([{ packages: ["zero-a"] }, { packages: ["zero-llvm"] }]);
    expect(emitted(cwd, ["--backend", "llvm", "--emit", "llvm-ir", "hello.0"])).toMatch(/^; zero llvm-ir/);
    expect(emitted(cwd, ["--backend", "direct", "hello.0"])).toMatch(/^.ELF/);
  });

  test("an unknown name lists those that there are", () => {
    const diagnostic = refusal(workspace(backendPackage("mine")), ["--backend", "yours", "hello.0"]);
    expect(diagnostic).toMatchObject({ code: "BLD002", expected: expect.stringMatching(/direct.*llvm.*mine/) });
  });
});

describe("choice", () => {
  const project = (backend: string) =>
    workspace({
      ...Object.assign({}, ...["flag", "env", "toml"].map((id) => backendPackage(id))),
      ...backendPackage("shy", { members: "lifecycle: { explicitOnly: true }" }),
      "app/zero.toml": `${MANIFEST}[build]\nbackend = "${backend}"\n`,
      "app/src/main.0": PROGRAMS["hello.0"],
    });

  test("is by --backend, then ZERO_BACKEND, then zero.toml, then the format's owner", () => {
    const cwd = project("toml");
    expect(emitted(cwd, ["--backend", "flag", "app"], { ZERO_BACKEND: "env" })).toBe("flag");
    expect(emitted(cwd, ["app"], { ZERO_BACKEND: "env" })).toBe("env");
    expect(emitted(cwd, ["app"], { ZERO_BACKEND: "" })).toBe("toml");
    expect(emitted(cwd, ["--emit", "flag-text", "hello.0"])).toBe("flag");
  });

  test("a format never overrides a backend that was asked for", () => {
    const { backendBlocker } = refusal(project("toml"), ["--emit", "flag-text", "app"]);
    expect(backendBlocker).toMatchObject({ backend: "toml", stage: "buildability", unsupportedFeature: "flag-text" });
  });

  test("only --backend can choose an explicit-only backend", () => {
    const cwd = project("llvm");
    const explicitOnly = { code: "BLD002", message: expect.stringContaining("explicit-only") };
    expect(refusal(cwd, ["app"])).toMatchObject(explicitOnly);
    expect(refusal(cwd, ["hello.0"], { ZERO_BACKEND: "shy" })).toMatchObject(explicitOnly);
    expect(refusal(cwd, ["--emit", "shy-text", "hello.0"])).toMatchObject(explicitOnly);
    expect(emitted(cwd, ["--backend", "shy", "app"])).toBe("shy");
  });
});

test("a package finds itself from its own folder", () => {
  const cwd = join(workspace(backendPackage("a")), "plugins/zero-a");
  expect(zeroJson(["backends"], { cwd }).backends.at(-1)).toMatchObject({ id: "a" });
});

test("the list tells whether each built-in backend has its tool", () => {
  const { backends } = zeroJson(["backends"], { cwd: workspace(), env: { ZERO_LLVM_CLANG: "no-such-clang" } });
  expect(backends.filter(({ available }) => !available).map(({ id }) => id)).toEqual(["llvm"]);
});

test.each([
  [{ entry: { aliases: ["old"] } }, "aliases [old], but its module has []"],
  [{ entry: { formats: ["other"] } }, "formats [other], but its module has [a-text]"],
  [{ entry: { targets: [BARE_TARGET] } }, "targets [bare], but its module has []"],
  [
    { entry: { targets: [BARE_TARGET] }, members: `targets: [${JSON.stringify({ ...BARE_TARGET, arch: "m68k" })}]` },
    "the target 'bare'",
  ],
])("doctor sees a manifest that differs from its module: %#", (options, message) => {
  const { checks } = zeroJson(["doctor"], { cwd: workspace(backendPackage("a", options)), env: PLUGINS });
  expect(checks).toContainEqual({ name: "backend-a", status: "warning", message: expect.stringContaining(message) });
});
