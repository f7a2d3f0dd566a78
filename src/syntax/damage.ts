/** Notes what the parser loses to syntax errors, so that the checker can tell a real error from a cascading one. */
import type { SourceRange } from "../diagnostics/source.ts";
import type { Damage } from "./ast.ts";
import type { TokenKind, Tokens } from "./tokens.ts";

/** A name after one of these is being used, not declared. */
const BEFORE_USE: readonly TokenKind[] = [":", "->", "<", "]", "="];
const DECLARING: readonly TokenKind[] = ["fn", "type", "enum", "choice", "interface", "alias", "const", "as"];

export class DamageLog implements Damage {
  readonly gaps: SourceRange[] = [];
  readonly lostNames = new Set<string>();
  losesAnyName = false;

  /** The tokens from `first` up to `end` held declarations or members, which the tree lacks. */
  loseNames({ kinds, values }: Tokens, first: number, end: number): void {
    for (let token = first; token < end; token++) {
      // An unclosed string swallows the rest of its line.
      this.losesAnyName ||= kinds[token] === "invalid" && token === first;
      if (kinds[token] === "name" && !BEFORE_USE.includes(kinds[token - 1])) this.lostNames.add(values[token]);
    }
  }

  /** A broken declaration that shows no name may have been any, or a `use` that brings in many. */
  loseDeclaration({ kinds }: Tokens, first: number, end: number): void {
    if (kinds[first] === "}" || kinds[first] === "test") return;
    for (let token = first; token < end && kinds[token] !== "newline" && kinds[token] !== "use"; token++) {
      const isWhole = kinds[token + 2] !== "invalid" && kinds[token + 2] !== "name";
      if (DECLARING.includes(kinds[token]) && kinds[token + 1] === "name" && isWhole) return;
    }
    this.losesAnyName = true;
  }
}
