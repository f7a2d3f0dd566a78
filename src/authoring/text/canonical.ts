/** The canonical text of a tree. It has no comments, and always reads back as the same tree. */
import type { Draft, DraftModule } from "../../graph/draft.ts";
import { itemEdges, itemsOf, layoutOf, type NodeLayout, needsParentheses, signatureLayout, slotOf } from "./layout.ts";

export const INDENT = "    ";

/** Told of each node that is printed, with the line, from 0, on which it starts. */
export type LineWatcher = (node: Draft, line: number) => void;

const shortForms = (): boolean => false;

/** Of a declaration, a statement or an expression, with no line end after it. */
export function canonicalText(node: Draft, watch?: LineWatcher): string {
  return printLayout([slotOf(node, "")], watch);
}

export function signatureText(func: Draft): string {
  return printLayout(signatureLayout(func));
}

/** What `export` writes for a module that has no text of its own. */
export function moduleText(root: Draft): string {
  return declarationsText(itemsOf(root));
}

/** All modules as one text, in which a `use` of one of them would be an error. */
export function programText(modules: readonly DraftModule[]): string {
  const own = new Set(modules.map(({ root }) => root.name));
  const all = itemEdges(modules[0].root).flatMap((edge) => modules.flatMap(({ root }) => root.list(edge)));
  return declarationsText(all.filter(({ kind, name }) => kind !== "Import" || !own.has(name)));
}

function declarationsText(declarations: readonly Draft[]): string {
  return declarations.map((declaration) => `${canonicalText(declaration)}\n`).join("\n");
}

/** Keeps its own stack, for chains of `else if`. */
function printLayout(first: NodeLayout, watch?: LineWatcher): string {
  const open = [{ pieces: first.values(), indent: "" }];
  let text = "";
  let line = 0;
  while (open.length > 0) {
    const { pieces, indent } = open[open.length - 1];
    const piece = pieces.next().value;
    if (piece === undefined) open.pop();
    else if (typeof piece === "string") {
      text += piece;
      if (piece.includes("\n")) line++;
    } else if (piece.role === "list") {
      if (piece.node.kind === "Block") watch?.(piece.node, line);
      const items = itemsOf(piece.node).flatMap((item) => [`\n${indent}${INDENT}`, slotOf(item, "")]);
      open.push({ pieces: ["{", ...items, `\n${indent}}`].values(), indent: indent + INDENT });
    } else if (needsParentheses(piece, shortForms)) {
      open.push({ pieces: ["(", slotOf(piece.node, ""), ")"].values(), indent });
    } else {
      watch?.(piece.node, line);
      open.push({ pieces: layoutOf(piece, indent, shortForms).values(), indent });
    }
  }
  return text;
}
