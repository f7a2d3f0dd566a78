/** The safety analysis's walk through one instance of a function, with its transfer functions. */
import type { Code, Diagnostic } from "../../diagnostics/diagnostic.ts";
import type { SourceRange } from "../../diagnostics/source.ts";
import type { Variable } from "../body/checked.ts";
import type { CheckContext, Details } from "../context.ts";
import type { Place, Root } from "../dataflow/places.ts";
import { type PointsTo, partAt } from "../dataflow/points-to.ts";
import { type FlowState, pointsToOf } from "../dataflow/state.ts";
import { type Branches, DataflowWalk, type Scrutinee, type SimpleStmt } from "../dataflow/walk.ts";
import type { Instance, Instances } from "../mono/instances.ts";
import type { Block, Expr, Local } from "../program.ts";
import type { Type } from "../types.ts";
import { branch, evaluate } from "./expressions.ts";
import { Holders } from "./memory.ts";
import { MoveSites, type Pin } from "./moves.ts";
import { endBlock, endVariable, evaluateSubject, perform, runDeferred } from "./statements.ts";
import type { StorageTable } from "./storage.ts";
import type { SafetySummary } from "./summary.ts";
import { type Temporary, withTemporaries } from "./temporaries.ts";
import type { TypeTraits } from "./traits.ts";

/** What all the walks through one program share. */
export interface SafetyEnvironment {
  readonly context: CheckContext;
  readonly instances: Instances;
  readonly traits: TypeTraits;
  /** Only then must bytes on the heap be told apart, and writes to bytes be followed. */
  readonly hasArenas: boolean;
  /** Null if it needs none, and undefined while it is not known. */
  summaryOf(callee: Instance): SafetySummary | null | undefined;
}

/** Of a payload that has a `drop`, which the subject still owns. */
export interface BoundPayload {
  /** A temporary that points to the subject. */
  readonly pointer: Place;
  readonly isIndirect: boolean;
  readonly pin: Pin | null;
  /** The number of its case. */
  readonly index: number;
}

export class SafetyWalk extends DataflowWalk {
  readonly environment: SafetyEnvironment;
  readonly traits: TypeTraits;
  readonly storage: StorageTable;
  readonly holders = new Holders();
  readonly moves = new MoveSites();
  /** What the function does to its caller's storage, as sets of `Effect`s. */
  readonly effects = new Map<Place, number>();
  /** All that it ever stores there, if only for a while. */
  readonly stored = new Map<Root, PointsTo>();
  /** Those of the current statement, or element of a repeat. */
  temporaries: Temporary[] = [];
  /** While a repeat is evaluated: the temporaries of its statement, and whether an element is already done. */
  repeat: { readonly temporaries: Temporary[]; readonly isLater: boolean } | null = null;
  /** The places that are read while it is set. */
  reads: Place[] | null = null;
  readonly bindings = new Map<Root, BoundPayload>();
  readonly warnings: Diagnostic[] = [];
  private readonly reported = new Set<object>();

  constructor(environment: SafetyEnvironment, instance: Instance, storage: StorageTable) {
    super(environment.context, instance);
    this.environment = environment;
    this.traits = environment.traits;
    this.storage = storage;
  }

  /** Where the returned value waits for the drops and defers. */
  get result(): Root {
    return this.storage.hidden(this.instance, "result", this.instance.concrete(this.instance.func.result));
  }

  /** One `cause` gets one warning. */
  warn(cause: object, code: Code, { file, start, end }: SourceRange, message: string, details: Details): void {
    if (this.state.unreachable > 0 || this.reported.has(cause)) return;
    this.reported.add(cause);
    const related = [...(details.related ?? []), ...this.instance.related];
    this.warnings.push({ severity: "warning", code, message, range: { file, start, end }, ...details, related });
  }

  note(place: Place, effects: number): void {
    if (place.root.origin === null || this.state.unreachable > 0) return;
    this.effects.set(place, (this.effects.get(place) ?? 0) | effects);
  }

  drops(type: Type): boolean {
    return type.kind !== "int" && this.context.facts.drops(this.instance.concrete(type));
  }

  root(local: Local): Root {
    return this.storage.variable(local as Variable);
  }

  load(place: Place): PointsTo {
    return this.canHoldLoans(place) ? partAt(pointsToOf(this.state, place.root), place.path) : null;
  }

  canHoldLoans({ isToken, root }: Place): boolean {
    return !isToken && (root.place.type === null || this.points(root.place.type));
  }

  protected inspect(expr: Expr): void {
    evaluate(this, expr, true);
  }

  protected branch(condition: Expr): Branches {
    return branch(this, condition);
  }

  protected perform(stmt: SimpleStmt): void {
    perform(this, stmt);
  }

  protected subject(expr: Expr): Scrutinee {
    return evaluateSubject(this, expr);
  }

  protected endVariable(local: Local): void {
    endVariable(this, local as Variable);
  }

  protected override endBlock(locals: readonly Local[]): void {
    endBlock(this, locals as readonly Variable[]);
  }

  protected override runDeferred(expr: Expr, _written: FlowState): void {
    runDeferred(this, expr);
  }

  protected override withTemporaries(run: () => void): void {
    withTemporaries(this, run);
  }

  override block(block: Block, bound: Local | null = null): void {
    super.block(block, bound);
    for (const local of [bound, ...block.stmts.map((stmt) => (stmt.kind === "let" ? stmt.local : null))]) {
      const root = local === null ? undefined : this.storage.variables[local.index];
      if (root !== undefined) this.holders.forget(root);
    }
  }
}
