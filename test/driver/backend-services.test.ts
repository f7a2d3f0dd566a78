// What the driver does for a backend: the capability check, passes, formats, tools and runtime units.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import {
  type BackendDefinition,
  type Context,
  type Feature,
  type Inst,
  type Module,
  Op,
  parseModule,
  printModule,
  RUNTIME_CALLS,
  RuntimeCall,
  runtimeCallInfo,
  runtimeCallsExcept,
  verifyModule,
} from "../../src/backend/index.ts";
import { build, check, type Options } from "../../src/index.ts";
import { interpret } from "../../src/mir/interpret/index.ts";
import { execute, folderWith, HELLO, hasTool, zero } from "../support/cli.ts";
import { zeroJson } from "../support/reports.ts";
import { textOf, using } from "./probe.ts";
import { backendPackage, MANIFEST, PLUGINS, workspace } from "./programs.ts";

const unreached = (): never => expect.unreachable();

test("a runtime call that the backend lacks is shown at the program's own call, before any code is made", async () => {
  const capabilities = { runtimeCalls: runtimeCallsExcept(RuntimeCall.PathKind) };
  const { diagnostics } = await build(
    using({ capabilities, validate: unreached, emit: unreached }, { input: "files.0" }),
  );
  const backendBlocker = { stage: "lower", unsupportedFeature: "runtime call path_kind" };
  expect(diagnostics).toMatchObject([{ code: "BLD004", path: "files.0", line: 2, backendBlocker }]);
});

describe("a runtime call of a feature", () => {
  const source = `pub fn main(world: World) -> Void raises {
    if std.term.stdinIsTty() {
        check world.out.write("terminal")
    }
}
`;
  const program = { files: { "tty.0": source }, input: "tty.0" };

  test("never reaches a backend that does not list the feature", async () => {
    expect([RUNTIME_CALLS.length, runtimeCallsExcept().length, Object.keys(RuntimeCall).length]).toEqual([25, 25, 50]);
    for (const capabilities of [undefined, { runtimeCalls: Array.from({ length: 99 }, (_, call) => call) }]) {
      const { diagnostics } = await build(using({ capabilities, validate: unreached, emit: unreached }, program));
      const backendBlocker = { stage: "lower", unsupportedFeature: "terminal" };
      expect(diagnostics).toMatchObject([{ code: "BLD004", path: "tty.0", line: 2, backendBlocker }]);
    }
  });

  test("is needed for a walk of a folder, but not for streams or the cause of a failure", async () => {
    const diagnosticsOf = async (body: string) => {
      const files = { "io.0": `pub fn main(world: World) -> Void raises {\n${body}\n}\n` };
      return (await build(using({ emit: () => "" }, { files, input: "io.0" }))).diagnostics;
    };
    expect(await diagnosticsOf('expect std.fs.entries(".").has')).toMatchObject([
      { code: "BLD004", line: 2, backendBlocker: { unsupportedFeature: "folders" } },
    ]);
    const streams = `var input: StreamReader = check std.stream.open("a")
      var out: StreamWriter = std.stream.stdout(world)
      check std.stream.write(&mut out, check std.stream.readAll(&mut input))
      check std.stream.write(&mut out, std.fs.errorText(std.fs.lastError()))`;
    expect(await diagnosticsOf(streams)).toEqual([]);
  });

  test("is described to one that does", async () => {
    const emit = ({ functions }: Module) => {
      const insts = functions.flatMap(({ blocks }) => blocks.flatMap((block) => block.insts));
      return JSON.stringify(insts.filter(({ op }) => op === Op.Runtime).map(({ imm }) => runtimeCallInfo(imm)));
    };
    const calls = JSON.parse(await textOf(using({ capabilities: { features: ["terminal"] }, emit }, program)));
    expect(calls).toContainEqual(expect.objectContaining({ name: "terminal_size", feature: "terminal" }));
    expect(calls).toContainEqual(RUNTIME_CALLS[RuntimeCall.WorldWrite]);
  });
});

