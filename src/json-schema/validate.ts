/** Validates at run time with ajv's standalone code, which the build generates: compiling a schema takes far longer. */
import { requireShipped } from "#host";

export const VALIDATED = ["readiness", "targets", "backend-manifest"] as const;

interface Validator {
  (value: unknown): boolean;
  readonly errors?: readonly { readonly instancePath: string; readonly message?: string }[];
}

/** The first way in which `value` breaks `schemas/NAME.json`, or null. */
export function schemaFault(name: (typeof VALIDATED)[number], value: unknown): string | null {
  const validate = requireShipped(`dist/validators/${name}.cjs`) as Validator;
  if (validate(value)) return null;
  const error = validate.errors?.[0];
  return `${error?.instancePath ?? ""} ${error?.message ?? "is invalid"}`.trim();
}

/** For the compiler's own reports, where a fault is a bug. */
export function validated<Report>(name: (typeof VALIDATED)[number], report: Report): Report {
  const fault = schemaFault(name, report);
  if (fault !== null) throw new Error(`the ${name} report breaks its schema: ${fault}`);
  return report;
}
