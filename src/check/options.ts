/** What the checker needs from outside. It reads no file itself and knows no backend. */
import type { SourceFile, TextFile } from "../diagnostics/source.ts";
import type { ImportedHeader } from "./declare/c-imports.ts";
import type { NameIndex } from "./name-index.ts";

/** What `meta target` shows, and what TAR002 goes by. */
export interface TargetFacts {
  readonly name: string;
  readonly os: string;
  readonly arch: string;
  readonly abi: string;
  readonly libc: string;
  readonly objectFormat: string;
  readonly endian: string;
  readonly pointerWidth: number;
  readonly capabilities: readonly string[];
}

export interface CheckOptions {
  readonly target: TargetFacts;
  /** The files of `std.NAME`, or null if there is no such module. */
  library(name: string): readonly TextFile[] | null;
  /** The header that `importer` names in `extern c`, or null if it cannot be read. */
  readHeader(header: string, importer: SourceFile): ImportedHeader | null;
  /** A program with no `main` and no test is no error, as a graph may still be growing. */
  readonly mayLackEntry?: boolean;
  /** Gets what each name stands for. */
  readonly index?: NameIndex;
}
