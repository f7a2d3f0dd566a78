/**
 * Lowers the body of one instance. This class holds what the other files share while they do so, and is how they
 * call back into each other.
 */
import type { Block, Expr, Local } from "../check/program.ts";
import type { Type } from "../check/types.ts";
import type { SourceRange } from "../diagnostics/source.ts";
import type { Inst } from "../mir/ir.ts";
import { lowerPlace, takeValue } from "./access.ts";
import { lowerInto } from "./aggregates.ts";
import { Cleanup } from "./cleanup.ts";
import { Scopes } from "./debug/scopes.ts";
import { lowerCondition, lowerScalar, lowerValues } from "./expressions.ts";
import { type LoweredInstance, locationOf, type ModuleLowering } from "./module.ts";
import { Ownership } from "./ownership.ts";
import { addressAt, fixed, type MemoryRef, type PlaceRef, write } from "./places.ts";
import type { TypeShape, TypeShapes } from "./shapes.ts";
import { type Label, SsaBuilder } from "./ssa-builder.ts";
import { StackSlots } from "./stack-slots.ts";
import { lowerBlock } from "./statements.ts";
import { forEachStatement } from "./walk.ts";

/**
 * Each SSA variable may need a phi operand for each statement, so a large function keeps the product of the two within
 * this. Its other locals get slots, and scalar replacement, which counts exactly, takes those that are cheap.
 */
const MAX_PHI_OPERANDS = 1 << 16;
const MIN_VARIABLES = 16;

function variableLimit(block: Block): number {
  let statements = 0;
  forEachStatement(block, (stmt) => {
    statements += stmt.kind === "if" ? stmt.branches.length : stmt.kind === "match" ? stmt.arms.length : 1;
  });
  return Math.max(MIN_VARIABLES, MAX_PHI_OPERANDS / statements);
}

export class BodyLowering {
  readonly module: ModuleLowering;
  readonly instance: LoweredInstance;
  readonly builder: SsaBuilder;
  readonly slots: StackSlots;
  readonly cleanup: Cleanup;
  readonly result: TypeShape;
  /** Null unless it is lowered for a debugger. */
  readonly scopes: Scopes | null;
  /** By `Local.index`, once declared. */
  readonly locals: (PlaceRef | undefined)[];
  /** How many argument lists enclose the current expression. */
  argumentDepth = 0;
  /** Inside repeats: which of all their elements is being built, and how many there are. */
  repeat: { readonly position: Inst; readonly count: number } | null = null;
  private readonly shapes: TypeShapes;
  private readonly concreteTypes = new Map<Type, Type>();
  /** How many more parts of mutable locals can be SSA variables. */
  private variablesLeft: number;
  private tracker: Ownership | null = null;

  constructor(module: ModuleLowering, instance: LoweredInstance) {
    const { decl, func } = instance;
    this.module = module;
    this.instance = instance;
    this.shapes = module.shapes;
    this.builder = new SsaBuilder(func);
    this.slots = new StackSlots(this.builder);
    this.result = this.shapeOf(decl.result);
    this.cleanup = new Cleanup(this.builder, this.result, decl.raises, module.tracer);
    const { locals, block } = module.program.body(decl);
    this.scopes = module.debug === null ? null : new Scopes(this, module.debug);
    this.locals = locals.map(() => undefined);
    this.variablesLeft = locals.length > MIN_VARIABLES ? variableLimit(block) : Number.POSITIVE_INFINITY;
  }

  lower(): void {
    const { builder } = this;
    const { decl, func } = this.instance;
    const { locals, block } = this.module.program.body(decl);
    let next = this.result.parts === null ? 1 : 0;
    for (let index = 0; index < decl.paramTypes.length; index++) {
      const shape = this.shapeOf(locals[index].type);
      if (shape.parts === null) this.locals[index] = addressAt(func.params[next]);
      else this.define(locals[index], shape, func.params.slice(next, next + shape.parts.length));
      this.scopes?.declare(locals[index]);
      next += shape.parts?.length ?? 1;
    }
    const { file, start, end } = block.range;
    const brace = { file, start: Math.max(start, end - 1), end };
    lowerBlock(this, block, null, brace);
    this.at(brace);
    if (this.result.type.kind === "void") this.cleanup.leave("return");
    else builder.unreachable();
    this.cleanup.finish();
    builder.finish();
  }

  /** Made on first use, because few functions have anything to drop. */
  get ownership(): Ownership {
    this.tracker ??= new Ownership(this, this.module.program.body(this.instance.decl).block);
    return this.tracker;
  }

  /** Where a result that is not flat goes. */
  get resultAddress(): MemoryRef {
    return addressAt(this.instance.func.params[0]);
  }

  concrete(type: Type): Type {
    if (!type.generic) return type;
    let concrete = this.concreteTypes.get(type);
    if (concrete === undefined) {
      concrete = this.module.program.types.substitute(type, this.instance.decl.generics, this.instance.typeArgs);
      this.concreteTypes.set(type, concrete);
    }
    return concrete;
  }

  shapeOf(type: Type): TypeShape {
    return this.shapes.of(type.generic ? this.concrete(type) : type);
  }

  /** Gives the instructions that follow this place in the source. */
  at(range: SourceRange): void {
    this.builder.location = this.scopes === null ? locationOf(range) : this.scopes.locate(range);
  }

  /** Declares a flat local that holds `values`. */
  define(local: Local, shape: TypeShape, values: readonly Inst[]): void {
    const { variables } = this.builder;
    if (local.addressTaken || this.scopes !== null || (local.mutable && values.length > this.variablesLeft)) {
      const address = this.slots.variable(local, shape);
      write(this.builder, address, shape, values);
      this.locals[local.index] = address;
    } else if (local.mutable) {
      this.locals[local.index] = { kind: "variables", first: variables.count };
      this.variablesLeft -= values.length;
      for (let part = 0; part < values.length; part++) variables.declare(values[part]);
    } else this.locals[local.index] = fixed(values);
  }

  /** Emits something whose temporaries end with it. */
  scoped(emit: () => void): void {
    const { mark } = this.slots;
    const { top } = this.cleanup;
    this.module.sanitizer?.endWithScope(this, () => this.slots.since(mark));
    emit();
    this.cleanup.close(top);
    this.slots.release(mark);
  }

  /** `bound` is the variable that the block's head gives it. */
  block(block: Block, bound: Local | null = null): void {
    lowerBlock(this, block, bound, null);
  }

  /** The value of an expression that has one part. */
  scalar(expr: Expr): Inst {
    return lowerScalar(this, expr);
  }

  /** The parts of a flat expression. */
  values(expr: Expr): readonly Inst[] {
    return lowerValues(this, expr);
  }

  /** Builds any value at `to`, which evaluating it must not be able to see. */
  into(expr: Expr, to: MemoryRef): void {
    lowerInto(this, expr, to);
  }

  condition(expr: Expr, ifTrue: Label, ifFalse: Label): void {
    lowerCondition(this, expr, ifTrue, ifFalse);
  }

  /** Where the value is, to look into it. It stays with its owner, and a temporary is dropped with its statement. */
  place(expr: Expr): PlaceRef {
    return lowerPlace(this, expr);
  }

  /** Where the value is, to take it over. It must be read before anything else is evaluated. */
  take(expr: Expr): PlaceRef {
    return takeValue(this, expr);
  }
}
