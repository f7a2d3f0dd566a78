/**
 * Types bodies, and infers, to a fixpoint over the call graph, which functions are fallible and with what errors. Each
 * needs the other: `check f()` unwraps the `Maybe` of an `f` that is not fallible. So a body is typed on the guess that
 * an `f` with plain `raises` is not, and again if that was wrong.
 */
import type { SourceRange } from "../diagnostics/source.ts";
import { BodyChecker } from "./body/body.ts";
import type { CheckedBody } from "./body/checked.ts";
import type { CheckContext } from "./context.ts";
import type { FunctionSymbol } from "./declare/symbols.ts";
import { listed } from "./wording.ts";

export class Bodies {
  private readonly context: CheckContext;
  private readonly typed = new Map<FunctionSymbol, CheckedBody>();
  /** Those with plain `raises` that are fallible. */
  private readonly fallible = new Set<FunctionSymbol>();
  /** Those that the nameless error of an absent `Maybe` can leave. A call of one may be handled, and need not be. */
  private readonly failsUnnamed = new Set<FunctionSymbol>();
  /** Those of which a syntax error hides whether they are fallible. No call of one is wrong. */
  private readonly doubtful = new Set<FunctionSymbol>();
  /** For each function with plain `raises`, those that `check` a call of it. */
  private readonly passedOnBy = new Map<FunctionSymbol, Set<FunctionSymbol>>();

  constructor(context: CheckContext) {
    this.context = context;
  }

  of(func: FunctionSymbol): CheckedBody {
    if (!this.typed.has(func)) this.solve([func]);
    return this.typed.get(func) as CheckedBody;
  }

  /** Types these, and the functions whose errors they depend on, and reports what is wrong with any. */
  solve(roots: readonly FunctionSymbol[]): void {
    const group = new Set(roots.filter((func) => !this.typed.has(func)));
    for (let stale = group; stale.size > 0; ) {
      for (const func of stale) {
        for (const callee of this.type(func)) for (const set of [group, stale]) set.add(callee);
      }
      this.spreadFallibility(stale);
      if (this.context.damage.exists) this.spreadDoubt(stale);
      stale = new Set([...group].filter((func) => this.guessedWrong(func)));
    }
    this.spreadUnnamedFailure(group);
    for (const func of group) this.report(func);
  }

  /** Gives the functions that must be typed before its errors are known. */
  private type(func: FunctionSymbol): FunctionSymbol[] {
    const body = BodyChecker.checkFunction(func, this.fallible, this.doubtful);
    this.typed.set(func, body);
    const needed: FunctionSymbol[] = [];
    for (const { callee, handler } of body.uses.raisingCalls) {
      if (!isInferred(callee)) continue;
      if (!this.typed.has(callee)) needed.push(callee);
      if (handler === "check") this.passedOnBy.set(callee, (this.passedOnBy.get(callee) ?? new Set()).add(func));
    }
    return needed;
  }

  private spreadFallibility(funcs: Iterable<FunctionSymbol>): void {
    const found = [...funcs].filter((func) => {
      const { raised, writesStream, raisingCalls } = this.of(func).uses;
      const passesOn = raisingCalls.some(({ callee, handler }) => handler === "check" && this.isFallible(callee));
      return raised.length > 0 || writesStream || passesOn;
    });
    this.spread(found, this.fallible);
  }

  private spreadUnnamedFailure(funcs: Iterable<FunctionSymbol>): void {
    const found = [...funcs].filter((func) => {
      const { checksMaybe, raisingCalls } = this.of(func).uses;
      return (
        checksMaybe || raisingCalls.some(({ callee, handler }) => handler === "check" && this.failsUnnamed.has(callee))
      );
    });
    this.spread(found, this.failsUnnamed);
  }

  private spreadDoubt(funcs: Iterable<FunctionSymbol>): void {
    this.spread(
      [...funcs].filter((func) => this.of(func).uses.failsInDoubt),
      this.doubtful,
    );
  }

