/** Runs a generated program by the language's rules, straight from its tree. This is the result that all must give. */

import type { Outcome } from "../../test/support/compile.ts";
import type { Arm, Expr, ExprOf, Func, MathFunction, Program, Stmt, StmtOf } from "./ast.ts";
import { isBitFunction } from "./ast.ts";
import type { IntType } from "./types.ts";
import { type Generics, owns, substitute, type Type, VOID } from "./types.ts";
import {
  arithmetic,
  bitFunction,
  compare,
  convert,
  copyOf,
  equal,
  Trap,
  type Value,
  type Variant,
  View,
} from "./values.ts";

/** Thrown to leave blocks. Unlike a trap, it runs their defers and drops. */
class Exit {
  readonly kind: "break" | "continue" | "return" | "raise";
  readonly value: Value;

  constructor(kind: Exit["kind"], value: Value = null) {
    this.kind = kind;
    this.value = value;
  }
}

const TOO_LONG = Symbol("too long");
const STEP_LIMIT = 60_000;
const DEPTH_LIMIT = 100;
const ABSENT: Variant = { tag: 0, payload: null };

/** Null if the program runs for too long to be worth compiling. */
export function evaluate(program: Program): Outcome | null {
  const run = new Run(program);
  try {
    const status = Number(run.call(program.entry, {}, [null, 1n]));
    return { status, stdout: run.output, stderr: "" };
  } catch (thrown) {
    if (thrown instanceof Exit) return { status: 1, stdout: run.output, stderr: "" };
    if (thrown instanceof Trap) return { status: 132, stdout: run.output, stderr: `trap: ${thrown.message}\n` };
    if (thrown === TOO_LONG) return null;
    throw thrown;
  }
}

/** The `Exit` that `action` throws, or null if it ends by itself. */
function exitOf(action: () => void): Exit | null {
  try {
    action();
    return null;
  } catch (thrown) {
    if (thrown instanceof Exit) return thrown;
    throw thrown;
  }
}

interface Frame {
  readonly func: Func;
  readonly generics: Generics;
  readonly names: Map<string, View>;
  readonly depth: number;
}

class Run {
  output = "";
  private steps = 0;
  private frame: Frame;
  private readonly program: Program;
  private readonly constants = new Map<string, View>();

  constructor(program: Program) {
    this.program = program;
    this.frame = { func: program.entry, generics: {}, names: this.constants, depth: 0 };
    for (const { name, value } of program.constants) this.bind(name, this.value(value));
  }

  call(func: Func, generics: Generics, args: Value[]): Value {
    const caller = this.frame;
    if (caller.depth > DEPTH_LIMIT) throw TOO_LONG;
    this.frame = { func, generics, names: new Map(), depth: caller.depth + 1 };
    for (const [index, { name }] of func.params.entries()) this.bind(name, args[index]);
    if (generics.length !== undefined) this.bind("N", BigInt(generics.length));
    const exit = exitOf(() => this.block(func.body));
    this.frame = caller;
    if (exit?.kind === "raise") throw exit;
    return exit?.value ?? null;
  }

  private bind(name: string, value: Value): View {
    const place = new View([value]);
    this.frame.names.set(name, place);
    return place;
  }

  private step(count = 1): void {
    this.steps += count;
    if (this.steps > STEP_LIMIT) throw TOO_LONG;
  }

  private block(body: readonly Stmt[]): void {
    this.step();
    const cleanup: (() => void)[] = [];
    let exit = exitOf(() => {
      for (const stmt of body) this.statement(stmt, cleanup);
    });
    for (const action of cleanup.reverse()) exit = exitOf(action) ?? exit;
    if (exit !== null) throw exit;
  }

