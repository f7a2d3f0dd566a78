// Declares one test for each case of the backend testing kit.
import { expect, test } from "vitest";
import type { BackendDefinition } from "../../src/backend/index.ts";
import { cases, type KitOptions, runCase } from "../../src/testing/index.ts";

export function passesKit(backend: BackendDefinition, options: KitOptions, names = /./): void {
  test.each(cases(options.cpu === "x86-64-v3" ? 256 : 128).filter(({ name }) => names.test(name)))(
    "$name",
    async (found) => {
      expect(await runCase(backend, found, options)).toEqual({ status: "passed", detail: "" });
    },
  );
}
