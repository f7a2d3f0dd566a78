/** Reads C's declarations (C17 6.7) by recursive descent, into the file's scope of names. */
import type { CEntity, CTarget } from "./api.ts";
import { predefinedTypes } from "./builtins.ts";
import { CCursor, nesting, Unreadable } from "./cursor.ts";
import { type CConstant, convert, evaluate, fitting } from "./expressions.ts";
import type { Budget } from "./limits.ts";
import { type Declaration, LABEL } from "./split.ts";
import { isName } from "./tokens.ts";
import { basicType, bitsOf, type CType, describeFunction, scalar, TYPE_WORDS, unsupported } from "./types.ts";

interface Specifiers {
  readonly type: CType;
  readonly storage: string | null;
}

/** `wrap` makes the declared type from that of the specifiers. */
interface Declarator {
  readonly name: string | null;
  wrap(type: CType): CType;
}

const STORAGE = ["typedef", "extern", "static"];
const TAGS = ["struct", "union", "enum"];

export class FileScope {
  /** Functions, enum constants and variables. */
  readonly entities = new Map<string, CEntity>();
  /** The `asm` label of each function that has one. */
  readonly labels = new Map<string, string>();
  private readonly typedefs: Map<string, CType>;
  private readonly enums = new Map<string, CType>();
  private readonly target: CTarget;
  private readonly budget: Budget;
  private current: Declaration | null = null;
  /** The first name in the current declaration that was taken for a type, though it is none. */
  private unknown: string | null = null;

  /** It starts with the types of `outer`. */
  constructor(target: CTarget, budget: Budget, outer?: FileScope) {
    this.target = target;
    this.budget = budget;
    this.typedefs = outer === undefined ? predefinedTypes(target) : new Map(outer.typedefs);
  }

  declare(declaration: Declaration): void {
    this.current = declaration;
    this.unknown = null;
    try {
      this.declareAll(new CCursor(declaration.tokens), declaration.changedBy);
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      const cause = this.unknown === null ? error.message : `'${this.unknown}' is not defined`;
      this.giveUp(declaration.tokens, `has a declaration that cannot be read: ${cause}`);
    }
    this.current = null;
  }

  evaluate(tokens: readonly string[]): CConstant | null {
    return evaluate(tokens, {
      target: this.target,
      budget: this.budget,
      isCondition: false,
      valueOf: (name) => {
        const entity = this.entities.get(name);
        return entity?.kind === "constant" ? entity : undefined;
      },
      typeName: (cursor) => (this.startsType(cursor.peek()) ? this.typeName(cursor) : null),
    });
  }

  private declareAll(cursor: CCursor, changedBy: string | null): void {
    const specifiers = this.specifiers(cursor);
    while (!cursor.done) {
      const { name, wrap } = this.declarator(cursor);
      if (name === null) cursor.fail();
      if (cursor.peek().startsWith(LABEL)) this.labels.set(name, cursor.next().slice(LABEL.length));
      if (cursor.accept("=")) while (!cursor.done && cursor.peek() !== ",") cursor.group();
      if (!cursor.done) cursor.expect(",");
      const type = wrap(specifiers.type);
      if (specifiers.storage === "typedef") {
        this.defineType(name, changedBy === null ? type : unsupported(`'${name}', which has '${changedBy}'`));
      } else if (type.kind !== "function") this.entities.set(name, { kind: "other", reason: "is a variable" });
      else if (specifiers.storage === "static") {
        this.entities.set(name, { kind: "uncallable", reason: "is 'static', so no library has a symbol for it" });
      } else if (changedBy !== null) {
        this.entities.set(name, { kind: "uncallable", reason: `has '${changedBy}', which changes how it is called` });
      } else if ((this.entities.get(name)?.kind ?? "unprototyped") === "unprototyped") {
        this.entities.set(name, describeFunction(name, type));
      }
    }
  }

  /** The C library's own `typedef unsigned long size_t` must leave it a `usize`. */
  private defineType(name: string, type: CType): void {
    const known = this.typedefs.get(name);
    const isSame =
      known?.kind === "scalar" &&
      type.kind === "scalar" &&
      known.name[0] === type.name[0] &&
      bitsOf(known.name) === bitsOf(type.name);
    if (!isSame && !name.endsWith("va_list")) this.typedefs.set(name, type);
    else if (known === undefined) this.typedefs.set(name, unsupported("a 'va_list'"));
  }

  /** What was not understood may be a label or a convention, so it also overrides an earlier declaration. */
  private giveUp(tokens: readonly string[], reason: string): void {
    let depth = 0;
    for (const [at, text] of tokens.entries()) {
      depth += nesting(text);
      if (depth === 0 && tokens[at + 1] === "(" && isName(text) && !this.startsType(text)) {
        this.entities.set(text, { kind: "uncallable", reason });
      }
    }
  }

  private startsType(text: string): boolean {
    return text === "const" || TYPE_WORDS.has(text) || TAGS.includes(text) || this.typedefs.has(text);
  }

  private typeName(cursor: CCursor): CType {
    const { type } = this.specifiers(cursor);
    return this.declarator(cursor).wrap(type);
  }

