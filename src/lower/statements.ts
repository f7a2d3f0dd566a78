/** Lowers blocks and statements. Loops are emitted with their test at the top; the optimiser rotates them. */

import { isStatic, isTable } from "../check/invariant.ts";
import type { Block, Expr, Local, Stmt, StmtOf } from "../check/program.ts";
import type { SourceRange } from "../diagnostics/source.ts";
import { Op } from "../mir/opcodes.ts";
import { copyToTemporary, inMemory, tableAddress } from "./access.ts";
import type { BodyLowering } from "./body.ts";
import type { CleanupAction } from "./cleanup.ts";
import { lowerExpect } from "./expect.ts";
import { lowerMatch } from "./match.ts";
import { compare, isSigned } from "./operators.ts";
import { copy, fixed, flatParts, write } from "./places.ts";
import type { Label } from "./ssa-builder.ts";
import { containerOf, forEachStatement, isPlaceExpr, mayLeave, mentions } from "./walk.ts";

/** `brace` ends a function. A debugger stops there while the variables are still whole. */
export function lowerBlock(body: BodyLowering, block: Block, bound: Local | null, brace: SourceRange | null): void {
  const { builder, cleanup, scopes } = body;
  const outside = cleanup.top;
  const scope = scopes?.current ?? -1;
  body.module.sanitizer?.endWithBlock(body, block, bound);
  for (let index = 0; index < block.stmts.length && builder.reachable; index++) {
    const stmt = block.stmts[index];
    body.at(stmt.range);
    if (stmt.kind !== "while") scopes?.stop(stmt.range);
    body.scoped(() => lowerStatement(body, stmt));
    if (stmt.kind === "let") scopes?.declare(stmt.local);
    addCleanup(body, stmt);
  }
  if (brace !== null) scopes?.stop(brace);
  cleanup.close(outside);
  scopes?.close(scope, bound);
}

/** What a statement leaves for the end of its block, after its own temporaries are gone. */
function addCleanup(body: BodyLowering, stmt: Stmt): void {
  if (stmt.kind === "defer") body.cleanup.add(true, () => body.scoped(() => lowerDeferred(body, stmt.value)));
  else if (stmt.kind === "let") {
    const shape = body.shapeOf(stmt.local.type);
    const place = body.locals[stmt.local.index];
    if (shape.drops && place?.kind === "memory") body.ownership.adoptLocal(stmt.local, place, shape);
  }
}

function lowerDeferred(body: BodyLowering, expr: Expr): void {
  body.scopes?.stop(expr.range);
  const release = body.result.drops && mayLeave(expr) ? body.ownership.holdResult() : null;
  body.place(expr);
  release?.();
}

function lowerStatement(body: BodyLowering, stmt: Stmt): void {
  switch (stmt.kind) {
    case "let":
      lowerLet(body, stmt.local, stmt.value);
      break;
    case "assign":
      lowerAssign(body, stmt);
      break;
    case "if":
      lowerIf(body, stmt);
      break;
    case "while":
      lowerWhile(body, stmt);
      break;
    case "for":
      lowerFor(body, stmt);
      break;
    case "match":
      lowerMatch(body, stmt);
      break;
    case "return":
      lowerReturn(body, stmt.value);
      break;
    case "raise":
      body.module.tracer?.noteError(body.builder, stmt.error, stmt.range);
      body.cleanup.leave("fail");
      break;
    case "break":
    case "continue":
      body.cleanup.leave(stmt.kind);
      break;
    case "expr":
      body.place(stmt.value);
      break;
    case "expect":
      lowerExpect(body, stmt);
      break;
    case "defer":
      break;
  }
}

function lowerLet(body: BodyLowering, local: Local, value: Expr): void {
  const shape = body.shapeOf(local.type);
  if (shape.parts !== null && !shape.drops) body.define(local, shape, body.values(value));
  else if (!local.mutable && !shape.drops && isTable(value)) {
    body.locals[local.index] = tableAddress(body, value, shape);
  } else {
    const address = body.slots.variable(local, shape);
    body.into(value, address);
    body.locals[local.index] = address;
  }
}

function lowerAssign(body: BodyLowering, { target, value }: StmtOf<"assign">): void {
  const { builder } = body;
  const shape = body.shapeOf(target.type);
  const place = body.place(target);
  if (shape.parts !== null) {
    const values = body.values(value);
    if (shape.drops) body.ownership.replace(target, inMemory(place), shape);
    write(builder, place, shape, values);
  } else if (shape.drops) {
    const taken = body.take(value);
    const source = isPlaceExpr(value) ? copyToTemporary(body, taken, shape) : taken;
    body.ownership.replace(target, inMemory(place), shape);
    copy(builder, inMemory(place), source, shape);
  } else if (canBuildInPlace(body, target, value)) body.into(value, inMemory(place));
  else copy(builder, inMemory(place), body.take(value), shape);
}

