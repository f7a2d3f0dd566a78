/** Tells which of the checker's errors may be cascading errors: no more than the result of a syntax error. */
import type { SourceFile, SourceRange } from "../diagnostics/source.ts";
import type { Damage, Module } from "../syntax/ast.ts";

export class SyntaxDamage {
  private readonly byFile = new Map<SourceFile, Damage>();

  constructor(modules: readonly Module[]) {
    for (const { file, damage } of modules) if (damage !== undefined) this.byFile.set(file, damage);
  }

  /** Whether the program has syntax errors. */
  get exists(): boolean {
    return this.byFile.size > 0;
  }

  /** Whether the tree lacks some of this function's text. */
  isDamaged({ file, start, end }: SourceRange): boolean {
    return this.byFile.get(file)?.gaps.some((gap) => gap.start < end && start < gap.end) ?? false;
  }

  /** Whether text that did not parse seems to declare it. */
  isLost(name: string): boolean {
    return this.exists && [...this.byFile.values()].some(({ lostNames }) => lostNames.has(name));
  }

  mayBeLost(name: string): boolean {
    return this.isLost(name) || [...this.byFile.values()].some(({ losesAnyName }) => losesAnyName);
  }
}
