/**
 * The borrow checker's walk through one instance of a function, with the transfer functions for loans, moves and
 * proofs.
 */
import type { Code, Diagnostic } from "../../diagnostics/diagnostic.ts";
import type { SourceRange } from "../../diagnostics/source.ts";
import type { Variable } from "../body/checked.ts";
import type { CheckContext, Details } from "../context.ts";
import type { Place, PlaceTable, Root } from "../dataflow/places.ts";
import { type PointsTo, partAt } from "../dataflow/points-to.ts";
import { type FlowState, type OutsidePointsTo, pointsToOf } from "../dataflow/state.ts";
import { type Branches, DataflowWalk, type Scrutinee, type SimpleStmt } from "../dataflow/walk.ts";
import type { Instance } from "../mono/instances.ts";
import type { Block, CallExpr, Expr, Local } from "../program.ts";
import type { Type } from "../types.ts";
import { branch, evaluate } from "./expressions.ts";
import { unregister } from "./loans.ts";
import { retractAssumedProofs } from "./proofs.ts";
import { endVariable, evaluateSubject, perform, runDeferred } from "./statements.ts";

/** What a call does with loans, in terms of the callee's own places. */
export interface BorrowSummary {
  readonly result: PointsTo;
  readonly stores: OutsidePointsTo;
}

/** Where an expression that names storage leads. */
export interface ResolvedPlace {
  /** The place as it is written, or null if it starts with no name. */
  readonly written: Place | null;
  /** The storage that it may be. Empty for a temporary, a string literal or the heap. */
  readonly places: readonly Place[];
  /** Whether it lies behind a pointer, and whether all such pointers hold only `escape` loans. */
  readonly behind: "nothing" | "loan" | "escape";
  /** What it carries, if it is part of a temporary. */
  readonly temporary: PointsTo;
}

export class BorrowWalk extends DataflowWalk {
  readonly table: PlaceTable;
  /** The callee's instance and, if loans can flow through it, what is known of that so far. */
  readonly resolve: (call: CallExpr) => { readonly callee: Instance | null; readonly summary: BorrowSummary | null };
  result: PointsTo = null;
  /** The place being assigned, whose loans are about to end. */
  overwritten: Place | null = null;
  /** For a payload's binding: the payload in the subject, which still owns it. */
  readonly boundTo = new Map<Root, ResolvedPlace>();
  /** The roots in the caller's storage that something was moved out of. */
  readonly emptied = new Set<Root>();
  /** The moves that a diagnostic has named. */
  readonly reportedMoves = new Set<Expr>();
  /** The places that count as present only because their absence was reported. */
  readonly assumedPresent: Place[] = [];
  readonly diagnostics: Diagnostic[] = [];

  constructor(context: CheckContext, instance: Instance, table: PlaceTable, resolve: BorrowWalk["resolve"]) {
    super(context, instance);
    this.table = table;
    this.resolve = resolve;
  }

  report(code: Code, { file, start, end }: SourceRange, message: string, details: Details): void {
    this.diagnostics.push({ code, message, range: { file, start, end }, ...details });
  }

  owns(type: Type): boolean {
    return type.kind !== "int" && this.context.facts.owns(this.instance.concrete(type));
  }

  root(local: Local): Root {
    return this.table.variable(local as Variable);
  }

  load(place: Place): PointsTo {
    return partAt(pointsToOf(this.state, place.root), place.path);
  }

  override block(block: Block, bound: Local | null = null): void {
    const assumed = this.assumedPresent.length;
    super.block(block, bound);
    if (this.assumedPresent.length > assumed) retractAssumedProofs(this, assumed);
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
    endVariable(this, local);
  }

  protected override forget(locals: readonly Local[]): void {
    for (const { index } of locals) {
      const root = this.table.variables[index];
      if (root !== undefined) unregister(root);
    }
  }

  protected override runDeferred(expr: Expr, written: FlowState): void {
    runDeferred(this, expr, written);
  }
}
