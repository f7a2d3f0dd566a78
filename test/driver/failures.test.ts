// Failures that say where and why, on every backend and target.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { createEmitter } from "../../emitters/direct.ts";
import { BackendRegistry, Op, RuntimeCall } from "../../src/backend/index.ts";
import { RUNTIME_COMPILER } from "../../src/driver/runtime.ts";
import { build } from "../../src/index.ts";
import { execute, folderWith, HELLO, hasTool, ROOT, zero } from "../support/cli.ts";
import { zeroJson } from "../support/reports.ts";
import { canRun, launcherOf } from "../support/targets.ts";

const PART = `${"\n".repeat(1100)}fn quotient(left: i32, right: i32) -> i32 {
    return left / right
}

fn odd() -> Void raises [Odd] {
    raise Odd
}

fn other() -> u8 raises [Other] {
    raise Other
}

fn rescues() -> Void {
    let ignored: u8 = rescue other() err 0
}
`;

/** It fails in the way that the number of its arguments selects. */
const MAIN = `use part

pub fn main(world: World) -> Void raises {
    let way: usize = std.args.len() - 1
    var items: [2]u8 = [1, 2]
    if way == 0 {
        items[way] = items[way + 1] + items[way + 2]
    }
    if way == 1 {
        let rest: Span<u8> = items[way + 2..]
    }
    if way < 4 {
        let ratio: i32 = quotient(-2147483648, 2 - way as i32)
    }
    expect way != 4
    defer rescues()
    if way == 5 {
        check odd()
    }
    if way == 6 {
        let digits: Span<u8> = check std.fmt.u32(items, 100)
    }
    var list: List<u8> = std.list.new<u8>()
    if way == 7 {
        check std.list.reserve(&mut list, 0xffffffffffffffff)
    }
    check std.list.insertAt(&mut list, 1, 0)
}
`;

const FILES = { "main.0": MAIN, "part.0": PART };
const FAILURES = [
  "trap: index out of bounds\n  at main.0:7:39\n",
  "trap: value out of bounds\n  at main.0:10:30\n",
  "trap: division by zero\n  at part.0:1102:12\n",
  "trap: division overflow\n  at part.0:1102:12\n",
  "trap: expectation failed\n  at main.0:15:5\n  compared: 4 != 4\n",
  "error: Odd\n  at part.0:1106:5\n",
  "error: value is absent\n  at main.0:21:32\n",
  "error: OutOfMemory\n  at main.0:25:15\n",
  "trap: value out of bounds\n  at main.0:27:11\n",
];
const argumentsOf = (way: number): string[] => Array(way).fill("x");
const normalizeExitStatus = (failure: string) => (failure.startsWith("trap") ? { signal: "SIGILL" } : { status: 1 });

function built(flags: string[], files: Record<string, string> = FILES): string {
  const cwd = folderWith(files);
  expect(zero(["build", "main.0", "--out", "out.exe", ...flags], { cwd })).toMatchObject({ status: 0, stderr: "" });
  return join(cwd, "out.exe");
}

