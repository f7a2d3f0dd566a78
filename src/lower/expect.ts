/** Lowers `expect`. A false one fails a test, and elsewhere traps. If failures are traced, it shows what it compared. */
import type { CompareOp, Expr, StmtOf } from "../check/program.ts";
import { type Type, unqualified } from "../check/types.ts";
import type { SourceRange } from "../diagnostics/source.ts";
import { type Inst, NO_ARGS } from "../mir/ir.ts";
import { Op } from "../mir/opcodes.ts";
import { TrapCode } from "../mir/runtime.ts";
import { Ty } from "../mir/types.ts";
import type { BodyLowering } from "./body.ts";
import { failTest } from "./entry.ts";
import { compareValues } from "./expressions.ts";
import { convert } from "./operators.ts";

interface ExpectedComparison {
  readonly op: CompareOp;
  readonly left: Expr;
  readonly right: Expr;
}

/** The functions of the library that are an operator by another name. */
const COMPARING = /^(?:mem\.eql|mem\.eqlBytes|testing\.(?:equal|notEqual)(?:Bool|I32|U32|Usize|Bytes))$/;

export function lowerExpect(body: BodyLowering, { value, range }: StmtOf<"expr" | "defer" | "expect">): void {
  const { module, builder } = body;
  if (!module.tracer?.files.has(range.file)) {
    demand(body, body.scalar(value), range, null);
    return;
  }
  const pending = [value];
  for (let expr = pending.pop(); expr !== undefined && builder.reachable; expr = pending.pop()) {
    const comparison = comparisonIn(body, expr);
    if (expr.kind === "and") pending.push(expr.right, expr.left);
    else if (comparison === null) demand(body, body.scalar(expr), range, null);
    else lowerComparison(body, comparison, range);
  }
}

function comparisonIn(body: BodyLowering, expr: Expr): ExpectedComparison | null {
  if (expr.kind === "compare") return canShow(body.shapeOf(expr.left.type).type) ? expr : null;
  if (expr.kind !== "call" || !COMPARING.test(`${expr.callee.libraryModule}.${expr.callee.name}`)) return null;
  const [left, right] = expr.args;
  const op = expr.callee.name.startsWith("not") ? "!=" : "==";
  return canShow(body.shapeOf(left.type).type) ? { op, left, right } : null;
}

function canShow(type: Type): boolean {
  if (type.kind !== "span") return ["int", "float", "bool", "char", "enum", "string"].includes(type.kind);
  const element = unqualified(type.element);
  return element.kind === "int" && element.name === "u8";
}

function lowerComparison(body: BodyLowering, { op, left, right }: ExpectedComparison, range: SourceRange): void {
  const { module, builder } = body;
  const { type } = body.shapeOf(left.type);
  const [first, second] = [body.values(left), body.values(right)];
  const note = (name: string, ...args: Inst[]): void => void builder.call(module.library("_comparison", name), args);
  const noteOperand = (own: readonly Inst[], other: readonly Inst[]): void => {
    const widened = (signed: boolean): Inst => builder.resize(own[0], Ty.I64, signed);
    const noteCase = (names: string): void => note("noteCase", ...module.data.string(builder, names), widened(false));
    if (type.kind === "int") note(type.signed ? "noteSigned" : "noteUnsigned", widened(type.signed));
    else if (type.kind === "float") note("noteFloat", convert(builder, own[0], false, Ty.F64, false));
    else if (type.kind === "char") note("noteChar", own[0]);
    else if (type.kind === "bool") noteCase("false true");
    else if (type.kind === "enum") noteCase(type.decl.cases.map((name) => `${type.decl.name}.${name}`).join(" "));
    else note("noteBytes", ...own, ...other);
  };
  demand(body, compareValues(body, op, type, first, second), range, () => {
    noteOperand(first, second);
    note("noteText", ...module.data.string(builder, ` ${op} `));
    noteOperand(second, first);
  });
}

function demand(body: BodyLowering, holds: Inst, range: SourceRange, noteComparison: (() => void) | null): void {
  const { builder, module } = body;
  const isTest = module.tests.has(body.instance.decl);
  body.at(range);
  if (!isTest && noteComparison === null) {
    builder.check(holds, TrapCode.Expectation);
    return;
  }
  builder.when(builder.not(holds), () => {
    if (!builder.reachable) return;
    noteComparison?.();
    const show = noteComparison && module.library("_comparison", "show");
    if (isTest) failTest(module, builder, range, show);
    else {
      if (module.tracer !== null) module.tracer.showComparison = show;
      builder.terminate(Op.Trap, NO_ARGS, TrapCode.Expectation);
    }
  });
}
