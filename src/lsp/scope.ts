/** What can be named at a place in a file. It asks the checker, so it needs no more of the line than parses. */
import { BodyChecker } from "../check/body/body.ts";
import { cImportOf } from "../check/body/c-calls.ts";
import { methodsOf } from "../check/body/calls.ts";
import type { Variable } from "../check/body/checked.ts";
import { isCallable } from "../check/body/library-calls.ts";
import { hasVisibleCases, libraryModuleOf, typeBefore } from "../check/body/names.ts";
import { lookThrough } from "../check/body/places.ts";
import type { Namespace } from "../check/declare/namespace.ts";
import type { ChoiceSymbol, EnumSymbol, FunctionSymbol, Generic, RecordSymbol } from "../check/declare/symbols.ts";
import { CONSTRUCTORS, PRIMITIVES, topScope, typeOfSymbol } from "../check/declare/type-syntax.ts";
import type { Entity, NameIndex } from "../check/name-index.ts";
import { BOOL, type Type, unqualified } from "../check/types.ts";
import type { SourceFile, SourceRange } from "../diagnostics/source.ts";
import type * as ast from "../syntax/ast.ts";

/** One that nothing declares, or whose declaration is not worth parsing yet, has a sort in place of an entity. */
export type Candidate = { readonly name: string } & (
  | { readonly entity: Entity }
  | { readonly sort: "keyword" | "module" | "type" | "function" | "constant" | "field"; readonly detail?: string }
);

const STREAMS: Readonly<Record<string, Candidate>> = {
  out: { name: "write", sort: "function", detail: "fn write(bytes: Span<u8>) -> Void raises" },
  err: { name: "write", sort: "function", detail: "fn write(bytes: Span<u8>) -> Void raises" },
  in: { name: "read", sort: "function", detail: "fn read(buffer: MutSpan<u8>) -> usize" },
};

function functionCandidate(symbol: FunctionSymbol): Candidate {
  return { name: symbol.name, entity: { kind: "function", symbol } };
}

export class CompletionScope {
  private readonly space: Namespace;
  private readonly variables: readonly Variable[];
  private readonly body: BodyChecker;

  /** `index` has a space. */
  constructor(index: NameIndex, file: SourceFile, offset: number) {
    const holds = (range: SourceRange): boolean => range.file === file && range.start < offset && offset <= range.end;
    const isOpen = (block: SourceRange): boolean =>
      offset < block.end || (offset === block.end && file.text?.[offset - 1] !== "}");
    const space = index.spaces[index.spaces.length - 1];
    const [func, locals = []] = [...index.locals].find(([{ node }]) => holds(node)) ?? [];
    const owner = [...space.types.values()].find(({ node }) => holds(node));
    this.space = space;
    // A variable is not visible in its own value.
    const lineStart = file.text?.lastIndexOf("\n", offset - 1) ?? 0;
    const isDeclared = ({ range, role }: Variable): boolean => range.end < (role === "variable" ? lineStart : offset);
    this.variables = locals.filter((variable) => isDeclared(variable) && isOpen(variable.scope));
    this.body = new BodyChecker(
      func?.scope ?? (owner !== undefined && "scope" in owner ? owner.scope : topScope(space)),
    );
    this.body.func = func ?? null;
    for (const { range, type, role, mutable } of this.variables)
      this.body.declare(range as ast.Name, type, role, mutable);
  }

  /** An inner name comes before one that it hides. */
  values(): Candidate[] {
    const { space } = this;
    return [
      ...this.variables
        .toReversed()
        .map((variable): Candidate => ({ name: variable.name, entity: { kind: "variable", variable } })),
      ...[...space.functions.values()].map(functionCandidate),
      ...[...space.cImports].map(([name, imported]): Candidate => ({ name, entity: { kind: "cImport", imported } })),
      { name: "std", sort: "module" },
    ];
  }