describe("the vector unit", () => {
  const files = {
    "sum.0": `export c fn sum(values: ref<[4096]i32>) -> i32 {
    var total: i32 = 0
    var at: usize = 0
    while at < 4096 {
        total = total + values[at]
        at = at + 1
    }
    return total
}
`,
  };
  const withUnit = (vectorUnit: BackendDefinition["vectorUnit"], features: Feature[] = ["vectors"]): Options =>
    using({ capabilities: { features }, vectorUnit, emit: printModule }, { files, input: "sum.0", profile: "fast" });

  test.each([
    ["none is described", undefined, "i32x4"],
    ["it is cheap", () => ({ widths: [128], cost: () => 1 }), "i32x4"],
    ["it is wide", () => ({ widths: [128, 256], cost: () => 1 }), "i32x8"],
    [
      "its additions are dear",
      () => ({ widths: [128], cost: ({ op }: Inst) => (op === Op.Add ? Infinity : 1) }),
      undefined,
    ],
    ["it lacks MIR's width", () => ({ widths: [64], cost: unreached }), undefined],
  ])("decides whether a loop gets vectors: %s", async (_, unit, vector) => {
    expect((await textOf(withUnit(unit))).match(/i32x\d/)?.[0]).toBe(vector);
  });

  test("is not asked of a backend without the feature", async () => {
    expect(await textOf(withUnit(unreached, []))).not.toContain("i32x4");
  });

  test.each([
    ["{ widths: 128, cost: () => 1 }", "in 'vectorUnit': it must return { widths, cost }"],
    ["{ widths: [128], cost: () => NaN }", "in 'cost': it must return a number"],
  ])("%s is the backend's fault", (unit, message) => {
    const members = `capabilities: { features: ["vectors"] }, vectorUnit: () => (${unit})`;
    const cwd = folderWith({ ...files, ...backendPackage("a", { members }) });
    const { stderr } = zero(["build", "--backend", "a", "--profile", "fast", "sum.0"], { cwd, env: PLUGINS });
    expect(stderr).toContain("CGEN004");
    expect(stderr).toContain(message);
  });
});

describe("the opcodes of features", () => {
  const input = "bits-and-searches";
  const read = (suffix: string) =>
    readFileSync(new URL(`../cases/additions/${input}.${suffix}`, import.meta.url), "latin1");

  test.each<[Feature[], string, string[]]>([
    [[], "debug", []],
    [[], "fast", []],
    [["vectors", "population-count"], "fast", ["popcount"]],
    [["sign-bits", "high-products"], "debug", ["smulhigh", "umulhigh"]],
    [["vectors", "sign-bits"], "debug", ["signbits"]],
  ])("reach only a backend that lists them, with the same results: %j under %s", async (features, profile, opcodes) => {
    const options = { files: { "main.0": Buffer.from(read("0"), "latin1") }, input: "main.0", profile };
    const text = await textOf(using({ capabilities: { features }, emit: printModule }, options));
    expect([...new Set(text.match(/(?<== )(popcount|.mulhigh|signbits)/g))].sort()).toEqual(opcodes);
    if (!features.includes("vectors")) expect(text).not.toMatch(/ i\d+x\d+ /);
    expect(interpret(parseModule(text)).stdout.toString()).toBe(read("stdout"));
  });
});

describe("passes and validate", () => {
  test("run in order, before emit", async () => {
    const log: string[] = [];
    const passes = ["first", "second"].map((name) => ({ name, run: () => void log.push(name) }));
    const validate = () => void log.push("validate");
    expect(await textOf(using({ passes, validate: () => validate() ?? null, emit: () => log.join() }))).toBe(
      "first,second,validate",
    );
  });

  test("a pass that leaves invalid MIR is named, and nothing runs after it", async () => {
    const breaks = { name: "breaks", run: (module: Module) => void module.entry?.blocks[0].insts.pop() };
    const { diagnostics } = await build(using({ passes: [breaks, { name: "later", run: unreached }] }));
    expect(diagnostics).toMatchObject([
      { code: "CGEN004", message: expect.stringMatching(/'probe'.*'breaks'.*invalid MIR/) },
    ]);
  });

  test("a refusal by validate is a blocker that check sees too", async () => {
    const options = using({ validate: () => ({ feature: "greetings" }), emit: unreached });
    const { diagnostics } = await build(options);
    expect(diagnostics).toMatchObject([{ backendBlocker: { stage: "lower", unsupportedFeature: "greetings" } }]);
    expect((await check(options)).readiness?.diagnostics).toEqual(diagnostics);
  });
});

