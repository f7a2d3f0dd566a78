/** The tokens of MIR text, with a cursor over them. Line ends are tokens, and `;` starts a comment. */
import { floatToBits } from "./ir.ts";
import { isFloat, isVector, TYPE_NAMES, Ty } from "./types.ts";

const TOKEN = /;[^\n]*|@?"(?:[^"\\\n]|\\.)*"|->|-?\d[\d.]*e[+-]\d+|[%$@-]?[\w.]+|\n|\S/g;
const ESCAPE = /\\(?:x(..)|u(....)|(.))/g;

export class Tokens {
  position = 0;
  private readonly tokens: string[];

  constructor(text: string) {
    this.tokens = (`${text}\n`.match(TOKEN) ?? []).filter((token) => token[0] !== ";");
  }

  /** Empty at the end of the text. */
  peek(ahead = 0): string {
    return this.tokens[this.position + ahead] ?? "";
  }

  next(): string {
    if (this.peek() === "") this.fail("unexpected end of text");
    return this.tokens[this.position++];
  }

  accept(token: string): boolean {
    if (this.peek() !== token) return false;
    this.position++;
    return true;
  }

  expect(token: string): void {
    if (!this.accept(token)) this.expected(JSON.stringify(token));
  }

  skipBlankLines(): void {
    while (this.peek() === "\n") this.position++;
  }

  /** Items between commas, up to and including `close`. */
  list<Item>(close: string, item: (index: number) => Item): Item[] {
    const items: Item[] = [];
    while (!this.accept(close)) {
      if (items.length > 0) this.expect(",");
      items.push(item(items.length));
    }
    return items;
  }

  /** The place in `names` of the next token. */
  oneOf(names: readonly string[], what: string): number {
    const index = names.indexOf(this.peek());
    if (index < 0) this.expected(what);
    this.position++;
    return index;
  }

  type(): Ty {
    return this.oneOf(TYPE_NAMES, "a type");
  }

  integer(): number {
    return Number(this.constant(Ty.I64));
  }

  /** The bits of a constant, which the caller narrows to the type. */
  constant(type: Ty): bigint {
    const bits = isFloat(type) ? floatBits(type, this.peek()) : integerBits(type, this.peek());
    if (bits === null) this.expected(`a value of type ${TYPE_NAMES[type]}`);
    this.position++;
    return bits;
  }

  string(): string {
    if (!/^".*"$/.test(this.peek())) this.expected("a string");
    return unquote(this.next());
  }

  symbol(): string {
    if (!/^@./.test(this.peek())) this.expected("a name that starts with @");
    const name = this.next().slice(1);
    return name[0] === '"' ? unquote(name) : name;
  }

  expected(what: string): never {
    this.fail(`expected ${what}, found ${JSON.stringify(this.peek())}`);
  }

  fail(message: string, position: number = this.position): never {
    const line = this.tokens.slice(0, position).filter((token) => token === "\n").length + 1;
    throw new SyntaxError(`MIR line ${line}: ${message}`);
  }
}

function unquote(quoted: string): string {
  return quoted.slice(1, -1).replace(ESCAPE, (_, byte?: string, unit?: string, plain?: string) => {
    if (plain !== undefined) return plain === "n" ? "\n" : plain;
    return String.fromCharCode(Number.parseInt(byte ?? unit ?? "", 16));
  });
}

function integerBits(type: Ty, token: string): bigint | null {
  if (type === Ty.Void || isVector(type)) return null;
  if (type === Ty.I1 && (token === "true" || token === "false")) return token === "true" ? 1n : 0n;
  if (type === Ty.Ptr && token === "null") return 0n;
  if (!/^-?(\d+|0x[\da-f]+)$/i.test(token)) return null;
  return token[0] === "-" ? -BigInt(token.slice(1)) : BigInt(token);
}

function floatBits(type: Ty, token: string): bigint | null {
  if (token === "nan") return floatToBits(type, Number.NaN);
  if (/^nan\.[\da-f]+$/.test(token)) return BigInt(`0x${token.slice(4)}`);
  const value = /^-?(\d|inf$)/.test(token) ? Number(token.replace("inf", "Infinity")) : Number.NaN;
  return Number.isNaN(value) ? null : floatToBits(type, value);
}