/** Whether nothing could see `target` half written: not `value`, nor a defer that runs if `value` fails. */
function canBuildInPlace(body: BodyLowering, target: Expr, value: Expr): boolean {
  if (isStatic(value)) return true;
  const root = containerOf(target);
  return root.kind === "local" && !root.local.addressTaken && body.cleanup.top === null && !mentions(value, root.local);
}

function lowerReturn(body: BodyLowering, value: Expr | null): void {
  const { result } = body;
  const isFlat = result.parts !== null;
  const values = value !== null && isFlat ? body.values(value) : [];
  if (value !== null && !isFlat) body.into(value, body.resultAddress);
  if (result.drops) body.ownership.noteResult(isFlat ? fixed(values) : body.resultAddress);
  body.cleanup.leave("return", values);
}

function lowerIf(body: BodyLowering, { branches, otherwise }: StmtOf<"if">): void {
  const { builder } = body;
  const done = builder.label();
  for (let index = 0; index < branches.length && builder.reachable; index++) {
    const { condition, body: block } = branches[index];
    const taken = builder.label();
    const next = index === branches.length - 1 && otherwise === null ? done : builder.label();
    if (index > 0) {
      body.at(condition.range);
      body.scopes?.stop(condition.range);
    }
    body.condition(condition, taken, next);
    builder.bind(taken);
    body.block(block);
    builder.jump(done);
    if (next !== done) builder.bind(next);
  }
  if (otherwise !== null) body.block(otherwise);
  builder.bind(done);
}

/** The SSA variables, declared so far, that `block` assigns. */
function assignedVariables(body: BodyLowering, block: Block): number[] {
  const variables = new Set<number>();
  forEachStatement(block, (stmt) => {
    if (stmt.kind !== "assign") return;
    const root = containerOf(stmt.target);
    const place = root.kind === "local" ? body.locals[root.local.index] : undefined;
    if (place?.kind !== "variables") return;
    const count = flatParts(body.shapeOf(root.type)).length;
    for (let part = 0; part < count; part++) variables.add(place.first + part);
  });
  return [...variables];
}

function lowerWhile(body: BodyLowering, stmt: StmtOf<"while">): void {
  const { builder, cleanup } = body;
  const outside = cleanup.top;
  const loop = builder.openLoop(assignedVariables(body, stmt.body));
  const start = builder.label();
  const stop = builder.label();
  body.scopes?.stop(stmt.range);
  body.condition(stmt.condition, start, stop);
  // The condition's temporaries are dropped in every iteration, so ending the loop is then like a `break`.
  const done = cleanup.top === outside ? stop : builder.label();
  lowerIteration(body, outside, done, () => {
    if (stop !== done) {
      builder.bind(stop);
      cleanup.leave("break");
    }
    builder.bind(start);
    body.block(stmt.body);
  });
  builder.closeLoop(loop);
  builder.bind(done);
}

function lowerFor(body: BodyLowering, stmt: StmtOf<"for">): void {
  const { builder } = body;
  const shape = body.shapeOf(stmt.local.type);
  const counter = builder.variables.declare(body.scalar(stmt.from));
  const end = body.scalar(stmt.to);
  const loop = builder.openLoop([counter, ...assignedVariables(body, stmt.body)]);
  const index = builder.variables.read(counter);
  const start = builder.label();
  const done = builder.label();
  builder.branch(compare(builder, "<", isSigned(shape.type), index, end), start, done);
  lowerIteration(body, body.cleanup.top, done, () => {
    builder.bind(start);
    body.define(stmt.local, shape, [index]);
    body.scopes?.declare(stmt.local);
    body.block(stmt.body, stmt.local);
  });
  body.scopes?.stop(stmt.range);
  builder.variables.write(counter, builder.binary(Op.Add, index, builder.int(index.type, 1)));
  builder.closeLoop(loop);
  builder.bind(done);
}

/** Emits one iteration of a loop, and goes on where it and every `continue` end. */
function lowerIteration(body: BodyLowering, outside: CleanupAction | null, done: Label, emit: () => void): void {
  const { builder, cleanup } = body;
  const { location } = builder;
  const enclosing = cleanup.loop;
  const next = builder.label();
  cleanup.loop = { outside, break: done, continue: next };
  emit();
  cleanup.close(outside);
  cleanup.loop = enclosing;
  builder.location = location;
  builder.bind(next);
}
