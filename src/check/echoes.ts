/** Tells which of the checker's errors may be no more than echoes of a syntax error. */
import type { SourceFile, SourceRange } from "../diagnostics/source.ts";
import type { Damage, Module } from "../syntax/ast.ts";

export class Echoes {
  private readonly damage = new Map<SourceFile, Damage>();

  constructor(modules: readonly Module[]) {
    for (const { file, damage } of modules) if (damage !== undefined) this.damage.set(file, damage);
  }

  /** Whether the program has syntax errors. */
  get arePossible(): boolean {
    return this.damage.size > 0;
  }

  /** Whether the tree lacks some of this function's text. */
  isDamaged({ file, start, end }: SourceRange): boolean {
    return this.damage.get(file)?.gaps.some((gap) => gap.start < end && start < gap.end) ?? false;
  }

  /** Whether text that did not parse seems to declare it. */
  isLost(name: string): boolean {
    return this.arePossible && [...this.damage.values()].some(({ lostNames }) => lostNames.has(name));
  }

  mayBeLost(name: string): boolean {
    return this.isLost(name) || [...this.damage.values()].some(({ losesAnyName }) => losesAnyName);
  }
}
