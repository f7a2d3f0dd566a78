/** Follows a header's directives (C17 6.10), and gives its active text with the macros expanded. */
import type { CTarget, FindInclude, HeaderFile } from "./api.ts";
import { builtinHeader, predefinedMacros, substituteHeader } from "./builtins.ts";
import type { CCursor } from "./cursor.ts";
import { type CConstant, evaluate } from "./expressions.ts";
import type { Budget } from "./limits.ts";
import { Expander, type Macro, parseMacro } from "./macros.ts";
import { type CToken, costOf, readLines, spelling } from "./tokens.ts";

export interface Preprocessed {
  readonly tokens: readonly string[];
  /** The text of each branch that was not taken, as it is written. */
  readonly inactive: readonly (readonly CToken[])[];
  /** As they are at the end. */
  readonly macros: ReadonlyMap<string, Macro>;
  /** The macros that the header defines itself, and not through an include. */
  readonly ownMacros: readonly string[];
  /** The symbols of `#pragma redefine_extname`. */
  readonly renamed: ReadonlyMap<string, string>;
  readonly skipped: readonly string[];
}

/** An `#if` is `waiting` until one of its branches is taken, and `over` after that branch. */
type Branch = "active" | "waiting" | "over";

const HAS_INCLUDE = "__has_include";

export function preprocess(header: HeaderFile, target: CTarget, find: FindInclude, budget: Budget): Preprocessed {
  const preprocessor = new Preprocessor(header, target, find, budget);
  preprocessor.read({ path: "<target>", text: predefinedMacros(target) });
  preprocessor.read(header);
  const { tokens, inactive, macros, ownMacros, renamed, skipped } = preprocessor;
  return { tokens, inactive, macros, ownMacros, renamed, skipped: [...skipped] };
}

class Preprocessor {
  readonly tokens: string[] = [];
  readonly inactive: CToken[][] = [];
  readonly macros = new Map<string, Macro>();
  readonly ownMacros: string[] = [];
  readonly renamed = new Map<string, string>();
  readonly skipped = new Set<string>();
  private readonly header: HeaderFile;
  private readonly target: CTarget;
  private readonly find: FindInclude;
  private readonly budget: Budget;
  private readonly expander: Expander;
  private readonly lines = new Map<string, CToken[][]>();
  private readonly onlyOnce = new Set<string>();
  /** Text waits until the macros change, as the arguments of one can span lines and conditions. */
  private pending: CToken[] = [];

  constructor(header: HeaderFile, target: CTarget, find: FindInclude, budget: Budget) {
    this.header = header;
    this.target = target;
    this.find = find;
    this.budget = budget;
    this.expander = new Expander(this.macros, budget);
  }

  read(file: HeaderFile): void {
    if (this.onlyOnce.has(file.path)) return;
    const isNew = !this.lines.has(file.path);
    const lines = this.lines.get(file.path) ?? readLines(file.text, this.budget);
    let passedOver: CToken[] = [];
    this.lines.set(file.path, lines);
    const branches: Branch[] = [];
    for (const line of lines) {
      const active = (branches.at(-1) ?? "active") === "active";
      const word = line[0].text === "#" ? (line[1]?.text ?? "") : null;
      this.budget.spend(active ? line.reduce((sum, token) => sum + costOf(token), 0) : 1);
      if (word === "if" || word === "ifdef" || word === "ifndef") {
        branches.push(!active ? "over" : this.holds(word, line, file) ? "active" : "waiting");
      } else if (word === "else" || word === "elif" || word === "elifdef" || word === "elifndef") {
        const before = branches.pop();
        if (before === undefined) continue;
        const taken = before === "waiting" && (word === "else" || this.holds(word.slice(2), line, file));
        branches.push(taken ? "active" : before === "waiting" ? "waiting" : "over");
      } else if (word === "endif") branches.pop();
      else if (active && word !== null) this.obey(word, line.slice(2), file);
      else if (word === null && (active || isNew)) {
        for (const token of line) (active ? this.pending : passedOver).push(token);
      }
      if (word !== null && passedOver.length > 0) {
        this.inactive.push(passedOver);
        passedOver = [];
      }
    }
    this.flush();
  }

  private flush(): void {
    if (this.pending.length === 0) return;
    for (const { text } of this.expander.expand(this.pending)) this.tokens.push(text);
    this.pending = [];
  }

  private obey(directive: string, rest: readonly CToken[], file: HeaderFile): void {
    const name = rest[0]?.text ?? "";
    // glibc hides attributes from a compiler that it does not know, but some of them must be seen.
    if (directive === "define" && name === "__attribute__") return;
    if (directive === "define" || directive === "undef") this.flush();
    if (directive === "define") {
      this.macros.set(name, parseMacro(rest.slice(1)));
      if (file === this.header) this.ownMacros.push(name);
    } else if (directive === "undef") this.macros.delete(name);
    else if (directive === "include" || directive === "import") {
      const written = spelling(name === "<" ? rest : this.expander.expand(rest));
      const included = this.locate(written, file);
      if (included === null) this.skipped.add(`#include ${written}`);
      else this.budget.nested(() => this.read(included));
      if (included !== null && directive === "import") this.onlyOnce.add(included.path);
    } else if (directive === "error" || directive === "include_next") {
      this.skipped.add(`#${directive} ${spelling(rest)}`);
    } else if (directive === "pragma" && name === "once") this.onlyOnce.add(file.path);
    else if (directive === "pragma" && name === "redefine_extname" && rest.length === 3) {
      this.renamed.set(rest[1].text, rest[2].text);
    }
  }

  /** `written` has its quotes or angle brackets. */
  private locate(written: string, from: HeaderFile): HeaderFile | null {
    // A search of the file system costs as much as many tokens.
    this.budget.spend(100);
    const [, quoted, name = quoted] = /^"([^"]*)"|^<([^>]*)>/.exec(written) ?? [];
    if (name === undefined) return null;
    const inMemory = (text: string | null) => (text === null ? null : { path: `<${name}>`, text });
    const builtin = inMemory(builtinHeader(name, this.target));
    if (builtin !== null && quoted === undefined) return builtin;
    return this.find(name, from, quoted !== undefined) ?? builtin ?? inMemory(substituteHeader(name));
  }

  /** A condition that is no expression is false. */
  private holds(kind: string, line: readonly CToken[], file: HeaderFile): boolean {
    this.budget.spend(line.length);
    if (kind !== "if") return this.isDefined(line[2]?.text) === (kind === "ifdef");
    const tokens = this.expander.expand(line.slice(2), true).map(({ text }) => text);
    const result = evaluate(tokens, {
      target: this.target,
      budget: this.budget,
      isCondition: true,
      typeName: () => null,
      valueOf: (name, cursor) => this.valueInCondition(name, cursor, file),
    });
    return result !== null && result.value !== 0n;
  }

  private isDefined(name: string): boolean {
    return this.macros.has(name) || name === HAS_INCLUDE;
  }

  /** Any other name is 0, and so is a test for a compiler's feature, such as `__has_attribute(x)`. */
  private valueInCondition(name: string, cursor: CCursor, file: HeaderFile): CConstant {
    const inParentheses = cursor.peek() === "(" ? cursor.group().slice(1, -1).join("") : null;
    const holds =
      name === "defined"
        ? this.isDefined(inParentheses ?? cursor.next())
        : name === HAS_INCLUDE && this.locate(inParentheses ?? "", file) !== null;
    return { type: "i64", value: BigInt(holds) };
  }
}
