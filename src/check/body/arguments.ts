/** Types the arguments of a call whose callee is known, and infers its generic arguments. */
import type { Code } from "../../diagnostics/diagnostic.ts";
import type { SourceRange } from "../../diagnostics/source.ts";
import type * as ast from "../../syntax/ast.ts";
import { checkBounds, methodType } from "../declare/interfaces.ts";
import { resolveArguments } from "../declare/type-syntax.ts";
import { argumentsOf, mentions } from "../facts.ts";
import type { Expr, ExprOf } from "../program.ts";
import { INVALID, type Type, typeName, USIZE, unqualified } from "../types.ts";
import { counted, quoted } from "../wording.ts";
import { needsRecordArguments } from "./aggregates.ts";
import { abandon, type PendingCall, type ResolvedCallee } from "./call.ts";
import { convertTo } from "./conversions.ts";
import { Inference, type InferenceConflict } from "./inference.ts";
import { isUntyped } from "./literals.ts";

export function checkArguments(call: PendingCall, callee: ResolvedCallee): Expr {
  const { body, node } = call;
  const { func, receiver } = callee;
  body.context.mentions?.set(node.callee as ast.NameExpr | ast.MemberExpr, { kind: "function", symbol: func });
  const skipped = receiver === undefined ? 0 : 1;
  const wanted = func.paramTypes.length - skipped;
  if (node.args.length !== wanted) {
    const code = usesLibrary(call, callee) ? "STD002" : "NAM004";
    const params = func.node.params
      .slice(skipped)
      .map(({ name }, at) => `${name.text}: ${typeName(func.paramTypes[at + skipped])}`);
    body.fail(code, node, `'${func.title}' takes ${counted(wanted, "argument")}`, {
      expected: `(${params.join(", ")})`,
      actual: counted(node.args.length, "argument"),
    });
    return abandon(call, callee.typed);
  }
  const known = knownArguments(call, callee);
  if (known === null) return abandon(call, callee.typed);
  const given = node.args.map((_, index) => callee.typed?.[index]);
  const inferred = known.length < func.generics.length ? new Inferrer(call, callee, known, given) : null;
  const typeArgs = inferred === null ? known : inferred.run();
  if (typeArgs === null) return abandon(call, given);
  const instantiate = (type: Type): Type => methodType(type, func, typeArgs, callee.self ?? INVALID);
  const args = node.args.map((arg, index) => {
    const type = instantiate(func.paramTypes[index + skipped]);
    const expr = given[index] ?? body.expr(arg, type);
    if (expr.type === type) return expr;
    const code = mismatchCode(call, callee, func.paramTypes[index + skipped], type, expr.type);
    return convertTo(body, expr, type, { code, describe: () => `argument ${index + 1} of '${func.title}'` });
  });
  if (receiver !== undefined) args.unshift(receiver);
  const expr = record(call, callee, typeArgs, args, instantiate(func.result));
  const conflict = inferred?.resultConflict;
  if (conflict) body.conflicts.set(expr, () => inferred.reportConflict(conflict, node));
  return expr;
}

function usesLibrary({ body }: PendingCall, { func }: ResolvedCallee): boolean {
  return func.libraryModule !== null && !body.inLibrary;
}

/** The leading generic arguments that need no inference. Null if the written ones are wrong. */
function knownArguments({ body, node }: PendingCall, { func, parentArgs }: ResolvedCallee): readonly Type[] | null {
  const { typeArgs } = node;
  if (typeArgs === null) return parentArgs ?? [];
  const { generics } = func;
  const repeatsParent = func.owner !== null && typeArgs.length === generics.length;
  const open = generics.slice(repeatsParent ? 0 : (parentArgs?.length ?? 0));
  // A program never spells out the allocator.
  const spelled = body.inLibrary ? open : open.filter((generic) => generic.bound !== "Allocator");
  if (typeArgs.length !== spelled.length) {
    const takes = spelled.length === 0 ? "no generic arguments" : counted(spelled.length, "generic argument");
    body.fail("TYP023", node, `'${func.title}' takes ${takes}`, {
      actual: counted(typeArgs.length, "generic argument"),
    });
    return null;
  }
  const written = resolveArguments(typeArgs, spelled, body.scope);
  if (written === null) return null;
  if (!repeatsParent) return [...(parentArgs ?? []), ...written];
  if (parentArgs === undefined || parentArgs.every((arg, index) => arg === written[index])) return written;
  body.fail("SHM002", node, `these generic arguments are not those of the receiver of '${func.title}'`, {
    expected: parentArgs.map(typeName).join(", "),
  });
  return null;
}

