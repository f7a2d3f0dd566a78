/** `zero-compiler/backend/testing`: runs the compiler's cases through a backend, against the MIR interpreter. */
export type { Case } from "./case.ts";
export { cases } from "./cases.ts";
export { type BackendExport, type KitOptions, runCase, type Verdict } from "./run.ts";
