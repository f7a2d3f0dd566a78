// Declares one test for each case of the backend testing kit.
import { expect, test } from "vitest";
import type { BackendDefinition } from "../../src/backend/index.ts";
import { cases, type KitOptions, runCase } from "../../src/testing/index.ts";

export function passesKit(backend: BackendDefinition, options: KitOptions, names = /./): void {
  test.each(cases().filter(({ name }) => names.test(name)))("$name", async (found) => {
    expect(await runCase(backend, found, options)).toEqual({ status: "passed", detail: "" });
  });
}