  private statement(stmt: Stmt, cleanup: (() => void)[]): void {
    switch (stmt.kind) {
      case "let": {
        const place = this.bind(stmt.name, this.value(stmt.value));
        if (owns(stmt.type)) cleanup.push(() => this.drop(place, stmt.type));
        break;
      }
      case "assign": {
        const place = this.place(stmt.target);
        const value = this.value(stmt.value);
        this.drop(place, stmt.target.type);
        place.store(value);
        break;
      }
      case "if":
        this.block(this.value(stmt.condition) ? stmt.body : stmt.otherwise);
        break;
      case "while":
        while (this.value(stmt.condition)) if (!this.iteration(stmt.body)) break;
        break;
      case "for":
        for (let index = this.integer(stmt.from), end = this.integer(stmt.to); index < end; index++) {
          this.bind(stmt.name, index);
          if (!this.iteration(stmt.body)) break;
        }
        break;
      case "match":
        this.block(this.chooseArm(stmt).body);
        break;
      case "do":
        this.drop(new View([this.value(stmt.value)]), stmt.value.type);
        break;
      case "defer":
        cleanup.push(() => this.value(stmt.value));
        break;
      case "expect":
        if (!this.value(stmt.value)) throw new Trap("expectation failed");
        break;
      default:
        throw new Exit(stmt.kind, stmt.kind === "return" && stmt.value !== null ? this.value(stmt.value) : null);
    }
  }

  /** Whether the loop goes on. */
  private iteration(body: readonly Stmt[]): boolean {
    const exit = exitOf(() => this.block(body));
    if (exit?.kind === "return" || exit?.kind === "raise") throw exit;
    return exit?.kind !== "break";
  }

  private chooseArm({ subject, arms }: StmtOf<"match">): Arm {
    const value = this.value(subject);
    const selector = BigInt(subject.type.kind === "choice" ? (value as Variant).tag : (value as bigint | boolean));
    const matches = ({ range, binding, guard }: Arm): boolean => {
      if (range === null || selector < range[0] || selector > range[1]) return false;
      if (binding !== null) this.bind(binding, copyOf((value as Variant).payload));
      return guard === null || this.value(guard) === true;
    };
    return arms.find(matches) ?? (arms.find(({ range }) => range === null) as Arm);
  }

  private drop(place: View, type: Type): void {
    const { value } = place;
    if (value === null || !owns(type)) return;
    if (type.kind === "owned") this.call(this.method(type.inner, "drop"), {}, [place]);
    else if (type.kind === "maybe") this.drop(new View([(value as Variant).payload]), type.inner);
    else if (type.kind === "choice") {
      const { tag, payload } = value as Variant;
      this.drop(new View([payload]), type.payloads[tag] ?? VOID);
    } else if (Array.isArray(value) && (type.kind === "record" || type.kind === "array")) {
      for (let index = value.length - 1; index >= 0; index--) {
        this.drop(new View(value, index, 1), type.kind === "record" ? type.fields[index].type : type.inner);
      }
    }
  }

  private method(record: Type, wanted: string): Func {
    return this.program.functions.find(({ owner, name }) => name === wanted && owner?.name === record.name) as Func;
  }

  private integer(expr: Expr): bigint {
    return this.value(expr) as bigint;
  }

  /** The fields or elements of a record, an array or a view, through any reference. */
  private parts(expr: Expr): View {
    const { value } = expr.type.kind === "ref" ? (this.value(expr) as View) : this.place(expr);
    return value instanceof View ? value : new View(value as Value[]);
  }

  private place(expr: Expr): View {
    this.step();
    switch (expr.kind) {
      case "name":
        return (this.frame.names.get(expr.name) ?? this.constants.get(expr.name)) as View;
      case "field":
        return this.parts(expr.base).at(BigInt(expr.index));
      case "index":
        return this.parts(expr.base).at(this.integer(expr.index));
      case "payload":
        return new View([(this.place(expr.base).value as Variant).payload]);
      default:
        return new View([this.value(expr)]);
    }
  }

