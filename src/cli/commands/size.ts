import { makePlan } from "../../driver/plan.ts";
import { sizeReport } from "../../reports/size.ts";
import type { Invocation } from "../commands.ts";
import { printJson } from "../output.ts";

export async function run({ request, flags, session }: Invocation): Promise<number> {
  printJson(await sizeReport(await makePlan(request, session), flags.out, session));
  return 0;
}
