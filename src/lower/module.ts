/**
 * The module being built, with monomorphisation on demand. An instance of a function is declared when something first
 * refers to it and lowered later, from a worklist, so the module holds only what is reached and lowering never recurses
 * through calls.
 *
 * Between Zero functions a flat value travels as its parts. Any other argument is a pointer to memory that does not
 * change during the call, and any other result is written through a first parameter, to memory that nothing else can
 * see. A function that `raises` has a last `i1` result, true for an error.
 */
import type { CBinding, FunctionDecl, Program } from "../check/program.ts";
import { type Type, typeName, unqualified } from "../check/types.ts";
import type { SourceRange } from "../diagnostics/source.ts";
import { type CLinkage, type Extension, Func, type Location } from "../mir/ir.ts";
import { Ty } from "../mir/types.ts";
import { Data } from "./data.ts";
import type { DebugTables } from "./debug/scopes.ts";
import type { Tracer } from "./failure/tracer.ts";
import type { Sanitizer } from "./sanitizer.ts";
import { partTypes, type TypeShape, TypeShapes } from "./shapes.ts";
import { SsaBuilder } from "./ssa-builder.ts";

/** One instance of a function. */
export interface LoweredInstance {
  readonly decl: FunctionDecl;
  readonly typeArgs: readonly Type[];
  readonly func: Func;
}

/** A call of a C header's function that the program reaches. */
export interface CCall {
  readonly binding: CBinding;
  readonly range: SourceRange;
}

export function locationOf({ file, start, end }: SourceRange): Location {
  return { file, start, end, inlined: null };
}

/** Such as `Ring.push` or `std.mem.copy`. */
export function qualifiedName(decl: FunctionDecl, typeArgs: readonly Type[] = []): string {
  const withArgs = (name: string, args: readonly Type[]): string =>
    args.length === 0 ? name : `${name}<${args.map(typeName).join(", ")}>`;
  const prefix = decl.libraryModule === null ? "" : `std.${decl.libraryModule}.`;
  if (decl.owner === null) return prefix + withArgs(decl.name, typeArgs);
  const split = decl.owner.generics.length;
  return `${prefix}${withArgs(decl.owner.name, typeArgs.slice(0, split))}.${withArgs(decl.name, typeArgs.slice(split))}`;
}

export class ModuleLowering {
  readonly program: Program;
  /** Whether C will call its exports, perhaps from several threads. */
  readonly isLibrary: boolean;
  readonly shapes: TypeShapes;
  readonly data: Data;
  readonly functions: Func[] = [];
  /** Every instance so far. It grows while they are lowered. */
  readonly instances: LoweredInstance[] = [];
  readonly cCalls: CCall[] = [];
  readonly cImports = new Map<string, Func>();
  /** The bodies in which a false `expect` fails a test, and the place of each such `expect`. */
  readonly tests = new Set<FunctionDecl>();
  readonly expectations: SourceRange[] = [];
  /** As in `LowerOptions`. */
  signBits = false;
  /** Set to lower a program for the interpreter to check. */
  sanitizer: Sanitizer | null = null;
  /** Set to make the program tell where it fails. */
  tracer: Tracer | null = null;
  /** Set to lower a program for a debugger. */
  debug: DebugTables | null = null;
  /** The types that C may give a null reference to, or to what holds them. Such a reference can go anywhere. */
  private readonly reachedFromC = new Set<Type>();
  /** Set once a server is reached. Its workers may start at the entry, so that must call this first. */
  workerStart: Func | null = null;
  private readonly moduleOf: (range: SourceRange) => string;
  private readonly known = new Map<number | string | object, Func>();
  private readonly names = new Map<string, number>();

  constructor(program: Program, moduleOf: (range: SourceRange) => string, isLibrary: boolean) {
    this.program = program;
    this.isLibrary = isLibrary;
    this.moduleOf = moduleOf;
    this.shapes = new TypeShapes(program.types, program.layouts);
    this.data = new Data(this);
    for (const type of program.functions.flatMap((decl) => (decl.isExportC ? decl.paramTypes : []))) {
      if (unqualified(type).kind !== "ref") continue;
      for (const shape of this.shapes.within(this.shapes.of(type), true)) this.reachedFromC.add(shape.type);
    }
    // A Zero function of the same name gives way.
    for (const symbol of program.cSymbols) this.names.set(symbol, 1);
  }