function mismatchCode(call: PendingCall, callee: ResolvedCallee, declared: Type, wanted: Type, actual: Type): Code {
  const { func } = callee;
  if (usesLibrary(call, callee)) {
    const slices = func.libraryModule === "mem" && func.paramTypes[0].kind === "span" && func.paramTypes[0].generic;
    return slices && declared === USIZE ? "TYP022" : "STD003";
  }
  const differing = differingArgument(wanted, actual);
  if (differing !== null && func.owner !== null && differing.record.decl === func.owner) return "SHM002";
  return differing?.isStatic ? "STC003" : "TYP001";
}

/** Where two types that are otherwise alike hold instances of one record with different arguments. */
function differingArgument(a: Type, b: Type): { record: Type & { kind: "record" }; isStatic: boolean } | null {
  const [left, right] = [unqualified(a), unqualified(b)];
  if (left.kind !== right.kind || left === right) return null;
  if (left.kind !== "record" || right.kind !== "record") {
    return argumentsOf(left).length === 0 ? null : differingArgument(argumentsOf(left)[0], argumentsOf(right)[0]);
  }
  if (left.decl !== right.decl) return null;
  const at = left.args.findIndex((arg, index) => arg !== right.args[index]);
  const isStatic = left.decl.generics[at].staticType !== null;
  return { record: left, isStatic: isStatic || differingArgument(left.args[at], right.args[at])?.isStatic === true };
}

function record(
  { body, node }: PendingCall,
  callee: ResolvedCallee,
  typeArgs: readonly Type[],
  args: Expr[],
  type: Type,
): Expr {
  const { func, self } = callee;
  const { uses, context } = body;
  const ownArgs = typeArgs.slice(callee.parentArgs?.length);
  const expr: ExprOf<"call" | "interfaceCall"> =
    self === undefined
      ? { kind: "call", range: node, type, callee: func, typeArgs, args }
      : { kind: "interfaceCall", range: node, type, owner: self, method: func.name, typeArgs: ownArgs, args };
  if (typeArgs.length > 0 || self !== undefined) {
    const before = context.diagnostics.length;
    uses.conformances.push(...checkBounds(context, func.generics, typeArgs, node));
    if (context.diagnostics.length === before) uses.genericCalls.push(expr);
  }
  if (func.raises) uses.raisingCalls.push({ call: expr, callee: func, handler: "none", unwrapped: false });
  if (func.libraryModule !== null && expr.kind === "call") uses.libraryCalls.push(expr);
  if (type.kind === "record" || type.kind === "array" || type.kind === "maybe") uses.aggregates.push(expr);
  else if (type.kind !== "int" && type.kind !== "void" && type.kind !== "bool") uses.results.push(expr);
  return expr;
}

/**
 * A literal counts as `i32` or `f64` for the generic parameters of a program's function. For those of a record or of
 * the library it waits, and takes the type that the rest of the call gives it.
 */
class Inferrer {
  resultConflict: InferenceConflict | null = null;
  private readonly call: PendingCall;
  private readonly callee: ResolvedCallee;
  private readonly inference: Inference;
  private readonly knownCount: number;
  /** The typed arguments, which this fills in. */
  private readonly given: (Expr | undefined)[];
  private failed = false;

  constructor(call: PendingCall, callee: ResolvedCallee, known: readonly Type[], given: (Expr | undefined)[]) {
    this.call = call;
    this.callee = callee;
    this.inference = new Inference(call.body.types, callee.func.generics, known);
    this.knownCount = known.length;
    this.given = given;
  }

  run(): Type[] | null {
    const { inference, given } = this;
    const { node, expected } = this.call;
    const { func } = this.callee;
    const waiting: number[] = [];
    node.args.forEach((arg, index) => {
      if (!this.paramType(index).generic) return;
      if (given[index] === undefined && this.waits(arg, this.paramType(index))) waiting.push(index);
      else this.learn(index);
    });
    if (expected !== null && expected !== INVALID) this.resultConflict = inference.matchResult(func.result, expected);
    for (const index of waiting) if (!inference.isSolved(this.paramType(index))) this.learn(index);
    if (expected === INVALID) inference.giveUp(func.result);
    const open = inference.args.indexOf(null);
    if (open >= 0 && !this.failed) this.reportOpen(open);
    return open >= 0 || this.failed || inference.args.includes(INVALID) ? null : (inference.args as Type[]);
  }

