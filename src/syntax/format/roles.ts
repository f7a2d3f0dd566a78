/** The tokens whose spelling does not tell how to space them, as the syntax tree resolves them. */
import type { Module, Stmt } from "../ast.ts";
import { nodesOf } from "../nodes.ts";
import type { Tokens } from "../tokens.ts";

export type TokenRole =
  /** A binary operator, or the `err` of a `rescue`. Without this role `-` is a prefix, and `<` a bracket. */
  | "infix"
  /** The first half of `>>`. */
  | "infixStart"
  /** A brace of a record literal, or of a guard that stays on its line. Other braces break lines. */
  | "inline"
  /** The `]` of an array type. */
  | "typePrefix";

const JUMPS: readonly Stmt["kind"][] = ["break", "continue", "return", "raise"];

/** By token index. */
export function findRoles(module: Module, tokens: Tokens): Map<number, TokenRole> {
  const roles = new Map<number, TokenRole>();
  const after = (offset: number): number => {
    let token = tokenFrom(tokens, offset);
    // Parentheses leave no node, so an operand may end before its own.
    while (tokens.kinds[token] === ")" || tokens.kinds[token] === "newline") token++;
    return token;
  };
  const inline = (open: number, end: number): void => {
    roles.set(open, "inline").set(tokenFrom(tokens, end - 1), "inline");
  };
  for (const node of nodesOf(module)) {
    if (node.kind === "binary") {
      const operator = after(node.left.end);
      if (node.op === ">>") roles.set(operator, "infixStart");
      roles.set(node.op === ">>" ? operator + 1 : operator, "infix");
    } else if (node.kind === "rescue") roles.set(after(node.operand.end), "infix");
    else if (node.kind === "arrayType") roles.set(after(node.length.end), "typePrefix");
    else if (node.kind === "recordLiteral") inline(after(node.name.end), node.end);
    else if (node.kind === "if" && node.branches.length === 1 && node.otherwise === null) {
      const { stmts, start, end, file } = node.branches[0].body;
      const isGuard = stmts.length === 1 && JUMPS.includes(stmts[0].kind);
      if (isGuard && file.position(start).line === file.position(end - 1).line) inline(after(start), end);
    }
  }
  return roles;
}

/** The first token that starts at or after `offset`. */
function tokenFrom({ kinds, starts }: Tokens, offset: number): number {
  let low = 0;
  for (let high = kinds.length - 1; low < high; ) {
    const middle = (low + high) >> 1;
    if (starts[middle] < offset) low = middle + 1;
    else high = middle;
  }
  return low;
}
