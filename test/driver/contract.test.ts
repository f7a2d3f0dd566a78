// The Backend Contract, section by section. decision-table.test.ts has each blocker through the CLI.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { type BackendDefinition, BackendRegistry, type Module } from "../../src/backend/index.ts";
import { build, check, type Options } from "../../src/index.ts";
import { verifyModule } from "../../src/mir/verify.ts";
import { CASES } from "../support/cases.ts";
import { ROOT, zero } from "../support/cli.ts";
import { conforming, zeroJson } from "../support/reports.ts";
import { BARE_TARGET, BROKEN_CLANG, backendPackage, NO_CLANG, PLUGINS, PROGRAMS, workspace } from "./programs.ts";

const program = (input: keyof typeof PROGRAMS, options: Options = {}): Options => {
  return { input, files: PROGRAMS, env: NO_CLANG, ...options };
};
const hello = (options?: Options): Options => program("hello.0", options);
const LLVM_IR = { backend: "llvm", emit: "llvm-ir" };

function probe(members: Partial<BackendDefinition>): Options {
  const registry = new BackendRegistry().register({
    id: "probe",
    formats: [{ name: "txt" }],
    emit: () => "",
    ...members,
  });
  return { backend: "probe", registry };
}

async function bytesOf(options: Options): Promise<Buffer> {
  const result = await build(options);
  expect(result.diagnostics).toEqual([]);
  return Buffer.from(result.ok ? result.bytes : []);
}

async function blockerOf(options: Options) {
  const { ok, diagnostics } = await build(options);
  expect([ok, diagnostics.length]).toEqual([false, 1]);
  return { code: diagnostics[0].code, ...diagnostics[0].backendBlocker };
}

describe("above MIR", () => {
  test("no code names a backend", () => {
    for (const folder of ["syntax", "graph", "check", "lower", "opt"]) {
      for (const file of readdirSync(join(ROOT, "src", folder), { recursive: true, encoding: "utf8" })) {
        if (!file.endsWith(".ts")) continue;
        expect(readFileSync(join(ROOT, "src", folder, file), "utf8"), file).not.toMatch(
          /"(llvm|zero-elf64|wasm)"|\/backend\//,
        );
      }
    }
  });

  test("diagnostics and the program's graph are the same for every backend", async () => {
    const errors = async (options: Options) => (await check(program("wrong.0", options))).diagnostics;
    expect(await errors({})).toHaveLength(1);
    expect(await errors(LLVM_IR)).toEqual(await errors({}));
    const cwd = workspace();
    const graph = (...flags: string[]) => zeroJson(["check", "hello.0", ...flags], { cwd }).graph;
    expect(graph("--backend", "llvm")).toEqual(graph());
  });
});

