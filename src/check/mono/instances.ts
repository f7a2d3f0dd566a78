/** Monomorphisation: a worklist finds each function with each list of generic arguments that it is called with. */
import type { SourceRange } from "../../diagnostics/source.ts";
import type { CheckedBody } from "../body/checked.ts";
import type { CheckContext } from "../context.ts";
import type { FunctionSymbol, RecordSymbol } from "../declare/symbols.ts";
import { variantOf } from "../declare/variants.ts";
import type { Bodies } from "../errors.ts";
import { MAX_INSTANCES, MAX_TYPE_PARTS } from "../limits.ts";
import type { CallExpr } from "../program.ts";
import { INVALID, type RecordType, type Type, unqualified } from "../types.ts";
import { calledBackOn, isContainerFunction } from "./protocols.ts";

export class Instance {
  readonly func: FunctionSymbol;
  /** Empty for a function with no generic parameters, and for one whose parameters are left opaque. */
  readonly typeArgs: readonly Type[];
  /** The call that first asked for these arguments. */
  readonly origin: SourceRange | null;

  constructor(func: FunctionSymbol, typeArgs: readonly Type[], origin: SourceRange | null) {
    this.func = func;
    this.typeArgs = typeArgs;
    this.origin = origin;
  }

  concrete(type: Type): Type {
    return type.generic ? this.func.space.context.types.substitute(type, this.func.generics, this.typeArgs) : type;
  }

  /** For a diagnostic that holds only for these arguments. */
  get related(): { readonly range: SourceRange; readonly message: string }[] {
    return this.origin === null ? [] : [{ range: this.origin, message: "the generic arguments come from here" }];
  }
}

export class Instances {
  private readonly context: CheckContext;
  private readonly bodies: Bodies;
  private readonly known = new Map<number | string, Instance>();
  private readonly dropped = new Set<Type>();
  private count = 0;
  /** Whether generic functions stay opaque, because their instances would never end. */
  private stopped: boolean;

  constructor(context: CheckContext, bodies: Bodies, endless: boolean) {
    this.context = context;
    this.bodies = bodies;
    this.stopped = endless;
  }

  body({ func }: Instance): CheckedBody {
    return this.bodies.of(func);
  }

  /** Every instance of `funcs` that one of them reaches. A generic function that none reaches appears opaque. */
  reachedFrom(funcs: readonly FunctionSymbol[]): Instance[] {
    const own = new Set(funcs);
    const reached = new Set(funcs.filter((func) => func.generics.length === 0).map((func) => this.opaque(func)));
    const add = (instance: Instance | null): void => {
      if (instance !== null && own.has(instance.func)) reached.add(instance);
    };
    const dropsGenerics = funcs.some((func) => func.name === "drop" && func.generics.length > 0);
    for (const instance of reached) {
      const { uses, locals } = this.body(instance);
      for (const call of uses.genericCalls) {
        const callee = this.callee(instance, call);
        add(callee);
        if (callee !== null && isContainerFunction(callee.func)) this.calledBack(callee, call.range, add);
      }
      if (!dropsGenerics) continue;
      for (const { type, range } of [...locals, ...uses.aggregates]) this.drops(instance.concrete(type), range, add);
    }
    for (const { func } of reached) own.delete(func);
    return [...reached, ...[...own].map((func) => this.opaque(func))];
  }

  /** Null for a method of an opaque type. */
  callee(caller: Instance, call: CallExpr): Instance | null {
    if (call.kind === "call" && call.typeArgs.length === 0) return this.opaque(call.callee as FunctionSymbol);
    const typeArgs = call.typeArgs.map((type) => caller.concrete(type));
    if (call.kind === "call") {
      return this.instance(variantOf(call.callee as FunctionSymbol, typeArgs), typeArgs, call.range);
    }
    const owner = unqualified(caller.concrete(call.owner));
    if (owner.kind !== "record") return null;
    const method = (owner.decl as RecordSymbol).methods.get(call.method);
    const args = [...owner.args, ...typeArgs];
    const fits = method?.generics.length === args.length && method.paramTypes.length === call.args.length;
    return fits ? this.instance(method, args, call.range) : null;
  }

  dropOf({ decl, args }: RecordType, at: SourceRange): Instance | null {
    const drop = (decl as RecordSymbol).methods.get("drop");
    return drop === undefined ? null : this.instance(drop, args, at);
  }

  /** The methods of its generic arguments that a function of the containers may call. */
  private calledBack({ func, typeArgs }: Instance, at: SourceRange, add: (instance: Instance | null) => void): void {
    for (const type of typeArgs) this.drops(type, at, add);
    const called = calledBackOn(func, typeArgs);
    if (called === null) return;
    for (const name of called.names) {
      const method = (called.record.decl as RecordSymbol).methods.get(name);
      if (method?.generics.length === called.record.args.length) add(this.instance(method, called.record.args, at));
    }
  }

  /** The `drop` methods that dropping a value of `type` calls. */
  private drops(type: Type, at: SourceRange, add: (instance: Instance | null) => void): void {
    const { facts } = this.context;
    if (!facts.drops(type) || this.dropped.has(type)) return;
    this.dropped.add(type);
    const held = unqualified(type);
    if (type.kind === "owned" && held.kind === "record") add(this.dropOf(held, at));
    for (const member of facts.members(type)) this.drops(member, at, add);
  }

  private opaque(func: FunctionSymbol): Instance {
    let instance = this.known.get(func.id);
    if (instance === undefined) {
      instance = new Instance(func, [], null);
      this.known.set(func.id, instance);
    }
    return instance;
  }

  private instance(func: FunctionSymbol, typeArgs: readonly Type[], at: SourceRange): Instance {
    if (typeArgs.length === 0 || typeArgs.some((type) => type.generic || type === INVALID)) return this.opaque(func);
    const key = `${func.id} ${typeArgs.map((type) => type.id).join()}`;
    let instance = this.known.get(key);
    if (instance === undefined) {
      if (func.libraryModule === null && !this.admits(func, typeArgs, at)) return this.opaque(func);
      instance = new Instance(func, typeArgs, at);
      this.known.set(key, instance);
    }
    return instance;
  }

  /** Growth through an interface or a `drop` shows only here, as instances beyond all reason. */
  private admits(func: FunctionSymbol, typeArgs: readonly Type[], at: SourceRange): boolean {
    if (this.stopped) return false;
    const tooLarge = typeArgs.some((type) => this.context.facts.writtenSize(type) > MAX_TYPE_PARTS);
    if (!tooLarge && ++this.count <= MAX_INSTANCES) return true;
    this.stopped = true;
    this.context.report("TYP027", at, `the instances of '${func.title}' keep growing`, {
      expected: tooLarge
        ? `generic arguments of at most ${MAX_TYPE_PARTS} parts`
        : `at most ${MAX_INSTANCES} instances of generic functions in a program`,
      help: "pass the generic parameters on unchanged",
    });
    return false;
  }
}
