/** What every part of the checker shares while it checks one program. */
import type { CFunction } from "../c/api.ts";
import type { Code, Diagnostic } from "../diagnostics/diagnostic.ts";
import type { SourceRange } from "../diagnostics/source.ts";
import type { Library } from "./declare/library.ts";
import type { ConstantSymbol } from "./declare/symbols.ts";
import type { TypeFacts } from "./facts.ts";
import type { Layouts } from "./layout.ts";
import type { NameIndex } from "./name-index.ts";
import type { CheckOptions } from "./options.ts";
import type { Expr } from "./program.ts";
import type { SyntaxDamage } from "./syntax-damage.ts";
import type { TypeTable } from "./types.ts";

export interface Details extends Pick<Diagnostic, "expected" | "actual" | "help" | "related" | "activeBorrows"> {
  /** The name that was not found, if that is the error. A syntax error may have hidden its declaration. */
  readonly unknown?: string;
}

export interface CheckContext {
  readonly options: CheckOptions;
  readonly types: TypeTable;
  readonly layouts: Layouts;
  readonly facts: TypeFacts;
  readonly library: Library;
  readonly damage: SyntaxDamage;
  /** Null unless the caller keeps an index. */
  readonly mentions: NameIndex["mentions"] | null;
  /** The C functions that the program calls, by their symbols. */
  readonly cSymbols: Map<string, CFunction>;
  /** Where `report` puts its diagnostics. */
  diagnostics: Diagnostic[];
  /** From then on a misspelt name is not compared with all the program's others, which would cost their product. */
  readonly hasManyErrors: boolean;
  report(code: Code, range: SourceRange, message: string, details?: Details): void;
  nextId(): number;
  /** Checks and evaluates the initializer of a constant. */
  evaluate(constant: ConstantSymbol): Expr;
  /** Works out a definition that another one needs. Past the limit on such chains it reports, and gives null. */
  nested<T>(range: SourceRange, define: () => T): T | null;
}
