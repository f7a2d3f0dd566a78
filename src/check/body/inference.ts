/** Infers generic arguments by one-way unification: the types of a signature are matched against those of a call. */
import { argumentsOf, mentions, withoutConst } from "../facts.ts";
import type { GenericParam } from "../program.ts";
import { INVALID, type Type, type TypeTable, U8, unqualified } from "../types.ts";
import { keepsBits } from "./conversions.ts";

/** Two answers for the parameter at `index`. */
export interface InferenceConflict {
  readonly index: number;
  readonly first: Type;
  readonly second: Type;
}

export class Inference {
  /** Null where there is no answer yet. */
  readonly args: (Type | null)[];
  private readonly generics: readonly GenericParam[];
  private readonly types: TypeTable;
  private conflict: InferenceConflict | null = null;

  /** `known` are the arguments of the first parameters. */
  constructor(types: TypeTable, generics: readonly GenericParam[], known: readonly Type[]) {
    this.types = types;
    this.generics = generics;
    this.args = generics.map((_, index) => known[index] ?? null);
  }

  isSolved(type: Type): boolean {
    return !mentions(type, (param) => this.args[this.generics.indexOf(param)] === null);
  }

  /** Parameters without an answer stay as they are. */
  apply(type: Type): Type {
    return this.types.substitute(type, this.generics, this.args as Type[]);
  }

  /** Learns from a value of type `actual` that is passed as a `pattern`. */
  matchArgument(pattern: Type, actual: Type): InferenceConflict | null {
    this.conflict = null;
    const given = withoutConst(actual);
    if (actual === INVALID) this.giveUp(pattern);
    else if (pattern.kind === "param") {
      const known = this.args[this.generics.indexOf(pattern.param)];
      if (!known || !keepsBits(given, known)) this.unify(pattern, given);
    } else if (pattern.kind === "owned" || pattern.kind === "const") {
      return this.matchArgument(pattern.inner, pattern.kind === "owned" ? unqualified(given) : given);
    } else if (pattern.kind === "span") {
      const sequence = unqualified(given);
      if (sequence.kind === "string") this.unify(pattern.element, U8);
      else if ("element" in sequence) this.unify(pattern.element, withoutConst(sequence.element));
    } else if (pattern.kind === "maybe" && given.kind !== "maybe") return this.matchArgument(pattern.inner, given);
    else this.unify(pattern, given);
    return this.conflict;
  }

  /** Learns from the type that the result is expected to have. A `check` or a `return` may lie between the two. */
  matchResult(pattern: Type, expected: Type): InferenceConflict | null {
    this.conflict = null;
    if (expected === INVALID) this.giveUp(pattern);
    else if (pattern.kind === "param" || pattern.kind === expected.kind) this.unify(pattern, withoutConst(expected));
    else if (expected.kind === "owned" || expected.kind === "const") return this.matchResult(pattern, expected.inner);
    else if (expected.kind === "maybe") return this.matchResult(pattern, expected.inner);
    else if (pattern.kind === "maybe") return this.matchResult(pattern.inner, expected);
    else if (pattern.kind === "span" && expected.kind === "string") this.unify(pattern.element, U8);
    return this.conflict;
  }

  /** Types of different shapes teach nothing. That mismatch is found when the argument is converted. */
  private unify(pattern: Type, actual: Type): void {
    if (!pattern.generic) return;
    if (pattern.kind === "param") {
      const index = this.generics.indexOf(pattern.param);
      const first = this.args[index];
      if (first === null) this.args[index] = actual;
      else if (index >= 0 && first !== actual && first !== INVALID) this.conflict ??= { index, first, second: actual };
    } else if (
      pattern.kind === actual.kind &&
      (pattern.kind !== "record" || ("decl" in actual && pattern.decl === actual.decl))
    ) {
      const parts = argumentsOf(actual);
      for (const [index, part] of argumentsOf(pattern).entries()) this.unify(part, parts[index]);
    }
  }

  /** After an error in an argument, the parameters that it would have solved must cause no second one. */
  giveUp(pattern: Type): void {
    this.generics.forEach((generic, index) => {
      if (mentions(pattern, (param) => param === generic)) this.args[index] ??= INVALID;
    });
  }
}
