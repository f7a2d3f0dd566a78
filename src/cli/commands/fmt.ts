import { escapeControls } from "../../diagnostics/display.ts";
import { format } from "../../driver/commands/fmt.ts";
import type { Invocation } from "../commands.ts";
import { UsageError } from "../flags.ts";
import { print, printError, printLines } from "../output.ts";

export function run({ request, flags, session }: Invocation): number {
  if (flags.check && flags.write) throw new UsageError("--check and --write cannot be used together");
  const mode = flags.check ? "check" : flags.write ? "write" : "print";
  const files = format(request.input, mode, session);
  const paths = files.filter(({ differs }) => differs).map(({ path }) => escapeControls(path));
  if (mode === "print") print(files[0].bytes);
  else if (paths.length === 0) printLines(["fmt ok"]);
  else if (mode === "write") printLines(paths.map((path) => `wrote: ${path}`));
  else printError(paths.map((path) => `format differs: ${path}\n`).join(""));
  return mode === "check" && paths.length > 0 ? 1 : 0;
}