  private paramType(index: number): Type {
    return this.callee.func.paramTypes[index + (this.callee.receiver === undefined ? 0 : 1)];
  }

  /** Whether a literal may take its type from what is known of the parameters in `type`. */
  private adapts(type: Type): boolean {
    const { func } = this.callee;
    const own = func.generics.slice(Math.max(func.parent?.generics.length ?? 0, this.knownCount));
    return func.libraryModule !== null || !mentions(type, (param) => own.some((generic) => generic === param));
  }

  private waits(arg: ast.Expr, type: Type): boolean {
    if (arg.kind === "null" || needsRecordArguments(this.call.body, arg)) return true;
    if (arg.kind === "array" && arg.elements.length === 0) return type.kind === "span";
    const first = arg.kind === "array" ? arg.elements[0] : arg.kind === "repeat" ? arg.value : arg;
    return this.adapts(type) && isUntyped(first);
  }

  private learn(index: number): void {
    const { inference, given } = this;
    const { body, node } = this.call;
    const arg = node.args[index];
    const pattern = this.paramType(index);
    if (needsRecordArguments(body, arg)) {
      const help = "store it in a variable first, or spell out the generic arguments of the call";
      given[index] = body.fail("TYP024", arg, "a literal of a generic record cannot decide generic arguments", {
        help,
      });
    }
    given[index] ??= body.expr(arg, this.hintFor(pattern, arg));
    const { type } = given[index];
    const conflict = inference.matchArgument(pattern, type);
    if (conflict === null || this.failed || this.isWrongArgument(conflict)) return;
    this.reportConflict(conflict, arg);
    this.failed = true;
  }

  /** Whether the first answer stands, and the conversion of the argument decides on the second. */
  private isWrongArgument({ index, first, second }: InferenceConflict): boolean {
    const { owner, generics } = this.callee.func;
    const isLengthOfMethod = owner !== null && index >= owner.generics.length && generics[index].staticType !== null;
    const viewsArray = first.kind === "span" && second.kind === "array";
    return usesLibrary(this.call, this.callee) || index < this.knownCount || isLengthOfMethod || viewsArray;
  }

  private hintFor(pattern: Type, arg: ast.Expr): Type | null {
    const { inference } = this;
    const hint = (type: Type): Type | null => {
      const isLiteral = isUntyped(arg) || arg.kind === "array" || arg.kind === "repeat";
      return inference.isSolved(type) && (!isLiteral || this.adapts(type)) ? inference.apply(type) : null;
    };
    if (pattern.kind !== "array") return hint(pattern);
    const element = hint(pattern.element);
    return element && this.call.body.types.span(element, false);
  }

  reportConflict({ index, first, second }: InferenceConflict, range: SourceRange): void {
    const { func } = this.callee;
    const ofRecord = index < (func.owner?.generics.length ?? 0);
    const code = ofRecord ? "SHM002" : usesLibrary(this.call, this.callee) ? "TYP002" : "TYP024";
    const { name } = func.generics[index];
    this.call.body.fail(code, range, `this call of '${func.title}' gives '${name}' two different meanings`, {
      actual: `${quoted(first)} and ${quoted(second)}`,
      help: "make them agree, or spell out the generic arguments",
    });
  }

  /** An argument of the wrong shape is the likelier fault, if there is one. */
  private reportOpen(open: number): void {
    const { body, node } = this.call;
    const { func } = this.callee;
    const generic = func.generics[open];
    const index = this.given.findIndex(
      (expr, at) => expr && mentions(this.paramType(at), (param) => param === generic),
    );
    const misfit = this.given[index];
    if (misfit !== undefined) {
      const code = usesLibrary(this.call, this.callee) ? "STD003" : "TYP001";
      const details = { expected: quoted(this.paramType(index)), actual: quoted(misfit.type) };
      body.fail(code, misfit.range, `argument ${index + 1} of '${func.title}' has the wrong type`, details);
      return;
    }
    body.fail(
      func.owner === null ? "TYP025" : "SHM001",
      node,
      `nothing in this call of '${func.title}' decides '${generic.name}'`,
      {
        help: `spell out the generic arguments, as in '${func.title}<${func.generics.map((each) => each.name).join(", ")}>(...)'`,
      },
    );
  }
}
