import { describe, expect, test } from "vitest";
import { memoryFileSystem } from "../../src/project/file-system.ts";
import { loadProject, readBuildSettings } from "../../src/project/load.ts";
import { patchedStore, sample } from "../graph/support.ts";
import { bytes, load } from "./support.ts";

const MAIN = "pub fn main() -> Void {\n}\n";

function manifest(name: string, rest = "", version = "1.0.0"): string {
  return `[package]\nname = "${name}"\nversion = "${version}"\n[targets.cli]\nmain = "src/main.0"\n${rest}`;
}

const APP = { "zero.toml": manifest("app"), "src/main.0": MAIN };

describe("inputs", () => {
  test.each([".", "zero.toml", "src/main.0"])("%s names the package", (input) => {
    expect(load(APP, input).project).toMatchObject({ stem: "main", package: { manifestPath: "zero.toml" }, notes: [] });
  });

  test("a file that its package does not use gets a note", () => {
    expect(load({ ...APP, "src/other.0": "" }, "src/other.0").project.notes).toEqual([
      expect.stringContaining("other.0"),
    ]);
  });

  test("a graph is known by its header, whatever its name", () => {
    expect(load({ "a.0": bytes(sample("tank.binary.graph")) }, "a.0").project.graphFacts().moduleIdentity).toBe(
      "module:tank",
    );
  });

  test.each([
    ["gone.0", "no file or folder"],
    ["notes.txt", "neither Zero source nor a graph"],
    ["empty.graph", "graph's header"],
    ["folder", "has no zero.toml"],
  ])("%s is refused", (input, fault) => {
    const { errors } = load({ "notes.txt": "", "empty.graph": "", "folder/a.0": "" }, input);
    expect(errors).toMatchObject([{ code: "BLD002", path: input, message: expect.stringContaining(fault) }]);
  });

  test("an unreadable file gets plain words", () => {
    const readFile = () => {
      throw Object.assign(new Error("EACCES"), { code: "EACCES" });
    };
    const { diagnostics } = loadProject(
      "a.0",
      { ...memoryFileSystem({ "a.0": "" }), readFile },
      { target: "linux-x64" },
    );
    expect(diagnostics).toMatchObject([{ code: "BLD002", message: "cannot read 'a.0': permission denied" }]);
  });
});

describe("manifests", () => {
  const json = JSON.stringify({ package: { name: "other" }, targets: { cli: { main: "src/main.0" } }, unknown: 1 });
  const identity = (files) => load({ "src/main.0": MAIN, ...files }).project.graphFacts().moduleIdentity;

  test("JSON works, and TOML wins", () => {
    expect(identity({ "zero.json": json })).toBe("package:other");
    expect(identity({ "zero.json": json, "zero.toml": manifest("app") })).toBe("package:app@1.0.0");
  });

  test("a byte order mark, CRLF and any letters are fine", () => {
    expect(identity({ "zero.toml": `\ufeff${manifest("café").replaceAll("\n", "\r\n")}` })).toBe("package:café@1.0.0");
    expect(identity({ "zero.json": `\ufeff${json}` })).toBe("package:other");
  });

  test.each([
    ["[package", "not valid TOML"],
    ['[package]\nname = "a"', "no entry file"],
    ['[targets.cli]\nmain = "src/main.0"', "no name"],
    [manifest("a").replace("src/main", "gone"), "does not exist"],
    [manifest("a", 'kind = "lib"'), "kind 'lib'"],
    [manifest("a").replace('"1.0.0"', "1.0"), "'package.version' in the manifest must be a string"],
    [Buffer.from(`\ufeff${manifest("a")}`, "utf16le"), "UTF-16"],
  ])("bad manifest %# is refused", (text, fault) => {
    const { errors } = load({ ...APP, "zero.toml": text });
    expect(errors).toMatchObject([
      { code: "BLD002", path: "zero.toml", line: 1, message: expect.stringContaining(fault) },
    ]);
  });

  test("a manifest may choose a backend and its options", () => {
    const fileSystem = memoryFileSystem({
      "zero.toml": manifest("a", '[build]\nbackend = "dot"\n[backends.dot]\nwide = true'),
    });
    expect(readBuildSettings(".", fileSystem)).toMatchObject({
      backend: "dot",
      backendOptions: { dot: { wide: true } },
    });
  });
});

