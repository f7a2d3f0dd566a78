// The package's entries for browsers, bundled as a user's would be, and run where there is nothing of Node's.
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { runInNewContext } from "node:vm";
import { buildSync } from "esbuild";
import { expect, test } from "vitest";
import wasm from "../../backends/wasm/src/index.ts";
import * as backendApi from "../../src/backend/index.ts";
import { TARGETS } from "../../src/driver/targets.ts";
import * as node from "../../src/index.ts";
import { folderWith, HELLO, ROOT } from "../support/cli.ts";

const ENTRY = `
import * as library from "zero-compiler";
import * as backend from "zero-compiler/backend";
import wasm from "zero-backend-wasm";
const registry = new backend.BackendRegistry().register(wasm);
globalThis.names = [library, backend].map(Object.keys);
globalThis.call = (name, json) => library[name]({ ...JSON.parse(json), registry });
`;

let page: ReturnType<typeof load> | undefined;
function load() {
  const cwd = folderWith({ "page.js": ENTRY });
  mkdirSync(join(cwd, "node_modules"));
  symlinkSync(ROOT, join(cwd, "node_modules/zero-compiler"), "junction");
  symlinkSync(join(ROOT, "backends/wasm"), join(cwd, "node_modules/zero-backend-wasm"), "junction");
  const options = { absWorkingDir: cwd, entryPoints: ["page.js"], bundle: true, platform: "browser", write: false };
  const { outputFiles, warnings } = buildSync(options);
  expect(warnings).toEqual([]);
  const globals = { TextDecoder, TextEncoder, Uint8Array, performance, structuredClone };
  runInNewContext(outputFiles[0].text, globals);
  return globals;
}

function inBrowser(name: string, options: object) {
  page ??= load();
  return page.call(name, JSON.stringify(options)).then(structuredClone);
}

function comparable({ bytes, extraFiles = {}, ...rest }) {
  const hex = (each: Uint8Array) => Buffer.from(each).toString("hex");
  return { ...rest, bytes: bytes && hex(bytes), extraFiles: Object.values(extraFiles).map(hex) };
}

async function expectSame(name: "check" | "build", options: object) {
  const registry = new backendApi.BackendRegistry().register(wasm);
  const result = await inBrowser(name, options);
  expect(comparable(result)).toEqual(comparable(await { ...node }[name]({ ...options, registry, env: {} })));
  return result;
}

const LINUX = "linux-musl-x64";
const WC = { "é/wc.0": readFileSync(join(ROOT, "examples/wc.0"), "utf8") };
const EXPORTS = { "a.0": "export c fn twice(n: i32) -> i32 {\n    return n * 2\n}\n" };
const CALLS_C = {
  "zero.toml":
    '[package]\nname = "p"\nversion = "1.0.0"\n[targets.cli]\nkind = "exe"\nmain = "src/main.0"\n[c.libs.m]\nheaders = ["inc/m.h"]\nlink = ["m"]\n',
  "inc/m.h": "int abs(int);\n",
  "src/main.0": 'extern c "inc/m.h" as m\nuse parts.one\npub fn main() -> i32 {\n    return m.abs(one())\n}\n',
  "src/parts/one.0": "pub fn one() -> i32 {\n    return 1\n}\n",
};

test("they have the names of Node's entries", () => {
  page ??= load();
  expect([...page.names].map((names) => [...names].sort())).toEqual(
    [node, backendApi].map((entry) => Object.keys(entry).sort()),
  );
});

test.each([
  ...TARGETS.map(({ name }) => [`an object for ${name}`, { files: EXPORTS, target: name, emit: "obj" }]),
  ["an executable with places", { files: WC, target: "darwin-arm64", profile: "dev" }],
  ["one for a newer processor", { files: WC, target: "win32-x64.exe", profile: "fast", cpu: "x86-64-v3" }],
  ["LLVM IR", { files: WC, target: LINUX, backend: "llvm", emit: "llvm-ir" }],
  ["WebAssembly", { files: WC, backend: "wasm" }],
  ["a package with a C header", { files: CALLS_C, target: LINUX, backend: "llvm", emit: "llvm-ir" }],
])("they build the bytes of %s", async (_, options) => {
  expect(await expectSame("build", options)).toMatchObject({ ok: true });
});

test.each([
  ["TAR001", { target: "mars" }],
  ["BLD002", { target: LINUX, backend: "gcc" }],
  ["BLD002", { target: LINUX, input: "missing.0" }],
  ["BLD003", { target: LINUX, emit: "c" }],
  ["BLD004", { target: LINUX, emit: "llvm-ir" }],
  ["BLD004", { target: LINUX, backend: "llvm" }],
  ["BLD004", { target: LINUX, backend: "zero-macho64" }],
  ["BLD004", { target: LINUX, backend: "wasm" }],
  ["BLD004", { target: LINUX, files: CALLS_C }],
  ["NAM003", { target: LINUX, files: { "a.0": '\ufeffpub fn main() -> i32 {\r\n    return f("é")\r\n}\r\n' } }],
])("they give the same %s for %j", async (code, options) => {
  const request = { files: { "a.0": HELLO }, ...options };
  expect(await expectSame("build", request)).toMatchObject({ ok: false, diagnostics: [{ code }] });
  await expectSame("check", request);
});

test("a browser is no target, and has no disk and no processor to ask", async () => {
  const files = { "a.0": HELLO };
  expect(await inBrowser("check", { files })).toMatchObject({ ok: true, readiness: { buildable: false } });
  const blocked = { code: "BLD004", backendBlocker: { stage: "target-selection" } };
  for (const options of [{ files }, { files, backend: "llvm", emit: "llvm-ir" }]) {
    expect(await inBrowser("build", options)).toMatchObject({ ok: false, diagnostics: [blocked] });
  }
  expect(await inBrowser("build", { input: "a.0", target: LINUX })).toMatchObject({
    diagnostics: [{ code: "BLD002" }],
  });
  expect(await inBrowser("build", { files, target: LINUX, cpu: "native" })).toMatchObject({ ok: false });
});

test("Node's entry gives a Buffer", async () => {
  expect((await node.build({ files: { "a.0": HELLO } })).bytes).toBeInstanceOf(Buffer);
});
