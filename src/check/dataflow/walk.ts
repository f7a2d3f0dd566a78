/**
 * A forward dataflow analysis over the syntax tree of one instance, with no control-flow graph: branches are joined,
 * jumps go through the ends of their scopes, and a loop is walked again until its head reaches a fixpoint. A subclass
 * gives the transfer functions.
 */
import type { CheckContext } from "../context.ts";
import type { Instance } from "../mono/instances.ts";
import type { Arm, Block, Expr, Local, Stmt, StmtOf } from "../program.ts";
import type { Type } from "../types.ts";
import { intersection } from "./id-map.ts";
import type { Place } from "./places.ts";
import type { PointsTo } from "./points-to.ts";
import { type FlowState, meet, ruledOut, START, widen } from "./state.ts";

// The steps that one walk may spend on the storage of its caller, which a recursive type makes endless.
const BASE_BUDGET = 2000;
const BUDGET_PER_STATEMENT = 500;

/** The states that have jumped and not yet arrived. */
export interface Jumps {
  break: FlowState | null;
  continue: FlowState | null;
  leave: FlowState | null;
}

export type Branches = [whenTrue: FlowState, whenFalse: FlowState];

/** A statement with no block of its own. */
export type SimpleStmt = StmtOf<"let" | "assign" | "return" | "expr" | "defer" | "expect">;

/** The subject of a `match`, once it is evaluated. */
export interface Scrutinee {
  readonly branches: Branches;
  bind(binding: Local, index: number): void;
}

/** A part of a block: from its start, or from a `defer`, to its end. */
interface DeferScope {
  readonly deferred: Expr | null;
  readonly start: FlowState;
  /** The jumps from before it, which do not pass through its end. */
  readonly outer: Jumps;
  readonly locals: Local[];
}

export abstract class DataflowWalk {
  readonly context: CheckContext;
  readonly instance: Instance;
  state: FlowState = START;
  jumps: Jumps = { break: null, continue: null, leave: null };
  /** That of the current block. */
  depth = 0;
  argumentDepth = 0;
  /** How many of the loops around it are past their first iteration. */
  laterIterations = 0;
  /** Below 0 it skips the steps that it would pay for, and so misses loans. */
  budget = BASE_BUDGET;
  /** The last state at the top of each loop, so that an inner loop does not start over in each iteration of an outer. */
  private readonly loopHeads = new Map<object, FlowState>();

  constructor(context: CheckContext, instance: Instance) {
    this.context = context;
    this.instance = instance;
  }

  /** What the pointers in `place` may point to now. */
  abstract load(place: Place): PointsTo;
  /** Evaluates `expr` and leaves its value where it is. */
  protected abstract inspect(expr: Expr): void;
  protected abstract branch(condition: Expr): Branches;
  protected abstract perform(stmt: SimpleStmt): void;
  protected abstract subject(expr: Expr): Scrutinee;
  /** Its turn has come among the drops and defers of its block. */
  protected abstract endVariable(local: Local): void;

  /** One path leaves a block, after all of its drops and defers. */
  protected endBlock(_locals: readonly Local[]): void {}

  /** Every path has left the scope of these. */
  protected forget(_locals: readonly Local[]): void {}

  protected runDeferred(expr: Expr, _written: FlowState): void {
    this.inspect(expr);
  }

  /** Walks something whose temporaries end with it. */
  protected withTemporaries(run: () => void): void {
    run();
  }

  points(type: Type): boolean {
    return type.kind !== "int" && this.context.facts.points(this.instance.concrete(type));
  }

  /** Gives whether the budget allows it. */
  spend(steps: number): boolean {
    this.budget -= steps;
    return this.budget >= 0;
  }

  /** Notes that the function may fail here. */
  mayLeave(): void {
    const { state, jumps } = this;
    // Nothing reads the proofs of a state that leaves, and merging them would cost time.
    jumps.leave = meet(jumps.leave, state.proofs === null ? state : { ...state, proofs: null });
  }

  /** Starts a scope, and gives what `close` needs. */
  open(): Jumps {
    const outer = this.jumps;
    this.jumps = { break: null, continue: null, leave: null };
    return outer;
  }

  /** Sends every path out of the scope through `cleanUp`. */
  close(outer: Jumps, cleanUp: () => void): void {
    const { jumps, state } = this;
    this.jumps = outer;
    for (const kind of JUMPS) {
      const jumped = jumps[kind];
      if (jumped === null) continue;
      this.state = jumped;
      cleanUp();
      outer[kind] = meet(outer[kind], this.state);
    }
    this.state = state;
    cleanUp();
  }

  /** `bound` is the variable that the block's head gives it. */
  block(block: Block, bound: Local | null = null): void {
    this.depth++;
    const scopes = [this.scope(null)];
    if (bound !== null) scopes[0].locals.push(bound);
    for (const stmt of block.stmts) {
      if (stmt.kind === "defer") scopes.push(this.scope(stmt.value));
      else this.withTemporaries(() => this.statement(stmt));
      if (stmt.kind === "let") scopes[scopes.length - 1].locals.push(stmt.local);
    }
    const all = scopes.length === 1 ? scopes[0].locals : scopes.flatMap(({ locals }) => locals);
    for (const { outer, locals, deferred, start } of scopes.reverse()) {
      this.close(outer, () => {
        for (let at = locals.length - 1; at >= 0; at--) this.endVariable(locals[at]);
        if (deferred === null) this.endBlock(all);
        else this.withTemporaries(() => this.runDeferred(deferred, start));
      });
      this.forget(locals);
    }
    this.depth--;
  }

  private scope(deferred: Expr | null): DeferScope {
    const locals: Local[] = [];
    return { deferred, start: this.state, outer: this.open(), locals };
  }

