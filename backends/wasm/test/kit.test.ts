import { expect, test } from "vitest";
import { cases, runCase } from "zero-compiler/backend/testing";
import wasm from "../src/index.ts";

test.each(cases())("$name", async (found) => {
  expect(await runCase(wasm, found, { profile: "fast" })).toEqual({ status: "passed", detail: "" });
});
