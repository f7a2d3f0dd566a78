/** Prints what `zero patch` has done. */
import { operationHelp } from "../../authoring/patch/operations.ts";
import { patch as applyPatch, type Patched } from "../../authoring/patch/patch.ts";
import { readRequest } from "../../authoring/patch/request.ts";
import { escapeControls } from "../../diagnostics/display.ts";
import { fail } from "../../driver/failure.ts";
import type { PatchReport, RewriteReport } from "../../reports/schemas/graph.ts";
import { print, printError, printJson, printLines } from "../output.ts";
import type { AuthoringInvocation } from "./flags.ts";

export async function patch({ operands, flags, session }: AuthoringInvocation): Promise<number> {
  if (flags.op?.includes("help")) {
    if (flags.json) printJson({ schemaVersion: 1, ok: true, operations: operationHelp() });
    else print(`${operationHelp().join("\n")}\n`);
    return 0;
  }
  let sites: RewriteReport | undefined;
  const patched = applyPatch(await readRequest(operands, flags), session, (found) => {
    sites = found;
  });
  if (flags.json) printJson(patched?.report ?? sites ?? {});
  else if (patched?.output) print(patched.output);
  else {
    if (sites !== undefined) printLines(siteLines(sites));
    if (patched === null && flags.apply) fail("BLD002", "no expression matches the pattern, so nothing was changed");
    if (patched?.report.ok) printLines(successLines(patched));
    else if (patched !== null) printError(faultLines(patched.report).map(escapeControls).join("\n").concat("\n"));
  }
  return patched === null || patched.report.ok ? 0 : 1;
}

function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

function siteLines({ matches, rewrite }: RewriteReport): string[] {
  return [
    `matches: ${matches.length}`,
    ...matches.flatMap(({ path, fn, handle, before, after }) => [
      `  ${path} fn:${fn} ${handle}`,
      `    - ${before}`,
      `    + ${after}`,
    ]),
    ...(rewrite.apply || matches.length === 0 ? [] : ["next: add --apply to make these changes"]),
  ];
}

function successLines({ report, savedPaths, touched, isChecked }: Patched): string[] {
  return [
    `program graph patch ok${report.checkOnly ? " (check-only)" : ""}`,
    ...savedPaths.map((path) => `saved: ${path}`),
    `graphHash: ${report.patchedGraphHash}`,
    `applied: ${counted(report.operationCount, "op")}, ${counted(touched, "node")} touched`,
    ...report.operations.flatMap(({ callSites }) =>
      callSites === null ? [] : [`updated ${counted(callSites, "call site")}`],
    ),
    ...(isChecked ? ["validated: check-equivalent"] : []),
  ];
}

function faultLines({
  diagnostic,
  diagnostics: [{ code, message, expected, actual, help }],
  operations,
}: PatchReport): string[] {
  const failed = operations.find((operation) => operation.code !== undefined);
  const details = {
    operation: failed && operations.length > 1 ? `${failed.op}, number ${failed.index + 1}` : "",
    line: String(diagnostic?.line ?? ""),
    expected,
    actual,
    help,
    explain: `zero explain ${code}`,
  };
  const present = Object.entries(details).filter(([, text]) => text !== "");
  return [`program graph patch failed: ${message} (${code})`, ...present.map(([label, text]) => `  ${label}: ${text}`)];
}