  private jump(kind: keyof Jumps): void {
    if (kind === "leave") this.mayLeave();
    else this.jumps[kind] = meet(this.jumps[kind], this.state);
    this.state = ruledOut(this.state);
  }

  private statement(stmt: Stmt): void {
    if (this.budget >= 0) this.budget += BUDGET_PER_STATEMENT;
    switch (stmt.kind) {
      case "if":
        this.conditional(stmt);
        break;
      case "for":
        this.inspect(stmt.from);
        this.inspect(stmt.to);
        this.loop(stmt, null, stmt.local);
        break;
      case "while":
        this.loop(stmt, stmt.condition, null);
        break;
      case "match":
        this.match(stmt);
        break;
      case "raise":
        this.jump("leave");
        break;
      case "break":
      case "continue":
        this.jump(stmt.kind);
        break;
      default:
        this.perform(stmt);
        if (stmt.kind === "return") this.jump("leave");
    }
  }

  private conditional({ branches, otherwise }: StmtOf<"if">): void {
    let after: FlowState | null = null;
    for (const { condition, body } of branches) {
      const [taken, skipped] = this.branch(condition);
      this.state = taken;
      this.block(body);
      after = meet(after, this.state);
      this.state = skipped;
    }
    if (otherwise !== null) this.block(otherwise);
    this.state = meet(after, this.state);
  }

  /** Each iteration starts with the proofs of the first: the language ignores what a later statement of the body ends. */
  private loop(loop: StmtOf<"while" | "for">, condition: Expr | null, counter: Local | null): void {
    const { jumps, laterIterations } = this;
    const { break: outerBreak, continue: outerContinue } = jumps;
    let head = widen(this.state, this.loopHeads.get(loop) ?? this.state);
    for (;;) {
      this.state = head;
      jumps.break = null;
      jumps.continue = null;
      this.withTemporaries(() => {
        const [entered, finished] = condition === null ? [head, head] : this.branch(condition);
        this.state = entered;
        this.block(loop.body, counter);
        this.jumps.break = meet(this.jumps.break, finished);
      });
      const back = meet(jumps.continue, this.state);
      const repeats = back.unreachable === head.unreachable;
      const next = repeats ? widen(head, back) : head;
      if (next === head) {
        const after = jumps.break ?? head;
        const proofs = repeats ? intersection(after.proofs, back.proofs) : after.proofs;
        this.state = proofs === after.proofs ? after : { ...after, proofs };
        break;
      }
      head = next;
      this.laterIterations = laterIterations + 1;
      this.loopHeads.set(loop, head);
    }
    this.laterIterations = laterIterations;
    jumps.break = outerBreak;
    jumps.continue = outerContinue;
  }

  private match({ subject: expr, arms, fallback }: StmtOf<"match">): void {
    const subject = this.subject(expr);
    const [whenTrue, whenFalse] = subject.branches;
    // The states after a guard that failed and had an effect. Only an arm for the same values can follow one.
    let refused: { readonly arm: Arm; readonly state: FlowState }[] = [];
    const unmatched = new Set([0n, 1n]);
    let after: FlowState | null = null;
    for (const arm of arms) {
      const { low, high, binding, guard } = arm;
      const earlier = refused.filter((each) => each.arm.low <= high && low <= each.arm.high);
      const start = earlier.reduce((all, each) => meet(all, each.state), low === 1n ? whenTrue : whenFalse);
      this.state = start;
      if (binding !== null) subject.bind(binding, Number(low));
      if (guard === null) {
        unmatched.delete(low);
        refused = refused.filter((each) => each.arm.low < low || each.arm.high > high);
      } else {
        const [accepted, failed] = this.branch(guard);
        this.state = failed;
        if (binding !== null) {
          this.endVariable(binding);
          this.endBlock([binding]);
        }
        if (this.state !== start) refused.push({ arm, state: this.state });
        this.state = accepted;
      }
      this.block(arm.body, binding);
      after = meet(after, this.state);
    }
    const rest = meet(unmatched.has(1n) ? whenTrue : null, unmatched.has(0n) || !unmatched.has(1n) ? whenFalse : null);
    this.state = refused.reduce((all, each) => meet(all, each.state), rest ?? whenFalse);
    if (fallback !== null) this.block(fallback);
    if (after !== null) this.state = fallback === null ? after : meet(after, this.state);
  }
}

const JUMPS = ["break", "continue", "leave"] as const;

/** Splits `expr` at its literals and logical operators, and leaves any other condition to `test`. */
export function splitCondition(walk: DataflowWalk, expr: Expr, test: (condition: Expr) => Branches): Branches {
  switch (expr.kind) {
    case "int":
      return inOrder(expr.value !== 0n, [walk.state, ruledOut(walk.state)]);
    case "not":
      return inOrder(false, splitCondition(walk, expr.operand, test));
    case "and":
    case "or": {
      const isAnd = expr.kind === "and";
      const [undecided, decided] = inOrder(isAnd, splitCondition(walk, expr.left, test));
      walk.state = undecided;
      const [both, second] = inOrder(isAnd, splitCondition(walk, expr.right, test));
      return inOrder(isAnd, [both, meet(decided, second)]);
    }
    case "compare": {
      const { op, left, right } = expr;
      const [literal, other] = left.kind === "int" ? [left, right] : [right, left];
      if (literal.kind !== "int" || literal.type.kind !== "bool") break;
      return inOrder((literal.value !== 0n) === (op === "=="), splitCondition(walk, other, test));
    }
  }
  return test(expr);
}

function inOrder(kept: boolean, pair: Branches): Branches {
  return kept ? pair : [pair[1], pair[0]];
}
