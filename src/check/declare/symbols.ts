/**
 * The declarations of a program and of the library. Each resolves its types when they are first asked for, so the
 * order of declarations does not matter, and the library costs only what a program uses of it.
 */
import type { SourceRange } from "../../diagnostics/source.ts";
import type * as ast from "../../syntax/ast.ts";
import type {
  ChoiceDecl,
  ConstantDecl,
  EnumDecl,
  Expr,
  FunctionDecl,
  GenericParam,
  Implementation,
  RecordDecl,
} from "../program.ts";
import { INVALID, type IntType, type RecordType, type Type, U8, U16, U32, VOID } from "../types.ts";
import { declareGenerics, resolveBounds } from "./generics.ts";
import type { Namespace } from "./namespace.ts";
import { resolveType, type TypeScope, topScope } from "./type-syntax.ts";

/** An interface with its arguments. */
export interface Constraint {
  readonly decl: InterfaceSymbol;
  readonly args: readonly Type[];
}

export interface Generic extends GenericParam {
  /** Only the library has `Number`, `Integer` and `Allocator`. `invalid` is a bound that was reported. */
  bound: "Type" | "Number" | "Integer" | "Allocator" | "invalid" | Constraint;
}

export type TypeSymbol = RecordSymbol | EnumSymbol | ChoiceSymbol | AliasSymbol | InterfaceSymbol;

abstract class Declared<Node extends ast.Item> {
  readonly id: number;
  readonly name: string;
  readonly range: SourceRange;
  readonly node: Node;
  readonly space: Namespace;

  constructor(node: Node, space: Namespace) {
    this.id = space.context.nextId();
    this.name = node.name.text;
    this.range = node;
    this.node = node;
    this.space = space;
  }
}

/** A record or an interface: it has generic parameters and methods. */
abstract class MethodOwner<Node extends ast.RecordDecl | ast.InterfaceDecl> extends Declared<Node> {
  private declared: { readonly generics: readonly Generic[]; readonly scope: TypeScope } | null = null;
  private methodsByName: Map<string, FunctionSymbol> | null = null;

  get generics(): readonly Generic[] {
    return this.declare().generics;
  }

  /** What the types of its fields can name. */
  get scope(): TypeScope {
    return this.declare().scope;
  }

  /** What `Self` means in its methods. */
  abstract get selfType(): Type;

  get methods(): ReadonlyMap<string, FunctionSymbol> {
    if (this.methodsByName === null) {
      this.methodsByName = new Map();
      for (const method of this.node.methods) {
        if (!this.methodsByName.has(method.name.text)) this.methodsByName.set(method.name.text, this.method(method));
      }
    }
    return this.methodsByName;
  }

  protected abstract method(node: ast.FunctionDecl): FunctionSymbol;

  private declare(): { readonly generics: readonly Generic[]; readonly scope: TypeScope } {
    if (this.declared === null) {
      this.declared = declareGenerics(this.node.generics, topScope(this.space));
      // A bound may name this declaration, so the parameters must be known first.
      resolveBounds(this.node.generics, this.declared.generics, this.declared.scope);
    }
    return this.declared;
  }
}

export class RecordSymbol extends MethodOwner<ast.RecordDecl> implements RecordDecl {
  readonly kind = "record";
  private resolved: { readonly name: string; type: Type }[] | null = null;
  private indexes: Map<string, number> | null = null;

  get layout(): RecordDecl["layout"] {
    return this.node.layout;
  }

  get selfType(): RecordType {
    const { types } = this.space.context;
    const args = this.generics.map((generic) => types.param(generic));
    return types.record(this, args);
  }

  get fields(): readonly { readonly name: string; type: Type }[] {
    this.resolved ??= this.node.fields.map(({ name, type }) => ({
      name: name.text,
      type: resolveType(type, this.scope),
    }));
    return this.resolved;
  }

  /** -1 if there is none. */
  fieldIndex(name: string): number {
    this.indexes ??= indexesOf(this.node.fields.map((field) => field.name));
    return this.indexes.get(name) ?? -1;
  }

  protected method(node: ast.FunctionDecl): FunctionSymbol {
    return new FunctionSymbol(node, this.space, "source", this);
  }
}

export class InterfaceSymbol extends MethodOwner<ast.InterfaceDecl> {
  readonly kind = "interface";
  /** Stands for the record that satisfies it. */
  readonly self: Generic = {
    id: this.space.context.nextId(),
    name: "Self",
    range: this.range,
    staticType: null,
    bound: "Type",
  };

  get selfType(): Type {
    return this.space.context.types.param(this.self);
  }

  protected method(node: ast.FunctionDecl): FunctionSymbol {
    return new FunctionSymbol(node, this.space, "interface", this);
  }
}

abstract class WithCases<Node extends ast.EnumDecl | ast.ChoiceDecl> extends Declared<Node> {
  private indexes: Map<string, number> | null = null;

  get caseNames(): readonly ast.Name[] {
    const { node }: { node: ast.EnumDecl | ast.ChoiceDecl } = this;
    return node.kind === "enum" ? node.cases : node.cases.map((each) => each.name);
  }

