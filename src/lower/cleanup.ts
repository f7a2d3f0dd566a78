/**
 * Runs defers and drops on every way out of a scope. All exits of one kind share one drop ladder, a chain of cleanup
 * blocks: an exit jumps to the rung of the latest action that it crosses, and each rung goes on to the next. So an
 * action is emitted at most once for each kind of exit and once for the scope's own end, however many exits there are.
 */
import type { Inst, Location } from "../mir/ir.ts";
import { NO_ARGS } from "../mir/ir.ts";
import { Op } from "../mir/opcodes.ts";
import type { Ty } from "../mir/types.ts";
import type { Tracer } from "./failure/tracer.ts";
import { partTypes, type TypeShape } from "./shapes.ts";
import type { Label, SsaBuilder } from "./ssa-builder.ts";

export type ExitKind = "break" | "continue" | "return" | "fail";

export interface CleanupAction {
  readonly below: CleanupAction | null;
  readonly emit: () => void;
  readonly location: Location | null;
  /** How many variables were declared when it was added, and how many of them it or an action below it can read. */
  readonly declared: number;
  readonly readable: number;
  readonly rungs: Map<ExitKind, Label>;
}

export interface LoopExits {
  /** The latest action outside the loop. */
  readonly outside: CleanupAction | null;
  readonly break: Label;
  readonly continue: Label;
}

/**
 * The order in which to emit ladders, so that each rung has all its edges in its turn. A deferred `check` can cross to
 * a lower rung for `fail`, and if the function gives a `Maybe` to one for `return`. Ladders go one at a time where they
 * can, because each change of ladder replays the writes to variables that lie between the two.
 */
const APART: readonly (readonly ExitKind[])[] = [["break"], ["continue"], ["return"], ["fail"]];
const CROSSING: typeof APART = [["break"], ["continue"], ["return", "fail"]];

export class Cleanup {
  /** The latest pending action. A scope notes it at its start, and passes it to `close`. */
  top: CleanupAction | null = null;
  loop: LoopExits | null = null;
  private readonly builder: SsaBuilder;
  private readonly resultTypes: readonly Ty[];
  private readonly raises: boolean;
  private readonly failure: Label;
  private readonly ladders: typeof APART;
  private readonly tracer: Tracer | null;

  constructor(builder: SsaBuilder, result: TypeShape, raises: boolean, tracer: Tracer | null) {
    this.tracer = tracer;
    this.builder = builder;
    this.resultTypes = partTypes(result);
    this.ladders = result.type.kind === "maybe" ? CROSSING : APART;
    this.raises = raises;
    this.failure = builder.label([], 0);
  }

  add(readsVariables: boolean, emit: () => void): void {
    const { variables, location } = this.builder;
    const readable = readsVariables ? variables.count : (this.top?.readable ?? 0);
    this.top = { below: this.top, emit, location, declared: variables.count, readable, rungs: new Map() };
  }

  /** Where an exit from here jumps. A `return` that has nothing to clean up needs no label. */
  target(exit: "break" | "continue" | "fail"): Label {
    if (exit === "fail") return this.top === null ? this.failure : this.rung(this.top, exit);
    const loop = this.loop as LoopExits;
    return this.top === null || this.top === loop.outside ? loop[exit] : this.rung(this.top, exit);
  }

  leave(exit: ExitKind, values: readonly Inst[] = NO_ARGS): void {
    const { builder } = this;
    if (exit !== "return") builder.jump(this.target(exit));
    else if (this.top !== null) builder.jump(this.rung(this.top, exit), values);
    else builder.terminate(Op.Return, this.raises ? [...values, builder.bool(false)] : [...values]);
  }

  /** Ends the scope that began when `outside` was the latest action. */
  close(outside: CleanupAction | null): void {
    if (this.top === outside) return;
    const { builder } = this;
    const { location } = builder;
    const actions: CleanupAction[] = [];
    for (let action: CleanupAction | null = this.top; action !== outside && action !== null; action = action.below) {
      actions.push(action);
    }
    for (const action of actions) this.run(action);
    const after = builder.label();
    builder.jump(after);
    for (const exits of this.ladders) {
      for (const action of actions) for (const exit of exits) this.descend(action, exit);
    }
    this.top = outside;
    builder.location = location;
    builder.bind(after);
  }

  /** Emits the return of an error, after the last statement. */
  finish(): void {
    const { builder } = this;
    builder.bind(this.failure);
    if (!builder.reachable) return;
    builder.terminate(Op.Return, [...this.resultTypes.map((type) => builder.int(type, 0)), builder.bool(true)]);
  }

  private descend(action: CleanupAction, exit: ExitKind): void {
    const rung = action.rungs.get(exit);
    if (rung === undefined) return;
    const values = this.builder.bind(rung);
    if (exit === "fail" && this.tracer !== null) this.tracer.keepingError(this.builder, () => this.run(action));
    else this.run(action);
    this.leave(exit, values);
  }

  private run(action: CleanupAction): void {
    this.top = action.below;
    this.builder.location = action.location;
    if (this.builder.reachable) action.emit();
  }

  private rung(action: CleanupAction, exit: ExitKind): Label {
    let rung = action.rungs.get(exit);
    if (rung === undefined) {
      const staysInFunction = exit === "break" || exit === "continue";
      const types = exit === "return" ? this.resultTypes : [];
      rung = this.builder.label(types, staysInFunction ? action.declared : action.readable);
      action.rungs.set(exit, rung);
    }
    return rung;
  }
}
