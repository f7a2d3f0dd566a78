/** The checker: from the modules of a program to its typed program, or to everything that is wrong with it. */
import type { CFunction } from "../c/api.ts";
import type { Code, Diagnostic } from "../diagnostics/diagnostic.ts";
import type { SourceRange } from "../diagnostics/source.ts";
import type { Import, Module, Package } from "../syntax/ast.ts";
import { runAnalyses } from "./analyses.ts";
import { exits } from "./body/statements.ts";
import { checkDefaults, evaluateConstant } from "./constants.ts";
import type { CheckContext, Details } from "./context.ts";
import { checkContainment } from "./declare/containment.ts";
import { Library } from "./declare/library.ts";
import { Namespace } from "./declare/namespace.ts";
import type { ConstantSymbol, FunctionSymbol } from "./declare/symbols.ts";
import { validateDeclarations } from "./declare/validate.ts";
import { variantOf } from "./declare/variants.ts";
import { Bodies } from "./errors.ts";
import { TypeFacts } from "./facts.ts";
import { Layouts } from "./layout.ts";
import { MAX_DEFINITION_DEPTH, MAX_SUGGESTIONS } from "./limits.ts";
import type { CheckOptions } from "./options.ts";
import type { Body, Expr, FunctionDecl, LibraryCall, Program } from "./program.ts";
import { findRequestHandler } from "./request-handler.ts";
import { SyntaxDamage } from "./syntax-damage.ts";
import { INVALID, TypeTable, VOID } from "./types.ts";
import { quoted } from "./wording.ts";

export interface CheckedProgram {
  /** Null if there are diagnostics, or the modules have syntax errors. */
  readonly program: Program | null;
  /** In the order of the modules, and of the lines in each. */
  readonly diagnostics: readonly Diagnostic[];
  /** In the same order. A program with errors gets none. */
  readonly warnings: readonly Diagnostic[];
}

interface Dependencies {
  /** Those of the program's own package. */
  readonly imports: readonly Import[];
  /** Each comes after those that it imports. */
  readonly dependencies: readonly Package[];
}

/** The labels of the library that a target can lack. */
const TARGET_CAPABILITIES: readonly string[] = ["args", "env", "fs", "net", "proc", "time", "rand"];

/**
 * Each module comes after those it uses, so the entry is last. Of modules with syntax errors, all that parsed is
 * checked, but nothing is reported in a damaged body, or that the lost text could put right.
 */
export function checkProgram(
  modules: readonly Module[],
  options: CheckOptions,
  { imports, dependencies }: Dependencies = { imports: [], dependencies: [] },
): CheckedProgram {
  const files = [...dependencies.flatMap((each) => each.modules), ...modules];
  const checker = new Checker(options, files);
  const spaces = new Map<Package, Namespace>();
  const declare = (own: readonly Module[], imported: readonly Import[]): Namespace => {
    const declared = new Namespace(checker, null);
    for (const module of own) declared.declare(module);
    for (const each of imported) declared.import(each, spaces.get(each.from) ?? declared);
    return declared;
  };
  for (const each of dependencies) spaces.set(each, declare(each.modules.map(withoutTests), each.imports));
  const space = declare(modules, imports);
  const all = checker.check([...spaces.values(), space]);
  const funcs = all.filter((func) => func.space === space);
  const libraryCalls = checker.libraryCalls(all);
  const requestHandler = findRequestHandler(checker, space, libraryCalls);
  const tests = new Set(space.tests.map((test) => test.func));
  const main = space.functions.get("main") ?? null;
  const entry = options.mayLackEntry || checker.damage.exists ? undefined : modules.at(-1);
  if (entry !== undefined && main === null && tests.size === 0 && !funcs.some((func) => func.isExportC)) {
    checker.report(
      "APP001",
      { file: entry.file, start: 0, end: 0 },
      "this program has no 'main' function and no test",
      {
        help: "add 'pub fn main(world: World) -> Void raises { ... }'",
      },
    );
  }
  if (checker.diagnostics.length > 0 || checker.damage.exists) {
    const errors = checker.diagnostics.filter((diagnostic) => !checker.cascading.has(diagnostic));
    return { program: null, diagnostics: inOrder(errors, files), warnings: [] };
  }
  const program: Program = {
    types: checker.types,
    layouts: checker.layouts,
    functions: funcs.filter((func) => !tests.has(func)),
    main,
    requestHandler,
    tests: space.tests,
    libraryCalls,
    cSymbols: [...checker.cSymbols.keys()],
    libraryFunction: (module, name) => checker.libraryFunction(module, name),
    variantOf: (func, typeArgs) => variantOf(func as FunctionSymbol, typeArgs),
    body: (func) => checker.body(func as FunctionSymbol),
  };
  return { program, diagnostics: [], warnings: inOrder(checker.warnings, files) };
}

function withoutTests({ file, decls }: Module): Module {
  return { file, decls: decls.filter(({ kind }) => kind !== "test") };
}

/** Checks all of these library modules as strictly as a program. Compiling checks only what it reaches of them. */
export function checkLibrary(names: readonly string[], options: CheckOptions): readonly Diagnostic[] {
  const checker = new Checker(options, []);
  for (const name of names) {
    const space = checker.library.module(name);
    if (space === null) throw new Error(`there is no library module '${name}'`);
    checker.check([space]);
  }
  return inOrder([...checker.diagnostics, ...checker.warnings], []);
}