describe("a trap or an error is followed by its place", () => {
  test.for(["--profile debug", "--profile dev", "--profile dev --backend llvm"])("under %s", (flags, { skip }) => {
    skip(flags.includes("llvm") && !hasTool("clang"), "clang is missing");
    const program = built(flags.split(" "));
    for (const [way, stderr] of FAILURES.entries()) {
      expect(execute(program, argumentsOf(way))).toMatchObject({ stderr, ...normalizeExitStatus(stderr) });
    }
  });

  const targets = ["linux-arm64", "darwin-arm64", "darwin-x64", "win32-x64.exe", "win32-arm64.exe"];
  test.for(targets.flatMap((target) => ["dev", "debug"].map((profile) => [target, profile])))(
    "on %s under %s",
    ([target, profile], { skip }) => {
      skip(!canRun(target), "its emulator is missing");
      const [command, ...words] = [...launcherOf(target), built(["--target", target, "--profile", profile])];
      for (const way of profile === "dev" ? [3, 5, 8] : [0]) {
        const { stderr, ...ending } = execute(command, [...words, ...argumentsOf(way)], { env: process.env });
        expect(stderr).toContain(FAILURES[way]);
        expect(ending).toMatchObject(normalizeExitStatus(FAILURES[way]));
      }
    },
  );

  test.each([0, 3, 5, 8])("in WebAssembly, for failure %i", (way) => {
    const options = { cwd: folderWith(FILES), env: { ZERO_BACKEND_PATH: join(ROOT, "backends") } };
    const ran = zero(["run", "--backend", "wasm", "--profile", "dev", "main.0", ...argumentsOf(way)], options);
    expect(ran).toMatchObject({ stderr: FAILURES[way], status: way === 5 ? 1 : 132 });
  });

  test("under a backend that knows nothing of places, which meets only the calls that it had", async () => {
    const elf64 = await createEmitter("zero-elf64", RUNTIME_COMPILER);
    const registry = new BackendRegistry();
    registry.register({
      ...elf64,
      id: "released",
      capabilities: { features: ["floats"] },
      validate(module) {
        const insts = module.functions.flatMap(({ blocks }) => blocks.flatMap((block) => block.insts));
        const calls = new Set(insts.filter(({ op }) => op === Op.Runtime).map(({ imm }) => RuntimeCall[imm]));
        expect([Object.keys(module).sort(), [...calls].sort()]).toEqual([
          ["data", "entry", "functions"],
          ["ArgCount", "Map", "Unmap", "WorldWrite"],
        ]);
        return null;
      },
    });
    const result = await build({ input: "main.0", files: FILES, backend: "released", profile: "dev", registry });
    expect(result.diagnostics).toEqual([]);
    const program = join(folderWith({ out: "#!" }), "out");
    writeFileSync(program, result.bytes);
    for (const [way, failure] of FAILURES.entries()) {
      const stderr = failure + (/^trap.*\n/.exec(failure)?.[0] ?? "");
      expect(execute(program, argumentsOf(way))).toMatchObject({ stderr, ...normalizeExitStatus(failure) });
    }
  });

  test("but not in a release", () => {
    const program = built([]);
    expect([0, 5].map((way) => execute(program, argumentsOf(way)).stderr)).toEqual(["trap: index out of bounds\n", ""]);
  });

  test("a failed write has the place of its call, and a failed report still ends in the trap", () => {
    const program = built(["--profile", "dev"], { "main.0": HELLO });
    const stderr = "trap: write failed\n  at main.0:2:11\n";
    expect(execute("sh", ["-c", `exec "$0" >&-`, program])).toMatchObject({ stderr, signal: "SIGILL" });
    expect(execute("sh", ["-c", `exec "$0" >&- 2>&-`, program])).toMatchObject({ signal: "SIGILL" });
  });

  test.each(["darwin-arm64", "linux-x64"])(
    "an object for %s that cannot trap stays free of the system",
    async (target) => {
      const files = { "a.0": "export c fn write(n: i32) -> i32 {\n    return n + 1\n}\n" };
      const result = await build({ files, target, emit: "obj", profile: "dev" });
      expect(result.diagnostics).toEqual([]);
      const ir = await build({ files, target, backend: "llvm", emit: "llvm-ir", profile: "dev" });
      expect(Buffer.from(ir.bytes).toString()).not.toMatch(/call .*@zero_world_write/);
    },
  );

  test("llvm's cache does not keep the places of an older text", ({ skip }) => {
    skip(!hasTool("clang"), "clang is missing");
    const cwd = folderWith();
    for (const line of [2, 3]) {
      writeFileSync(
        join(cwd, "a.0"),
        `${"\n".repeat(line - 2)}pub fn main() -> i32 {\nreturn 1 / (std.args.len() as i32 - 1)\n}\n`,
      );
      const ran = zero(["run", "--backend", "llvm", "--profile", "dev", "a.0"], { cwd, env: { ZERO_CACHE_DIR: cwd } });
      expect(ran.stderr).toBe(`trap: division by zero\n  at a.0:${line}:8\n`);
    }
  });
});

