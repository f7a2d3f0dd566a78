/** The state of typing one function's body or one constant. The other files of this folder call each other through it. */
import type { Code } from "../../diagnostics/diagnostic.ts";
import type { SourceRange } from "../../diagnostics/source.ts";
import type * as ast from "../../syntax/ast.ts";
import type { CheckContext, Details } from "../context.ts";
import type { ConstantSymbol, FunctionSymbol } from "../declare/symbols.ts";
import { resolveType, type TypeScope } from "../declare/type-syntax.ts";
import { withoutConst } from "../facts.ts";
import type { Block, Expr } from "../program.ts";
import type { Type, TypeTable } from "../types.ts";
import { type CheckedBody, invalid, Uses, type Variable } from "./checked.ts";
import { checkExpression } from "./expressions.ts";
import { checkStatement } from "./statements.ts";

export class BodyChecker {
  readonly context: CheckContext;
  readonly types: TypeTable;
  /** Null outside a function. */
  func: FunctionSymbol | null = null;
  /** The constant being defined, which sees only those before it. */
  constant: ConstantSymbol | null = null;
  scope: TypeScope;
  readonly uses = new Uses();
  /** Functions with plain `raises` that are known to be fallible so far. */
  fallible: ReadonlySet<FunctionSymbol> = new Set();
  /** Those of which a syntax error hides whether they are. */
  doubtful: ReadonlySet<FunctionSymbol> = this.fallible;
  /** For a call whose result disagrees with its expected type: reports why, should that be an error. */
  readonly conflicts = new Map<Expr, () => void>();
  loopDepth = 0;
  /** The field defaults being filled in, and how many have been. */
  readonly openDefaults: ast.Expr[] = [];
  /** The depths of their expressions, added up. */
  openDefaultsDepth = 0;
  defaultCount = 0;
  private readonly locals: Variable[] = [];
  /** A name that has gone out of scope keeps its entry, as a `Map` is slow to shrink. */
  private names = new Map<string, Variable | undefined>();
  /** Each visible variable with the one that it hides, in order of declaration. */
  private readonly declared: { readonly name: string; readonly hidden: Variable | undefined }[] = [];
  private readonly blocks: SourceRange[] = [];

  constructor(scope: TypeScope) {
    this.context = scope.space.context;
    this.types = this.context.types;
    this.scope = scope;
  }

  get inLibrary(): boolean {
    return this.scope.space.module !== null;
  }

  /** Reports, and gives what stands for the faulty expression. */
  fail(code: Code, range: SourceRange, message: string, details?: Details, operands?: readonly Expr[]): Expr {
    this.context.report(code, range, message, details);
    return invalid(range, operands);
  }

  type(node: ast.TypeExpr): Type {
    return resolveType(node, this.scope);
  }

  /** `expected` guides literals and inference. It is not enforced. The type of a place may be `const`. */
  expr(node: ast.Expr, expected: Type | null): Expr {
    return checkExpression(this, node, expected);
  }

  /** Reading a `const T` gives a `T`. */
  value(node: ast.Expr, expected: Type | null): Expr {
    const operand = checkExpression(this, node, expected);
    if (operand.type.kind !== "const") return operand;
    return { kind: "convert", range: node, type: withoutConst(operand.type), operand };
  }

  /** `open` declares what belongs to the block besides its own variables. */
  block(node: ast.Block, open?: () => void): Block {
    const mark = this.declared.length;
    this.blocks.push(node);
    open?.();
    const stmts = node.stmts.map((stmt) => checkStatement(this, stmt));
    this.blocks.pop();
    while (this.declared.length > mark) {
      const { name, hidden } = this.declared[this.declared.length - 1];
      this.declared.pop();
      this.names.set(name, hidden);
    }
    return { stmts, range: node };
  }

  declare(name: ast.Name, type: Type, role: Variable["role"], mutable = false): Variable {
    const { text } = name;
    const depth = this.blocks.length;
    const hidden = this.names.get(text);
    const rival = hidden?.depth === depth ? hidden : depth === 1 ? this.topLevelRival(text) : undefined;
    if (rival !== undefined) {
      this.context.report("NAM002", name, `'${text}' is already declared`, {
        related: [{ range: rival.range, message: "the first declaration is here" }],
        help: "choose another name",
      });
    }
    const index = this.locals.length;
    const scope = this.blocks[depth - 1];
    const variable = { index, name: text, type, mutable, range: name, addressTaken: false, depth, scope, role };
    this.locals.push(variable);
    this.declared.push({ name: text, hidden });
    this.names.set(text, variable);
    return variable;
  }

  variable(name: string): Variable | undefined {
    return this.names.get(name);
  }

  variableNames(): Iterable<string> {
    return [...this.names.keys()].filter((name) => this.names.get(name) !== undefined);
  }

  /** Checks something that was written elsewhere, and so sees `scope` and no variable or function result. */
  detached(scope: TypeScope, check: () => Expr): Expr {
    const saved = { scope: this.scope, names: this.names, func: this.func };
    Object.assign(this, { scope, names: new Map(), func: null });
    const expr = check();
    Object.assign(this, saved);
    return expr;
  }

  /** Constants and types share the outermost block of a function, though not of a method. */
  private topLevelRival(name: string): { readonly range: SourceRange } | undefined {
    if (this.inLibrary || this.func?.parent !== null) return undefined;
    const { constants, types } = this.scope.space;
    const type = types.get(name);
    return constants.get(name) ?? (type?.kind === "alias" || type?.kind === "interface" ? undefined : type);
  }

  static checkFunction(
    func: FunctionSymbol,
    fallible: ReadonlySet<FunctionSymbol>,
    doubtful: ReadonlySet<FunctionSymbol>,
  ): CheckedBody {
    const { node, paramTypes } = func;
    const body = new BodyChecker(func.scope);
    body.func = func;
    body.fallible = fallible;
    body.doubtful = doubtful;
    const { context, locals, uses } = body;
    const written = body.inLibrary ? context.library.body(node.body as ast.Block) : (node.body as ast.Block);
    const outer = context.diagnostics;
    context.diagnostics = [];
    const block = body.block(written, () => {
      for (const [index, { name }] of node.params.entries()) body.declare(name, paramTypes[index], "parameter");
    });
    const { diagnostics } = context;
    context.diagnostics = outer;
    context.options.index?.locals.set(func, locals);
    if (!context.damage.isDamaged(node)) return { locals, block, uses, diagnostics };
    // What is left of the body proves nothing, so the rest of the program goes by its signature.
    const unknown = new Uses();
    unknown.failsInDoubt = true;
    const params = locals.slice(0, paramTypes.length);
    return { locals: params, block: { stmts: [], range: written }, uses: unknown, diagnostics: [] };
  }
}
