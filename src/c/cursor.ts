/** A place in a list of tokens, for the parsers of declarations and expressions. */

/** C that this reader does not follow. The message says what stopped it. */
export class Unreadable extends Error {}

const OPENERS = "([{";
const CLOSERS = ")]}";

/** 1 for a bracket that opens, -1 for one that closes. */
export function nesting(text: string): number {
  return text.length !== 1 ? 0 : OPENERS.includes(text) ? 1 : CLOSERS.includes(text) ? -1 : 0;
}

export class CCursor {
  at = 0;
  readonly tokens: readonly string[];

  constructor(tokens: readonly string[]) {
    this.tokens = tokens;
  }

  get done(): boolean {
    return this.at >= this.tokens.length;
  }

  /** Empty at the end. */
  peek(ahead = 0): string {
    return this.tokens[this.at + ahead] ?? "";
  }

  next(): string {
    return this.tokens[this.at++] ?? "";
  }

  accept(text: string): boolean {
    const found = this.peek() === text;
    if (found) this.at++;
    return found;
  }

  expect(text: string): void {
    if (!this.accept(text)) this.fail();
  }

  fail(): never {
    throw new Unreadable(this.done ? "it ends too soon" : `'${this.peek().slice(0, 80)}' is not understood there`);
  }

  /** Takes one token, or a bracket with all up to its partner. */
  group(): string[] {
    const start = this.at;
    let depth = 0;
    do depth += nesting(this.next());
    while (depth > 0 && !this.done);
    return this.tokens.slice(start, this.at);
  }
}
