/** The kind of fix that each code calls for. Tools match on the ids, so an id never changes. */
import type { Code } from "./diagnostic.ts";

export type FixSafety =
  "format-only" | "behavior-preserving" | "local-edit" | "api-changing" | "target-changing" | "requires-human-review";

export interface Repair {
  readonly id: string;
  readonly summary: string;
}

type Row = readonly [id: string, summary: string, safety?: FixSafety];

// biome-ignore format: a table
const table = (): Record<Code, Row> => ({
  PAR100: ["repair-syntax", "Correct the text at the marked place."],
  APP001: ["add-entry-point", "Add a function 'main', a test or an 'export c' function."],
  NAM002: ["rename-duplicate-binding", "Give one of the two variables another name.", "local-edit"],
  NAM003: ["declare-missing-symbol", "Correct the name, or declare it."],
  NAM004: ["manual-review", "Rename the repeated declaration, or pass as many arguments as there are parameters."],
  PUB001: ["add-public-api-type", "Write the constant's type.", "behavior-preserving"],
  TYP001: ["match-argument-type", "Pass a value of the parameter's type."],
  TYP002: ["match-expected-type", "Change the value or the declared type so that the two agree."],
  TYP003: ["match-return-type", "Return a value of the declared type on every path."],
  TYP005: ["name-declared-record", "Start the literal with the name of a record type."],
  TYP009: ["make-binding-mutable", "Declare the variable with 'var', or take it as 'mutref' or 'MutSpan'.", "behavior-preserving"],
  TYP010: ["use-bool-condition", "Compare the value, so that the condition is a Bool."],
  TYP011: ["use-maybe-type", "Use 'null' only where a Maybe is expected, and test a Maybe with '.has'."],
  TYP012: ["move-break-into-loop", "Put the 'break' inside a loop, or use 'return'."],
  TYP013: ["move-continue-into-loop", "Put the 'continue' inside a loop, or use 'return'."],
  TYP014: ["match-range-bounds", "Give both bounds the same integer type."],
  TYP015: ["fix-integer-literal", "Correct the literal's digits, separators or suffix.", "local-edit"],
  TYP016: ["widen-integer-type", "Use a type that holds the value, or a smaller value."],
  TYP017: ["cast-between-numbers", "Cast only between integers, floats and char."],
  TYP019: ["fix-float-literal", "Write digits on both sides of the point, with no separator or suffix.", "local-edit"],
  TYP020: ["widen-float-type", "Use f64, or a smaller value."],
  TYP021: ["use-supported-access", "Index an array, span or string, and take members of a record."],
  TYP022: ["use-integer-index", "Use an integer as the index or bound."],
  TYP023: ["match-generic-type-arguments", "Give every generic argument, or none."],
  TYP024: ["make-generic-arguments-agree", "Make the arguments agree, or write the generic arguments."],
  TYP025: ["add-explicit-generic-type-arguments", "Write the generic arguments or the expected type.", "behavior-preserving"],
  TYP026: ["make-alias-concrete", "Declare the alias once, and let it lead to a real type."],
  TYP027: ["keep-recursive-generic-arguments-stable", "Recurse with the same generic arguments."],
  FLD001: ["use-declared-field", "Correct the field's name, or add the field to the record."],
  FLD002: ["initialize-missing-field", "Give the field a value in the literal, or a default in the record."],
  MEM001: ["give-one-type-argument", "Give the type exactly one argument.", "local-edit"],
  MEM002: ["guard-maybe-payload", "Test '.has' first, or unwrap the value with 'check' or 'rescue'."],
  MEM003: ["move-large-locals-off-stack", "Make the arrays smaller, or take the memory from an allocator."],
  MET001: ["remove-unsupported-meta-expression", "Use only what the compiler can evaluate, or compute it at run time."],
  STC001: ["use-supported-static-value-type", "Give the static parameter an integer, Bool or enum type.", "api-changing"],
  STC002: ["pass-constant-static-value", "Use a literal, a constant or a static parameter."],
  STC003: ["match-static-value-argument", "Use the same static value in the call and in the argument's type."],
  SHM001: ["bind-generic-shape-method", "Write the record's generic arguments, and use 'Self' only in methods."],
  SHM002: ["match-shape-method-self", "Make the receiver and the arguments name one instance of the record."],
  RCV001: ["call-declared-receiver-method", "Call a method that takes 'self', or call this one through its type."],
  RCV002: ["make-receiver-addressable-or-mutable", "Keep the receiver in a variable, a 'var' if the method changes it."],
  IFC001: ["declare-or-use-static-interface", "Name a declared interface, and pass a record for it."],
  IFC002: ["add-required-interface-method", "Add the method to the record.", "api-changing"],
  IFC003: ["match-interface-parameter-count", "Give the method the interface's parameters.", "api-changing"],
  IFC004: ["match-interface-return-type", "Give the method the interface's result type.", "api-changing"],
  IFC005: ["match-interface-parameter-type", "Give the parameter the interface's type.", "api-changing"],
  VAR001: ["use-declared-case", "Name a case of the enum, or use a pattern that suits the subject."],
  VAR002: ["use-declared-case", "Name a case of the choice."],
  VAR003: ["match-case-payload", "Give the case as many payloads as it declares, or correct the range."],
  VAR004: ["match-case-payload", "Give the case a payload of its declared type."],
  MAT001: ["match-supported-subject", "Match on an enum, choice, Bool or integer, or use 'if'."],
  MAT002: ["add-missing-match-arms", "Add arms for the missing cases, or a '_' arm."],
  MAT003: ["remove-duplicate-match-arm", "Remove one of the arms, or give it a guard."],
  MAT004: ["remove-payload-binding", "Remove the binding from the pattern.", "local-edit"],
  MAT005: ["fix-match-guard", "Make the guard a Bool, and use ranges only on integers."],
  ERR001: ["add-raises-or-rescue", "Declare the function with 'raises', and use 'check' only on what can fail.", "api-changing"],
  ERR002: ["add-missing-error-name", "Add the error to the function's list, or handle it with 'rescue'.", "api-changing"],
  ERR003: ["check-or-rescue-fallible-call", "Pass the error on with 'check', or handle it with 'rescue'.", "api-changing"],
  BOR001: ["end-conflicting-borrow", "Put the borrow in an inner block that ends before this use."],
  BOR002: ["return-owned-value", "Hand over the value itself, or borrow from something that lives longer."],
  OWN001: ["avoid-use-after-move", "Borrow the value instead of moving it, or assign it again first."],
  OWN002: ["fix-drop-method", "Declare 'fn drop(self: mutref<Self>) -> Void', and leave calling it to the compiler."],
  STD002: ["use-known-stdlib-helper", "Call a function that the module has, with all its arguments."],
  STD003: ["match-stdlib-argument-type", "Pass what the library function's signature asks for."],
  ABI001: ["use-c-abi-safe-type", "Use only numbers, Bool, char and references, and do not raise.", "api-changing"],
  CIMP001: ["fix-c-header-path", "Correct the header's path."],
  CIMP002: ["simplify-c-header", "Import a header that has only plain prototypes."],
  CIMP004: ["use-importable-c-function", "Call a function that the header declares with supported types."],
  IMP001: ["fix-import-path", "Correct the module's name, or create its file."],
  IMP002: ["break-import-cycle", "Move what the modules share into a module of its own."],
  IMP003: ["rename-public-symbol", "Rename one of the two declarations.", "api-changing"],
  PKG001: ["fix-package-dependency-path", "Point the dependency's path at a folder with a manifest."],
  PKG002: ["break-package-dependency-cycle", "Remove one dependency of the cycle."],
  PKG003: ["choose-one-package-version", "Ask for the version that the package has, and for one version only."],
  PKG004: ["select-target-compatible-dependency", "Build for one of the dependency's targets, or extend its list.", "target-changing"],
  TAR001: ["manual-review", "Use a name that 'zero targets' lists."],
  TAR002: ["choose-target-with-required-capability", "Build for a target that has the capability, or do without it."],
  BLD002: ["manual-review", "Correct the command, its input or the manifest."],
  BLD003: ["use-direct-emitter", "Leave out the removed flag."],
  BLD004: ["choose-supported-backend", "Choose a backend, target and artifact kind that go together."],
  CGEN004: ["report-compiler-fault", "Report the fault, with the program that causes it."],
  RGP003: ["restore-graph-store", "Restore zero.graph, or remove it to compile the sources."],
  RGP006: ["resolve-graph-conflict", "Keep either the sources or zero.graph, and remove the other."],
  RGP007: ["match-package-identity", "Restore the manifest's name and version, or remove zero.graph."],
  RGP008: ["refresh-graph-store", "Refresh or remove zero.graph, or unset ZERO_STALE."],
  RGP009: ["restore-graph-file", "Restore the graph file, or compile its sources."],
});

export function repairOf(code: Code): { readonly repair: Repair; readonly fixSafety: FixSafety } {
  const [id, summary, fixSafety = "requires-human-review"] = table()[code];
  return { repair: { id, summary }, fixSafety };
}
