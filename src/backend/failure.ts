/** How a command stops: a step that cannot go on throws its diagnostics, and the command's caller reports them. */
import type { Diagnostic } from "../diagnostics/diagnostic.ts";

export class Failure extends Error {
  readonly diagnostics: readonly Diagnostic[];

  constructor(diagnostics: readonly Diagnostic[], cause?: unknown) {
    super(diagnostics[0].message, { cause });
    this.diagnostics = diagnostics;
  }
}

/** Stops for a reason that has no source location. */
export function fail(code: Diagnostic["code"], message: string, details: Partial<Diagnostic> = {}): never {
  throw new Failure([{ code, message, range: null, ...details }]);
}

export function failOn(diagnostic: Diagnostic | null): void {
  if (diagnostic !== null) throw new Failure([diagnostic]);
}

/** Whatever was thrown, as something to show a user. All but a `Failure` or a system error is a bug. */
export function diagnosticsOf(error: unknown): readonly Diagnostic[] {
  if (error instanceof Failure) return error.diagnostics;
  if (isSystemError(error)) {
    const action = [error.syscall, error.path && `'${error.path}'`].filter(Boolean).join(" ");
    return [{ code: "BLD002", message: `the system refused ${action}: ${reasonOf(error)}`, range: null }];
  }
  const help = "this is a fault in the compiler; please report it with the program (ZERO_DEBUG=1 shows where)";
  return [{ code: "CGEN004", message: `internal error: ${messageOf(error)}`, range: null, help }];
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function isSystemError(error: unknown): error is NodeJS.ErrnoException {
  return error instanceof Error && "syscall" in error;
}

/** The plain words of a system error, without the call and the path that Node adds. */
export function reasonOf(error: unknown): string {
  const message = messageOf(error);
  return /^[A-Z]+: (.*?), \w+/.exec(message)?.[1] ?? message;
}
