import { analyze, load } from "../../driver/frontend.ts";
import { makePlan } from "../../driver/plan.ts";
import { fail } from "../../driver/session.ts";
import type { Invocation } from "../commands.ts";
import { printJson, printLines } from "../output.ts";

export async function run({ request, flags, session }: Invocation): Promise<number> {
  const plan = await makePlan(request, session);
  if (flags.out !== undefined)
    fail("BLD002", "'zero check' writes nothing", { help: "drop --out, or use 'zero build'" });
  if (flags.json) {
    const { checkReport } = await import("../../reports/check.ts");
    const report = checkReport(plan, session);
    printJson(report);
    return report.ok ? 0 : 1;
  }
  // A blocker does not fail a check, and only the report shows it, so the text form stops before MIR.
  const project = load(request.input, plan.choice.target, session, true);
  analyze(project, plan.choice.target, session, project.hasStore);
  printLines(["ok"]);
  return 0;
}
