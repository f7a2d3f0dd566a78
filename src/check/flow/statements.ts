/** Follows every path through a body. The tree is walked as it stands, and a loop again until nothing new reaches it. */
import { isMutable } from "../body/places.ts";
import type { Arm, Block, Expr, Local, Stmt, StmtOf } from "../program.ts";
import { INVALID } from "../types.ts";
import { type Contents, join, part } from "./contents.ts";
import { branch, evaluate, locate, read, step } from "./expressions.ts";
import { intersection } from "./id-map.ts";
import { checkAccess, store, unregister, withinLifetime } from "./loans.ts";
import { forgetMoves, refill, requireRefilled, requireUnmoved } from "./moves.ts";
import type { Jumps, Location, Pass } from "./pass.ts";
import { endForgiveness, endProofs } from "./proofs.ts";
import { meet, type State, widen, withContents } from "./state.ts";

/** A part of a block: from its start, or from a `defer`, to its end. */
interface Scope {
  readonly deferred: Expr | null;
  readonly start: State;
  /** The jumps from before it, which do not pass through its end. */
  readonly outer: Jumps;
  readonly locals: Local[];
}

/** `bound` is the variable that the block's head gives it. */
export function walkBlock(pass: Pass, block: Block, bound: Local | null = null): void {
  pass.depth++;
  const forgiven = pass.forgiven.length;
  const scopes = [open(pass, null)];
  if (bound !== null) scopes[0].locals.push(bound);
  for (const stmt of block.stmts) {
    if (stmt.kind === "defer") scopes.push(open(pass, stmt.value));
    else walkStatement(pass, stmt);
    if (stmt.kind === "let") scopes[scopes.length - 1].locals.push(stmt.local);
  }
  for (const scope of scopes.reverse()) close(pass, scope);
  if (pass.forgiven.length > forgiven) endForgiveness(pass, forgiven);
  pass.depth--;
}

function open(pass: Pass, deferred: Expr | null): Scope {
  const outer = pass.jumps;
  pass.jumps = { break: null, continue: null, leave: null };
  return { deferred, start: pass.state, outer, locals: [] };
}

function close(pass: Pass, scope: Scope): void {
  const { jumps, state } = pass;
  const { outer } = scope;
  pass.jumps = outer;
  for (const kind of ["break", "continue", "leave"] as const) {
    const jumped = jumps[kind];
    if (jumped === null) continue;
    const cleaned = cleanUp(pass, scope, jumped);
    outer[kind] = meet(outer[kind], cleaned);
  }
  pass.state = cleanUp(pass, scope, state);
  for (const { index } of scope.locals) {
    const root = pass.table.variables[index];
    if (root !== undefined) unregister(root);
  }
}

function cleanUp(pass: Pass, { locals, deferred, start }: Scope, state: State): State {
  pass.state = state;
  for (const local of locals) end(pass, local);
  if (deferred === null) return pass.state;
  // A deferred expression has the proofs of the place where it is written. What it ends stays ended.
  pass.state = { ...pass.state, proofs: start.proofs, excused: start.excused };
  evaluate(pass, deferred, true);
  const proofs = pass.state.proofs === start.proofs ? state.proofs : intersection(state.proofs, pass.state.proofs);
  return { ...pass.state, proofs, excused: state.excused };
}

function end(pass: Pass, local: Local): void {
  const root = pass.table.variables[local.index];
  if (root === undefined) return;
  pass.state = withContents(pass.state, root, null);
  if (root.variable?.role !== "parameter") requireRefilled(pass, root);
  forgetMoves(pass, root.place);
  endProofs(pass, root.place);
}

function declare(pass: Pass, local: Local, value: Contents, at: Expr): void {
  if (value !== null) store(pass, pass.root(local).place, value, true, at.range);
}

function walkStatement(pass: Pass, stmt: Stmt): void {
  switch (stmt.kind) {
    case "let":
      declare(pass, stmt.local, evaluate(pass, stmt.value), stmt.value);
      break;
    case "assign":
      walkAssignment(pass, stmt);
      break;
    case "if":
      walkIf(pass, stmt);
      break;
    case "for":
      evaluate(pass, stmt.from);
      evaluate(pass, stmt.to);
      walkLoop(pass, stmt, null, stmt.local);
      break;
    case "while":
      walkLoop(pass, stmt, stmt.condition, null);
      break;
    case "match":
      walkMatch(pass, stmt);
      break;
    case "return":
      if (stmt.value !== null) {
        const value = withinLifetime(pass, evaluate(pass, stmt.value), null, stmt.value.range);
        if (pass.state.unreachable === 0) pass.result = join(pass.result, value);
      }
      pass.jump("leave");
      break;
    case "raise":
      pass.jump("leave");
      break;
    case "break":
    case "continue":
      pass.jump(stmt.kind);
      break;
    default:
      evaluate(pass, stmt.value, true);
      // It may be a misspelt jump.
      if (stmt.value.kind === "array" && stmt.value.type === INVALID && stmt.value.elements.length === 0) {
        pass.state = { ...pass.state, excused: true };
      }
  }
}

