import { write } from "../../driver/commands/build.ts";
import { compile } from "../../driver/compile.ts";
import { makePlan } from "../../driver/plan.ts";
import { stopwatch } from "../../driver/session.ts";
import type { Invocation } from "../commands.ts";
import { printJson, printLines } from "../output.ts";

export async function run({ request, flags, session }: Invocation): Promise<number> {
  const elapsed = stopwatch();
  const built = await compile(await makePlan(request, session), session);
  const written = write(built, flags.out, session);
  const elapsedMs = Math.round(elapsed());
  if (flags.json) {
    const { buildReport } = await import("../../reports/build.ts");
    printJson(buildReport(built, written, elapsedMs));
  } else {
    printLines([`${written.path} (${formatSize(written.bytes)}, ${elapsedMs} ms)`]);
  }
  return 0;
}

function formatSize(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  return bytes < 1024 ** 2 ? `${(bytes / 1024).toFixed(1)} KiB` : `${(bytes / 1024 ** 2).toFixed(1)} MiB`;
}
