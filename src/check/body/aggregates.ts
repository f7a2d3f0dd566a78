/** Record literals, array literals and repeats. */

import type * as ast from "../../syntax/ast.ts";
import { expressionDepth, MAX_NESTING } from "../../syntax/limits.ts";
import type { RecordSymbol } from "../declare/symbols.ts";
import { resolveLength, typeOfSymbol } from "../declare/type-syntax.ts";
import { withoutConst } from "../facts.ts";
import { MAX_DEFAULTS } from "../limits.ts";
import type { Expr } from "../program.ts";
import { INVALID, type RecordType, type Type, typeName } from "../types.ts";
import { counted, didYouMean, listed, quoted } from "../wording.ts";
import type { BodyChecker } from "./body.ts";
import { invalid } from "./checked.ts";
import { type CoercionSite, checkAs } from "./conversions.ts";
import { literalType } from "./literals.ts";

/** Whether `node` is a literal of a generic record, which only an expected type can complete. */
export function needsRecordArguments(body: BodyChecker, node: ast.Expr): boolean {
  const symbol = node.kind === "recordLiteral" ? body.scope.space.findType(node.name.text) : undefined;
  return symbol?.kind === "record" && symbol.generics.length > 0;
}

function recordTypeOf(body: BodyChecker, node: ast.RecordExpr, expected: Type | null): Type {
  const { name } = node;
  const { space } = body.scope;
  const symbol = space.findType(name.text);
  const type = symbol === undefined ? null : typeOfSymbol(symbol);
  if (symbol !== undefined) body.context.mentions?.set(name, { kind: "type", symbol });
  if (type === INVALID) return type;
  if (type?.kind !== "record") {
    const records = [...space.types.values()].filter((each) => each.kind === "record").map((each) => each.name);
    const help = name.text === "Self" ? "write the name of the record" : undefined;
    return body.fail("TYP005", name, `there is no record named '${name.text}'`, space.suggest(name.text, records, help))
      .type;
  }
  const record = type.decl as RecordSymbol;
  if (record.layout === "opaque" || (record.space.module !== null && !body.inLibrary)) {
    return body.fail("TYP005", name, `'${name.text}' is opaque, so it has no literal`).type;
  }
  if (!needsRecordArguments(body, node)) return type;
  const wanted = literalType(expected);
  if (wanted === INVALID || (wanted?.kind === "record" && wanted.decl === record)) return wanted;
  if (wanted !== null && wanted.kind !== "param") return type;
  return body.fail("TYP025", name, `the generic arguments of '${name.text}' are not known here`, {
    help: `they come from the expected type, as in 'let value: ${typeName(type)} = ${name.text} { ... }'`,
  }).type;
}

export function checkRecordLiteral(body: BodyChecker, node: ast.RecordExpr, expected: Type | null): Expr {
  const type = recordTypeOf(body, node, expected);
  const unchecked = (): Expr[] => node.fields.map((field) => body.expr(field.value, INVALID));
  if (type.kind !== "record") return invalid(node, unchecked());
  const record = type.decl as RecordSymbol;
  // Another type is expected, so the mismatch is all there is to say about a record whose arguments are unknown.
  if (needsRecordArguments(body, node) && type !== literalType(expected)) {
    return { kind: "convert", range: node, type, operand: invalid(node, unchecked()) };
  }
  const given: (Expr | undefined)[] = [];
  let misspelt = false;
  for (const { name, value } of node.fields) {
    const index = record.fieldIndex(name.text);
    if (index < 0) {
      const names = record.fields.map((field) => field.name);
      body.fail("FLD001", name, `${quoted(type)} has no field '${name.text}'`, didYouMean(name.text, names));
      misspelt = true;
    } else if (given[index] !== undefined) body.fail("NAM004", name, `the field '${name.text}' is given twice`);
    const fieldType = index < 0 ? INVALID : body.types.fieldType(type, index);
    const expr = checkAs(body, value, fieldType, { code: "TYP002", describe: () => `the field '${name.text}'` });
    if (index < 0) continue;
    given[index] = expr;
    body.context.mentions?.set(name, { kind: "field", owner: record, index, type: fieldType });
  }
  const missing = record.node.fields.filter(
    ({ name, initial }, index) =>
      given[index] === undefined && initial === null && record.fieldIndex(name.text) === index,
  );
  if (missing.length > 0 && !misspelt) {
    const names = listed(missing.map((field) => field.name.text));
    body.fail("FLD002", node, `this literal of ${quoted(type)} has no value for ${names}`, {
      expected: "a value for every field without a default",
    });
  }
  const fields = record.fields.map((_, index) => given[index] ?? checkDefault(body, type, index, node));
  return built(body, { kind: "record", range: node, type, fields });
}

