/** Reads a C header as its package ships it, and answers what each name in it is to a Zero program. */
import type { CEntity, CFunction, CHeader, CTarget, FindInclude, HeaderFile } from "./api.ts";
import { FileScope } from "./declarations.ts";
import { Budget, LimitError } from "./limits.ts";
import { Expander } from "./macros.ts";
import { type Preprocessed, preprocess } from "./preprocess.ts";
import { splitDeclarations } from "./split.ts";
import { type CToken, tokenOf } from "./tokens.ts";

/** What the names after one that was too large may still cost: enough for all sane ones, and little for its like. */
const SPARE_STEPS = 100_000;

export function readHeader(file: HeaderFile, target: CTarget, find: FindInclude): CHeader {
  try {
    const checked = (found: HeaderFile): HeaderFile => {
      if (!found.text.includes("\0")) return found;
      const what = "holds NUL bytes, so it is UTF-16 or no text: save it as UTF-8";
      throw new LimitError(found === file ? what : `includes '${found.path}', which ${what}`);
    };
    return new ParsedHeader(checked(file), target, (name, from, quoted) => {
      const found = find(name, from, quoted);
      return found && checked(found);
    });
  } catch (error) {
    if (!(error instanceof LimitError)) throw error;
    return { obstacle: error.message, skipped: [], lookup: () => undefined, names: () => [] };
  }
}

class ParsedHeader implements CHeader {
  readonly obstacle: string | null;
  readonly skipped: readonly string[];
  private readonly target: CTarget;
  private readonly text: Preprocessed;
  private readonly scope: FileScope;
  private readonly budget = new Budget();
  private inactive: FileScope | null = null;
  private readonly known = new Map<string, CEntity | undefined>();

  constructor(file: HeaderFile, target: CTarget, find: FindInclude) {
    this.target = target;
    this.text = preprocess(file, target, find, this.budget);
    this.skipped = this.text.skipped;
    this.scope = new FileScope(target, this.budget);
    for (const declaration of splitDeclarations(this.text.tokens)) this.scope.declare(declaration);
    this.obstacle = this.findObstacle();
    this.budget.renew();
  }

  /** A macro is expanded only when a program names it. */
  lookup(name: string): CEntity | undefined {
    try {
      if (!this.known.has(name)) this.known.set(name, this.resolve(name));
    } catch (error) {
      if (!(error instanceof LimitError)) throw error;
      this.known.set(name, { kind: "other", reason: error.message });
      this.budget.renew(SPARE_STEPS);
    }
    return this.known.get(name);
  }

  names(): Iterable<string> {
    return [...this.scope.entities.keys(), ...this.text.macros.keys()];
  }

  private resolve(name: string): CEntity | undefined {
    const { macros } = this.text;
    const tokens = this.expand([tokenOf(name)]);
    if (tokens.length === 1) {
      const entity = this.scope.entities.get(tokens[0]);
      if (entity !== undefined) return entity.kind === "function" ? this.withSymbol(entity) : entity;
      if (macros.get(tokens[0])?.params) return { kind: "unprototyped", reason: "is a macro with parameters" };
    }
    if (!macros.has(name)) return this.findInactive(name);
    const constant = this.scope.evaluate(tokens);
    if (constant === null) return { kind: "other", reason: "is a macro that is no integer constant" };
    return { kind: "constant", type: constant.type, value: constant.value };
  }

  private findInactive(name: string): CFunction | undefined {
    if (this.inactive === null) {
      this.inactive = new FileScope(this.target, this.budget, this.scope);
      for (const branch of this.text.inactive) {
        for (const declaration of splitDeclarations(this.expand(branch))) this.inactive.declare(declaration);
      }
    }
    const entity = this.inactive.entities.get(name);
    return entity?.kind === "function" ? { ...entity, isActive: false } : undefined;
  }

  private expand(tokens: readonly CToken[]): string[] {
    return new Expander(this.text.macros, this.budget).expand(tokens).map(({ text }) => text);
  }

  /** A label is the whole symbol, while macOS puts an underscore before every name of C. */
  private withSymbol(func: CFunction): CEntity {
    const label = this.scope.labels.get(func.symbol) ?? this.text.renamed.get(func.symbol);
    if (label === undefined) return func;
    const symbol = (this.target.os === "macos" ? /^_([\w$]+)$/ : /^([\w$]+)$/).exec(label)?.[1];
    if (symbol !== undefined) return { ...func, symbol };
    return { kind: "uncallable", reason: `has the label '${label}', which is no name of C on this target` };
  }

  /** A header is refused whole only if all that it offers to call has no prototype. */
  private findObstacle(): string | null {
    const entities = [...this.scope.entities];
    if (entities.some(([, { kind }]) => kind === "function" || kind === "uncallable")) return null;
    for (const [name, entity] of entities) {
      if (entity.kind === "unprototyped") return `has no function that can be called: '${name}' ${entity.reason}`;
    }
    const macro = this.text.ownMacros.find((name) => this.text.macros.get(name)?.params);
    return macro === undefined ? null : `has no function that can be called: '${macro}' is a macro with parameters`;
  }
}
