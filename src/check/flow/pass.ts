/** One pass through one instance of a function. The walk and the three kinds of rules share it. */
import type { Code, Diagnostic } from "../../diagnostics/diagnostic.ts";
import type { SourceRange } from "../../diagnostics/source.ts";
import type { Variable } from "../body/checked.ts";
import type { Context, Details } from "../context.ts";
import type { Expr, Local } from "../program.ts";
import type { Type } from "../types.ts";
import { type Contents, partAt } from "./contents.ts";
import type { Call, Instance } from "./instances.ts";
import type { Place, PlaceTable, Root } from "./places.ts";
import { contentsOf, meet, type OutsideContents, ruledOut, START, type State } from "./state.ts";

/** What a call does with loans, in terms of the callee's own places. */
export interface Summary {
  readonly result: Contents;
  readonly stores: OutsideContents;
}

/** Where an expression that names storage leads. */
export interface Location {
  /** The place as it is written, or null if it starts with no name. */
  readonly written: Place | null;
  /** The storage that it may be. Empty for a temporary, a string literal or the heap. */
  readonly places: readonly Place[];
  /** Whether it lies behind a pointer, and whether all such pointers hold only `escape` loans. */
  readonly behind: "nothing" | "loan" | "escape";
  /** What it carries, if it is part of a temporary. */
  readonly temporary: Contents;
}

/** The states that have jumped and not yet arrived. */
export interface Jumps {
  break: State | null;
  continue: State | null;
  leave: State | null;
}

export class Pass {
  readonly context: Context;
  readonly instance: Instance;
  readonly table: PlaceTable;
  /** The callee's instance and, if loans can flow through it, what is known of that so far. */
  readonly resolve: (call: Call) => { readonly callee: Instance | null; readonly summary: Summary | null };
  state: State = START;
  jumps: Jumps = { break: null, continue: null, leave: null };
  result: Contents = null;
  /** That of the current block. */
  depth = 0;
  argumentDepth = 0;
  /** How many of the loops around it are past their first round. */
  laterRounds = 0;
  /** How many more steps it may spend on the caller's storage. Below 0 it skips them, and its results are void. */
  budget = Number.POSITIVE_INFINITY;
  /** The place being assigned, whose loans are about to end. */
  overwritten: Place | null = null;
  /** The last state at the top of each loop, so that an inner loop does not start over in each round of an outer. */
  readonly loopHeads = new Map<object, State>();
  /** For a payload's binding: the payload in the subject, which still owns it. */
  readonly boundTo = new Map<Root, Location>();
  /** The roots in the caller's storage that something was moved out of. */
  readonly emptied = new Set<Root>();
  /** The moves that a diagnostic has blamed. */
  readonly blamed = new Set<Expr>();
  /** The places that count as present only because their absence was reported. */
  readonly forgiven: Place[] = [];
  readonly diagnostics: Diagnostic[] = [];

  constructor(context: Context, instance: Instance, table: PlaceTable, resolve: Pass["resolve"]) {
    this.context = context;
    this.instance = instance;
    this.table = table;
    this.resolve = resolve;
  }

  report(code: Code, { file, start, end }: SourceRange, message: string, details: Details): void {
    this.diagnostics.push({ code, message, range: { file, start, end }, ...details });
  }

  points(type: Type): boolean {
    return type.kind !== "int" && this.context.facts.points(this.instance.concrete(type));
  }

  owns(type: Type): boolean {
    return type.kind !== "int" && this.context.facts.owns(this.instance.concrete(type));
  }

  /** Gives whether the budget allows it. */
  spend(steps: number): boolean {
    this.budget -= steps;
    return this.budget >= 0;
  }

  root(local: Local): Root {
    return this.table.variable(local as Variable);
  }

  load(place: Place): Contents {
    return partAt(contentsOf(this.state, place.root), place.path);
  }

  /** Notes that the function may fail here. */
  mayLeave(): void {
    const { state, jumps } = this;
    // Nothing reads the proofs of a state that leaves, and merging them would cost time.
    jumps.leave = meet(jumps.leave, state.proofs === null ? state : { ...state, proofs: null });
  }

  jump(kind: keyof Jumps): void {
    if (kind === "leave") this.mayLeave();
    else this.jumps[kind] = meet(this.jumps[kind], this.state);
    this.state = ruledOut(this.state);
  }
}