function walkAssignment(pass: Pass, { target, value }: StmtOf<"assign">): void {
  if (target.kind === "local" && target.type.kind === "int") {
    evaluate(pass, value);
    // Nothing is known of most numbers, and an assignment then changes nothing.
    if (pass.table.variables[target.local.index] !== undefined) assign(pass, target, locate(pass, target), null);
    return;
  }
  const location = locate(pass, target);
  const [only] = location.places;
  pass.overwritten = location.places.length === 1 && only.isExact ? only : null;
  const stored = evaluate(pass, value);
  assign(pass, target, location, stored, value);
  pass.overwritten = null;
}

function assign(pass: Pass, target: Expr, location: Location, stored: Contents, value: Expr = target): void {
  const { written, places } = location;
  if (!isMutable(target)) return;
  checkAccess(pass, target, location, "assigned");
  if (written !== null) endProofs(pass, written);
  for (const place of places) {
    requireUnmoved(pass, target, place, "around");
    refill(pass, target, place, written?.root ?? null);
    if (places.length === 1) forgetMoves(pass, place);
    if (place !== written) endProofs(pass, place);
    if (pass.points(target.type)) store(pass, place, stored, places.length === 1, value.range);
  }
}

function walkIf(pass: Pass, { branches, otherwise }: StmtOf<"if">): void {
  let after: State | null = null;
  for (const { condition, body } of branches) {
    const [taken, skipped] = branch(pass, condition);
    pass.state = taken;
    walkBlock(pass, body);
    after = meet(after, pass.state);
    pass.state = skipped;
  }
  if (otherwise !== null) walkBlock(pass, otherwise);
  pass.state = meet(after, pass.state);
}

/** Each round starts with the proofs of the first: the language ignores what a later statement of the body ends. */
function walkLoop(pass: Pass, loop: StmtOf<"while" | "for">, condition: Expr | null, counter: Local | null): void {
  const { jumps } = pass;
  const { break: outerBreak, continue: outerContinue } = jumps;
  const { laterRounds } = pass;
  let head = widen(pass.state, pass.loopHeads.get(loop) ?? pass.state);
  for (;;) {
    pass.state = head;
    jumps.break = null;
    jumps.continue = null;
    const [entered, finished] = condition === null ? [head, head] : branch(pass, condition);
    pass.state = entered;
    walkBlock(pass, loop.body, counter);
    const back = meet(jumps.continue, pass.state);
    const repeats = back.unreachable === head.unreachable;
    const next = repeats ? widen(head, back) : head;
    if (next === head) {
      const after = meet(jumps.break, finished);
      const proofs = repeats ? intersection(after.proofs, back.proofs) : after.proofs;
      pass.state = proofs === after.proofs ? after : { ...after, proofs };
      break;
    }
    head = next;
    pass.laterRounds = laterRounds + 1;
    pass.loopHeads.set(loop, head);
  }
  pass.laterRounds = laterRounds;
  jumps.break = outerBreak;
  jumps.continue = outerContinue;
}

function walkMatch(pass: Pass, { subject, arms, fallback }: StmtOf<"match">): void {
  const isBool = subject.type.kind === "bool" || subject.type === INVALID;
  const location = isBool ? null : locate(pass, subject);
  const value = location && read(pass, subject, location, true);
  const [whenTrue, whenFalse] = isBool ? branch(pass, subject) : [pass.state, pass.state];
  // The states after a guard that failed and had an effect. Only an arm for the same values can follow one.
  let refused: { readonly arm: Arm; readonly state: State }[] = [];
  const unmatched = new Set([0n, 1n]);
  let after: State | null = null;
  for (const arm of arms) {
    const { low, high, binding, guard } = arm;
    const earlier = refused.filter((each) => each.arm.low <= high && low <= each.arm.high);
    const start = earlier.reduce((all, each) => meet(all, each.state), low === 1n ? whenTrue : whenFalse);
    pass.state = start;
    if (binding !== null && location !== null) {
      if (pass.owns(binding.type)) pass.boundTo.set(pass.root(binding), step(location, Number(low)));
      if (pass.points(binding.type)) declare(pass, binding, part(value, Number(low)), subject);
    }
    if (guard === null) {
      unmatched.delete(low);
      refused = refused.filter((each) => each.arm.low < low || each.arm.high > high);
    } else {
      const [accepted, failed] = branch(pass, guard);
      pass.state = failed;
      if (binding !== null) end(pass, binding);
      if (pass.state !== start) refused.push({ arm, state: pass.state });
      pass.state = accepted;
    }
    walkBlock(pass, arm.body, binding);
    after = meet(after, pass.state);
  }
  const rest = meet(unmatched.has(1n) ? whenTrue : null, unmatched.has(0n) || !unmatched.has(1n) ? whenFalse : null);
  pass.state = refused.reduce((all, each) => meet(all, each.state), rest ?? whenFalse);
  if (fallback !== null) walkBlock(pass, fallback);
  if (after !== null) pass.state = fallback === null ? after : meet(after, pass.state);
}
