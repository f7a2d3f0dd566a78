// `--cpu`: how it is chosen, what refuses it, and what an executable does on a processor that is too old.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { type BackendDefinition, BackendRegistry, type Context, defineBackend } from "../../src/backend/index.ts";
import { hostCpu } from "../../src/driver/cpus.ts";
import { build, check, type Options } from "../../src/index.ts";
import { BIN, execute, folderWith, HELLO, hasTool, zero } from "../support/cli.ts";
import { RUNS_NATIVE } from "../support/compile.ts";
import { canRun } from "../support/targets.ts";

const files = { "main.0": HELLO };
const X64 = { files, target: "linux-x64" };

function using(definition: Partial<BackendDefinition>): Options {
  const registry = new BackendRegistry();
  registry.register(defineBackend({ id: "mine", formats: [{ name: "text" }], emit: () => "", ...definition }));
  return { ...X64, backend: "mine", registry };
}

async function blockerOf(options: Options) {
  const [diagnostic] = (await build(options)).diagnostics;
  expect((await check(options)).readiness?.diagnostics).toEqual([diagnostic]);
  expect(diagnostic).toMatchObject({ code: "BLD004", backendBlocker: { stage: "target-selection" } });
  return diagnostic.backendBlocker?.unsupportedFeature;
}

describe("the choice", () => {
  const toml = (cpu: string) => `[package]\nname = "p"\n[targets.cli]\nmain = "main.0"\n[build]\ncpu = ${cpu}\n`;
  const json = JSON.stringify({ targets: { cli: { main: "main.0" } }, build: { cpu: "x86-64-v2" } });
  const inPackage = (manifest: object, cpu?: string) => check({ ...X64, files: { ...files, ...manifest }, cpu });

  test("is the flag's, or else the manifest's, or else the baseline", async () => {
    expect((await check(X64)).readiness?.cpu).toBe("baseline");
    expect((await inPackage({ "zero.json": json })).readiness?.cpu).toBe("x86-64-v2");
    expect((await inPackage({ "zero.toml": toml('"x86-64-v3"') })).readiness?.cpu).toBe("x86-64-v3");
    expect((await inPackage({ "zero.toml": toml('"x86-64-v3"') }, "baseline")).readiness?.cpu).toBe("baseline");
  });

  test("refuses an unknown name, and says which manifest gave it", async () => {
    const [unknown] = (await build({ ...X64, cpu: "haswell" })).diagnostics;
    expect(unknown).toMatchObject({ code: "BLD002", expected: "one of baseline, x86-64-v2, x86-64-v3, native" });
    const [{ message }] = (await inPackage({ "zero.toml": toml("3") })).diagnostics;
    expect(message).toMatch(/^unknown cpu '3' in '.*zero.toml'$/);
    expect((await inPackage({ "zero.toml": toml("3") }, "baseline")).ok).toBe(true);
  });

  test("shows in the reports", () => {
    const cwd = folderWith(files);
    const report = (...args: string[]) => JSON.parse(zero([...args, "--json"], { cwd }).stdout);
    for (const command of ["build", "size"])
      expect(report(command, "main.0", "--target", "linux-x64", "--cpu=x86-64-v2").cpu).toBe("x86-64-v2");
    expect(report("backend-info", "llvm").cpus).toEqual(["baseline", "x86-64-v2", "x86-64-v3"]);
    for (const { arch, cpus } of JSON.parse(zero(["targets"]).stdout).targets)
      expect(cpus).toHaveLength(arch === "x86_64" ? 3 : 1);
  });

  test("is blocked for another architecture", async () => {
    expect(await blockerOf({ files, target: "darwin-arm64", cpu: "x86-64-v3" })).toBe("cpu x86-64-v3");
    const asText = { backend: "llvm", emit: "llvm-ir" };
    expect(await blockerOf({ files, target: "linux-arm64", cpu: "x86-64-v2", ...asText })).toBe("cpu x86-64-v2");
    const foreign = process.arch === "x64" ? "linux-arm64" : "linux-x64";
    expect(await blockerOf({ files, target: foreign, cpu: "native" })).toBe("cpu native");
  });

  test("reaches only a backend that lists it, and is part of the identity", async () => {
    expect(await blockerOf({ ...using({}), cpu: "x86-64-v2" })).toBe("cpu x86-64-v2");
    const seen: [Context["cpu"], string][] = [];
    const emit = (_: unknown, context: Context): string => `${seen.push([context.cpu, context.identity()])}`;
    const options = using({ cpus: ["x86-64-v2"], emit });
    expect(await blockerOf({ ...options, cpu: "x86-64-v3" })).toBe("cpu x86-64-v3");
    for (const cpu of ["baseline", "x86-64-v2"]) await build({ ...options, cpu });
    expect(seen.map(([cpu]) => cpu)).toEqual([undefined, "x86-64-v2"]);
    expect(seen[0][1]).not.toBe(seen[1][1]);
  });

  test.skipIf(!RUNS_NATIVE)("is for `native` the highest level that Linux reports", async () => {
    const flags = readFileSync("/proc/cpuinfo", "utf8").split(/\s+/);
    const level = flags.includes("avx2") ? "x86-64-v3" : flags.includes("sse4_2") ? "x86-64-v2" : "baseline";
    expect(await hostCpu()).toBe(level);
    expect(execute(process.execPath, [BIN, "run", "--cpu", "native", "main.0"], { cwd: folderWith(files) })).toEqual({
      status: 0,
      signal: null,
      stdout: "hello\n",
      stderr: "",
    });
  });
});

