// The cache of what external tools made, and the identity that keys it.
import { readdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { build, type Options } from "../../src/index.ts";
import { execute, folderWith, HELLO, hasTool } from "../support/cli.ts";
import { textOf, using } from "./probe.ts";
import { MANIFEST } from "./programs.ts";

describe("the cache", () => {
  test("an identity changes with the source, target, profile, options and fingerprint, and with nothing else", async () => {
    const identity = (options: Options = {}, fingerprint = "") =>
      textOf(using({ fingerprint, emit: (_, context) => context.identity() }, options));
    const app = (table: string) => ({ input: ".", files: { "zero.toml": MANIFEST + table, "src/main.0": HELLO } });
    const all = await Promise.all([
      identity(),
      identity({ input: "silent.0" }),
      identity({ files: { "hello.0": `// a comment\n${HELLO}` } }),
      identity({ target: "linux-musl-x64" }),
      identity({ profile: "fast" }),
      identity({}, "2"),
      identity(app("[backends.probe]\na = 1\nb = 2")),
      identity(app("[backends.probe]\na = 1\nb = 3")),
    ]);
    expect(new Set(all).size).toBe(all.length);
    expect(await identity({ profile: "small" })).toBe(all[0]);
    expect(await identity(app("[backends.probe]\nb = 2\na = 1"))).toBe(all[6]);
  });

  function counting(ZERO_CACHE_DIR: string): () => Promise<string> {
    let runs = 0;
    const produce = async () => Buffer.from(`run ${++runs}`);
    return () => textOf(using({ emit: (_, { tools }) => tools.cached("step", produce) }, { env: { ZERO_CACHE_DIR } }));
  }

  test("a result is reused, and one that is cut short or changed is made again", async () => {
    const folder = folderWith();
    const next = counting(folder);
    expect([await next(), await next()]).toEqual(["run 1", "run 1"]);
    const entry = join(folder, readdirSync(folder)[0]);
    writeFileSync(entry, readFileSync(entry).subarray(0, -1));
    expect([await next(), await next()]).toEqual(["run 2", "run 2"]);
    writeFileSync(entry, readFileSync(entry, "latin1").replace("run 2", "run 9"), "latin1");
    expect(await next()).toBe("run 3");
  });

  test("builds that run at once leave one whole entry, whatever a killed one left", async () => {
    const folder = folderWith({ "left-by-a-killed-build.tmp": "ru" });
    const next = counting(folder);
    const results = await Promise.all([next(), next(), next()]);
    expect(results).toContain(await next());
    expect(readdirSync(folder)).toHaveLength(2);
  });

  test("the entries used longest ago make room, and no other file does", async () => {
    const folder = folderWith({ "notes.txt": "mine" });
    const age = (name: string, time: number) => utimesSync(join(folder, name), time, time);
    const next = counting(folder);
    await next();
    for (const name of readdirSync(folder)) age(name, 1);
    const old = Array.from({ length: 2000 }, (_, at) => `${at}`.padStart(64, "0"));
    old.forEach((name, at) => {
      writeFileSync(join(folder, name), "");
      age(name, 2 + at);
    });
    expect(await next()).toBe("run 1");
    const emit: Parameters<typeof using>[0]["emit"] = (_, { tools }) =>
      tools.cached("other", async () => Buffer.from(""));
    await textOf(using({ emit }, { env: { ZERO_CACHE_DIR: folder } }));
    const left = new Set(readdirSync(folder));
    expect([left.size, left.has("notes.txt"), ...old.slice(0, 3).map((name) => left.has(name))]).toEqual([
      2001,
      true,
      false,
      false,
      true,
    ]);
    expect(await next()).toBe("run 1");
  });

  test.skipIf(!hasTool("cc"))("a file that the link's flags name is read each time", async () => {
    const cwd = folderWith();
    const link = { suffix: ".c", flags: () => [join(cwd, "answer.c")] };
    const emit = () => "int answer(void); int main(void) { return answer(); }";
    const env = { PATH: process.env.PATH, ZERO_CACHE_DIR: folderWith() };
    for (const answer of [1, 2]) {
      writeFileSync(join(cwd, "answer.c"), `int answer(void) { return ${answer}; }`);
      const result = await build(using({ formats: [{ name: "exe", executable: true, link }], emit }, { env }));
      writeFileSync(join(cwd, "program"), result.ok ? result.bytes : "", { mode: 0o755 });
      expect(execute(join(cwd, "program")).status).toBe(answer);
    }
  });

  test("a cache that cannot be written only costs time", async () => {
    const next = counting(join(folderWith({ file: "" }), "file", "cache"));
    expect([await next(), await next()]).toEqual(["run 1", "run 2"]);
  });
});
