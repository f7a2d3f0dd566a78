import { checkProgram } from "../../src/check/check.ts";
import type { CheckOptions } from "../../src/check/options.ts";
import type { Diagnostic } from "../../src/diagnostics/diagnostic.ts";
import { TextFile } from "../../src/diagnostics/source.ts";
import { factsOf } from "../../src/driver/frontend.ts";
import { readLibraryModule } from "../../src/driver/installation.ts";
import { HOST } from "../../src/driver/targets.ts";
import { parseModule } from "../../src/syntax/parser.ts";

const libraryFiles = new Map<string, TextFile[] | null>();

export const OPTIONS: CheckOptions = {
  target: factsOf(HOST),
  library(name) {
    if (!libraryFiles.has(name)) libraryFiles.set(name, readLibraryModule(name));
    return libraryFiles.get(name) ?? null;
  },
  readHeader: () => null,
};

export function diagnose(source: string, options: Partial<CheckOptions> = {}): readonly Diagnostic[] {
  const syntax: Diagnostic[] = [];
  const module = parseModule(new TextFile("main.0", source), syntax);
  return syntax.length > 0 ? syntax : checkProgram([module], { ...OPTIONS, ...options }).diagnostics;
}

/** Each diagnostic as `LINE CODE`. */
export function reported(source: string, options?: Partial<CheckOptions>): string[] {
  return diagnose(source, options).map(({ code, range }) => `${range?.file.position(range.start).line} ${code}`);
}

/** What the comments `// error: CODE ...` of a program ask for, in the form of `reported`. */
export function marked(source: string): string[] {
  return source
    .split("\n")
    .flatMap((line, at) => (/\/\/ error: (.*)/.exec(line)?.[1].split(" ") ?? []).map((code) => `${at + 1} ${code}`));
}
