/** Checks the declarations of a namespace, all but their bodies, defaults and initializers. */
import type { Code } from "../../diagnostics/diagnostic.ts";
import type * as ast from "../../syntax/ast.ts";
import type { CheckContext } from "../context.ts";
import { withoutConst } from "../facts.ts";
import { INVALID, type Type, VOID } from "../types.ts";
import { quoted } from "../wording.ts";
import type { Namespace } from "./namespace.ts";
import type { EnumSymbol, FunctionSymbol, RecordSymbol, TypeSymbol } from "./symbols.ts";
import { isBuiltinType, resolveType, topScope, typeOfSymbol } from "./type-syntax.ts";

const C_TYPES = "a number, 'Bool', 'char', 'ref' or 'mutref'";

export function validateDeclarations(space: Namespace): void {
  const { context } = space;
  for (const { node, name } of space.own(space.constants)) {
    if (node.isPublic && node.type === null) {
      context.report("PUB001", node.name, `the public constant '${name}' has no type`, {
        help: `write it as 'pub const ${name}: TYPE = ...'`,
      });
    }
  }
  for (const symbol of space.own(space.types)) validateType(context, symbol);
  for (const func of space.own(space.functions)) validateSignature(context, func);
}

function validateType(context: CheckContext, symbol: TypeSymbol): void {
  if (isBuiltinType(symbol.name) && symbol.kind === "alias") {
    context.report("TYP026", symbol.node.name, `the alias '${symbol.name}' would hide the built-in type`);
  }
  if (symbol.kind === "alias") typeOfSymbol(symbol);
  else if (symbol.kind === "enum" || symbol.kind === "choice") {
    reportRepeats(context, symbol.caseNames, "NAM004", "case");
    if (symbol.kind === "enum") validateBacking(context, symbol);
  } else {
    const names = symbol.node.methods.map((method) => method.name);
    reportRepeats(context, names, symbol.kind === "record" ? "NAM004" : "IFC002", "method");
    for (const method of symbol.methods.values()) validateSignature(context, method);
    if (symbol.kind === "record") validateRecord(context, symbol);
  }
}

function reportRepeats(context: CheckContext, names: readonly ast.Name[], code: Code, what: string): void {
  const seen = new Map<string, ast.Name>();
  for (const name of names) {
    const first = seen.get(name.text);
    if (first === undefined) seen.set(name.text, name);
    else {
      context.report(code, name, `the ${what} '${name.text}' appears twice`, {
        related: [{ range: first, message: "the first is here" }],
      });
    }
  }
}

function validateBacking(context: CheckContext, { node, name, cases, space }: EnumSymbol): void {
  if (node.backing === null) return;
  const type = resolveType(node.backing, topScope(space));
  if (type === INVALID || (type.kind === "int" && cases.length - 1 <= type.max)) return;
  context.report("TYP002", node.backing, `${quoted(type)} cannot hold the cases of '${name}'`, {
    expected: `an integer type that holds 0 to ${Math.max(cases.length - 1, 0)}`,
  });
}

function validateRecord(context: CheckContext, record: RecordSymbol): void {
  const { node, layout } = record;
  const names = node.fields.map((field) => field.name);
  reportRepeats(context, names, "NAM004", "field");
  record.fields.forEach(({ name, type }, index) => {
    const at = node.fields[index].type;
    if (layout === "extern" ? !suitsC(type) : layout === "packed" && !suitsPacked(type)) {
      context.report(
        "ABI001",
        at,
        `the field '${name}' of the ${layout} type '${record.name}' cannot be ${quoted(type)}`,
        {
          expected: layout === "extern" ? C_TYPES : "an integer, 'Bool' or 'char'",
        },
      );
    }
    if (type.kind === "owned" && type.inner.kind === "param") {
      context.report(
        "OWN001",
        at,
        `the generic record '${record.name}' cannot own its parameter ${quoted(type.inner)}`,
        {
          help: `give the field the type ${quoted(type.inner)}, and pass an 'owned' type as the argument`,
        },
      );
    }
  });
  const drop = record.methods.get("drop");
  if (drop !== undefined && !isDropSignature(context, drop, record)) {
    context.report("OWN002", drop.node.name, `'${drop.title}' has the wrong signature`, {
      expected: "'fn drop(self: mutref<Self>) -> Void'",
    });
  }
}

function isDropSignature({ types }: CheckContext, drop: FunctionSymbol, record: RecordSymbol): boolean {
  const { paramTypes, result, raises, node } = drop;
  const takesSelf = paramTypes.length === 1 && paramTypes[0] === types.ref(record.selfType, true);
  return takesSelf && result === VOID && !raises && node.generics.length === 0;
}

function suitsPacked(type: Type): boolean {
  const { kind } = withoutConst(type);
  return kind === "int" || kind === "bool" || kind === "char" || kind === "invalid";
}

function suitsC(type: Type): boolean {
  const { kind } = withoutConst(type);
  return suitsPacked(type) || kind === "float" || kind === "ref";
}

function validateSignature(context: CheckContext, func: FunctionSymbol): void {
  const { node, paramTypes, result } = func;
  const errors = node.raises?.errors;
  if (errors) {
    reportRepeats(context, errors, "ERR002", "error");
    for (const error of errors.filter(({ text }) => !/^[A-Z]/.test(text))) {
      context.report("ERR002", error, `the error name '${error.text}' must start with a capital letter`);
    }
  }
  if (!node.isExportC) return;
  const refuse = (range: ast.TypeExpr | ast.Raises | ast.Name, fault: string, expected: string): void =>
    context.report("ABI001", range, `the 'export c' function '${func.name}' cannot ${fault}`, { expected });
  if (node.raises !== null) refuse(node.raises, "raise errors", "a result that tells C of a failure");
  if (node.generics.length > 0) refuse(node.generics[0].name, "be generic", "one symbol with one signature");
  paramTypes.forEach((type, index) => {
    if (!suitsC(type)) refuse(node.params[index].type, `take ${quoted(type)}`, C_TYPES);
  });
  if (result !== VOID && !suitsC(result)) refuse(node.result, `return ${quoted(result)}`, `'Void', ${C_TYPES}`);
}
