// Declares one test for each case of the backend testing kit.
import { expect, test } from "vitest";
import type { BackendDefinition } from "../../src/backend/index.ts";
import { type Case, cases, type KitOptions, runCase } from "../../src/testing/index.ts";

export const KIT_CASES = cases();

export function passesKit(backend: BackendDefinition, options: KitOptions, chosen: Case[] = KIT_CASES): void {
  test.each(chosen)("$name", async (found) => {
    expect(await runCase(backend, found, options)).toEqual({ status: "passed", detail: "" });
  });
}
