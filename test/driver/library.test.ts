import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import {
  API_VERSION,
  BackendRegistry,
  ClockKind,
  FileKind,
  Op,
  OpenMode,
  RuntimeCall,
  RuntimeError,
  TrapCode,
  Ty,
  UnknownBackendError,
} from "../../src/backend/index.ts";
import { BUILTINS } from "../../src/driver/builtins.ts";
import { build, builtinRegistry, check } from "../../src/index.ts";
import { execute, folderWith, HELLO, ROOT } from "../support/cli.ts";
import { MANIFEST, PROGRAMS } from "./programs.ts";

/** Runs a module that imports the built package by its name. */
function script(source: string) {
  return execute(process.execPath, ["--input-type=module", "--eval", source], { cwd: ROOT });
}

test("the exported names are the ones that we keep for good", async () => {
  const { stdout } = script(`
    const names = {};
    for (const entry of ["zero-compiler", "zero-compiler/backend", "zero-compiler/backend/testing"]) names[entry] = Object.keys(await import(entry));
    console.log(JSON.stringify(names, null, 2));`);
  await expect(stdout).toMatchFileSnapshot(join(ROOT, "golden/json/exports.json"));
});

// A package that bundles the helpers has these numbers built in.
test("the numbers of MIR's enumerations stay as they are", async () => {
  const names = (members: object) => Object.values(members).filter((name) => typeof name === "string");
  const numbered = (members: object) => Object.fromEntries(names(members).map((name) => [name, members[name]]));
  const enumerations = Object.entries({ Op, Ty, TrapCode, RuntimeCall, RuntimeError, OpenMode, FileKind, ClockKind });
  const lines = enumerations.map(([name, members]) => [name, numbered(members)]);
  await expect(`${JSON.stringify(Object.fromEntries(lines), null, 2)}\n`).toMatchFileSnapshot(
    join(ROOT, `golden/json/backend-api-${API_VERSION}.json`),
  );
});

test("the results have just the fields that the manual lists", async () => {
  const fields = async (result: Promise<object>) => Object.keys(await result).sort();
  const [good, bad] = [{ files: { "a.0": HELLO } }, { files: { "a.0": "fn" } }];
  expect(await fields(build(good))).toEqual(["bytes", "diagnostics", "extraFiles", "notes", "ok", "warnings"]);
  expect(await fields(build(bad))).toEqual(["diagnostics", "notes", "ok", "warnings"]);
  for (const options of [good, bad, { target: "mars" }]) {
    expect(await fields(check(options))).toEqual(["diagnostics", "notes", "ok", "readiness", "warnings"]);
  }
});

test("many builds at once print nothing, and leave no listener on the process", () => {
  const ran = script(`
    import { build } from "zero-compiler";
    import { BackendRegistry } from "zero-compiler/backend";
    const emit = () => new Promise((done) => setTimeout(done, 50, "x"));
    const registry = new BackendRegistry().register({ id: "slow", formats: [{ name: "x" }], emit });
    const listeners = () => process.eventNames().map((name) => String(name) + process.listenerCount(name)).join();
    const before = listeners();
    const files = { "a.0": ${JSON.stringify(HELLO)} };
    const results = await Promise.all(Array.from({ length: 12 }, () => build({ files, registry, backend: "slow" })));
    console.log(results.every(({ ok }) => ok), listeners() === before);`);
  expect(ran).toMatchObject({ status: 0, stdout: "true true\n", stderr: "" });
});

test("the built package compiles a package that uses std from memory, and prints nothing of its own", () => {
  const main = 'pub fn main(world: World) -> Void raises {\n    check world.out.write(std.str.trimAscii(" hi "))\n}\n';
  const files = JSON.stringify({ "zero.toml": MANIFEST, "src/main.0": main });
  const ran = script(`
    import { build } from "zero-compiler";
    const good = await build({ files: ${files}, target: "linux-musl-x64" });
    const bad = await build({ files: { "a.0": "fn" } });
    console.log(good.ok, Buffer.from(good.bytes).toString("latin1", 1, 4), bad.diagnostics[0].code);`);
  expect(ran).toMatchObject({ status: 0, stdout: "true ELF PAR100\n", stderr: "" });
});

