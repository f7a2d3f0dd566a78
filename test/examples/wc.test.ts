import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { execute, folderWith, ROOT } from "../support/cli.ts";
import { textOf } from "../support/std/values.ts";
import { buildProgram, sample } from "../support/std.ts";

const hasCoreutils = execute("sh", ["-c", "wc --version"]).stdout.includes("GNU coreutils");

/** Releases of coreutils differ on unprintable bytes, so these have none. */
const FILES = {
  empty: "",
  short: "one two\n three\tfour",
  "-l": "a b\n",
  long: sample(textOf(["a", "word", " ", "\n", "\t", "\r\v\f"], 10), 40_000).join(""),
  "folder/inner": "",
};

describe("examples/wc.0", () => {
  const wc = buildProgram(join(ROOT, "examples/wc.0"));

  test
    .skipIf(!hasCoreutils)
    .each([
      "wc short",
      "wc long",
      "wc empty",
      "wc -l long",
      "wc -w long",
      "wc -c long",
      "wc -c short long",
      "wc -cl short -w",
      "wc -wl short",
      "wc short empty long",
      "wc -- -l",
      "wc < long",
      "wc -l < long",
      "cat long | wc",
      "cat long | wc -w short - empty",
      "wc missing short",
      "wc folder short",
    ])("prints what GNU coreutils prints: %s", (command) => {
    const options = { cwd: folderWith(FILES), env: { LC_ALL: "C" } };
    expect(execute("sh", ["-c", command.replace("wc", wc)], options)).toEqual(execute("sh", ["-c", command], options));
  });

  test("an unprintable byte neither starts a word nor ends one", () => {
    const input = Buffer.from("\x01 a\xffb \x7f\x00 \xe9c", "latin1");
    expect(execute(wc, ["-w"], { input }).stdout).toBe("2\n");
  });

  test("a word may cross from one read to the next", () => {
    expect(execute(wc, ["-w"], { input: `${"x".repeat(70_000)} `.repeat(3) }).stdout).toBe("3\n");
  });

  test("streams an input far larger than its memory", () => {
    const command = `head -c 50000000 /dev/zero | (ulimit -v 16000 && exec ${wc} -c)`;
    expect(execute("sh", ["-c", command]).stdout).toBe("50000000\n");
  });

  test("refuses an unknown option", () => {
    expect(execute(wc, ["-x"])).toMatchObject({ status: 1, stdout: "", stderr: expect.stringContaining("usage") });
  });
});
