import { targetsReport } from "../../reports/targets.ts";
import type { Invocation } from "../commands.ts";
import { printJson } from "../output.ts";

export async function run({ session }: Invocation): Promise<number> {
  printJson(await targetsReport(session));
  return 0;
}
