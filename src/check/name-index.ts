/** What the checker has learnt about names, errors or not. An editor's questions and `zero query` are answered from it. */
import type { SourceRange } from "../diagnostics/source.ts";
import type * as ast from "../syntax/ast.ts";
import type { Variable } from "./body/checked.ts";
import type { CImport } from "./declare/c-imports.ts";
import type { Namespace } from "./declare/namespace.ts";
import type {
  ChoiceSymbol,
  ConstantSymbol,
  EnumSymbol,
  FunctionSymbol,
  Generic,
  RecordSymbol,
  TypeSymbol,
} from "./declare/symbols.ts";
import type { Type } from "./types.ts";

/** What a name can stand for. The `type` of a field is the one that it has where it is named. */
export type Entity =
  | { readonly kind: "variable"; readonly variable: Variable }
  | { readonly kind: "constant"; readonly symbol: ConstantSymbol }
  | { readonly kind: "function"; readonly symbol: FunctionSymbol }
  | { readonly kind: "type"; readonly symbol: TypeSymbol }
  | { readonly kind: "generic"; readonly generic: Generic }
  | { readonly kind: "field"; readonly owner: RecordSymbol; readonly index: number; readonly type: Type }
  | { readonly kind: "case"; readonly owner: EnumSymbol | ChoiceSymbol; readonly index: number }
  | { readonly kind: "module"; readonly space: Namespace }
  | { readonly kind: "cImport"; readonly imported: CImport }
  /** A member that nothing declares, such as the `value` of a `Maybe`. */
  | { readonly kind: "builtin"; readonly name: string; readonly type: Type };

/** The nodes that hold a name. */
export type Mention = ast.Name | ast.NameExpr | ast.MemberExpr | ast.NamedType;

/** A caller that wants one gives it to the checker empty. */
export class NameIndex {
  /** Declarations are not among them. A body that is typed twice overwrites its own. */
  readonly mentions = new Map<Mention, Entity>();
  /** The parameters and variables of each function, even one with syntax errors. */
  readonly locals = new Map<FunctionSymbol, readonly Variable[]>();
  /** The packages that were checked, dependencies first. */
  readonly spaces: Namespace[] = [];
}

/** The name in its declaration. This very object identifies the entity within one check. */
export function declarationOf(entity: Entity): SourceRange | null {
  switch (entity.kind) {
    case "variable":
      return entity.variable.range;
    case "generic":
      return entity.generic.range;
    case "field":
      return entity.owner.node.fields[entity.index].name;
    case "case":
      return entity.owner.caseNames[entity.index];
    case "cImport":
      return entity.imported.node.name;
    case "module":
    case "builtin":
      return null;
    default:
      return entity.symbol.node.name;
  }
}