/** The default of a field, as it is evaluated at `literal`. */
export function checkDefault(body: BodyChecker, type: RecordType, index: number, literal: Expr["range"]): Expr {
  const record = type.decl as RecordSymbol;
  const { name, initial } = record.node.fields[index];
  if (initial === null || body.defaultCount > MAX_DEFAULTS) return invalid(literal);
  if (body.openDefaults.includes(initial)) {
    return body.fail("TYP002", initial, `the default of '${name.text}' depends on itself`);
  }
  if (++body.defaultCount > MAX_DEFAULTS) {
    return body.fail("MEM003", literal, `too many field defaults are filled in here: the limit is ${MAX_DEFAULTS}`);
  }
  const depth = expressionDepth(initial);
  if (body.openDefaultsDepth + depth > MAX_NESTING) {
    return body.fail(
      "MET001",
      literal,
      `the defaults here are too long: the limit is a depth of ${MAX_NESTING} operations`,
      {
        help: "compute parts of them in constants or functions",
      },
    );
  }
  const generics = new Map(record.generics.map((generic, at) => [generic.name, { generic, argument: type.args[at] }]));
  const site: CoercionSite = { code: "TYP002", describe: () => `the default of '${name.text}'` };
  const check = (): Expr => checkAs(body, initial, body.types.fieldType(type, index), site);
  body.openDefaults.push(initial);
  body.openDefaultsDepth += depth;
  const value = body.context.nested(initial, () => body.detached({ ...record.scope, generics }, check));
  body.openDefaults.pop();
  body.openDefaultsDepth -= depth;
  return value ?? invalid(literal);
}

function built(body: BodyChecker, expr: Expr): Expr {
  body.uses.aggregates.push(expr);
  return expr;
}

const ELEMENT: CoercionSite = { code: "TYP002", describe: () => "this element" };

/** What the elements of an array literal expect. */
function expectedElement(wanted: Type | null): Type | null {
  return wanted?.kind === "array" || wanted?.kind === "span" ? wanted.element : wanted === INVALID ? wanted : null;
}

function arrayOf(body: BodyChecker, node: ast.Expr, element: Type, length: Type, wanted: Type | null): Type {
  if (element === INVALID || length === INVALID) return INVALID;
  if (wanted?.kind !== "array" || wanted.length === length) return body.types.array(element, length);
  return body.fail("TYP002", node, "this array has the wrong length", {
    expected: quoted(wanted),
    actual: length.kind === "value" ? counted(Number(length.value), "element") : `${typeName(length)} elements`,
  }).type;
}

export function checkArray(body: BodyChecker, node: ast.ArrayExpr, expected: Type | null): Expr {
  const wanted = literalType(expected);
  const known = expectedElement(wanted);
  const first = known === null && node.elements.length > 0 ? body.value(node.elements[0], null) : null;
  const element = known ?? first?.type;
  if (element === undefined) {
    return body.fail("TYP002", node, "the element type of this empty array is not known", {
      ...(wanted === null ? { help: "give it to a variable of an array type" } : { expected: quoted(wanted) }),
    });
  }
  const elements = node.elements.map((each, index) => (index === 0 && first) || checkAs(body, each, element, ELEMENT));
  const type = arrayOf(body, node, element, body.types.value(BigInt(elements.length)), wanted);
  return built(body, { kind: "array", range: node, type, elements });
}

export function checkRepeat(body: BodyChecker, node: ast.RepeatExpr, expected: Type | null): Expr {
  const wanted = literalType(expected);
  const known = expectedElement(wanted);
  const value = known === null ? body.value(node.value, null) : checkAs(body, node.value, known, ELEMENT);
  const { count } = node;
  const length =
    count.kind === "name" && body.variable(count.name) !== undefined
      ? body.fail("TYP002", count, "the count of a repeat must be known at compile time").type
      : resolveLength(count, body.scope, "TYP002");
  const type = arrayOf(body, node, known ?? withoutConst(value.type), length, wanted);
  return type === INVALID ? invalid(node, [value]) : built(body, { kind: "repeat", range: node, type, value });
}
