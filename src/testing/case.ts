import type { Feature } from "../backend/types.ts";

/** A program whose output and ending must be the same through every backend. */
export interface Case {
  readonly name: string;
  /** MIR text reaches the backend as it is written. Zero source goes through the profile's passes. */
  readonly language: "zero" | "mir";
  readonly source: string | Uint8Array;
  /** The arguments of each run. By default there is one run, with none. */
  readonly runs?: readonly (readonly string[])[];
  readonly stdin?: string;
  /** It is `unsupported` for a backend that lacks one of these. */
  readonly features?: readonly Feature[];
  /** Says what the program was computing when it wrote the byte at this offset of its output. */
  explain?(offset: number): string;
}