  /** Adds to `failing` these, and all that pass on their errors. */
  private spread(found: FunctionSymbol[], failing: Set<FunctionSymbol>): void {
    for (let func = found.pop(); func !== undefined; func = found.pop()) {
      if (!isInferred(func) || failing.has(func)) continue;
      failing.add(func);
      for (const caller of this.passedOnBy.get(func) ?? []) found.push(caller);
    }
  }

  private guessedWrong(func: FunctionSymbol): boolean {
    return this.of(func).uses.raisingCalls.some(
      ({ callee, unwrapped }) => unwrapped && (this.fallible.has(callee) || this.doubtful.has(callee)),
    );
  }

  private isFallible(func: FunctionSymbol): boolean {
    return isInferred(func) ? this.fallible.has(func) : func.raises;
  }

  /** The errors of `func` that `allowed` lacks. `cleared` has the functions known to raise no others. */
  private errorsBeyond(func: FunctionSymbol, allowed: readonly string[], cleared: Set<FunctionSymbol>): string[] {
    const errors = new Set<string>();
    const reached = new Set([func]);
    for (const each of reached) {
      for (const name of each.errorList ?? []) errors.add(name);
      if (!isInferred(each) || cleared.has(each)) continue;
      const { raised, raisingCalls } = this.of(each).uses;
      for (const { text } of raised) errors.add(text);
      for (const { callee, handler } of raisingCalls) if (handler === "check") reached.add(callee);
    }
    const beyond = [...errors].filter((name) => !allowed.includes(name));
    if (beyond.length === 0) for (const each of reached) cleared.add(each);
    return beyond;
  }

  private readonly clearedFor = new Map<string, Set<FunctionSymbol>>();

  private unlisted(callee: FunctionSymbol, allowed: readonly string[]): string[] {
    const key = allowed.join();
    const cleared = this.clearedFor.get(key) ?? new Set();
    this.clearedFor.set(key, cleared);
    return this.errorsBeyond(callee, allowed, cleared);
  }

  private report(func: FunctionSymbol): void {
    const { context } = this;
    const { diagnostics, uses } = this.of(func);
    for (const diagnostic of diagnostics) context.diagnostics.push(diagnostic);
    const allowed = func.errorList;
    const reportUnlisted = (range: SourceRange, source: string, errors: readonly string[]): void => {
      if (errors.length === 0) return;
      context.report("ERR002", range, `${source} ${listed(errors)}, which '${func.name}' does not declare`, {
        related: [{ range: func.node.raises ?? func.range, message: "its errors are listed here" }],
        help: `add ${listed(errors)} to that list`,
      });
    };
    for (const error of uses.raised) {
      if (allowed?.includes(error.text) === false) reportUnlisted(error, "this raises", [error.text]);
    }
    for (const { call, callee, handler, unwrapped } of uses.raisingCalls) {
      const title = `'${callee.title}'`;
      if (!this.isFallible(callee)) {
        if (handler === "none" || unwrapped || this.failsUnnamed.has(callee) || this.doubtful.has(callee)) continue;
        context.report("ERR001", call.range, `${title} cannot fail, so there is nothing to ${handler}`, {
          help: `remove '${handler}': a function with plain 'raises' is fallible only if its body can raise`,
        });
      } else if (handler === "none") {
        context.report("ERR003", call.range, `${title} can fail, and nothing handles that`, {
          help: "put 'check' before the call to pass the error on, or use 'rescue ... err FALLBACK'",
        });
      } else if (handler === "check" && allowed !== null) {
        reportUnlisted(call.range, `${title} can raise`, this.unlisted(callee, allowed));
      }
    }
    for (const { required, method } of uses.conformances) {
      const errors = required.errorList === null ? [] : this.unlisted(method, required.errorList);
      if (required.raises ? errors.length === 0 : !this.isFallible(method)) continue;
      const fault = required.raises ? `raise ${listed(errors)}` : "fail";
      context.report(
        "IFC004",
        method.node.name,
        `'${method.title}' can ${fault}, which '${required.title}' does not allow`,
        {
          related: [{ range: required.range, message: "the interface declares it here" }],
        },
      );
    }
  }
}

/** Whether its body decides if it is fallible, and with what errors. */
function isInferred({ node }: FunctionSymbol): boolean {
  return node.raises?.errors === null && node.body !== null;
}
