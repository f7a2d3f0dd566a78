/** What a pass works on: one function, the facts about the program around it, and its cached analyses. */
import { Dominators } from "../mir/dominators.ts";
import type { Block, DataObject, Func, Inst, Module } from "../mir/ir.ts";
import { Loops } from "../mir/loops.ts";
import type { VectorUnit } from "../mir/vector-unit.ts";
import type { Effects } from "./analysis/effects.ts";
import { Facts } from "./analysis/facts.ts";

/** How hard to work, and how much code may grow for speed. */
export type OptimizationLevel = "none" | "quick" | "speed" | "size" | "size-min";

export interface ProgramContext {
  readonly module: Module;
  readonly level: OptimizationLevel;
  /** Null if the backend takes no vectors. */
  readonly vectors: VectorUnit | null;
  /** Of the functions summarised so far. A call of any other may do anything. */
  readonly effects: Map<Func, Effects>;
  /** By pointer parameter of those functions: what is done with it, as `escapes.ts` says. */
  readonly parameterUses: Map<Inst, number>;
  /** The functions that are ready to be inlined. */
  readonly callees: Map<Func, InlineSummary>;
  /** By pointer parameter, where known: the slots and data objects that it can point into. */
  readonly origins: Map<Inst, readonly unknown[]>;
  /** The tables that `set-tests` has made, by their members. */
  readonly setTables: Map<bigint, DataObject>;
  /** Tables as large as a function. A user leaves nothing in them that the next one reads, so all share them. */
  readonly facts: Facts;
}

export function programContext(module: Module, level: OptimizationLevel, vectors: VectorUnit | null): ProgramContext {
  return {
    module,
    level,
    vectors,
    effects: new Map(),
    parameterUses: new Map(),
    callees: new Map(),
    origins: new Map(),
    setTables: new Map(),
    facts: new Facts(),
  };
}

export interface InlineSummary {
  readonly size: number;
  readonly frameBytes: number;
  readonly callCount: number;
  readonly callsItself: boolean;
}

/** Says whether it changed the function. */
export type Pass = (context: FunctionContext) => boolean;

const FEW_RUNS = 64;

export class FunctionContext {
  readonly func: Func;
  readonly program: ProgramContext;
  /** The most times that it is called in a run. There is no bound from a loop, in a recursion or from C. */
  runs = 0;
  recursive = false;
  /** False if the last `simplify` met no remainder that `expand-remainders` could take. */
  mayExpandRemainders = true;
  private knownDominators: Dominators | null;
  private knownLoops: Loops | null;

  constructor(func: Func, program: ProgramContext) {
    this.func = func;
    this.program = program;
    this.knownDominators = null;
    this.knownLoops = null;
  }

  get hot(): boolean {
    return this.runs > FEW_RUNS;
  }

  dominators(): Dominators {
    this.knownDominators ??= new Dominators(this.func);
    return this.knownDominators;
  }

  loops(): Loops {
    this.knownLoops ??= new Loops(this.func, this.dominators());
    return this.knownLoops;
  }

  /** Whether the block can run again and again. */
  repeats(block: Block): boolean {
    return this.hot || this.loops().innermost[block.id] !== null;
  }

  /** A pass calls this once it has changed a block or an edge. */
  graphChanged(): void {
    this.knownDominators = null;
    this.knownLoops = null;
  }
}
