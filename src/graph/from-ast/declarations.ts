/** A module's declarations as graph nodes. */
import type * as ast from "../../syntax/ast.ts";
import { FLAGS, type NodeKind } from "../model.ts";
import { Draft, declared, draftBlock, draftExpr, typeRef } from "./drafts.ts";

const EDGE_KINDS: Readonly<Record<ast.Decl["kind"], string>> = {
  cImport: "cImport",
  use: "import",
  const: "const",
  alias: "alias",
  record: "shape",
  interface: "interface",
  enum: "enum",
  choice: "choice",
  function: "function",
  test: "function",
};

/** The kinds of a module's edges, in the order in which a graph lists them. */
export const DECLARATION_EDGES: readonly string[] = [...new Set(Object.values(EDGE_KINDS))];

/** `tests` counts the tests of the whole program, which are named by number. */
export function draftModule(name: string, module: ast.Module, tests: { count: number }): Draft {
  const root = new Draft("Module", { start: 0 }, { name });
  for (const edge of DECLARATION_EDGES) {
    const decls = module.decls.filter((decl) => EDGE_KINDS[decl.kind] === edge);
    root.withAll(
      edge,
      decls.map((decl) => (decl.kind === "test" ? draftTest(decl, tests.count++) : draftDecl(decl))),
    );
  }
  return root;
}

function draftTest(test: ast.TestDecl, number: number): Draft {
  return new Draft("Function", test, { name: `__zero_test_${number}`, type: "Void", value: test.label })
    .with("returnType", new Draft("TypeRef", test, { type: "Void" }))
    .with("body", draftBlock(test.body, "body"));
}

function draftDecl(decl: ast.UseDecl | ast.Item): Draft {
  if (decl.kind === "use")
    return new Draft("Import", decl, { name: decl.path.join("."), value: decl.alias?.text ?? "" });
  const flags = decl.isPublic ? FLAGS.public : 0;
  const name = decl.name.text;
  switch (decl.kind) {
    case "cImport":
      return new Draft("CImport", decl, { name, value: decl.header });
    case "const":
      return declared("Const", decl.name, decl.type, flags).with("value", draftExpr(decl.value));
    case "alias":
      return declared("TypeAlias", decl.name, decl.type, flags).with("target", typeRef(decl.type));
    case "record":
      return new Draft("Shape", decl, { name, value: decl.layout === "opaque" ? "extern" : decl.layout, flags })
        .withAll("typeParam", decl.generics.map(draftGeneric))
        .withAll("field", decl.fields.map(draftField))
        .withAll("method", decl.methods.map(draftFunction));
    case "interface":
      return new Draft("Interface", decl, { name, flags })
        .withAll("typeParam", decl.generics.map(draftGeneric))
        .withAll("method", decl.methods.map(draftFunction));
    case "enum": {
      const cases = decl.cases.map((each) => typed("EnumCase", each, null));
      return declared("Enum", decl.name, decl.backing, flags).withAll("case", cases);
    }
    case "choice": {
      const cases = decl.cases.map((each) => typed("ChoiceCase", each.name, each.payload));
      return declared("Choice", decl.name, null, flags).withAll("case", cases);
    }
    case "function":
      return draftFunction(decl);
  }
}

function typed(kind: NodeKind, name: ast.Name, type: ast.TypeExpr | null, flags = 0): Draft {
  return declared(kind, name, type, flags).with("type", type && typeRef(type));
}

function draftField({ name, type, initial }: ast.Field): Draft {
  return typed("Field", name, type).with("default", initial && draftExpr(initial));
}

function draftGeneric({ name, bound, isStatic }: ast.GenericParam): Draft {
  return typed("Param", name, bound, isStatic ? FLAGS.static : 0);
}

function draftFunction(decl: ast.FunctionDecl): Draft {
  const { raises, body } = decl;
  const flags =
    (decl.isPublic ? FLAGS.public : 0) | (raises ? FLAGS.fallible : 0) | (decl.isExportC ? FLAGS.exportC : 0);
  const params = decl.params.map(({ name, type }) => typed("Param", name, type));
  return declared("Function", decl.name, decl.result, flags)
    .withAll("typeParam", decl.generics.map(draftGeneric))
    .withAll("param", params)
    .with("returnType", typeRef(decl.result))
    .with("effect", raises && new Draft("EffectRef", raises, { name: "error" }))
    .withAll("error", raises?.errors?.map((error) => declared("ErrorVariant", error, null)) ?? [])
    .with("body", draftBlock(body ?? { ...decl, stmts: [] }, "body"));
}
