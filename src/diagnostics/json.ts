/** Diagnostics as plain data: what `--json` prints and the library returns. */
import type { ActiveBorrow, BackendBlocker, Code, Diagnostic } from "./diagnostic.ts";
import { messageText } from "./display.ts";
import { type FixSafety, type Repair, repairOf } from "./repairs.ts";
import type { SourceRange } from "./source.ts";

/** Lines and columns start at 1, and columns count bytes. */
export interface PositionJson {
  readonly path: string;
  readonly line: number;
  readonly column: number;
}

export interface DiagnosticJson extends PositionJson {
  readonly severity: "error" | "warning";
  readonly code: Code;
  readonly message: string;
  readonly length: number;
  readonly expected: string;
  readonly actual: string;
  readonly help: string;
  readonly fixSafety: FixSafety;
  readonly repair: Repair;
  readonly backendBlocker?: BackendBlocker;
  readonly borrowTrace?: BorrowTrace;
  readonly related: readonly (PositionJson & { readonly message: string })[];
}

export interface BorrowTrace {
  readonly rule: "lexical";
  readonly truncated: boolean;
  readonly repair: string;
  readonly activeBorrows: readonly {
    readonly root: string;
    readonly path: string;
    readonly kind: "shared" | "mutable";
    readonly binding: string;
    readonly bindingDecl: PositionJson;
    /** The end of the block that holds the binding, where the loan ends. */
    readonly scopeExit: PositionJson;
  }[];
}

const MAX_TRACED_BORROWS = 16;

/** `input` is the path as typed, where an error with no place of its own is shown. */
export function diagnosticToJson(diagnostic: Diagnostic, input: string): DiagnosticJson {
  const { code, range, backendBlocker } = diagnostic;
  const { repair, fixSafety } = repairOf(code);
  return {
    severity: diagnostic.severity ?? "error",
    code,
    message: messageText(diagnostic.message),
    ...(range === null ? { path: diagnostic.path ?? input, line: 1, column: 1 } : placeOf(range)),
    length: range === null || range.file.text === null ? 1 : Math.max(1, range.end - range.start),
    expected: messageText(diagnostic.expected ?? ""),
    actual: messageText(diagnostic.actual ?? ""),
    help: messageText(diagnostic.help ?? ""),
    fixSafety,
    repair,
    ...(backendBlocker && { backendBlocker }),
    ...(code === "BOR001" && { borrowTrace: traceBorrows(diagnostic.activeBorrows ?? [], repair) }),
    related: (diagnostic.related ?? []).map((note) => ({ ...placeOf(note.range), message: messageText(note.message) })),
  };
}

/** A warning always has a place of its own. */
export function warningsToJson(warnings: readonly Diagnostic[]): DiagnosticJson[] {
  return warnings.map((warning) => diagnosticToJson(warning, ""));
}

export function placeOf(range: SourceRange, offset = range.start): PositionJson {
  return { path: range.file.path, ...range.file.position(offset) };
}

function traceBorrows(borrows: readonly ActiveBorrow[], repair: Repair): BorrowTrace {
  return {
    rule: "lexical",
    truncated: borrows.length > MAX_TRACED_BORROWS,
    repair: repair.summary,
    activeBorrows: borrows.slice(0, MAX_TRACED_BORROWS).map(({ root, path, kind, binding, declaration, scope }) => ({
      root,
      path,
      kind,
      binding,
      bindingDecl: placeOf(declaration),
      scopeExit: placeOf(scope, Math.max(scope.start, scope.end - 1)),
    })),
  };
}
