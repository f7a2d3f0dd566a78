/** The functions and constants of a C header. What a pointer parameter takes is decided at each call, by its argument. */
import type { CFunction, CValue, ScalarName } from "../../c/api.ts";
import type * as ast from "../../syntax/ast.ts";
import { type CImport, haveSameSignature } from "../declare/c-imports.ts";
import { FunctionSymbol } from "../declare/symbols.ts";
import { withoutConst } from "../facts.ts";
import { INTEGER_TYPES } from "../numbers.ts";
import type { CBinding, Expr } from "../program.ts";
import { BOOL, F32, F64, INVALID, type Type, typeName, USIZE, unqualified, VOID } from "../types.ts";
import { counted, didYouMean, quoted } from "../wording.ts";
import type { BodyChecker } from "./body.ts";
import { abandon, type PendingCall } from "./call.ts";
import { integer, invalid } from "./checked.ts";
import { checkAs, tryConvert } from "./conversions.ts";

type Pointer = CValue & { readonly kind: "pointer" };

/** A C function with the types of one call's arguments. */
class CSymbol extends FunctionSymbol {
  readonly binding: CBinding;
  private readonly args: readonly Expr[];

  constructor({ body, node }: PendingCall, name: string, binding: CBinding, args: readonly Expr[]) {
    const range = { file: node.file, start: node.start, end: node.end };
    const unused: ast.TypeExpr = { ...range, kind: "namedType", name: "Void", args: null };
    const declaration: ast.FunctionDecl = {
      ...range,
      kind: "function",
      name: { ...range, text: name },
      isPublic: true,
      isExportC: false,
      generics: [],
      params: args.map((_, index) => ({ name: { ...range, text: `argument${index + 1}` }, type: unused })),
      result: unused,
      raises: null,
      body: null,
    };
    super(declaration, body.scope.space, "c", null);
    this.binding = binding;
    this.args = args;
  }

  override get paramTypes(): readonly Type[] {
    return this.args.map(({ type }) => type);
  }

  override get result(): Type {
    const { result } = this.binding.func;
    return result === null ? VOID : typeOf(result);
  }
}

function scalarType(name: ScalarName): Type {
  return INTEGER_TYPES.find((type) => type.name === name) ?? (name === "f32" ? F32 : name === "f64" ? F64 : BOOL);
}

function typeOf(value: CValue): Type {
  return value.kind === "scalar" ? scalarType(value.name) : USIZE;
}

/** The import that `node` names, unless a variable hides it. */
export function cImportOf(body: BodyChecker, node: ast.Expr): CImport | undefined {
  if (node.kind !== "name" || body.variable(node.name) !== undefined) return undefined;
  const imported = body.scope.space.cImports.get(node.name);
  if (imported !== undefined) body.context.mentions?.set(node, { kind: "cImport", imported });
  return imported;
}

export function checkCConstant(body: BodyChecker, { node, header }: CImport, member: ast.MemberExpr): Expr {
  if (header === null) return invalid(member);
  const { name } = member;
  const entity = header.contents.lookup(name);
  if (entity?.kind === "constant") return integer(member, scalarType(entity.type), entity.value);
  if (entity === undefined) {
    const details = didYouMean(name, body.context.hasManyErrors ? [] : header.contents.names());
    return body.fail("NAM003", member, `'${node.header}' has no constant named '${name}'`, details);
  }
  const reason = entity.kind === "other" ? entity.reason : "is a function";
  return body.fail("NAM003", member, `'${name}' of '${node.header}' ${reason}`, {
    help: "only enum constants and macros with an integer value can be read",
  });
}

export function checkCCall(call: PendingCall, imported: CImport, name: string): Expr {
  const { body, node } = call;
  const func = findFunction(call, imported, name);
  if (func === null || imported.header === null) return abandon(call);
  const title = `'${imported.node.name.text}.${name}'`;
  if (node.typeArgs !== null) body.fail("TYP023", node, `${title} takes no generic arguments`);
  else if (node.args.length !== func.params.length) {
    body.fail("NAM004", node, `${title} takes ${counted(func.params.length, "argument")}`, {
      expected: `(${func.params.map((param) => (param.kind === "scalar" ? param.name : "a pointer")).join(", ")})`,
      actual: counted(node.args.length, "argument"),
    });
  } else {
    const args = func.params.map((param, index) => {
      const describe = (): string => `argument ${index + 1} of ${title}`;
      if (param.kind === "pointer") return checkPointer(body, node.args[index], param, describe);
      return checkAs(body, node.args[index], typeOf(param), { code: "STD003", describe });
    });
    const binding = { func, header: imported.node.header, headerPath: imported.header.path };
    const callee = new CSymbol(call, name, binding, args);
    return { kind: "call", range: node, type: callee.result, callee, typeArgs: [], args };
  }
  return abandon(call);
}

