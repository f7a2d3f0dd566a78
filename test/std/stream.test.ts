import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { folderWith } from "../support/cli.ts";
import { sample, testModule } from "../support/std.ts";

const BUFFER = 65536;
const MARK = "\xef\xbb\xbf";

/** Longer than a few buffers, and without a short period. */
const LONG = Array.from({ length: 100_000 }, (_, number) => number).join(" ");

function modelPieces(text: string, steps: number[]): string {
  let rest = steps[0] === 0 && text.startsWith(MARK) ? text.slice(MARK.length) : text;
  let log = "";
  for (let at = 0; rest !== ""; at++) {
    const step = steps[at % steps.length];
    const piece = rest.slice(0, step || rest.indexOf("\n") + 1 || undefined);
    rest = rest.slice(piece.length);
    log += `${step === 0 ? piece.replace(/\r?\n$|\r$/, "") : piece}|`;
  }
  return `${log}|`;
}

testModule("stream", (_, __, launch) => {
  function inFolder(setUp?: string) {
    const cwd = folderWith({ "folder/inner": "" });
    const [, probes] = launch({ cwd, setUp });
    const save = (text: string) => writeFileSync(join(cwd, "file"), text, "latin1");
    return { probes, save, saved: () => readFileSync(join(cwd, "file"), "latin1") };
  }

  describe("a reader", () => {
    test.each([
      ["", "|"],
      ["\n", "||"],
      ["a\n\nb", "a||b||"],
      ["a\r\n\r\nb\r\n", "a||b||"],
      ["a\rb\r\r\n", "a\rb\r||"],
      [MARK, "|"],
      [`${MARK}a\n${MARK}b`, `a|${MARK}b||`],
      [`\n${MARK}`, `|${MARK}||`],
    ])("finds the lines of %j", (text, lines) => {
      const { probes, save } = inFolder();
      save(text);
      expect(probes.pieces("file", [0], 99)).toBe(lines);
    });

    test("loses nothing where a line, its end or a count of bytes crosses the end of the buffer", () => {
      const { probes, save } = inFolder();
      const lengths = fc.oneof(fc.nat(3), fc.integer({ min: BUFFER - 4, max: BUFFER + 1 }), fc.nat(4 * BUFFER));
      const line = fc.tuple(lengths, fc.constantFrom("\n", "\r\n", "")).map(([n, end]) => LONG.slice(0, n) + end);
      const steps = fc.array(fc.constantFrom(0, 0, 0, 4093, BUFFER, 3 * BUFFER), { minLength: 1, maxLength: 3 });
      for (const [lines, each] of sample(fc.tuple(fc.array(line, { maxLength: 5 }), steps), 60)) {
        const text = lines.join("");
        save(text);
        expect(probes.pieces("file", each, text.length + 999) === modelPieces(text, each), `${each}`).toBe(true);
      }
    });

    test.each([true, false])("gives all the rest, in chunks: %s", (inChunks) => {
      const { probes, save } = inFolder();
      save(`first\n${LONG}`);
      expect(probes.rest("file", inChunks, LONG.length + 9) === LONG).toBe(true);
    });

    test.each([
      ["missing", "no such file or directory"],
      ["folder", "is a directory"],
      ["/proc/self/mem", "input or output failed"],
    ])("of %s raises, and does not just end", (path, cause) => {
      const { probes } = inFolder();
      expect([probes.pieces(path, [0], 9), probes.cause()]).toEqual([null, cause]);
    });

    test("raises for a line that no memory can hold", () => {
      const { probes } = inFolder("ulimit -v 140000");
      expect([probes.pieces("/dev/zero", [0], 9), probes.cause()]).toEqual([null, "out of memory"]);
    });
  });

  describe("a writer", () => {
    test("passes on pieces of every size in order, the last when it is dropped", () => {
      const { probes, saved } = inFolder();
      const size = fc.oneof(fc.nat(2), fc.integer({ min: BUFFER - 2, max: BUFFER + 1 }), fc.nat(BUFFER + 999));
      for (const sizes of sample(fc.array(size, { maxLength: 8 }), 60)) {
        const text = LONG.slice(
          0,
          sizes.reduce((sum, each) => sum + each, 0),
        );
        probes.writeInPieces("file", text, sizes);
        expect(saved() === text, `${sizes}`).toBe(true);
      }
    });

    test.each([
      [-(2n ** 63n), 0.125, 2, "-9223372036854775808 9223372036854775808 0.125 0.12"],
      [7n, -2.5, 2000, `7 7 -2.5 -2.5${"0".repeat(1999)}`],
    ])("appends numbers: %s and %s", (whole, float, decimals, text) => {
      const { probes, save, saved } = inFolder();
      save("old ");
      probes.appendNumbers("file", whole, float, decimals);
      expect(saved()).toBe(`old ${text}`);
    });

    test("has room for the longest numbers", () => {
      const { probes, saved } = inFolder();
      probes.appendNumbers("file", 0n, -Number.MAX_VALUE, 1075);
      expect(saved().split(" ")[3]).toBe(`${BigInt(-Number.MAX_VALUE)}.${"0".repeat(1075)}`);
    });

    test("does without a buffer if the heap refuses one", () => {
      const { probes, saved } = inFolder("ulimit -v 140000");
      probes.exhaustHeap();
      probes.writeInPieces("file", "abcdef", [2, 1, 0, 3]);
      expect([saved(), probes.pieces("file", [0], 9), probes.cause()]).toEqual(["abcdef", null, "out of memory"]);
    });

    const FULL = "no space left;";

    test.each([
      ["wfwbfc", "a", `ok;${FULL.repeat(5)}`],
      ["wcc", "a", `ok;${FULL.repeat(2)}`],
      ["ww", LONG, FULL.repeat(2)],
      ["fc", "a", "ok;ok;"],
    ])("on a full disk keeps failing, and is then dropped in silence: %s", (steps, bytes, log) => {
      expect(inFolder().probes.outcomes("/dev/full", steps, bytes, 999)).toBe(log);
    });

    test("traps if nothing but its drop meets the failure", () => {
      expect(() => inFolder().probes.outcomes("/dev/full", "w", "a", 99)).toThrow("trap: write failed");
    });

    test("goes on after a short write, and so meets the failure", () => {
      const { probes, saved } = inFolder("trap '' XFSZ; ulimit -f 1");
      expect([probes.outcomes("file", "wf", LONG.slice(0, 600), 99), saved()]).toEqual([
        "ok;too large;",
        LONG.slice(0, 512),
      ]);
    });

    test("takes nothing once it is closed", () => {
      const { probes, saved } = inFolder();
      const log = probes.outcomes("file", "wccwbf", "a", 999);
      expect([log, saved()]).toEqual([`ok;ok;ok;${"input or output failed;".repeat(3)}`, "a"]);
    });

    test("and a reader give back their handles", () => {
      const { probes } = inFolder("ulimit -n 12");
      for (let round = 0; round < 20; round++) {
        probes.writeInPieces("file", "ab", [2]);
        expect(probes.pieces("file", [0], 9)).toBe("ab||");
      }
    });
  });
});
