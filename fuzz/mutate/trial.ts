/** Gives one input to the whole compiler and to the formatter. The answer must be an artifact or a diagnostic. */
import { TextFile } from "../../src/diagnostics/source.ts";
import { build } from "../../src/index.ts";
import { formatSource } from "../../src/syntax/format/format.ts";
import { artifactOf, graphOf } from "./artifact.ts";
import type { Input } from "./inputs.ts";

export interface Outcome {
  /** `built`, or the code of the first diagnostic. */
  readonly answer: string;
  readonly fault: string | null;
}

export async function trial({ files, entry, flags }: Input): Promise<Outcome> {
  try {
    const contents = Object.entries(files).map(([path, text]) => [path, Buffer.from(text, "latin1")]);
    const { ok, diagnostics } = await build({ files: Object.fromEntries(contents), input: entry, env: {}, ...flags });
    // Whatever checks must build, so a backend's refusal to lower is a fault too.
    const internal = diagnostics.find(
      ({ code, backendBlocker }) => code === "CGEN004" || backendBlocker?.stage === "lower",
    );
    const fault = internal?.message ?? (entry.endsWith(".0") ? formatterFault(files[entry]) : null);
    return { answer: ok ? "built" : diagnostics[0].code, fault };
  } catch (error) {
    return { answer: "exception", fault: String(error) };
  }
}

function formatterFault(source: string): string | null {
  const format = (text: string): string | null => formatSource(new TextFile("main.0", text), []);
  const formatted = format(source);
  if (formatted === null || formatted === source) return null;
  if (format(formatted) !== formatted) return "the formatter changes or refuses its own output";
  // Tabs outside strings are a syntax error, but not to the formatter.
  const meaning = (text: string): string => artifactOf(graphOf(text.replaceAll("\t", " ")));
  return meaning(formatted) === meaning(source) ? null : "the formatter changes the program";
}
