import { escapeControls } from "../../diagnostics/display.ts";
import { format } from "../../driver/fmt.ts";
import type { Invocation } from "../commands.ts";
import { print, printError, printLines } from "../output.ts";

export function run({ request, flags, session }: Invocation): number {
  const { path, bytes, differs } = format(request.input, session);
  if (!flags.check) print(bytes);
  else if (differs) printError(`format differs: ${escapeControls(path)}\n`);
  else printLines(["fmt ok"]);
  return flags.check && differs ? 1 : 0;
}
