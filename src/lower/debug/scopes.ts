/**
 * Lowers one body for a debugger. Each variable opens a scope that lasts until its block ends, so it is never shown
 * before it has a value. The current scope is that of the builder's location, and so is restored along with it.
 */
import type { Local } from "../../check/program.ts";
import { typeName } from "../../check/types.ts";
import type { SourceRange } from "../../diagnostics/source.ts";
import type { DebugFunction, DebugSources, DebugVariable } from "../../mir/debug.ts";
import type { Func, Inst, Location } from "../../mir/ir.ts";
import { Op } from "../../mir/opcodes.ts";
import { Ty } from "../../mir/types.ts";
import { inMemory } from "../access.ts";
import type { BodyLowering } from "../body.ts";
import { type PlaceRef, pointerTo } from "../places.ts";
import type { DebugTypes } from "./types.ts";

/** `DebugInfo`, while it is gathered. */
export interface DebugTables {
  readonly sources: DebugSources;
  readonly types: DebugTypes;
  readonly functions: Map<Func, DebugFunction>;
}

export class Scopes {
  private readonly body: BodyLowering;
  private readonly types: DebugTypes;
  private readonly variables: DebugVariable[] = [];
  private stopSlot: Inst | null = null;

  constructor(body: BodyLowering, { types, functions }: DebugTables) {
    const { decl, func } = body.instance;
    this.body = body;
    this.types = types;
    const result = decl.raises || body.result.type.kind === "void" ? null : types.of(body.result);
    functions.set(func, { variables: this.variables, parameterCount: decl.paramTypes.length, result });
  }

  /** The latest variable in scope, or -1. */
  get current(): number {
    return this.body.builder.location?.scope ?? -1;
  }

  set current(scope: number) {
    const { builder } = this.body;
    builder.location = { ...(builder.location as Location), scope };
  }

  locate({ file, start, end }: SourceRange): Location {
    return { file, start, end, inlined: null, scope: this.current };
  }

  /** Once `local` has its place and its value. */
  declare(local: Local): void {
    const { builder, locals } = this.body;
    if (!builder.reachable) return;
    const { name, range } = local;
    const shape = this.body.shapeOf(local.type);
    const address = inMemory(locals[local.index] as PlaceRef);
    let home = address.pointer;
    const indirect = home.op !== Op.Slot;
    if (indirect) {
      home = builder.func.addSlot({ size: 8, align: 8, variable: { name, type: `ref<${typeName(shape.declared)}>` } });
      builder.emit(Op.Store, Ty.Void, [home, pointerTo(builder, address)]);
    }
    const variable = { name, type: this.types.of(shape), range, outer: this.current, slot: home, indirect };
    this.current = this.variables.push(variable) - 1;
  }

  /** Goes back to the scope around a block that began in `scope`, which is that of `bound` if it has one. */
  close(scope: number, bound: Local | null): void {
    const opened = bound !== null && this.variables[scope]?.range === bound.range;
    this.current = opened ? this.variables[scope].outer : scope;
  }

  /** A place for the debugger to stop. It is a store that nothing reads, so even a `break` has code of its own. */
  stop(range: SourceRange): void {
    const { builder } = this.body;
    builder.location = this.locate(range);
    this.stopSlot ??= builder.func.addSlot({ size: 1, align: 1, variable: null });
    const store = builder.emit(Op.Store, Ty.Void, [this.stopSlot, builder.int(Ty.I8, 0)]);
    store.location = { ...builder.location, statement: true };
  }
}