  /** An unknown name is taken for a type, since a pointer to one can still be passed. */
  private specifiers(cursor: CCursor): Specifiers {
    const words: string[] = [];
    let named: CType | null = null;
    let storage: string | null = null;
    let isConst = false;
    for (let text = cursor.peek(); isName(text); text = cursor.peek()) {
      const hasType = named !== null || words.length > 0;
      if (TYPE_WORDS.has(text) || TAGS.includes(text)) {
        if (named !== null) cursor.fail();
      } else if (text !== "const" && !STORAGE.includes(text) && hasType) break;
      cursor.next();
      if (text === "const") isConst = true;
      else if (STORAGE.includes(text)) storage = text;
      else if (TYPE_WORDS.has(text)) words.push(text);
      else if (text === "enum") named = this.budget.nested(() => this.enumeration(cursor));
      else if (TAGS.includes(text)) named = this.record(cursor);
      else {
        if (!this.typedefs.has(text)) this.unknown ??= text;
        named = this.typedefs.get(text) ?? unsupported(`a '${text}', which the header does not define`);
      }
    }
    const type = named ?? (words.length > 0 ? basicType(words, this.target) : cursor.fail());
    return { type: isConst ? { ...type, isConst } : type, storage };
  }

  /** Of its fields only the enums matter, as their constants belong to the file. */
  private record(cursor: CCursor): CType {
    if (isName(cursor.peek())) cursor.next();
    for (let depth = cursor.accept("{") ? 1 : 0; depth > 0 && !cursor.done; ) {
      if (cursor.accept("enum")) this.enumeration(cursor);
      else depth += nesting(cursor.next());
    }
    return { kind: "record" };
  }

  private enumeration(cursor: CCursor): CType {
    const tag = isName(cursor.peek()) ? cursor.next() : "";
    const hasBase = cursor.peek() === ":" && this.startsType(cursor.peek(1)) && cursor.accept(":");
    const base = hasBase ? this.specifiers(cursor).type : null;
    let type = base ?? this.enums.get(tag) ?? scalar("i32");
    if (cursor.accept("{")) {
      const values = this.enumerators(cursor, base);
      const fits = (name: "i32" | "u32"): boolean => values.every((value) => fitting(value, [name]) !== null);
      const isInt = (fits("i32") || fits("u32")) && !this.current?.isPacked && !this.current?.changedBy;
      type = base ?? (isInt ? scalar("i32") : unsupported("an enum that need not have the size of an 'int'"));
    }
    if (tag !== "") this.enums.set(tag, type);
    return type;
  }

  /** Gives the values that are known. */
  private enumerators(cursor: CCursor, base: CType | null): bigint[] {
    const values: bigint[] = [];
    const fixed = base?.kind === "scalar" && base.name !== "f32" && base.name !== "f64" ? base.name : null;
    let value: bigint | undefined = 0n;
    while (!cursor.accept("}")) {
      const name = isName(cursor.peek()) ? cursor.next() : cursor.fail();
      const start = cursor.at;
      while (!cursor.done && cursor.peek() !== "," && cursor.peek() !== "}") cursor.group();
      // An undefined macro may stand where an attribute would.
      const rest = cursor.tokens.slice(start, cursor.at);
      this.budget.spend(rest.length);
      if (rest.includes("=")) value = this.evaluate(rest.slice(rest.indexOf("=") + 1))?.value;
      cursor.accept(",");
      const constant =
        value === undefined ? null : fixed ? convert(value, fixed) : fitting(value, ["i32", "u32", "i64", "u64"]);
      const unknown = { kind: "other", reason: "has a value that cannot be worked out" } as const;
      this.entities.set(name, constant === null ? unknown : { kind: "constant", ...constant });
      if (value !== undefined) values.push(value++);
    }
    return values;
  }

  private declarator(cursor: CCursor): Declarator {
    return this.budget.nested(() => {
      if (cursor.accept("*")) {
        let isConst = false;
        while (cursor.accept("const")) isConst = true;
        const { name, wrap } = this.declarator(cursor);
        return { name, wrap: (to) => wrap({ kind: "pointer", to, isConst }) };
      }
      let inner: Declarator = { name: null, wrap: (type) => type };
      if (isName(cursor.peek())) inner = { ...inner, name: cursor.next() };
      else if (cursor.peek() === "(" && this.opensDeclarator(cursor.peek(1))) {
        cursor.next();
        // A block of Apple's is a pointer too.
        inner = cursor.accept("^") ? this.block(cursor) : this.declarator(cursor);
        cursor.expect(")");
      }
      const suffixes: Declarator["wrap"][] = [];
      while (cursor.peek() === "(" || cursor.peek() === "[") suffixes.push(this.suffix(cursor));
      return { name: inner.name, wrap: (type) => inner.wrap(suffixes.reduceRight((made, wrap) => wrap(made), type)) };
    });
  }

  private block(cursor: CCursor): Declarator {
    const { name, wrap } = this.declarator(cursor);
    return { name, wrap: (to) => wrap({ kind: "pointer", to }) };
  }

  /** Otherwise the parenthesis before it opens a list of parameters. */
  private opensDeclarator(text: string): boolean {
    return text === "*" || text === "^" || text === "(" || (isName(text) && !this.startsType(text));
  }

  private suffix(cursor: CCursor): Declarator["wrap"] {
    if (cursor.peek() === "[") {
      cursor.group();
      return (to) => ({ kind: "array", to });
    }
    cursor.next();
    const params: CType[] = [];
    let variadic = false;
    if (cursor.peek() !== ")") {
      do {
        variadic = cursor.accept("...");
        if (!variadic) params.push(this.typeName(cursor));
      } while (!variadic && cursor.accept(","));
    }
    cursor.expect(")");
    const listed = params.length === 0 ? null : params.length === 1 && params[0].kind === "void" ? [] : params;
    return (result) => ({ kind: "function", result, params: listed, variadic });
  }
}
