import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { TARGETS } from "../../src/driver/targets.ts";
import { SCHEMAS } from "../../src/reports/schemas/index.ts";
import { ROOT } from "../support/cli.ts";
import { conforming } from "../support/reports.ts";

test.each(Object.entries(SCHEMAS))("schemas/%s.json is the schema that types its report", async (name, schema) => {
  await expect(`${JSON.stringify(schema, null, 2)}\n`).toMatchFileSnapshot(join(ROOT, "schemas", `${name}.json`));
});

test("schemas/ holds nothing else", () => {
  const known = Object.keys(SCHEMAS).map((name) => `${name}.json`);
  expect(readdirSync(join(ROOT, "schemas")).filter((file) => !known.includes(file))).toEqual([]);
});

test("each file of targets/ is valid, is named after its target, and is built in", () => {
  const files = readdirSync(join(ROOT, "targets"));
  for (const file of files) {
    const target = conforming("target", JSON.parse(readFileSync(join(ROOT, "targets", file), "utf8")));
    expect(file).toBe(`${target.name}.json`);
    expect(TARGETS).toContainEqual(target);
  }
  expect(TARGETS).toHaveLength(files.length);
});
