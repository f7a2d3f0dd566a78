/** The implicit conversions, and what is reported where there is none. */
import type { Code } from "../../diagnostics/diagnostic.ts";
import type * as ast from "../../syntax/ast.ts";
import { isBytes, isNumber, withoutConst } from "../facts.ts";
import type { Expr } from "../program.ts";
import { INVALID, type Type, typeName, unqualified } from "../types.ts";
import { quoted } from "../wording.ts";
import type { BodyChecker } from "./body.ts";
import { invalid } from "./checked.ts";
import { isMutable, markAddressTaken, reportImmutable } from "./places.ts";

/** A place where a value must have a given type. */
export interface CoercionSite {
  readonly code: Code;
  /** Such as "the initializer of 'x'". It is only asked for on a mismatch. */
  describe(): string;
  /** Whether any `T` becomes a `Maybe<T>` here. */
  readonly wraps?: boolean;
}

export function checkAs(body: BodyChecker, node: ast.Expr, to: Type, site: CoercionSite): Expr {
  return convertTo(body, body.expr(node, to), to, site);
}

export function convertTo(body: BodyChecker, expr: Expr, to: Type, site: CoercionSite): Expr {
  if (expr.type === to || expr.type === INVALID) return expr;
  if (to === INVALID) return invalid(expr.range, [expr]);
  const converted = tryConvert(body, expr, to, site.wraps === true);
  if (converted !== null) return converted;
  const conflict = body.conflicts.get(expr);
  if (conflict !== undefined) conflict();
  else {
    const help = adviceFor(withoutConst(expr.type), withoutConst(to));
    body.context.report(site.code, expr.range, `${site.describe()} has the wrong type`, {
      expected: quoted(to),
      actual: quoted(expr.type),
      ...(help === null ? {} : { help }),
    });
  }
  return invalid(expr.range, [expr]);
}

function adviceFor(from: Type, to: Type): string | null {
  if ((isNumber(from) || from.kind === "char") && (isNumber(to) || to.kind === "char")) {
    return `numbers never convert implicitly: write 'as ${typeName(to)}'`;
  }
  if (to.kind === "ref" && unqualified(from) === to.inner) return `borrow it with '${to.mutable ? "&mut" : "&"}'`;
  if (to.kind === "ref" && from.kind === "ref" && from.inner === to.inner) return "borrow it with '&mut'";
  if (from.kind === "maybe" && keepsBits(from.inner, to)) return "test '.has' and read '.value', or use 'rescue'";
  if (to.kind === "maybe" && keepsBits(from, to.inner)) return "such a value becomes a 'Maybe' only in a 'return'";
  if (to.kind === "string" && from.kind === "array") return "slice the array first, with '[..]'";
  return null;
}

/** Whether a value of `from` is also one of `to`. */
export function keepsBits(from: Type, to: Type): boolean {
  if (from === to) return true;
  if (from.kind === "const" || to.kind === "const") return keepsBits(withoutConst(from), withoutConst(to));
  if (to.kind === "owned") return from.kind !== "owned" && keepsBits(from, to.inner);
  if (to.kind === "string") return isBytes(from);
  if (to.kind === "span") {
    if (to.mutable) return false;
    return from.kind === "string" ? isBytes(to) : from.kind === "span" && readsAs(from.element, to.element);
  }
  if (to.kind === "ref") return from.kind === "ref" && !to.mutable && readsAs(from.inner, to.inner);
  if (to.kind !== "maybe" || from.kind !== "maybe") return false;
  return to.inner.kind !== "owned" && keepsBits(from.inner, to.inner);
}

/** Whether memory of type `from` can be read as `to`. */
function readsAs(from: Type, to: Type): boolean {
  return withoutConst(from) === withoutConst(to);
}

/** Null if there is no conversion. An immutable array where a `MutSpan` is wanted is reported here. */
export function tryConvert(body: BodyChecker, expr: Expr, to: Type, wraps: boolean): Expr | null {
  const { range, type } = expr;
  if (type === to) return expr;
  const target = unqualified(to);
  const retype = (operand: Expr): Expr =>
    operand.type === to ? operand : { kind: "convert", range, type: to, operand };
  if (keepsBits(type, to)) {
    // A slice that is only read must not count as a mutable view of its array.
    const narrows = expr.kind === "slice" && type.kind === "span" && !(target.kind === "span" && target.mutable);
    return retype(narrows ? { ...expr, type: body.types.span(type.element, false) } : expr);
  }
  const source = withoutConst(type);
  if (source.kind === "array" && target.kind === "span" && readsAs(source.element, target.element)) {
    markAddressTaken(expr);
    if (target.mutable && (!isMutable(expr) || source.element.kind === "const")) {
      reportImmutable(body, expr, "used as a 'MutSpan'");
      return invalid(range, [expr]);
    }
    return retype({ kind: "slice", range, type: target, base: expr, from: null, to: null });
  }
  if (target.kind !== "maybe" || !(wraps || isBytes(source) || isByteBuffer(source))) return null;
  const operand = tryConvert(body, expr, target.inner, false);
  if (operand === null || operand.type === INVALID) return operand;
  return retype({ kind: "present", range, type: target, operand });
}

function isByteBuffer(type: Type): boolean {
  const bare = unqualified(type);
  return bare.kind === "record" && bare.decl.name === "ByteBuf";
}
