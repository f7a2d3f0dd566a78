/**
 * Macro expansion (C17 6.10.3). Replacement lists wait on a stack, and a macro is disabled while its list is there, so
 * a token costs the same however many macros it came through.
 */
import type { Budget } from "./limits.ts";
import { type CToken, costOf, spelling, tokenOf } from "./tokens.ts";

export interface Macro {
  /** The place of each parameter. Null for a macro that has no list of them. */
  readonly params: ReadonlyMap<string, number> | null;
  /** Whether the last parameter takes all remaining arguments. */
  readonly variadic: boolean;
  readonly body: readonly CToken[];
}

/** `tokens` follow the name in a `#define`. */
export function parseMacro(tokens: readonly CToken[]): Macro {
  if (tokens[0]?.text !== "(" || tokens[0].spaced) return { params: null, variadic: false, body: tokens };
  const close = tokens.findIndex(({ text }) => text === ")");
  const list = tokens.slice(1, Math.max(close, 1)).map(({ text }) => text);
  const variadic = list.at(-1) === "...";
  // GNU C lets the variable part have a name, as in `args...`.
  if (variadic && (list.at(-2) ?? ",") === ",") list.push("__VA_ARGS__");
  const names = list.filter((text) => text !== "," && text !== "...");
  return { params: new Map(names.map((name, at) => [name, at])), variadic, body: tokens.slice(close + 1) };
}

/** The tokens that are still to be scanned. */
class TokenStack {
  private readonly stack: { readonly tokens: readonly CToken[]; at: number; readonly macro: Macro | null }[];
  private readonly disabled: Set<Macro>;

  constructor(tokens: readonly CToken[], disabled: Set<Macro>) {
    this.stack = [{ tokens, at: 0, macro: null }];
    this.disabled = disabled;
  }

  push(tokens: readonly CToken[], macro: Macro): void {
    this.stack.push({ tokens, at: 0, macro });
    this.disabled.add(macro);
  }

  peek(): CToken | undefined {
    for (;;) {
      const { tokens, at, macro } = this.stack[this.stack.length - 1];
      if (at < tokens.length || macro === null) return tokens[at];
      this.disabled.delete(macro);
      this.stack.pop();
    }
  }

  next(): CToken | undefined {
    const token = this.peek();
    this.stack[this.stack.length - 1].at++;
    return token;
  }
}

export class Expander {
  private readonly macros: ReadonlyMap<string, Macro>;
  private readonly budget: Budget;
  private readonly disabled = new Set<Macro>();

  constructor(macros: ReadonlyMap<string, Macro>, budget: Budget) {
    this.macros = macros;
    this.budget = budget;
  }

  /** In a condition, the operand of `defined` stays as it is. */
  expand(tokens: readonly CToken[], isCondition = false): CToken[] {
    const input = new TokenStack(tokens, this.disabled);
    const output: CToken[] = [];
    let isOperand = false;
    for (let token = this.take(input); token !== undefined; token = this.take(input)) {
      const macro = token.painted || isOperand ? undefined : this.macros.get(token.text);
      if (macro === undefined || (macro.params !== null && input.peek()?.text !== "(")) {
        output.push(isOperand ? { ...token, painted: true } : token);
        isOperand = isCondition && (token.text === "defined" || (isOperand && token.text === "("));
      } else {
        const args = macro.params === null ? [] : this.readArguments(input, macro);
        const replacement = this.substitute(macro, args, isCondition);
        if (replacement.length > 0) replacement[0] = { ...replacement[0], spaced: token.spaced };
        input.push(replacement, macro);
      }
    }
    return output;
  }

  private take(input: TokenStack): CToken | undefined {
    const token = input.next();
    this.budget.spend(token === undefined ? 1 : costOf(token));
    const macro = token && this.macros.get(token.text);
    return token && macro && this.disabled.has(macro) ? { ...token, painted: true } : token;
  }

  private readArguments(input: TokenStack, { params, variadic }: Macro): CToken[][] {
    const args: CToken[][] = [[]];
    let depth = 0;
    input.next();
    for (let token = this.take(input); token !== undefined; token = this.take(input)) {
      if (token.text === "(") depth++;
      else if (token.text === ")" && depth-- === 0) break;
      if (token.text === "," && depth === 0 && !(variadic && args.length === params?.size)) args.push([]);
      else args[args.length - 1].push(token);
    }
    return args;
  }

  private substitute({ params, variadic, body }: Macro, args: readonly CToken[][], isCondition: boolean): CToken[] {
    const output: CToken[] = [];
    const expanded: CToken[][] = [];
    let leftIsEmpty = false;
    for (let at = 0; at < body.length; at++) {
      if (body[at].text === "##") continue;
      const pastes = body[at - 1]?.text === "##";
      const { spaced } = body[at];
      const quotes = body[at].text === "#" && params?.has(body[at + 1]?.text) === true;
      const index = params?.get(body[quotes ? ++at : at].text);
      let piece = index === undefined ? [body[at]] : (args[index] ?? []);
      if (quotes) piece = [this.made(JSON.stringify(spelling(piece)), spaced)];
      else if (index !== undefined && !pastes && body[at + 1]?.text !== "##") {
        expanded[index] ??= this.budget.nested(() => this.expand(piece, isCondition));
        piece = expanded[index];
      }
      this.budget.spend(piece.length + 1);
      const left: CToken | undefined = pastes && !leftIsEmpty ? output.at(-1) : undefined;
      // GNU C's `, ## __VA_ARGS__` pastes nothing, and drops the comma before an empty list.
      const isComma = left?.text === "," && variadic && index === (params?.size ?? 0) - 1;
      const joins = left !== undefined && !isComma && piece.length > 0;
      if (joins) output[output.length - 1] = this.made(left.text + piece[0].text, left.spaced);
      else if (piece.length > 0) output.push({ ...piece[0], spaced });
      else if (isComma) output.pop();
      for (let rest = 1; rest < piece.length; rest++) output.push(piece[rest]);
      leftIsEmpty = piece.length === 0 && left === undefined;
    }
    return output;
  }

  private made(text: string, spaced: boolean): CToken {
    this.budget.spend(text.length >> 2);
    return tokenOf(text, spaced);
  }
}