describe("zero test", () => {
  const long = "ab".repeat(100);
  const COMPARISONS = [
    ["id<i8>(-128) > 5", "-128 > 5"],
    ["id<u64>(18446744073709551615) == 0", "18446744073709551615 == 0"],
    ["id<f64>(0.1) + 0.2 <= 0.3", "0.30000000000000004 <= 0.3"],
    ["id<Bool>(true) == false", "true == false"],
    [String.raw`id<char>('\'') == '\x01'`, String.raw`'\'' == '\x01'`],
    ["id<Side>(Side.right) == Side.left", "Side.right == Side.left"],
    [String.raw`id<String>("é\n\"\xff") == ""`, String.raw`"é\n\"\xff" == ""`],
    [`"${long}x${long}" == "${long}"`, `..."${long.slice(-40)}x${long.slice(0, 59)}"... == ..."${long.slice(-40)}"`],
    ["id<i32>(1) == 1 && id<i32>(2) >= 3 && id<i32>(4) == 5", "2 >= 3"],
    ["std.testing.equalU32(1, 2)", "1 == 2"],
    ['std.mem.eql("a", "b")', '"a" == "b"'],
    ['std.testing.notEqualBytes("a", "a")', '"a" != "a"'],
  ];
  const HEAD = "enum Side {\n    left,\n    right,\n}\nfn id<T: Type>(value: T) -> T {\n    return value\n}\n";
  const suiteOf = (bodies: string[], head = HEAD) => ({
    cwd: folderWith({ "a.0": head + bodies.map((body, index) => `test "${index}" {\n${body}\n}\n`).join("") }),
  });

  test("shows both values of a comparison that fails", () => {
    const { results } = zeroJson(["test", "a.0"], suiteOf(COMPARISONS.map(([condition]) => `expect ${condition}`)));
    expect(results.map(({ failure }) => failure.message)).toEqual(
      COMPARISONS.map(([, shown]) => `this expectation is false: ${shown}`),
    );
  });

  test("evaluates each operand once, and no further than the first that is false", () => {
    const head = 'fn noisy(n: i32) -> i32 {\n    std.testing.printNumber("n", n)\n    return n\n}\n';
    const { results } = zeroJson(
      ["test", "a.0"],
      suiteOf(["expect noisy(1) < noisy(2) && noisy(3) < 0 && noisy(4) > 0"], head),
    );
    expect(results).toMatchObject([{ output: "n: 1\nn: 2\nn: 3\n" }]);
  });

  test("places traps and errors in optimised code", () => {
    const head = `fn sum(items: Span<u8>, at: usize) -> u8 {
    let first: u8 = items[at]
    let second: u8 = items[at + 1]
    return first + second + items[at + 2]
}
fn odd() -> Void raises [Odd] {
    raise Odd
}
`;
    const bodies = [
      'var total: u8 = 0\nfor at in 0..std.args.len() + 8 { total = total + sum("abcdefgh"[..std.args.len() + 5], at) }\nexpect total == 0',
      "check odd()",
      "var list: List<u8> = std.list.new<u8>()\ncheck std.list.insertAt(&mut list, 1, 0)",
    ];
    const { results } = zeroJson(["test", "--profile", "fast", "a.0"], suiteOf(bodies, head));
    expect(results.map(({ failure }) => failure)).toEqual([
      { message: "trap: index out of bounds", sourceFile: "a.0", line: 4, column: 29 },
      { message: "error: Odd", sourceFile: "a.0", line: 7, column: 5 },
      { message: "trap: value out of bounds", sourceFile: "a.0", line: 19, column: 7 },
    ]);
  });

  test("shows what a test prints, whether or not it passes", () => {
    const numbers = ["-1_i8", "18446744073709551615_u64", "0.5"].map((n) => `std.testing.printNumber("n", ${n})`);
    expect(
      zero(["test", "a.0"], suiteOf([numbers.join("\n"), 'std.testing.print("error: a\\nb")\nexpect false'], "")),
    ).toMatchObject({
      status: 1,
      stderr: `zero test output: 0
  n: -1
  n: 18446744073709551615
  n: 0.5
zero test output: 1
  error: a
  b
zero test expectation failed: 1
  a.0:8:1: this expectation is false
1 of 2 test(s) failed
`,
    });
  });
});

test("zero run and zero test name a stack overflow as the likely cause of SIGSEGV", () => {
  const source = `fn deep(depth: usize) -> usize {
    var room: [256]usize = [depth; 256]
    room[depth % 256] = deep(depth + 1)
    return room[depth / 256 % 256]
}
pub fn main() -> i32 {
    return deep(0) as i32
}
test "deep" {
    expect deep(0) == 0
}
`;
  const cwd = folderWith({ "a.0": source });
  const stderr = expect.stringMatching(
    /^note: the program was killed by SIGSEGV, most likely in a stack overflow.*\n$/,
  );
  expect(zero(["run", "a.0"], { cwd })).toMatchObject({ status: 139, stderr });
  expect(zero(["test", "a.0"], { cwd }).stderr).toContain("stack overflow");
});