test("build gives the same bytes each time, and writes nothing", async () => {
  const folder = folderWith({ "hello.0": HELLO });
  const result = await build({ input: join(folder, "hello.0") });
  expect(result).toMatchObject({ ok: true, diagnostics: [], notes: [], extraFiles: {} });
  expect(await build({ files: { "hello.0": Buffer.from(HELLO) } })).toEqual(result);
  expect(readdirSync(folder)).toEqual(["hello.0"]);
});

test("mistakes are data", async () => {
  expect(await check({ files: PROGRAMS, input: "wrong.0" })).toMatchObject({
    ok: false,
    diagnostics: [{ code: "NAM003", path: "wrong.0", line: 2, column: 12 }],
    readiness: { languageOk: false },
  });
  expect(await check({ files: PROGRAMS, target: "mars" })).toMatchObject({
    diagnostics: [{ code: "TAR001" }],
    readiness: null,
  });
  expect(await build({ files: {}, input: "package.json" })).toMatchObject({
    ok: false,
    diagnostics: [{ code: "BLD002" }],
  });
});

test.each([
  [null, "the options"],
  ["hello.0", "the options"],
  [{ target: 5 }, "'target'"],
  [{ input: 7 }, "'input'"],
  [{ files: { "a.0": null } }, "'files'"],
  [{ files: new Map() }, "'files'"],
  [{ registry: {} }, "'registry'"],
])("the options %o are a diagnostic", async (options, what) => {
  const diagnostics = [{ code: "BLD002", message: expect.stringContaining(`${what} must be`) }];
  for (const call of [build, check]) expect(await call(options)).toMatchObject({ ok: false, diagnostics });
});

test.each(["exe", "obj"])("the bytes of an %s fill their buffer", async (emit) => {
  const { bytes } = await build({ files: { "hello.0": HELLO }, emit });
  expect(bytes.buffer.byteLength).toBe(bytes.length);
});

test("an unknown backend's error carries what was requested and what is available", async () => {
  const { diagnostics } = await build({ files: { "hello.0": HELLO }, backend: "gcc" });
  expect(diagnostics).toMatchObject([
    { code: "BLD002", requested: "gcc", available: expect.arrayContaining(["direct"]) },
  ]);
});

test.each(BUILTINS)("what the driver knows of $id without loading it is true", async ({ id, formats, load }) => {
  const backend = await load();
  expect([backend.id, backend.formats.map(({ name }) => name)]).toEqual([id, formats]);
});

describe("a registry", () => {
  const text = { id: "text", aliases: ["t"], formats: [{ name: "txt" }], emit: () => "from text" };
  const toolchain = () => ({ name: "frob", available: false, detail: "" });
  const registry = new BackendRegistry()
    .register(text)
    .register({ ...text, id: "frob", aliases: [], formats: [{ name: "f" }], toolchain });

  test("has all names, and those whose toolchain is here", () => {
    expect(registry.get("t").id).toBe("text");
    expect(registry.names()).toEqual(["frob", "text"]);
    expect(registry.availableNames()).toEqual(["text"]);
  });

  test("refuses an unknown name, a taken one and another API version", () => {
    expect(() => registry.get("x")).toThrow(new UnknownBackendError("x", ["frob", "text"]));
    expect(() => registry.register({ ...text, id: "t" })).toThrow("belongs to the backend 'text'");
    expect(() => registry.register({ ...text, id: "new", apiVersion: 2 })).toThrow("version 2");
  });

  test("offers its backends to a build", async () => {
    expect(await build({ files: { "hello.0": HELLO }, registry, emit: "txt" })).toMatchObject({
      bytes: Buffer.from("from text"),
    });
  });
});

test("a registry holds the built-in backends, and takes more", async () => {
  const registry = await builtinRegistry();
  expect(registry.names()).toEqual(expect.arrayContaining(["llvm", "zero-elf64", "zero-macho64"]));
  expect(registry.availableNames({})).toEqual(registry.names().filter((name) => name !== "llvm"));
  expect(() => registry.register({ id: "llvm", formats: [{ name: "x" }], emit: () => "" })).toThrow("belongs");
  const { diagnostics } = await build({ files: { "a.0": HELLO }, registry, backend: "none", env: {} });
  expect(diagnostics[0].help).not.toContain("problems");
  expect((await build({ files: { "a.0": HELLO }, registry, env: {} })).ok).toBe(true);
});
