import { backendInfoReport } from "../../reports/backends.ts";
import type { BackendInfoReport } from "../../reports/schemas/installation.ts";
import type { Invocation } from "../commands.ts";
import { list, printJson, printLines, table } from "../output.ts";

export async function run({ operand = "", flags, session }: Invocation): Promise<number> {
  const report = await backendInfoReport(operand, session);
  if (flags.json) printJson(report);
  else printLines(table(rows(report)));
  return 0;
}

function rows(report: BackendInfoReport): string[][] {
  const { lifecycle, capabilities, toolchain } = report;
  const standing = [
    lifecycle.stability,
    ...(lifecycle.explicitOnly ? ["explicit-only"] : []),
    lifecycle.releaseEligible ? "release eligible" : "not release eligible",
  ];
  const tool =
    toolchain && `${toolchain.name} is ${toolchain.available ? "available" : "missing"} (${toolchain.detail})`;
  return [
    ["backend:", report.id],
    ["aliases:", list(report.aliases)],
    ["from:", report.package ?? "built in"],
    ["lifecycle:", list(standing)],
    ...report.formats.map((format) => [
      "format:",
      `${format.name} (${list(traitsOf(format))}) ${format.description}`.trim(),
    ]),
    ["adds targets:", list(report.targets)],
    ["cpus:", list(report.cpus)],
    ["features:", list(capabilities.features)],
    ["runtime calls:", list(capabilities.runtimeCalls)],
    ["passes:", list(report.passes)],
    ["toolchain:", tool ?? "none needed"],
  ];
}

function traitsOf(format: BackendInfoReport["formats"][number]): string[] {
  return [
    format.binary ? "binary" : "text",
    format.suffix,
    `one per ${format.scope}`,
    format.executable ? "executable" : "",
    format.needsToolchain ? "needs the toolchain" : "",
  ].filter(Boolean);
}
