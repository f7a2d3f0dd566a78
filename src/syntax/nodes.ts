import type { Decl, Expr, Module, Stmt, TypeExpr } from "./ast.ts";

export type SyntaxNode = Decl | Stmt | Expr | TypeExpr;

/** Every node of a module that has a kind, in no order. It is for tools: the compiler's phases have their own walks. */
export function* nodesOf(module: Module): Generator<SyntaxNode> {
  const pending: object[] = [module.decls];
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    if ("kind" in next) yield next as SyntaxNode;
    for (const part of Object.values(next)) {
      if (typeof part === "object" && part !== null && part !== module.file) pending.push(part);
    }
  }
}
