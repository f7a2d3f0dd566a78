// Lets a test call the standard library, compiled to a native executable, as if it were JavaScript.
//
//   Zero                    in a test
//   integers, floats, Bool  numbers and booleans; `i64`, `u64` and a `usize` above 2^53 come back as bigints
//   Duration                a bigint of nanoseconds
//   String, Span<u8>        a string of one character per byte; as an argument also a Uint8Array
//   MutSpan<u8>             the size of a scratch buffer, or a Buffer, which is changed in place
//   Span<T>, MutSpan<T>     an array, which is changed in place
//   Maybe<T>                the value, or null
//   a trap                  an exception
//
// A function with other types is reached through a probe: a `pub fn` of `test/std/MODULE.0`.
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { inspect } from "node:util";
import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { readDeclarations, readModule } from "../../scripts/library/catalogue.ts";
import { build } from "../../src/index.ts";
import { ROOT, zero } from "./cli.ts";
import { type Launch, Server } from "./std/server.ts";
import { decodeReply, dispatcher, type Endpoint, encodeRequest, endpoint } from "./std/wire.ts";

export { usize } from "./std/wire.ts";

/** More flags for `zero build`, to run these tests through another backend or profile. */
const FLAGS = process.env.ZERO_TEST_FLAGS?.split(" ") ?? [];

// biome-ignore lint/suspicious/noExplicitAny: the signatures are in Zero
export type Functions = Record<string, (...args: any[]) => any>;

/** Starts another process, with arguments or an environment of its own, for the rest of a test. */
export type Launcher = (launch: Launch) => [module: Functions, probes: Functions];

/** Builds a program before the tests of the enclosing suite, and gives the path that it will have. */
export function buildProgram(source: string | (() => string), name = basename(`${source}`, ".0")): string {
  const folder = mkdtempSync(join(tmpdir(), "zero-test-"));
  const executable = join(folder, name);
  beforeAll(async () => {
    const input = typeof source === "string" ? source : `${executable}.0`;
    if (typeof source !== "string") writeFileSync(input, source(), "latin1");
    if (FLAGS.length > 0) {
      expect(zero(["build", ...FLAGS, input, "--out", executable], { cwd: ROOT })).toMatchObject({ status: 0 });
      return;
    }
    // In this process the compiler is warm, and several times faster.
    const built = await build({ input });
    if (!built.ok) throw new Error(inspect(built.diagnostics));
    writeFileSync(executable, built.bytes, { mode: 0o755 });
  });
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  return executable;
}

/** The tests of `std.NAME`, and one more, which fails if they leave out one of its functions. */
export function testModule(name: string, define: (module: Functions, probes: Functions, launch: Launcher) => void) {
  describe(`std.${name}`, () => {
    const { functions } = readModule(name);
    const probeFile = join(ROOT, "test/std", `${name}.0`);
    const probes = existsSync(probeFile) ? [probeFile] : [];
    const endpoints = [
      ...functions.map((found) => endpoint(`std.${name}.${found.name}`, found)),
      ...probes.flatMap((path) => readDeclarations(path).functions).map((found) => endpoint(found.name, found)),
    ].filter((found) => found !== null);
    const sources = [join(ROOT, "test/support/std/server.0"), ...probes].map((path) => readFileSync(path, "latin1"));
    const executable = buildProgram(() => [...sources, dispatcher(endpoints)].join("\n"), name);
    const called = new Set<string>();
    const connect = (launch: Launch, atEnd: (close: () => void) => void): [Functions, Functions] => {
      const client = new Client(executable, endpoints, launch, called);
      atEnd(() => client.close());
      return [client.functions(`std.${name}.`), client.functions("")];
    };
    define(...connect({}, afterAll), (launch) => connect(launch, onTestFinished));

    test("the tests call every function", () => {
      const paths = functions.map((found) => `std.${name}.${found.name}`);
      expect(paths.filter((path) => !called.has(path) && !calledInZero().has(path))).toEqual([]);
    });
  });
}

class Client {
  private server: Server | null = null;

  constructor(
    private readonly executable: string,
    private readonly endpoints: Endpoint[],
    private readonly launch: Launch,
    private readonly called: Set<string>,
  ) {}

  functions(prefix: string): Functions {
    const entries = this.endpoints.flatMap(({ path }, index) =>
      path.startsWith(prefix) ? [[path.slice(prefix.length), (...args) => this.call(index, args)]] : [],
    );
    return Object.fromEntries(entries);
  }

  close(): void {
    this.server?.close();
    this.server = null;
  }

  private call(index: number, args: unknown[]): unknown {
    const found = this.endpoints[index];
    const request = encodeRequest(index, found, args);
    this.called.add(found.path);
    this.server ??= new Server(this.executable, this.launch);
    try {
      return decodeReply(this.server.ask(request), found, args);
    } catch (error) {
      this.close();
      throw new Error(`${found.path} with ${inspect(args)}: ${error.message}`);
    }
  }
}

let calls: Set<string> | undefined;

/** The library functions that Zero code under `test/` calls, as `std.MODULE.NAME`. */
export function calledInZero(): Set<string> {
  calls ??= new Set(
    readdirSync(join(ROOT, "test"), { recursive: true, encoding: "utf8" })
      .filter((path) => /\.(0|test\.ts)$/.test(path) && !/^(support|check|cases\/reject)\//.test(path))
      .flatMap((path) => readFileSync(join(ROOT, "test", path), "latin1").match(/std\.\w+\.\w+(?=[(<])/g) ?? []),
  );
  return calls;
}

/** The same values on every run. */
export function sample<T>(arbitrary: fc.Arbitrary<T>, count = 200): T[] {
  return fc.sample(arbitrary, { seed: 1, numRuns: count });
}

/** For each list of arguments, the library must give what `model` gives, and change its arrays in the same way. */
export function expectSame(actual: (...args) => unknown, model: (...args) => unknown, cases: unknown[][]): void {
  expect(cases.length).toBeGreaterThan(0);
  for (const given of cases) {
    const outcome = (call) => {
      const args = given.map((arg) => (Buffer.isBuffer(arg) ? Buffer.from(arg) : structuredClone(arg)));
      return { given, result: call(...args), args };
    };
    expect(outcome(actual)).toEqual(outcome(model));
  }
}

/** `write(size)` must give `expected` in a buffer that is large enough, and null in every smaller one. */
export function expectExactFit(write: (size: number) => unknown, expected: string): void {
  expect(write(expected.length + 16)).toBe(expected);
  expect(write(expected.length)).toBe(expected);
  for (let size = 0; size < expected.length; size++) expect(write(size), `in ${size} bytes`).toBeNull();
}
