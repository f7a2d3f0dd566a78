// Validates reports against the shipped files in schemas/, as a user's tool would.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import { expect } from "vitest";
import { ROOT, type RunOptions, zero } from "./cli.ts";

const ajv = new Ajv({ code: { optimize: false } });

export function conforming<Report>(schema: string, report: Report): Report {
  if (ajv.getSchema(schema) === undefined) {
    ajv.addSchema(JSON.parse(readFileSync(join(ROOT, "schemas", `${schema}.json`), "utf8")), schema);
  }
  expect(ajv.validate(schema, report) ? "valid" : `${schema}: ${ajv.errorsText()}`).toBe("valid");
  return report;
}

/** Runs a command with `--json`, and gives its report or its failure object once that has passed its schema. */
export function zeroJson([command, ...args]: string[], options: RunOptions = {}) {
  const { status, stdout, stderr } = zero([command, "--json", ...args], options);
  expect(stdout, stderr).not.toBe("");
  const report = JSON.parse(stdout);
  const isFailure = Object.keys(report).join() === "schemaVersion,ok,diagnostics";
  expect(status).toBe(report.ok === false || report.status === "error" ? 1 : 0);
  return conforming(isFailure ? "failure" : command.replace(/^--/, ""), report);
}