  private value(expr: Expr): Value {
    const { type } = expr;
    this.step();
    switch (expr.kind) {
      case "literal":
        return typeof expr.value === "string" ? new View([...Buffer.from(expr.value)].map(BigInt)) : expr.value;
      case "name":
      case "field":
      case "index":
      case "payload": {
        const place = this.place(expr);
        const value = copyOf(place.value);
        if (owns(type)) place.store(null);
        return value;
      }
      case "view":
        return this.parts(expr.base);
      case "slice": {
        const whole = this.parts(expr.base);
        return whole.slice(
          expr.from ? this.integer(expr.from) : 0n,
          expr.to ? this.integer(expr.to) : BigInt(whole.length),
        );
      }
      case "has":
        return (this.place(expr.base).value as Variant).tag === 1;
      case "borrow":
        return this.place(expr.base);
      case "present":
        return { tag: 1, payload: this.value(expr.base) };
      case "variant":
        return { tag: expr.tag, payload: expr.base && this.value(expr.base) };
      case "cast":
        return convert(this.value(expr.base) as bigint | number, type);
      case "unary": {
        const operand = this.value(expr.base);
        if (typeof operand === "bigint") return convert(expr.op === "-" ? -operand : ~operand, type);
        return typeof operand === "number" ? -operand : !operand;
      }
      case "binary":
        return this.binary(expr);
      case "aggregate":
        return expr.parts.map((part) => this.value(part));
      case "repeat": {
        const length = (type.kind === "array" ? type.length : null) ?? (this.frame.generics.length as number);
        return Array.from({ length }, () => this.value(expr.base));
      }
      case "call": {
        const result = this.attempt(expr);
        if (result instanceof Exit) throw new Trap("value is absent");
        return result;
      }
      case "digest":
        return this.call(this.method(this.frame.generics.item as Type, "digest"), {}, [this.value(expr.base)]);
      case "builtin":
        return this.builtin(expr);
      case "check":
      case "rescue": {
        const result = this.handled(expr.base);
        if (!(result instanceof Exit)) return result;
        if (expr.kind === "rescue") return this.value(expr.fallback);
        throw result;
      }
    }
  }

  private binary({ type, op, left, right }: ExprOf<"binary">): Value {
    switch (op) {
      case "&&":
        return this.value(left) && this.value(right);
      case "||":
        return this.value(left) || this.value(right);
      case "==":
      case "!=":
      case "<":
      case "<=":
      case ">":
      case ">=":
        return compare(op, this.value(left), this.value(right));
      default:
        return arithmetic(type, op, this.value(left), this.value(right));
    }
  }

  /** The result of a call, or the error that left it. One from its arguments is not its own, and passes on. */
  private attempt({ callee, generics: { item, length }, args }: ExprOf<"call">): Value | Exit {
    const values = args.map((arg) => this.value(arg));
    const generics = { item: item && substitute(item, this.frame.generics), length };
    let result: Value = null;
    const error = exitOf(() => {
      result = this.call(callee, generics, values);
    });
    return error ?? result;
  }

  /** The operand of `check` or `rescue`: its value, or the way in which a `check` would leave. */
  private handled(operand: Expr): Value | Exit {
    if (operand.kind === "call" && operand.callee.raises === "errors") return this.attempt(operand);
    const { tag, payload } = this.value(operand) as Variant;
    if (tag === 1) return copyOf(payload);
    return this.frame.func.result.kind === "maybe" ? new Exit("return", ABSENT) : new Exit("raise");
  }

  private builtin({ name, type, args }: ExprOf<"builtin">): Value {
    const [first, second] = args.map((arg) => this.value(arg));
    if (type.kind === "float") {
      const compute: (...operands: number[]) => number = Math[name as MathFunction];
      return convert(compute(first as number, second as number), type);
    }
    if (isBitFunction(name)) return bitFunction(name, args[0].type as IntType, first as bigint, second as bigint);
    const span = first as View;
    switch (name) {
      case "show":
        this.output += `${second}\n`;
        this.step(100);
        return null;
      case "heapItems":
        this.step(Number(first));
        return new View(Array.from({ length: Number(first) }, () => copyOf(second)));
      case "len":
        return BigInt(span.length);
      case "get":
        return (second as bigint) < span.length ? { tag: 1, payload: copyOf(span.at(second as bigint).value) } : ABSENT;
      case "eqlBytes":
        return equal(first, second);
      default: {
        const items = (name === "copyItems" ? (second as View).toArray() : span.toArray().fill(second)).slice(
          0,
          span.length,
        );
        this.step(items.length);
        for (const [index, item] of items.map(copyOf).entries()) span.at(BigInt(index)).store(item);
        return BigInt(items.length);
      }
    }
  }
}