describe("emit", () => {
  test.each([
    ["throws", () => expect.unreachable("oops"), "oops"],
    ["returns wide numbers", () => new Uint16Array(1), "neither text nor bytes"],
    ["returns one note, not a list", () => ({ contents: "", notes: "hi" }), "'notes'"],
    ["measures nothing", () => ({ contents: "", measurements: {} }), "'measurements'"],
    ["returns a unit with no source", () => ({ contents: "", runtimeUnits: [{ name: "a" }] }), "'runtimeUnits'"],
    ["returns nothing", () => undefined, "neither text nor bytes"],
    ...["/../x", "/x", ".d/../../x", ".d/..", ".d//x", ".d\\..\\x"].map((suffix) => [
      `names the file '${suffix}'`,
      () => ({ contents: "", files: [{ suffix, contents: "" }] }),
      "suffix",
    ]),
  ])("that %s is CGEN004 and names the backend", async (_, emit, reason) => {
    const { diagnostics } = await build(using({ emit }));
    const message = expect.stringMatching(new RegExp(`'probe'.*${reason}`));
    expect(diagnostics).toMatchObject([{ code: "CGEN004", message, backendBlocker: { stage: "emit" } }]);
  });

  test("may give bytes, more files and notes", () => {
    const members =
      'emit: () => ({ contents: Uint8Array.of(0, 255), files: [{ suffix: ".map", contents: "m" }], notes: ["hi"] })';
    const cwd = workspace(backendPackage("a", { members }));
    const ran = zero(["build", "--backend", "a", "hello.0"], { cwd, env: PLUGINS });
    expect(ran).toMatchObject({
      stdout: expect.stringMatching(/^\.zero\/out\/hello\.txt \(2 B, /),
      stderr: "note: hi\n",
    });
    expect([...readFileSync(join(cwd, ".zero/out/hello.txt"))]).toEqual([0, 255]);
    expect(readFileSync(join(cwd, ".zero/out/hello.txt.map"), "utf8")).toBe("m");
  });

  test("is called once for each source module under a format of that scope", () => {
    const members = `formats: [{ name: "a-text", suffix: ".txt", scope: "module" }],
      emit: (module, context) => context.sourceModule + ": " + module.functions.map((func) => func.name)`;
    const cwd = folderWith({
      ...backendPackage("a", { members }),
      "zero.toml": MANIFEST,
      "src/main.0": "use util\n\npub fn main() -> i32 {\n    return one()\n}\n",
      "src/util.0": "pub fn one() -> i32 {\n    return 1\n}\n",
    });
    expect(zeroJson(["build", "--backend", "a", "--profile", "debug"], { cwd, env: PLUGINS }).artifactPath).toBe(
      ".zero/out/main.a-text.d",
    );
    expect(readdirSync(join(cwd, ".zero/out/main.a-text.d"))).toEqual(["main.txt", "util.txt"]);
    expect(readFileSync(join(cwd, ".zero/out/main.a-text.d/util.txt"), "utf8")).toBe("util: one");
  });
});

test("each part of a program verifies, parses back, and holds only its own data", async () => {
  const files = {
    "zero.toml": MANIFEST,
    "src/main.0": "use util\n\npub fn main(world: World) -> Void raises {\n    check world.out.write(word())\n}\n",
    "src/util.0": 'pub fn word() -> String {\n    return "spoken"\n}\n',
  };
  const emit = (module: Module): string => {
    const text = printModule(module);
    expect([verifyModule(module), verifyModule(parseModule(text))]).toEqual([[], []]);
    expect(printModule(parseModule(text))).toBe(text);
    return text;
  };
  const formats = [{ name: "parts", scope: "module" as const }];
  const result = await build(using({ formats, emit }, { files, input: ".", profile: "debug" }));
  expect(result.diagnostics).toEqual([]);
  const [main, util] = ["/main", "/util"].map((name) =>
    Buffer.from(result.ok ? result.extraFiles[name] : []).toString(),
  );
  expect(main).toMatch(/^declare func @\S*word\(\) -> ptr, i64$/m);
  expect([main.includes("spoken"), util.includes("spoken")]).toEqual([false, true]);
});

test("a refusal names the capability that is lacking", async () => {
  const validate = () => ({ feature: "a loop", capability: "loops" });
  expect((await build(using({ validate }))).diagnostics[0].backendBlocker?.capability).toBe("loops");
});

test("the context gives the C compiler and the profile's flags", async () => {
  const emit = (_: Module, context: Context) => JSON.stringify(context.cCompiler());
  const described = async (options: Options) => JSON.parse(await textOf(using({ emit }, options)));
  expect(await described({})).toEqual({ command: "cc", flags: ["-O2"] });
  expect(await described({ profile: "debug", env: { ZERO_CC: "mine" } })).toEqual({
    command: "mine",
    flags: ["-O0", "-g"],
  });
});

test("an option may be an integer of 64 bits", async () => {
  const files = {
    "zero.toml": `${MANIFEST}[backends.probe]\nsmall = 1\nlarge = 9223372036854775807\n`,
    "src/main.0": HELLO,
  };
  const emit = (_: Module, { options }: Context) => `${typeof options.small} ${options.large}`;
  expect(await textOf(using({ emit }, { files, input: "." }))).toBe("number 9223372036854775807");
});

describe.skipIf(!hasTool("cc"))("a format that is linked never gives the host's executable for", () => {
  const emit = () => "int main(void) { return 0; }";
  test.each(["darwin-arm64", "win32-x64.exe"])("%s, which check foresees where no flag could help", async (target) => {
    const plain = using({ formats: [{ name: "exe", executable: true, link: { suffix: ".c" } }], emit }, { target });
    expect((await check(plain)).readiness?.buildable).toBe(false);
    const link = { suffix: ".c", flags: () => ["-O1"] };
    const flagged = using({ formats: [{ name: "exe", executable: true, link }], emit }, { target });
    for (const options of [plain, { ...plain, env: { ...plain.env, ZERO_CC: "cc" } }, flagged]) {
      const blocked = {
        code: "BLD004",
        backendBlocker: { stage: "toolchain" },
        message: expect.stringContaining(target),
      };
      expect((await build(options)).diagnostics).toMatchObject([blocked]);
    }
  });
});

describe("a backend that misbehaves", () => {
  test.each([
    [{ validate: async () => null }, "only 'emit' may be async"],
    [{ passes: [{ name: "late", run: () => Promise.reject(new Error("unseen")) }] }, "only 'emit' may be async"],
    [{ validate: () => "no" }, "must return a refusal"],
    [{ validate: () => ({ feature: "f", location: { line: 1 } }) }, "must return a refusal"],
    [{ refuseTarget: () => true }, "must return a refusal"],
    [{ formats: [{ name: "txt", needsToolchain: true }], toolchain: () => null }, "must return { name"],
  ])("in %o is named", async (members, reason) => {
    const [{ code, message }] = (await build(using(members))).diagnostics;
    expect([code, message]).toEqual(["CGEN004", expect.stringContaining(reason)]);
    expect(message).toContain("'probe'");
  });

  const buildWith = (members: string) => {
    const cwd = workspace(backendPackage("a", { members }));
    const ran = zero(["build", "--backend", "a", "hello.0"], { cwd, env: PLUGINS });
    return { ...ran, wrote: existsSync(join(cwd, ".zero")) };
  };

  test.each([
    ["emit: () => new Promise(() => {})", "never settle"],
    ['emit: () => new Promise(() => setTimeout(() => { throw new Error("stray"); }))', "uncaught error: stray"],
    ['emit() { Promise.reject(new Error("stray")); return new Promise((done) => setTimeout(done, 50, "")); }', "stray"],
  ])("with %s fails the build, with no stack trace", (members, reason) => {
    const ran = buildWith(members);
    expect(ran).toMatchObject({ status: 1, wrote: false, stderr: expect.stringMatching(`CGEN004: .*${reason}`) });
    expect(ran.stderr).not.toContain("index.js");
  });

  test("by leaving a timer does not keep the command waiting", () => {
    expect(buildWith('emit() { setInterval(() => {}, 1000); return ""; }')).toMatchObject({ status: 0, wrote: true });
  });
});

describe("tools", () => {
  test("a missing toolchain blocks only the formats that need it, and doctor and backend-info show it", () => {
    const members = `formats: [{ name: "a-text" }, { name: "a-binary", needsToolchain: true }],
      toolchain: ({ find }) => ({ name: "frob", available: find("frob") !== null, detail: "no frob in PATH" })`;
    const options = {
      cwd: workspace(backendPackage("a", { members, entry: { formats: ["a-binary"] } })),
      env: PLUGINS,
    };
    expect(zeroJson(["build", "--backend", "a", "hello.0"], options).ok).toBe(true);
    const [{ backendBlocker }] = zeroJson(["build", "--emit", "a-binary", "hello.0"], options).diagnostics;
    expect(backendBlocker).toMatchObject({ stage: "toolchain", unsupportedFeature: "frob" });
    expect(zero(["doctor"], options).stdout).toMatch(/^backend-a: warning .*no frob in PATH/m);
    expect(zeroJson(["backend-info", "a"], options).toolchain).toMatchObject({ name: "frob", available: false });
  });

  test("arguments reach a tool as they are, its output is captured, and its folder is removed", async () => {
    let folder = "";
    const emit = async (_: Module, { tools }: Context) => {
      folder = await tools.folder();
      return (await tools.run("printf", ["%s|", "a b", "$HOME; 'x'"], { cwd: folder })).stdout;
    };
    expect(await textOf(using({ emit }))).toBe("a b|$HOME; 'x'|");
    expect([folder === "", existsSync(folder)]).toEqual([false, false]);
  });

  test("a tool that fails gives a typed error, which becomes a toolchain blocker", async () => {
    const fail = ({ tools }: Context) => tools.run("sh", ["-c", "echo sorry >&2; exit 3"]);
    const caught = await textOf(using({ emit: (_, context) => fail(context).then(unreached, JSON.stringify) }));
    expect(JSON.parse(caught)).toMatchObject({ name: "ToolError", command: "sh", status: 3, stderr: "sorry\n" });
    const { diagnostics } = await build(using({ emit: (_, context) => fail(context).then(unreached) }));
    const blocked = {
      code: "BLD004",
      message: expect.stringContaining("sorry"),
      backendBlocker: { stage: "toolchain" },
    };
    expect(diagnostics).toMatchObject([blocked]);
  });

  test.skipIf(!hasTool("cc"))("runtime units are compiled by --cc, ZERO_CC or cc, linked and reported", () => {
    const members = `formats: [{ name: "exe", executable: true, link: { suffix: ".c" } }],
      emit: () => ({ contents: "int answer(void); int main(void) { return answer(); }",
        runtimeUnits: [{ name: "answers", stem: "answer", source: "int answer(void) { return 42; }" }] })`;
    const cwd = workspace({ ...backendPackage("a", { members }), "my-cc": '#!/bin/sh\nexec cc "$@"\n' });
    const buildWith = (flags: string[], env = {}) =>
      zeroJson(["build", "--backend", "a", "hello.0", ...flags], { cwd, env: { ...PLUGINS, ...env } });
    expect(buildWith(["--cc", "./my-cc"], { ZERO_CC: "no-such-cc" }).objectBackend).toMatchObject({
      linking: { targetLibraries: "answers", externalToolchain: "./my-cc" },
      linkerPlan: { staticLibraries: ["answer.o"] },
    });
    expect(execute(join(cwd, ".zero/out/hello")).status).toBe(42);
    expect(buildWith([], { ZERO_CC: "no-such-cc" }).diagnostics[0].backendBlocker.stage).toBe("toolchain");
    expect(buildWith([]).compiler).toBe("cc");
  });

  test("zero run starts an artifact through the backend's launcher", () => {
    const members = `formats: [{ name: "a-text", executable: true }], launcher: () => ["sh"], emit: () => 'echo "$1"; kill -ILL $$'`;
    const ran = zero(["run", "--backend", "a", "hello.0", "word"], {
      cwd: workspace(backendPackage("a", { members })),
      env: PLUGINS,
    });
    expect(ran).toMatchObject({ status: 132, stdout: "word\n" });
  });
});