class Checker implements CheckContext {
  readonly options: CheckOptions;
  readonly types = new TypeTable();
  readonly layouts = new Layouts(this.types);
  readonly facts = new TypeFacts(this.types);
  readonly library: Library = new Library(this);
  readonly cSymbols = new Map<string, CFunction>();
  diagnostics: Diagnostic[] = [];
  readonly warnings: Diagnostic[] = [];
  readonly damage: SyntaxDamage;
  /** Those of the diagnostics that may be cascading errors. */
  readonly cascading = new Set<Diagnostic>();
  readonly mentions: CheckContext["mentions"];
  private readonly bodies: Bodies = new Bodies(this);
  private ids = 0;
  private depth = 0;

  constructor(options: CheckOptions, modules: readonly Module[]) {
    this.options = options;
    this.damage = new SyntaxDamage(modules);
    this.mentions = options.index?.mentions ?? null;
  }

  report(code: Code, range: SourceRange, message: string, { unknown, ...details }: Details = {}): void {
    const diagnostic = { code, message, range: { file: range.file, start: range.start, end: range.end }, ...details };
    this.diagnostics.push(diagnostic);
    if (unknown !== undefined && this.damage.mayBeLost(unknown)) this.cascading.add(diagnostic);
  }

  get hasManyErrors(): boolean {
    return this.diagnostics.length >= MAX_SUGGESTIONS;
  }

  nextId(): number {
    return this.ids++;
  }

  evaluate(constant: ConstantSymbol): Expr {
    return evaluateConstant(constant);
  }

  nested<T>(range: SourceRange, define: () => T): T | null {
    if (this.depth >= MAX_DEFINITION_DEPTH) {
      this.report("MET001", range, `more than ${MAX_DEFINITION_DEPTH} definitions wait for each other here`, {
        help: "declare each before those that use it",
      });
      return null;
    }
    this.depth++;
    const result = define();
    this.depth--;
    return result;
  }

  /** Gives the functions that have a body. */
  check(spaces: readonly Namespace[]): FunctionSymbol[] {
    for (const space of spaces) {
      this.options.index?.spaces.push(space);
      // In order, so that no constant waits for a long chain of others.
      for (const constant of space.own(space.constants)) void constant.value;
      validateDeclarations(space);
      checkContainment(space);
      checkDefaults(space.own(space.types).filter((type) => type.kind === "record"));
    }
    const funcs = spaces.flatMap((space) => space.bodies());
    this.bodies.solve(funcs);
    for (const func of funcs) {
      const { result } = func;
      if (result === VOID || result === INVALID || exits(this.bodies.of(func).block)) continue;
      if (this.damage.isDamaged(func.node)) continue;
      this.report("TYP003", func.node.name, `a path through '${func.name}' ends without a result`, {
        expected: `a 'return' of ${quoted(result)}, or a 'raise', on every path`,
        help: "a loop never counts, not even 'while true': add a 'return' after it",
      });
    }
    for (const warning of runAnalyses(this, this.bodies, funcs)) this.warnings.push(warning);
    return funcs;
  }

  /** Reports the first that needs each capability which the target lacks. */
  libraryCalls(funcs: readonly FunctionSymbol[]): LibraryCall[] {
    const calls = funcs.flatMap((caller) =>
      this.bodies.of(caller).uses.libraryCalls.map(({ callee, range }) => {
        return { callee, caller, capability: this.library.capabilityOf(callee as FunctionSymbol), range };
      }),
    );
    const { name, capabilities } = this.options.target;
    for (const lacking of TARGET_CAPABILITIES.filter((label) => !capabilities.includes(label))) {
      const call = calls.find(({ capability }) => capability === lacking);
      if (call === undefined) continue;
      const { title } = call.callee as FunctionSymbol;
      this.report("TAR002", call.range, `'${title}' needs the capability '${lacking}', which '${name}' lacks`, {
        expected: `a target with the capability '${lacking}'`,
        actual: `'${name}' has ${capabilities.join(", ")}`,
        help: "choose another target; 'zero targets' lists what each can do",
      });
    }
    return calls;
  }

  libraryFunction(module: string, name: string): FunctionDecl {
    const func = this.library.module(module)?.functions.get(name);
    if (func === undefined) throw new Error(`the library has no function 'std.${module}.${name}'`);
    return func;
  }

  /** The program has been checked by now, so any fault is the library's. */
  body(func: FunctionSymbol): Body {
    const body = this.bodies.of(func);
    const [fault] = this.diagnostics;
    if (fault === undefined) return body;
    const place = fault.range && `${fault.range.file.path}:${fault.range.file.position(fault.range.start).line}`;
    throw new Error(`the library is faulty at ${place}: ${fault.code} ${fault.message}`);
  }
}

/** A default, a `defer` or a generic body may be checked many times, and is reported once. */
function inOrder(diagnostics: readonly Diagnostic[], modules: readonly Module[]): Diagnostic[] {
  const ranks = new Map(modules.map(({ file }, index) => [file.path, index]));
  const rankOf = ({ range }: Diagnostic): number => ranks.get(range?.file.path ?? "") ?? modules.length;
  const seen = new Set<string>();
  const distinct = diagnostics.filter(({ code, range }) => {
    const key = `${code} ${range?.start} ${range?.end} ${range?.file.path}`;
    return !seen.has(key) && seen.add(key);
  });
  return distinct.sort((a, b) => rankOf(a) - rankOf(b) || (a.range?.start ?? 0) - (b.range?.start ?? 0));
}