  /** With the constants, which a type may hold. */
  types(): Candidate[] {
    const { space } = this;
    const { generics, self } = this.body.scope;
    const builtin = [...PRIMITIVES.keys(), ...CONSTRUCTORS, ...space.context.library.predeclaredNames()];
    return [
      ...[...generics].map(([name, { generic }]): Candidate => ({ name, entity: { kind: "generic", generic } })),
      ...[...space.constants].map(([name, symbol]): Candidate => ({ name, entity: { kind: "constant", symbol } })),
      ...[...space.types].map(([name, symbol]): Candidate => ({ name, entity: { kind: "type", symbol } })),
      ...[...(self === null ? [] : ["Self"]), ...builtin].map((name): Candidate => ({ name, sort: "type" })),
    ];
  }

  modules(): Candidate[] {
    return this.space.context.library.publicModules().map((name) => ({ name, sort: "module" }));
  }

  /** What may follow `base` and a `.`. */
  members(base: ast.Expr): Candidate[] {
    const { body } = this;
    if (base.kind === "name" && base.name === "std" && body.variable("std") === undefined) return this.modules();
    const module = libraryModuleOf(body, base);
    if (module !== null) {
      const { library } = body.context;
      const space = body.inLibrary || library.isPublicModule(module) ? library.module(module) : null;
      return [...(space?.functions.values() ?? [])].filter(isCallable).map(functionCandidate);
    }
    const type = typeBefore(body, { ...base, kind: "member", base, name: "" });
    if (type !== null) return this.membersOfType(type);
    const header = cImportOf(body, base)?.header?.contents;
    if (header !== undefined) {
      return [...header.names()].flatMap((name) => {
        const sort = header.lookup(name)?.kind;
        return !name.startsWith("__") && (sort === "function" || sort === "constant") ? { name, sort } : [];
      });
    }
    const isStream = base.kind === "member" && Object.hasOwn(STREAMS, base.name);
    if (isStream && this.typeOf(base.base).kind === "world") return [STREAMS[base.name]];
    return this.membersOfValue(this.typeOf(base));
  }

  /** The patterns of a `match` on `subject`. */
  cases(subject: ast.Expr): Candidate[] {
    const type = this.typeOf(subject);
    return type.kind === "enum" || type.kind === "choice" ? this.membersOfType(type) : [];
  }

  /** Null if `name` is no record's. */
  fieldsOfLiteral(name: string): Candidate[] | null {
    const symbol = this.space.findType(name);
    const type = symbol && typeOfSymbol(symbol);
    return type?.kind === "record" ? this.fields(type) : null;
  }

  private typeOf(node: ast.Expr): Type {
    return unqualified(lookThrough(this.body.expr(node, null)).type);
  }

  private membersOfType(type: Type): Candidate[] {
    if (type.kind === "record") return this.methods(type).map(functionCandidate);
    if (type.kind === "param") {
      const { bound } = type.param as Generic;
      return typeof bound === "string" ? [] : [...bound.decl.methods.values()].map(functionCandidate);
    }
    if (type.kind !== "enum" && type.kind !== "choice") return [];
    const owner = type.decl as EnumSymbol | ChoiceSymbol;
    const names = hasVisibleCases(this.body, owner) ? owner.caseNames : [];
    return names.map(({ text }, index) => ({ name: text, entity: { kind: "case", owner, index } }));
  }

  private membersOfValue(type: Type): Candidate[] {
    if (type.kind === "world") return Object.keys(STREAMS).map((name) => ({ name, sort: "field" }));
    if (type.kind === "maybe") {
      const members = Object.entries({ has: BOOL, value: type.inner });
      return members.map(([name, held]) => ({ name, entity: { kind: "builtin", name, type: held } }));
    }
    if (type.kind !== "record") return [];
    const takesSelf = ({ paramTypes: [self], owner }: FunctionSymbol): boolean =>
      self?.kind === "ref" && self.inner === owner?.selfType;
    return [...this.fields(type), ...this.methods(type).filter(takesSelf).map(functionCandidate)];
  }

  private fields(type: Type & { kind: "record" }): Candidate[] {
    const { body } = this;
    const owner = type.decl as RecordSymbol;
    if (owner.space.module !== null && !body.inLibrary) return [];
    return owner.fields.map(({ name }, index) => {
      return { name, entity: { kind: "field", owner, index, type: body.types.fieldType(type, index) } };
    });
  }

  private methods(type: Type & { kind: "record" }): FunctionSymbol[] {
    return [...methodsOf(this.body, type).values()].filter(({ name }) => name !== "drop");
  }
}
