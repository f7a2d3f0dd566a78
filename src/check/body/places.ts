/** Members, indexes, slices and borrows, and which places can be changed. */
import type * as ast from "../../syntax/ast.ts";
import type { RecordSymbol } from "../declare/symbols.ts";
import { elementOf, isInteger, withoutConst } from "../facts.ts";
import type { Expr } from "../program.ts";
import { BOOL, INVALID, type Type, USIZE, unqualified } from "../types.ts";
import { didYouMean, quoted } from "../wording.ts";
import type { BodyChecker } from "./body.ts";
import { invalid, type Variable } from "./checked.ts";

/** What `expr` leads to through any references. */
export function lookThrough(expr: Expr): Expr {
  let operand = expr;
  for (let type = unqualified(expr.type); type.kind === "ref"; type = unqualified(type.inner)) {
    operand = { kind: "deref", range: expr.range, type: type.inner, operand };
  }
  return operand;
}

/** What holds `expr` inline: `expr` without the fields, array indexes and payloads at its end. */
export function holderOf(expr: Expr): Expr {
  let holder = expr;
  while (
    holder.kind === "field" ||
    holder.kind === "payload" ||
    (holder.kind === "index" && unqualified(holder.base.type).kind === "array")
  ) {
    holder = holder.base;
  }
  return holder;
}

export function isPlace(expr: Expr): boolean {
  const { kind } = holderOf(expr);
  return kind === "local" || kind === "constant" || kind === "deref" || kind === "index";
}

export function markAddressTaken(expr: Expr): void {
  const holder = holderOf(expr);
  if (holder.kind === "local") holder.local.addressTaken = true;
}

export function isMutable(expr: Expr): boolean {
  if (expr.type.kind === "const") return false;
  switch (expr.kind) {
    case "local":
      return expr.local.mutable;
    case "field":
    case "payload":
      return isMutable(expr.base);
    case "index":
      return hasMutableElements(expr.base);
    case "deref":
      return isMutableReference(expr.operand);
    default:
      return false;
  }
}

function isMutableReference(expr: Expr): boolean {
  const type = unqualified(expr.type);
  if (type.kind !== "ref" || !type.mutable || expr.type.kind === "const") return false;
  const holder = holderOf(expr);
  return holder.kind !== "deref" || isMutableReference(holder.operand);
}

function hasMutableElements(base: Expr): boolean {
  const type = unqualified(base.type);
  if (type.kind === "array") return isMutable(base);
  if (type.kind !== "span" || !type.mutable || base.type.kind === "const") return false;
  // Behind a `ref`, only a `MutSpan` that is a field keeps its elements mutable.
  return base.kind !== "deref" || isMutableReference(base.operand);
}

/** `action` completes "this cannot be ...". */
export function reportImmutable(
  body: BodyChecker,
  expr: Expr,
  action: string,
  code: "TYP009" | "RCV002" = "TYP009",
): void {
  const holder = holderOf(expr);
  const [reason, help] = whyImmutable(holder);
  const subject = expr.kind === "local" ? `'${expr.local.name}'` : "this";
  const related = holder.kind === "local" ? [{ range: holder.local.range, message: "it is declared here" }] : [];
  body.context.report(code, expr.range, `${subject} cannot be ${action}: ${reason}`, { help, related });
}

function whyImmutable(holder: Expr): readonly [reason: string, help: string] {
  const constType = ["its type is 'const'", "remove 'const' from the type"] as const;
  switch (holder.kind) {
    case "local": {
      const { name, role, mutable } = holder.local as Variable;
      if (mutable) return constType;
      if (role === "variable") return [`'${name}' is declared with 'let'`, `declare '${name}' with 'var'`];
      return [`a ${role === "counter" ? "loop variable" : role} is immutable`, `copy '${name}' into a 'var'`];
    }
    case "constant":
      return [`'${holder.constant.name}' is a constant`, "copy it into a 'var'"];
    case "deref":
      return isMutableReference(holder.operand) ? constType : ["it is behind a 'ref'", "use a 'mutref'"];
    case "index":
      return hasMutableElements(holder.base) ? constType : ["it is in a read-only view", "use a 'MutSpan'"];
    default:
      return ["it is not a variable", "store it in a 'var' first"];
  }
}

export function checkTarget(body: BodyChecker, node: ast.Expr): Expr {
  const target = body.expr(node, null);
  if (target.type === INVALID) return target;
  if (target.kind === "payload" || target.kind === "has" || target.kind === "slice") {
    const help = target.kind === "slice" ? "copy into it with 'std.mem.copyItems'" : "assign the whole 'Maybe'";
    const what = target.kind === "slice" ? "a slice" : "a member of a 'Maybe'";
    return body.fail("TYP021", node, `${what} cannot be assigned`, { help });
  }
  if (isMutable(target)) return target;
  const holder = holderOf(target);
  if (holder.kind === "index" && !hasMutableElements(holder.base) && isMutable(holder.base)) {
    body.fail("TYP021", node, `the elements of a ${quoted(holder.base.type)} are read-only`, {
      help: "use a 'MutSpan'",
    });
  } else reportImmutable(body, target, "assigned");
  return target;
}

