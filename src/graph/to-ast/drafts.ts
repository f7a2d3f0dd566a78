/** Trees that can still be changed to a syntax tree, from which each node can be found again. */
import type { SourceRange } from "../../diagnostics/source.ts";
import type * as ast from "../../syntax/ast.ts";
import { type Draft, subtree } from "../draft.ts";
import { GraphError } from "../model.ts";
import { Vertex } from "../tree.ts";
import { ConversionContext } from "./context.ts";
import { toDecl } from "./modules.ts";

/** A vertex's place is its number, which it holds as its line. */
class NumberedContext extends ConversionContext {
  override range({ node }: Vertex): SourceRange {
    return { file: this.file, start: node.line, end: node.line + 1 };
  }
}

/** The `start` of each range is an index into `nodes`. A declaration that no source could say is left out. */
export function syntaxOfDrafts(declarations: readonly Draft[]): { module: ast.Module; nodes: readonly Draft[] } {
  const nodes = declarations.flatMap(subtree);
  const vertices = new Map<Draft, Vertex>();
  for (let line = nodes.length - 1; line >= 0; line--) {
    const { id, kind, name, type, value, flags, links } = nodes[line];
    const vertex = new Vertex({ id, kind, name, type, value, flags, path: "", line, column: 1, recordLine: 1 });
    for (const link of links) vertex.links.push({ ...link, child: vertices.get(link.child) as Vertex });
    vertices.set(nodes[line], vertex);
  }
  const context = new NumberedContext("");
  const decls = declarations.flatMap((declaration) => {
    try {
      return toDecl(context, vertices.get(declaration) as Vertex);
    } catch (error) {
      if (!(error instanceof GraphError)) throw error;
      return [];
    }
  });
  return { module: { file: context.file, decls }, nodes };
}
