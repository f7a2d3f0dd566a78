// A backend in code, with some members of a test's own.
import { expect } from "vitest";
import { type BackendDefinition, BackendRegistry } from "../../src/backend/index.ts";
import { build, type Options } from "../../src/index.ts";
import { PROGRAMS } from "./programs.ts";

export function using(members: Partial<BackendDefinition>, options: Options = {}): Options {
  const registry = new BackendRegistry().register({
    id: "probe",
    formats: [{ name: "txt" }],
    emit: () => "",
    ...members,
  });
  return { files: PROGRAMS, input: "hello.0", backend: "probe", registry, env: { PATH: process.env.PATH }, ...options };
}

export async function textOf(options: Options): Promise<string> {
  const result = await build(options);
  expect(result.diagnostics).toEqual([]);
  return result.ok ? Buffer.from(result.bytes).toString() : "";
}
