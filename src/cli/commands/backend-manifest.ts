import { backendManifest } from "../../reports/backends.ts";
import type { Invocation } from "../commands.ts";
import { printJson } from "../output.ts";

export async function run({ operand = "", session }: Invocation): Promise<number> {
  printJson(await backendManifest(operand, session));
  return 0;
}
