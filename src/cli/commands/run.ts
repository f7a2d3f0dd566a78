import { run as buildAndRun } from "../../driver/commands/run.ts";
import { makePlan } from "../../driver/plan.ts";
import { fail } from "../../driver/session.ts";
import type { Invocation } from "../commands.ts";

export async function run({ request, flags, programArguments, session }: Invocation): Promise<number> {
  const plan = await makePlan(request, session);
  if (flags.json) {
    fail("BLD002", "'zero run' has no --json: its output is the program's", { help: "use 'zero build --json'" });
  }
  return buildAndRun(plan, flags.out, programArguments, session);
}