describe("modules", () => {
  test("each is loaded once, from the root, before its users", () => {
    const files = {
      "src/main.0": "use a.b\nuse c\nuse std.mem",
      "src/a/b/mod.0": "use c",
      "src/c.0": "",
      "src/d.0": "?",
    };
    expect(load({ ...APP, ...files }).paths).toEqual(["src/c.0", "src/a/b/mod.0", "src/main.0"]);
  });

  test("a lone file's root is its folder, whatever its letters", () => {
    expect(load({ "mein Ördner/a.0": "use b", "mein Ördner/b.0": "" }, "mein Ördner/a.0").paths).toHaveLength(2);
  });

  test("a missing module, a cycle and a syntax error are all reported", () => {
    expect(load({ "a.0": "use gone\nuse b", "b.0": "\nuse a\nfn" }, "a.0").errors).toMatchObject([
      { code: "IMP001", path: "a.0", line: 1 },
      { code: "PAR100", path: "b.0", line: 3 },
      { code: "IMP002", path: "b.0", line: 2, message: expect.stringContaining("a -> b -> a") },
    ]);
  });

  test("a chain of 10,000 needs no recursion", () => {
    const chain = Array.from({ length: 10_000 }, (_, index) => [`m${index}.0`, index > 0 ? `use m${index - 1}` : ""]);
    expect(load(Object.fromEntries(chain), "m9999.0").paths).toHaveLength(10_000);
  });
});

describe("dependencies", () => {
  const needs = (entries: string): string => `[dependencies]\n${entries}`;
  const A = 'a = { path = "a" }';

  test.each([
    [
      [],
      `${A}\nremote = "2.0"\nb = { path = "b", version = "1.0.0", targets = ["linux-x64"] }`,
      'b = { path = "../b" }',
    ],
    [["PKG001"], A, 'b = { path = "b" }'],
    [["PKG002"], A, 'app = { path = ".." }'],
    [["PKG003"], 'a = { path = "a", version = "2.0.0" }', ""],
    [["PKG003"], `${A}\nb = { path = "b" }`, 'b = { path = "../b2" }'],
    [["PKG004"], 'a = { path = "a", targets = ["darwin-x64"] }', ""],
  ])("%j for %j", (codes, ofApp, ofA) => {
    const { errors } = load({
      ...APP,
      "zero.toml": manifest("app", needs(ofApp)),
      "a/zero.toml": manifest("a", needs(ofA)),
      "b/zero.toml": manifest("b"),
      "b2/zero.toml": manifest("b", "", "2.0.0"),
    });
    expect(errors.map(({ code }) => code)).toEqual(codes);
  });
});

describe("zero.graph against the sources", () => {
  const names = ["zero.toml", "zero.graph", "src/main.0", "src/years.0"];
  const calendar = Object.fromEntries(names.map((name) => [name, bytes(sample(`calendar/${name}`))]));
  const { "src/years.0": _, ...incomplete } = calendar;
  const edited = { "src/main.0": `${sample("calendar/src/main.0")}// edited\n` };
  const patched = { "zero.graph": bytes(patchedStore()) };

  test.each([
    ["clean", "./zero.graph", 0, calendar],
    ["missing", "./zero.graph", 1, { ...incomplete, ...edited }],
    ["missing", "./zero.graph", 0, incomplete],
    ["conflict", "./zero.graph", 1, { ...calendar, ...patched }],
    ["stale", "src/main.0", 1, { ...calendar, ...edited }],
  ])("when %s, %s is compiled with %i notes", (state, compiled, notes, files) => {
    const { project, paths } = load(files);
    expect(project.graphFacts()).toMatchObject({ sourceProjectionState: state, artifact: compiled });
    expect(project.notes).toHaveLength(notes);
    expect(paths).toEqual(["src/years.0", "src/main.0"]);
  });

  test("sources and their store have one hash", () => {
    const { "zero.graph": _, ...sources } = calendar;
    expect(load(sources).project.graphFacts().graphHash).toBe(load(calendar).project.graphFacts().graphHash);
  });

  test.each([
    ["RGP003", { "zero.graph": calendar["zero.graph"].subarray(0, 500) }, {}],
    ["RGP006", { ...patched, ...edited }, {}],
    ["RGP007", { "zero.toml": manifest("other") }, {}],
    ["RGP008", edited, { failOnStale: true }],
  ])("%s", (code, changes, options) => {
    expect(load({ ...calendar, ...changes }, ".", options).errors).toMatchObject([{ code }]);
  });
});
