import { expect, test } from "vitest";
import { testModule, usize } from "../support/std.ts";

testModule("env", (_, __, launch) => {
  test("finds a variable by its whole name", () => {
    const [env] = launch({ env: { MODE: "a=b", EMPTY: "", TEXT: "é" } });
    const names = ["MODE", "EMPTY", "TEXT", "MOD", "MODES", "mode", "MODE=a", ""];
    const values = ["a=b", "", "\xc3\xa9", null, null, null, null, null];
    expect(names.map((name) => env.get(name))).toEqual(values);
    expect(names.map((name) => env.has(name))).toEqual(values.map((value) => value !== null));
    expect(names.map((name) => env.getOr(name, "?"))).toEqual(values.map((value) => value ?? "?"));
    expect(names.filter((name) => env.equals(name, ""))).toEqual(["EMPTY"]);
    expect(names.filter((name) => env.equals(name, "a=b"))).toEqual(["MODE"]);
  });

  test.each([
    ["Bool", false, "yes", true],
    ["I32", -(2 ** 31), "2147483648", 7],
    ["U32", 2 ** 32 - 1, "-1", 7],
    ["Usize", usize(2n ** 64n - 1n), "18446744073709551616", 7],
  ])("parses a %s, or falls back", (type, value, invalid, fallback) => {
    const [env] = launch({ env: { VALID: `${value}`, INVALID: invalid, EMPTY: "" } });
    const names = ["VALID", "INVALID", "EMPTY", "UNSET"];
    expect(names.map((name) => env[`parse${type}`](name))).toEqual([value, null, null, null]);
    expect(names.map((name) => env[`parse${type}Or`](name, fallback))).toEqual([value, fallback, fallback, fallback]);
  });
});
