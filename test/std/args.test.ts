import { expect, test } from "vitest";
import { USIZE } from "../support/std/values.ts";
import { testModule } from "../support/std.ts";

testModule("args", (_, __, launch) => {
  test("arguments come as they were given, after the program's name", () => {
    const [args] = launch({ args: ["", "a b", "é"] });
    expect([0, 1, 2, 3, 4].map((index) => args.get(index))).toEqual([
      expect.stringMatching(/args$/),
      "",
      "a b",
      "\xc3\xa9",
      null,
    ]);
    expect([args.len(), args.has(3), args.has(4), args.has(USIZE.max)]).toEqual([4, true, false, false]);
    expect([args.getOr(1, "none"), args.getOr(4, "none")]).toEqual(["", "none"]);
  });

  test("an option is found by its whole name, and its first value counts", () => {
    const [args] = launch({ args: ["--jobs", "4", "--jobs", "4294967296", "--last"] });
    expect(["--jobs", "--job", "--last", args.get(0)].map((name) => args.find(name))).toEqual([1, null, 5, null]);
    expect(["--jobs", "--job", "--last"].map((name) => args.valueAfter(name))).toEqual(["4", null, null]);
    expect([1, 2, 4, 9].map((index) => args.parseU32(index))).toEqual([null, 4, null, null]);
  });
});