describe("selection", () => {
  test("target, family, emitter and artifact kind are chosen apart", async () => {
    const { readiness } = await check(hello({ target: "linux-musl-x64", backend: "zero-elf64", emit: "obj" }));
    expect(readiness).toMatchObject({ target: "linux-musl-x64", backend: "zero-elf64", emit: "obj", buildable: true });
  });

  test("no backend, an empty one and 'direct' all mean the direct family", async () => {
    const bytes = await bytesOf(hello());
    expect(bytes.subarray(0, 4).toString()).toBe("\x7fELF");
    expect(await bytesOf(hello({ backend: "" }))).toEqual(bytes);
    expect(await bytesOf(hello({ backend: "direct" }))).toEqual(bytes);
  });

  test("'direct' leaves the emitter to the target, and an emitter's name is exact", async () => {
    const [chosen, named] = ["direct", "zero-elf-aarch64"].map((backend) => hello({ backend, target: "linux-arm64" }));
    expect(await bytesOf(chosen)).toEqual(await bytesOf(named));
    expect(await blockerOf(hello({ backend: "zero-coff-x64" }))).toMatchObject({ backend: "zero-coff-x64" });
  });

  test("llvm is experimental, explicit-only and not release eligible, unlike direct", async () => {
    const lifecycle = {
      stability: "experimental",
      defaultEligible: false,
      releaseEligible: false,
      fallbackEligible: false,
    };
    const { readiness } = await check(hello(LLVM_IR));
    expect(readiness?.backendLifecycle).toMatchObject({ ...lifecycle, supportedReleaseFamily: "direct" });
    expect(await blockerOf(hello({ env: { ZERO_BACKEND: "llvm" } }))).toEqual({ code: "BLD002" });
    expect(zeroJson(["backend-info", "direct"]).lifecycle).toMatchObject({
      stability: "stable",
      releaseEligible: true,
    });
  });

  test("LLVM text needs no clang, and does not depend on the input's path", async () => {
    const text = await bytesOf(hello(LLVM_IR));
    expect(text.toString()).toMatch(/^; zero llvm-ir v1\n/);
    expect(await bytesOf({ ...LLVM_IR, files: { "/some/where/hello.0": PROGRAMS["hello.0"] } })).toEqual(text);
  });

  test("an LLVM executable needs the host target and a clang", async () => {
    const stageOf = async (options: Options) => (await check(hello({ backend: "llvm", ...options }))).readiness?.stage;
    const env = { ZERO_LLVM_CLANG: process.execPath };
    expect(await stageOf({ env })).toBe("ready");
    expect(await stageOf({ env, target: "linux-arm64" })).toBe("target-selection");
    expect(await stageOf({})).toBe("toolchain");
    expect(await stageOf({ env: { ZERO_LLVM_CLANG: join(ROOT, "package.json") } })).toBe("toolchain");
  });

  test.each(["int_casts", "recursion", "while_and_branches", "nested_arrays", "slices", "strings_and_chars"])(
    "llvm lowers scalars, calls, loops, arrays, views, strings and std.mem: %s",
    async (name) => {
      expect((await bytesOf({ ...LLVM_IR, input: join(CASES, "run", `${name}.0`) })).toString()).toContain("define ");
    },
  );

  test("LLVM text reports the runtime only if it calls it, and neither compiles nor links it", () => {
    const options = { cwd: workspace(), env: BROKEN_CLANG };
    const report = (input: string) => zeroJson(["build", "--backend", "llvm", "--emit", "llvm-ir", input], options);
    expect(report("hello.0").objectBackend).toMatchObject({
      linking: { targetLibraries: "zero-runtime" },
      linkerPlan: { staticLibraries: ["zero_runtime.o"] },
    });
    expect(report("library.0").objectBackend).toMatchObject({
      linking: { targetLibraries: "none" },
      linkerPlan: { staticLibraries: [] },
    });
    expect(readdirSync(join(options.cwd, ".zero/out"))).toEqual(["hello.ll", "library.ll"]);
  });

  test("zero size --backend llvm reports with no clang and writes nothing", () => {
    const cwd = workspace();
    const report = zeroJson(["size", "--backend", "llvm", "hello.0"], { cwd, env: NO_CLANG });
    expect(report.backendProfile).toMatchObject({
      targetTriple: "x86_64-unknown-linux-gnu",
      optimizationLevel: "-Oz",
      retained: { runtimeHelperCount: 1, worldRuntimeShim: true },
      readiness: { nativeExecutable: false, toolchainStatus: "tool-missing", mir: { ok: true } },
    });
    expect(report.backendComparison.rows).toMatchObject([
      { id: "direct-debug", artifactBytes: expect.any(Number) },
      { id: "direct-small", artifactBytes: expect.any(Number) },
      { id: "llvm-no-opt", artifactBytes: null, status: "tool-missing" },
      { id: "llvm-optimized", artifactBytes: null, available: false },
    ]);
    expect(existsSync(join(cwd, ".zero"))).toBe(false);
  });

  test("an unknown name is a command error, and a known one that is unavailable is a blocker", async () => {
    expect(await check(hello({ backend: "gcc" }))).toMatchObject({ ok: false, diagnostics: [{ code: "BLD002" }] });
    const unavailable = await check(hello({ backend: "llvm" }));
    expect(unavailable).toMatchObject({ ok: true, readiness: { buildable: false, diagnostics: [{ code: "BLD004" }] } });
  });
});

describe("MIR input", () => {
  test("a backend gets verified MIR and its context, and no tree, scope or text", async () => {
    const given: unknown[] = [];
    await bytesOf(hello(probe({ emit: (...args) => `${given.push(...args)}` })));
    const [module, context] = given as [Module, object];
    expect(Object.keys(module).sort()).toEqual(["data", "entry", "functions"]);
    expect(verifyModule(module)).toEqual([]);
    const facts = [
      "cCompiler",
      "directory",
      "format",
      "identity",
      "linksC",
      "options",
      "profile",
      "sourceModule",
      "target",
      "tools",
    ];
    expect(Object.keys(context).sort()).toEqual(facts);
  });

  test("a backend may refuse verified MIR, and the blocker has the construct, its place and the selection", async () => {
    const { diagnostics } = await build(program("floats.0", probe({ capabilities: { features: [] } })));
    const backendBlocker = { target: "linux-x64", objectFormat: "elf", backend: "probe", stage: "lower" };
    expect(diagnostics).toMatchObject([
      { path: "floats.0", line: 2, backendBlocker: { ...backendBlocker, unsupportedFeature: "floats" } },
    ]);
    expect((await build(program("floats.0", probe({})))).ok).toBe(true);
  });
});