export function memberOf(body: BodyChecker, operand: Expr, node: ast.MemberExpr): Expr {
  const { name } = node;
  const base = lookThrough(operand);
  const type = unqualified(base.type);
  if (type.kind === "record") {
    const record = type.decl as RecordSymbol;
    const visible = record.space.module === null || body.inLibrary;
    const index = visible ? record.fieldIndex(name) : -1;
    if (index >= 0) {
      const fieldType = body.types.fieldType(type, index);
      body.context.mentions?.set(node, { kind: "field", owner: record, index, type: fieldType });
      return { kind: "field", range: node, type: fieldType, base, index };
    }
    const names = visible ? record.fields.map((field) => field.name) : [];
    const help = visible && record.methods.has(name) ? `call the method, as in '.${name}()'` : undefined;
    return body.fail("FLD001", node, `${quoted(type)} has no field '${name}'`, didYouMean(name, names, help));
  }
  if (type.kind === "maybe") {
    if (name === "has" || name === "value") {
      body.context.mentions?.set(node, { kind: "builtin", name, type: name === "has" ? BOOL : type.inner });
    }
    if (name === "has") return { kind: "has", range: node, type: BOOL, base };
    if (name !== "value") {
      return body.fail("FLD001", node, `a 'Maybe' has no member '${name}'`, { expected: "'has' or 'value'" });
    }
    body.uses.readsPayload = true;
    return { kind: "payload", range: node, type: type.inner, base };
  }
  if (type === INVALID) return invalid(node, [base]);
  if (type.kind === "world" && (name === "out" || name === "err" || name === "in")) {
    const help = `call '.${name}.${name === "in" ? "read" : "write"}(...)' on the 'World' itself`;
    return body.fail("TYP001", node, "a stream is not a value", { help });
  }
  const details =
    type.kind === "world"
      ? { expected: "'out', 'err' or 'in'" }
      : elementOf(type) !== null && /^(?:len|length|size|count)$/.test(name)
        ? { help: "use 'std.mem.len(...)'" }
        : {};
  return body.fail("TYP021", node, `a value of ${quoted(type)} has no member '${name}'`, details);
}

function checkPosition(body: BodyChecker, node: ast.Expr): Expr {
  const position = body.value(node, USIZE);
  if (isInteger(position.type) || position.type === INVALID) return position;
  return body.fail("TYP022", node, "an index or bound must be an integer", { actual: quoted(position.type) });
}

function notASequence(body: BodyChecker, node: ast.Expr, base: Expr, action: string): Expr {
  if (base.type === INVALID) return invalid(node, [base]);
  return body.fail("TYP021", node, `a value of ${quoted(base.type)} cannot be ${action}`, {
    expected: "an array, a span or a string",
  });
}

export function checkIndex(body: BodyChecker, node: ast.IndexExpr): Expr {
  const base = lookThrough(body.expr(node.base, null));
  const index = checkPosition(body, node.index);
  const type = elementOf(unqualified(base.type));
  return type === null ? notASequence(body, node, base, "indexed") : { kind: "index", range: node, type, base, index };
}

export function checkSlice(body: BodyChecker, node: ast.SliceExpr): Expr {
  const base = lookThrough(body.expr(node.base, null));
  const from = node.from && checkPosition(body, node.from);
  const to = node.to && checkPosition(body, node.to);
  return elementOf(unqualified(base.type)) === null
    ? notASequence(body, node, base, "sliced")
    : sliceOf(body, node, base, from, to);
}

/** `base` is an array, span or string. */
export function sliceOf(body: BodyChecker, range: ast.Expr, base: Expr, from: Expr | null, to: Expr | null): Expr {
  const sequence = unqualified(base.type);
  const element = elementOf(sequence) as Type;
  if (sequence.kind === "array") markAddressTaken(base);
  const type = body.types.span(element, hasMutableElements(base) && element.kind !== "const");
  return { kind: "slice", range, type, base, from, to };
}

export function checkBorrow(body: BodyChecker, node: ast.BorrowExpr, expected: Type | null): Expr {
  const operand = body.expr(node.operand, null);
  if (operand.type === INVALID) return invalid(node, [operand]);
  if (!isPlace(operand)) {
    return body.fail("BOR001", node, "a temporary value cannot be borrowed", { help: "store it in a variable first" });
  }
  if (node.mutable && !isMutable(operand)) {
    reportImmutable(body, operand, "borrowed mutably");
    return invalid(node);
  }
  const wanted = expected === null ? null : unqualified(expected);
  const keepsOwned = wanted?.kind === "ref" && wanted.inner === withoutConst(operand.type);
  return borrow(body, node, operand, node.mutable, keepsOwned ? wanted.inner : unqualified(operand.type));
}

export function borrow(body: BodyChecker, range: Expr["range"], operand: Expr, mutable: boolean, inner: Type): Expr {
  markAddressTaken(operand);
  return { kind: "borrow", range, type: body.types.ref(inner, mutable), operand };
}
