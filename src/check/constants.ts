/** Checks and evaluates the initializers of constants, and checks the defaults of fields. */
import { checkDefault } from "./body/aggregates.ts";
import { BodyChecker } from "./body/body.ts";
import { invalid } from "./body/checked.ts";
import { type CoercionSite, checkAs } from "./body/conversions.ts";
import type { ConstantSymbol, RecordSymbol } from "./declare/symbols.ts";
import { topScope } from "./declare/type-syntax.ts";
import { evaluate, NotConstant } from "./evaluate.ts";
import type { Expr } from "./program.ts";
import { INVALID } from "./types.ts";

export function evaluateConstant(constant: ConstantSymbol): Expr {
  const { node, name, space } = constant;
  const body = new BodyChecker(topScope(space));
  body.constant = constant;
  const site: CoercionSite = { code: "TYP002", describe: () => `the value of '${name}'` };
  const typed =
    node.type === null ? body.value(node.value, null) : checkAs(body, node.value, body.type(node.type), site);
  const value = evaluate(typed);
  if (!(value instanceof NotConstant)) return value.type === INVALID ? value : { ...value, type: typed.type };
  if (value.reason === null) return invalid(node);
  return body.fail("MET001", value.range, `${value.reason} cannot be evaluated in the constant '${name}'`, {
    expected: "literals, earlier constants, operators, casts and 'meta'",
  });
}

/** Those of a generic record may suit only some of its instances, so only the literals that need them check them. */
export function checkDefaults(records: readonly RecordSymbol[]): void {
  // One allowance serves all, since each record checks again the defaults of those that it holds.
  let spent = 0;
  for (const record of records) {
    const { context } = record.space;
    const isGeneric = record.generics.length > 0;
    if (isGeneric && context.mentions === null) continue;
    const reported = context.diagnostics.length;
    const body = new BodyChecker(record.scope);
    body.defaultCount = spent;
    for (const index of record.fields.keys()) checkDefault(body, record.selfType, index, record.range);
    // It was typed only for the index of its names.
    if (isGeneric) context.diagnostics.length = reported;
    else spent = body.defaultCount;
  }
}