test.skipIf(!RUNS_NATIVE || !canRun("linux-x64", "x86-64-v3")).for(["direct", "llvm"])(
  "%s rounds a product before it adds",
  (backend, { skip }) => {
    if (backend === "llvm" && !hasTool("clang")) skip();
    // With one rounding, the square of 1 + 2^-30 would keep its last term, 2^-60.
    const source = `pub fn main() -> u8 {
    let step: f64 = std.args.len() as f64 / 1073741824.0
    if (1.0 + step) * (1.0 + step) - (1.0 + 2.0 * step) == 0.0 {
        return 7
    }
    return 8
}
`;
    const flags = ["--backend", backend, "--profile", "fast", "--cpu", "x86-64-v3"];
    expect(zero(["run", ...flags, "main.0"], { cwd: folderWith({ "main.0": source }) }).status).toBe(7);
  },
);

/** Models of qemu, with the highest level that each can run. Without `xsave`, no system can save the YMM registers. */
const MODELS: [string, number][] = [
  ["qemu64", 1],
  ["Penryn", 1],
  ["Nehalem,-popcnt", 1],
  ["Nehalem", 2],
  ["IvyBridge", 2],
  ["max,-xsave", 2],
  ["max,-avx2", 2],
  ["max,-bmi2", 2],
  ["max,-abm", 2],
  ["max", 3],
];

describe.skipIf(!RUNS_NATIVE || !hasTool("qemu-x86_64"))("under qemu-x86_64, an executable", () => {
  describe.each([
    ["of the direct emitter", {}, null],
    ["linked from an object", { emit: "obj" }, "cc"],
    ["of llvm", { backend: "llvm", profile: "fast" }, "clang"],
  ])("%s", (_, options: Options, tool) => {
    test.skipIf(tool !== null && !hasTool(tool)).each([2, 3])("needs level %i, or says so", async (level) => {
      const built = await build({ ...X64, cpu: `x86-64-v${level}`, ...options });
      const cwd = folderWith();
      const isObject = options.emit === "obj";
      writeFileSync(join(cwd, isObject ? "main.o" : "main"), built.ok ? built.bytes : "", { mode: 0o755 });
      if (isObject) execute("cc", ["main.o", "-o", "main"], { cwd });
      // The C library itself takes AVX2 to imply BMI2.
      for (const [model, highest] of MODELS.filter(([model]) => tool === null || model !== "max,-bmi2")) {
        const { status, stdout, stderr } = execute("qemu-x86_64", ["-cpu", model, "./main"], { cwd });
        const refused = stderr.includes(`error: this program was built for x86-64-v${level} (`);
        const expected = highest < level ? [1, "", true] : [0, "hello\n", false];
        expect([model, status, stdout, refused]).toEqual([model, ...expected]);
      }
    });
  });
});
