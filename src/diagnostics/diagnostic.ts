import type { SourceRange } from "./source.ts";

/** Every code that the compiler can report. */
export type Code =
  | "PAR100"
  | "APP001"
  | "PUB001"
  | "MET001"
  | "ABI001"
  | "CGEN004"
  | `NAM00${2 | 3 | 4}`
  | `TYP00${1 | 2 | 3 | 5 | 9}`
  | `TYP0${10 | 11 | 12 | 13 | 14 | 15 | 16 | 17 | 19 | 20 | 21 | 22 | 23 | 24 | 25 | 26 | 27}`
  | `${"FLD" | "SHM" | "RCV" | "BOR" | "OWN" | "TAR"}00${1 | 2}`
  | `${"MEM" | "STC" | "ERR" | "IMP"}00${1 | 2 | 3}`
  | `${"VAR" | "PKG"}00${1 | 2 | 3 | 4}`
  | `${"IFC" | "MAT"}00${1 | 2 | 3 | 4 | 5}`
  | `STD00${2 | 3}`
  | `CIMP00${1 | 2 | 3 | 4 | 5}`
  | `BLD00${2 | 3 | 4}`
  | `RGP00${1 | 2 | 3 | 4 | 6 | 7 | 8 | 9}`
  | `GPH00${1 | 2 | 3 | 4 | 5 | 6}`;

/** Where on the way from selection to bytes a backend stopped. */
export type Stage = "backend-selection" | "target-selection" | "lower" | "buildability" | "toolchain" | "emit";

export interface BackendBlocker {
  readonly target: string;
  readonly objectFormat: string;
  readonly backend: string;
  readonly stage: Stage;
  readonly unsupportedFeature: string;
  /** The one that the backend says it lacks, if its refusal names one. */
  readonly capability?: string;
}

/** A live loan that a BOR001 conflicts with. */
export interface ActiveBorrow {
  readonly root: string;
  readonly path: string;
  readonly kind: "shared" | "mutable";
  /** The variable that holds the loan, its declaration, and the block at whose end the loan ends. */
  readonly binding: string;
  readonly declaration: SourceRange;
  readonly scope: SourceRange;
}

/** A mistake in the program or the command. These are reported; only a bug in the compiler throws. */
export interface Diagnostic {
  /** Left out for an error. A warning is about code that may touch dead memory, but may also be correct. */
  readonly severity?: "warning";
  readonly code: Code;
  readonly message: string;
  /** Null for an error with no place in the source, which is shown at the start of `path`, or else of the input. */
  readonly range: SourceRange | null;
  readonly path?: string;
  readonly expected?: string;
  readonly actual?: string;
  readonly help?: string;
  readonly related?: readonly { readonly range: SourceRange; readonly message: string }[];
  readonly backendBlocker?: BackendBlocker;
  readonly activeBorrows?: readonly ActiveBorrow[];
}
