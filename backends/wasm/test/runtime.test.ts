import { expect, test } from "vitest";
import { RUNTIME_CALLS, verifyModule } from "zero-compiler/backend";
import { loadRuntime } from "../src/runtime.ts";

test("the runtime is valid MIR, with the signature of each runtime call", () => {
  const { module, callee } = loadRuntime();
  expect(verifyModule(module)).toEqual([]);
  const signatures = RUNTIME_CALLS.map((_, call) => callee(call)).map(({ name, params, results }) => ({
    name,
    params: params.map(({ type }) => type),
    results,
  }));
  expect(signatures).toEqual(RUNTIME_CALLS);
});
