/** What the page and its two workers say to each other. */
import type { DiagnosticJson } from "../../src/diagnostics/json.ts";

export const SOURCE_PATH = "main.0";
export const WASM_TARGET = "wasm32-wasi";

export interface Job {
  readonly source: string;
  readonly target: string;
  readonly profile: string;
}

export type Problem = DiagnosticJson;
export type Outcome<Value> = { readonly value: Value } | { readonly problems: readonly Problem[] };
export type Listing = "lowered" | "optimized" | "llvm";

export interface Executable {
  readonly bytes: Uint8Array<ArrayBuffer>;
  /** Null if the backend does not measure them. */
  readonly functions: readonly { readonly name: string; readonly bytes: number }[] | null;
  /** Whether the command line would write other files beside it. */
  readonly hasCompanions: boolean;
}

export interface Compiler {
  /** The errors, then the warnings. */
  check(job: Job): Promise<readonly Problem[]>;
  build(job: Job): Promise<Outcome<Executable>>;
  list(job: Job, listing: Listing): Promise<Outcome<string>>;
}

export interface Call {
  readonly id: number;
  readonly method: keyof Compiler;
  readonly args: readonly unknown[];
}

export interface Reply {
  readonly id: number;
  readonly result: unknown;
}

export interface Launch {
  readonly bytes: Uint8Array<ArrayBuffer>;
  readonly args: readonly string[];
  readonly input: string;
}

export interface Written {
  readonly text: string;
  readonly isError: boolean;
}

export interface Ended {
  readonly ending: string;
  readonly failed: boolean;
}