  /** -1 if there is none. */
  caseIndex(name: string): number {
    this.indexes ??= indexesOf(this.caseNames);
    return this.indexes.get(name) ?? -1;
  }
}

export class EnumSymbol extends WithCases<ast.EnumDecl> implements EnumDecl {
  readonly kind = "enum";
  readonly cases: readonly string[] = this.node.cases.map((name) => name.text);
  private resolved: IntType | null = null;

  /** If the written one is no integer type, which is reported with the declaration, the default serves. */
  get backing(): IntType {
    if (this.resolved === null) {
      const written = this.node.backing === null ? VOID : resolveType(this.node.backing, topScope(this.space));
      const count = this.cases.length;
      this.resolved = written.kind === "int" ? written : count <= 0x100 ? U8 : count <= 0x10000 ? U16 : U32;
    }
    return this.resolved;
  }
}

export class ChoiceSymbol extends WithCases<ast.ChoiceDecl> implements ChoiceDecl {
  readonly kind = "choice";
  private resolved: { readonly name: string; payload: Type | null }[] | null = null;

  get cases(): readonly { readonly name: string; payload: Type | null }[] {
    this.resolved ??= this.node.cases.map(({ name, payload }) => ({
      name: name.text,
      payload: payload === null ? null : resolveType(payload, topScope(this.space)),
    }));
    return this.resolved;
  }
}

export class AliasSymbol extends Declared<ast.AliasDecl> {
  readonly kind = "alias";
  private resolved: Type | null = null;
  private resolving = false;

  get target(): Type {
    const { context } = this.space;
    if (this.resolved !== null) return this.resolved;
    if (this.resolving) {
      context.report("TYP026", this.node.name, `the alias '${this.name}' leads back to itself`, {
        help: "make it name a type that does not mention it",
      });
      return INVALID;
    }
    this.resolving = true;
    this.resolved = context.nested(this.range, () => resolveType(this.node.type, topScope(this.space))) ?? INVALID;
    return this.resolved;
  }
}

export class ConstantSymbol extends Declared<ast.ConstDecl> implements ConstantDecl {
  private evaluated: Expr | null = null;
  private evaluating = false;

  get value(): Expr {
    const { context } = this.space;
    if (this.evaluated !== null) return this.evaluated;
    const invalid: Expr = { kind: "null", range: this.range, type: INVALID };
    if (this.evaluating) {
      context.report("MET001", this.node.value, `the value of '${this.name}' depends on itself`);
      return invalid;
    }
    this.evaluating = true;
    this.evaluated = context.nested(this.range, () => context.evaluate(this)) ?? invalid;
    return this.evaluated;
  }
}

interface FunctionSignature {
  readonly generics: readonly Generic[];
  readonly scope: TypeScope;
  readonly paramTypes: readonly Type[];
  readonly result: Type;
}

export class FunctionSymbol extends Declared<ast.FunctionDecl> implements FunctionDecl {
  readonly implementation: Implementation;
  readonly parent: RecordSymbol | InterfaceSymbol | null;
  private signature: FunctionSignature | null = null;

  constructor(
    node: ast.FunctionDecl,
    space: Namespace,
    implementation: Implementation,
    parent: RecordSymbol | InterfaceSymbol | null,
  ) {
    super(node, space);
    this.implementation = implementation;
    this.parent = parent;
  }

  get libraryModule(): string | null {
    return this.space.module;
  }

  get owner(): RecordSymbol | null {
    return this.parent?.kind === "record" ? this.parent : null;
  }

  get isExportC(): boolean {
    return this.node.isExportC;
  }

  get raises(): boolean {
    return this.node.raises !== null;
  }

  /** The names in its `raises [...]`, or null if it has no list. */
  get errorList(): readonly string[] | null {
    return this.node.raises?.errors?.map((name) => name.text) ?? null;
  }

  /** As a program calls it. */
  get title(): string {
    if (this.parent !== null) return `${this.parent.name}.${this.name}`;
    return this.space.module === null ? this.name : `std.${this.space.module}.${this.name.replace(/_\d$/, "")}`;
  }

  get generics(): readonly Generic[] {
    return (this.signature ?? this.resolve()).generics;
  }

  get scope(): TypeScope {
    return (this.signature ?? this.resolve()).scope;
  }

  get paramTypes(): readonly Type[] {
    return (this.signature ?? this.resolve()).paramTypes;
  }

  get result(): Type {
    return (this.signature ?? this.resolve()).result;
  }

  private resolve(): FunctionSignature {
    const { node, parent } = this;
    const outer = parent === null ? topScope(this.space) : { ...parent.scope, self: parent.selfType };
    const { generics, scope } = declareGenerics(node.generics, outer);
    resolveBounds(node.generics, generics, scope);
    this.signature = {
      generics: parent === null ? generics : [...parent.generics, ...generics],
      scope,
      paramTypes: node.params.map((param) => resolveType(param.type, scope)),
      result: resolveType(node.result, scope),
    };
    return this.signature;
  }
}

/** The first place of each name. */
function indexesOf(names: readonly ast.Name[]): Map<string, number> {
  const indexes = new Map<string, number>();
  for (let index = names.length - 1; index >= 0; index--) indexes.set(names[index].text, index);
  return indexes;
}