describe("readiness", () => {
  test("it has the contract's fields, and a blocker has its five", async () => {
    const { readiness } = await check(hello({ backend: "llvm", emit: "obj" }));
    expect(conforming("readiness", readiness)).toMatchObject({
      target: "linux-x64",
      emit: "obj",
      objectFormat: "elf",
      backend: "llvm",
      stage: "buildability",
      languageOk: true,
      buildable: false,
    });
    const fields = ["target", "objectFormat", "backend", "stage", "unsupportedFeature"];
    expect(Object.keys(readiness?.diagnostics[0].backendBlocker ?? {})).toEqual(fields);
  });

  test("a language error makes languageOk false, and has no blocker", () => {
    const { ok, targetReadiness } = zeroJson(["check", "wrong.0"], { cwd: workspace() });
    expect([ok, targetReadiness.languageOk, targetReadiness.buildable]).toEqual([false, false, false]);
    expect(targetReadiness.diagnostics[0].backendBlocker).toBeUndefined();
  });

  test("a blocker does not fail zero check", () => {
    const ran = zero(["check", "--target", "darwin-x64", "inactive.0"], { cwd: workspace() });
    expect(ran).toMatchObject({ status: 0, stdout: "ok\n", stderr: "" });
  });
});

test.each([
  ["target-selection", "BLD004", hello({ backend: "llvm", target: "darwin-x64" })],
  ["lower", "BLD004", program("reserved.0", LLVM_IR)],
  ["buildability", "BLD004", program("bad-main.0")],
  ["toolchain", "BLD004", hello({ backend: "llvm" })],
  ["emit", "CGEN004", hello(probe({ emit: () => Promise.reject(new Error("broken invariant")) }))],
])("the stage %s is %s", async (stage, code, options) => {
  expect(await blockerOf(options)).toMatchObject({ stage, code });
});

describe("target facts", () => {
  test("families are listed apart from the direct emitter", () => {
    const cwd = workspace(backendPackage("board", { entry: { targets: [BARE_TARGET] } }));
    const [, , musl, ...others] = zeroJson(["targets"], { cwd, env: PLUGINS }).targets;
    const bare = others.find(({ name }) => name === "bare");
    const families = { default: "direct", known: ["direct", "llvm", "board"], fallbackPolicy: "none" };
    expect(musl.backendFamilies).toMatchObject({ ...families, available: ["direct", "llvm"] });
    expect(musl.directBackend).toMatchObject({ objectEmitter: "zero-elf64", exeEmitter: "zero-elf64-exe" });
    expect(bare.backendFamilies.available).not.toContain("direct");
    expect(bare.directBackend).toMatchObject({ status: "known-unimplemented", exeEmitter: "none" });
  });

  test.each([NO_CLANG, { ZERO_LLVM_CLANG: process.execPath }])("they claim just what is buildable: %o", async (env) => {
    for (const { name, directBackend, backendFamilies } of zeroJson(["targets"], { env }).targets) {
      const can = async (backend: string, emit: string) =>
        (await check(hello({ target: name, backend, emit, env }))).readiness?.buildable;
      expect(directBackend.exeSupported, name).toBe(await can("direct", "exe"));
      expect(directBackend.objectSupported, name).toBe(await can("direct", "obj"));
      expect(backendFamilies.llvm.buildable, name).toBe(await can("llvm", "exe"));
      for (const emit of ["llvm-ir", "exe", "obj"]) {
        expect(backendFamilies.llvm.emit.includes(emit), `${name} ${emit}`).toBe(await can("llvm", emit));
      }
      expect(backendFamilies.llvm.backendLifecycle).toMatchObject({
        stability: "experimental",
        releaseEligible: false,
      });
    }
  });
});

describe("there is no fallback", () => {
  test("from direct to llvm, which could build it", async () => {
    expect((await build(hello({ ...LLVM_IR, target: "darwin-x64" }))).ok).toBe(true);
    expect(await blockerOf(hello({ emit: "llvm-ir", target: "darwin-x64" }))).toMatchObject({ backend: "direct" });
  });

  test.each([
    ["an object", hello({ emit: "obj" })],
    ["another target", hello({ target: "linux-musl-x64" })],
    ["a missing clang", hello()],
    ["a refused construct", program("reserved.0", { env: { ZERO_LLVM_CLANG: process.execPath } })],
  ])("from llvm to direct, which could build it: %s", async (_, options) => {
    expect((await build(options)).ok).toBe(true);
    expect(await blockerOf({ ...options, backend: "llvm" })).toMatchObject({ code: "BLD004", backend: "llvm" });
  });

  test("through the removed C backend, under any profile", async () => {
    expect(await blockerOf(hello({ emit: "c", profile: "debug" }))).toEqual({ code: "BLD003" });
    expect(await blockerOf(hello({ backend: "c" }))).toEqual({ code: "BLD002" });
  });

  test.each([{}, { emit: "llvm-ir" }, { backend: "llvm" }, { target: "linux-arm64" }, LLVM_IR])(
    "and a graph gets the answer that its source gets: %o",
    async (options) => {
      const answers = ["collatz.0", "collatz.text.graph", "collatz.binary.graph"].map(async (file) => {
        const { readiness } = await check({ ...options, input: join(CASES, "graph", file), env: NO_CLANG });
        expect(readiness?.languageOk).toBe(true);
        return { ...readiness, diagnostics: readiness?.diagnostics.map((one) => one.backendBlocker) };
      });
      const [source, ...graphs] = await Promise.all(answers);
      expect(graphs).toEqual([source, source]);
    },
  );
});
