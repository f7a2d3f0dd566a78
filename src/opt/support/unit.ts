/** What a pass works on: one function, the facts about the program around it, and its cached analyses. */
import { Dominators } from "../../mir/dominators.ts";
import type { Block, DataObject, Func, Inst, Module } from "../../mir/ir.ts";
import { Loops } from "../../mir/loops.ts";
import type { VectorUnit } from "../../mir/vector-unit.ts";
import { Facts } from "../facts/facts.ts";
import type { Effects } from "./effects.ts";

/** How hard to work, and how much code may grow for speed. */
export type Level = "none" | "quick" | "speed" | "size" | "size-min";

export interface Program {
  readonly module: Module;
  readonly level: Level;
  /** Null if the backend takes no vectors. */
  readonly vectors: VectorUnit | null;
  /** Of the functions summarised so far. A call of any other may do anything. */
  readonly effects: Map<Func, Effects>;
  /** By pointer parameter of those functions: what is done with it, as `escapes.ts` says. */
  readonly parameterUses: Map<Inst, number>;
  /** The functions that are ready to be inlined. */
  readonly callees: Map<Func, Callee>;
  /** By pointer parameter, where known: the slots and data objects that it can point into. */
  readonly origins: Map<Inst, readonly unknown[]>;
  /** The tables that `set-tests` has made, by their members. */
  readonly setTables: Map<bigint, DataObject>;
  /** Tables as large as a function. A user leaves nothing in them that the next one reads, so all share them. */
  readonly facts: Facts;
}

export function programOf(module: Module, level: Level, vectors: VectorUnit | null): Program {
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

export interface Callee {
  readonly size: number;
  readonly frameBytes: number;
  readonly callCount: number;
  readonly callsItself: boolean;
}

/** Says whether it changed the function. */
export type Pass = (unit: Unit) => boolean;

const FEW_RUNS = 64;

export class Unit {
  readonly func: Func;
  readonly program: Program;
  /** The most times that it is called in a run. There is no bound from a loop, in a recursion or from C. */
  runs = 0;
  recursive = false;
  /** False if the last `simplify` met no remainder that `expand-remainders` could take. */
  mayExpandRemainders = true;
  private knownDominators: Dominators | null;
  private knownLoops: Loops | null;

  constructor(func: Func, program: Program) {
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