  /** The function for `decl` with these concrete arguments. */
  instance(decl: FunctionDecl, typeArgs: readonly Type[], name?: string): Func {
    const key = typeArgs.length === 0 ? decl.id : `${decl.id} ${typeArgs.map((arg) => arg.id).join()}`;
    let func = this.known.get(key);
    if (func === undefined) {
      const shapeOf = (type: Type): TypeShape =>
        this.shapes.of(this.program.types.substitute(type, decl.generics, typeArgs));
      const result = shapeOf(decl.result);
      const params = decl.paramTypes.map(shapeOf).flatMap((shape) => (shape.parts ? partTypes(shape) : [Ty.Ptr]));
      if (result.parts === null) params.unshift(Ty.Ptr);
      const results = decl.raises ? [...partTypes(result), Ty.I1] : partTypes(result);
      func = this.declare(name ?? qualifiedName(decl, typeArgs), params, results, decl.range);
      func.validBytes = this.validBytes(result, decl.paramTypes.map(shapeOf));
      if (decl.libraryModule !== null) func.sourceModule = `std.${decl.libraryModule}`;
      this.known.set(key, func);
      this.instances.push({ decl, typeArgs, func });
    }
    return func;
  }

  private validBytes(result: TypeShape, params: readonly TypeShape[]): number[] {
    const sizes = params.flatMap(({ type, size, parts }) => {
      if (parts === null) return [size];
      const isValid = type.kind === "ref" && !this.reachedFromC.has(unqualified(type.inner));
      return isValid ? [this.shapes.of(type.inner).size] : parts.map(() => 0);
    });
    return result.parts === null ? [result.size, ...sizes] : sizes;
  }

  /** Makes `decl` callable from C. */
  export(decl: FunctionDecl): void {
    this.instance(decl, []).linkage = this.linkageOf(decl, "export");
  }

  /** The function of the system that `decl` declares. Its parameters and its result are numbers. */
  import(decl: FunctionDecl): Func {
    let func = this.known.get(decl.id);
    if (func === undefined) {
      const typesOf = (type: Type): Ty[] => partTypes(this.shapes.of(type));
      func = this.declare(decl.name, decl.paramTypes.flatMap(typesOf), typesOf(decl.result), decl.range);
      func.linkage = this.linkageOf(decl, "import");
      this.known.set(decl.id, func);
    }
    return func;
  }

  private linkageOf(decl: FunctionDecl, kind: CLinkage["kind"]): CLinkage {
    const extension = (type: Type): Extension => extensionOf(this.shapes.of(type));
    return { kind, params: decl.paramTypes.map(extension), result: extension(decl.result) };
  }

  /** A function of the library that lowering itself calls. */
  library(module: string, name: string, typeArgs: readonly Type[] = []): Func {
    return this.instance(this.program.libraryFunction(module, name), typeArgs);
  }

  /** A function with no source and no result, built once for each `key`. */
  helper(key: object, name: string, params: Ty[], at: SourceRange | null, build: (builder: SsaBuilder) => void): Func {
    let func = this.known.get(key);
    if (func === undefined) {
      func = this.declare(name, params, [], at);
      this.known.set(key, func);
      const builder = new SsaBuilder(func);
      build(builder);
      builder.finish();
    }
    return func;
  }

  declare(name: string, params: readonly Ty[], results: Ty[], at: SourceRange | null): Func {
    const func = new Func(this.uniqueName(name), params, results);
    func.location = at === null ? null : locationOf(at);
    func.sourceModule = at === null ? "" : this.moduleOf(at);
    this.functions.push(func);
    return func;
  }

  /** Two modules of the library can each have a type or a constant of one name. No Zero name holds a `#`. */
  uniqueName(name: string): string {
    const count = (this.names.get(name) ?? 0) + 1;
    this.names.set(name, count);
    return count === 1 ? name : `${name}#${count}`;
  }
}

function extensionOf({ type, size }: TypeShape): Extension {
  if (size === 0 || size >= 4) return "none";
  return type.kind === "int" && type.signed ? "sign" : "zero";
}