/** Reports why there is none. */
function findFunction({ body, node }: PendingCall, { node: { header: spelled }, header }: CImport, name: string) {
  if (header === null) return null;
  const { contents } = header;
  const entity = contents.lookup(name);
  const clash = entity?.kind === "function" ? claimSymbol(body, entity) : null;
  if (entity?.kind === "function" && clash === null) return entity;
  const [skipped] = contents.skipped;
  const hint = skipped && `'${skipped.slice(0, 200)}' was skipped; 'include' in the manifest says where to look`;
  if (entity === undefined) {
    const details = didYouMean(name, body.context.hasManyErrors ? [] : contents.names(), hint);
    body.fail("CIMP004", node, `'${spelled}' declares no function named '${name}'`, details);
  } else {
    const reason = "reason" in entity ? entity.reason : (clash ?? "is a constant");
    const help = hint && /not define/.test(reason) ? hint : "call it from a C function of your own, and import that";
    const code = entity.kind === "unprototyped" ? "CIMP002" : "CIMP004";
    body.fail(code, node, `'${name}' of '${spelled}' cannot be called: it ${reason}`, { help });
  }
  return null;
}

/** A linker knows one function by each name. Says what else has this one's. */
function claimSymbol(body: BodyChecker, func: CFunction): string | null {
  if (!func.isActive) return null;
  const { functions } = body.scope.space;
  const { cSymbols } = body.context;
  if (func.symbol === "main" || functions.get(func.symbol)?.isExportC) {
    return `has the symbol '${func.symbol}', which the program itself defines`;
  }
  const first = cSymbols.get(func.symbol) ?? func;
  cSymbols.set(func.symbol, first);
  return haveSameSignature(first, func) ? null : `has other types than an earlier call of '${func.symbol}'`;
}

function checkPointer(body: BodyChecker, node: ast.Expr, param: Pointer, describe: () => string): Expr {
  const { types } = body;
  const item = param.to === null || param.to === "record" ? null : scalarType(param.to);
  const isArray = node.kind === "array" || node.kind === "repeat";
  const given = body.expr(node, isArray && item !== null ? types.span(item, false) : USIZE);
  if (given.type === INVALID) return given;
  const pointee = param.to === "record" ? externRecordOf(given.type) : item;
  const mutable = !param.isConst;
  const views = pointee === null ? [] : [types.ref(pointee, mutable), types.span(pointee, mutable)];
  for (const type of [USIZE, ...views]) {
    const converted = tryConvert(body, given, type, false);
    if (converted !== null) return converted;
  }
  const [ref, span] = mutable ? ["mutref", "MutSpan"] : ["ref", "Span"];
  const lent =
    param.to === "record"
      ? `a '${ref}' or '${span}' of an 'extern type', or `
      : item === null
        ? ""
        : `${param.isText ? "'String'" : `'${ref}<${typeName(item)}>'`}, '${span}<${typeName(item)}>' or `;
  const needsBorrow = item !== null && item === withoutConst(given.type) && !param.isText;
  const details = {
    expected: `${lent}a 'usize' address`,
    actual: quoted(given.type),
    ...(needsBorrow ? { help: `borrow it with '${mutable ? "&mut" : "&"}'` } : {}),
  };
  return body.fail("STD003", node, `${describe()} has the wrong type`, details, [given]);
}

/** The record with C's layout that a reference, a span or an array holds. */
function externRecordOf(type: Type): Type | null {
  const view = unqualified(type);
  const inner = view.kind === "ref" ? view.inner : view.kind === "span" || view.kind === "array" ? view.element : VOID;
  const record = unqualified(inner);
  return record.kind === "record" && record.decl.layout !== "auto" ? withoutConst(inner) : null;
}
