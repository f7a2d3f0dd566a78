/** What the page and its two workers say to each other. */
import type { DiagnosticJson } from "../../src/diagnostics/json.ts";

export const SOURCE_PATH = "main.0";
export const WASM_TARGET = "wasm32-wasi";

export interface CompileJob {
  readonly source: string;
  readonly target: string;
  readonly profile: string;
}

export type Problem = DiagnosticJson;
export type CompileResult<Value> = { readonly value: Value } | { readonly problems: readonly Problem[] };
export type Listing = "lowered" | "optimized" | "llvm";

export interface BuiltExecutable {
  readonly bytes: Uint8Array<ArrayBuffer>;
  /** Null if the backend does not measure them. */
  readonly functions: readonly { readonly name: string; readonly bytes: number }[] | null;
  /** Whether the command line would write other files beside it. */
  readonly hasCompanions: boolean;
}

export interface CompilerService {
  /** The errors, then the warnings. */
  check(job: CompileJob): Promise<readonly Problem[]>;
  build(job: CompileJob): Promise<CompileResult<BuiltExecutable>>;
  list(job: CompileJob, listing: Listing): Promise<CompileResult<string>>;
}

export interface WorkerRequest {
  readonly id: number;
  readonly method: keyof CompilerService;
  readonly args: readonly unknown[];
}

export interface WorkerResponse {
  readonly id: number;
  readonly result: unknown;
}

export interface RunRequest {
  readonly bytes: Uint8Array<ArrayBuffer>;
  readonly args: readonly string[];
  readonly input: string;
}

export interface OutputMessage {
  readonly text: string;
  readonly isError: boolean;
}

export interface ExitMessage {
  readonly statusText: string;
  readonly failed: boolean;
}
