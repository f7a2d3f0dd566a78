/** `zero fmt`: the canonical layout of a source file, or of a package's entry file. It writes no file. */
import { Failure } from "../backend/failure.ts";
import type { Diagnostic } from "../diagnostics/diagnostic.ts";
import { readEntrySource } from "../project/load.ts";
import { formatSource } from "../syntax/format/format.ts";
import type { Session } from "./session.ts";

export interface Formatted {
  readonly path: string;
  readonly bytes: Uint8Array;
  readonly differs: boolean;
}

export function format(input: string, session: Session): Formatted {
  const diagnostics: Diagnostic[] = [];
  const file = readEntrySource(input, session.host, diagnostics);
  const text = file && formatSource(file, diagnostics);
  if (file === null || text === null) throw new Failure(diagnostics);
  return { path: file.path, bytes: Buffer.from(text, "latin1"), differs: text !== file.text };
}
