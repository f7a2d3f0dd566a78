/**
 * Makes a failing program small, in place, by trying edits and keeping those after which it still fails the same way.
 * An edit need not keep the program valid: one that does not makes the checker refuse it, which is another failure.
 */
import type { Outcome } from "../test/support/compile.ts";
import { agree, type Disagreement } from "./campaign.ts";
import { Subject } from "./engines.ts";
import { type Expr, literal, type Program, type Stmt } from "./model/ast.ts";
import { evaluate } from "./model/evaluate.ts";
import { same } from "./model/types.ts";

/** Makes a change, and returns what undoes it. */
type Edit = () => () => void;

/** What tells one failure of the compiler from another, without the names and numbers that edits change. */
const symptom = ({ status, stderr }: Outcome): string =>
  status === null ? stderr.split("\n")[0].replace(/[%@]\S+|\d+/g, "") : "wrong result";

export async function shrink(failure: Disagreement): Promise<Disagreement> {
  let smallest = failure;
  await shrinkWhile(failure.program, async () => {
    const expected = evaluateIfSound(failure.program);
    if (expected === null) return false;
    const [actual] = await failure.engine.run([new Subject(failure.program, failure.audited)]);
    if (agree(actual, expected) || symptom(actual) !== symptom(failure.actual)) return false;
    smallest = { ...failure, expected, actual };
    return true;
  });
  return smallest;
}

function evaluateIfSound(program: Program): Outcome | null {
  try {
    return evaluate(program);
  } catch {
    // An edit took away a name or a result that the evaluator needed.
    return null;
  }
}

async function shrinkWhile(program: Program, stillFails: () => Promise<boolean>): Promise<void> {
  for (let progress = true; progress; ) {
    progress = false;
    // Expressions come last, when most of the statements that held them have gone.
    for (const edits of [statementEdits, expressionEdits]) {
      const sequence = edits(program);
      for (let next = sequence.next(false); !next.done; ) {
        const undo = next.value();
        const kept = await stillFails();
        if (!kept) undo();
        progress ||= kept;
        next = sequence.next(kept);
      }
      if (progress) break;
    }
  }
}

/** Each edit is answered with whether it was kept. */
type Edits = Generator<Edit, void, boolean>;

function splice<T>(list: T[], at: number, count: number, ...items: T[]): Edit {
  return () => {
    const removed = list.splice(at, count, ...items);
    return () => list.splice(at, items.length, ...removed);
  };
}

/** From the end, so that a use goes before its declaration. */
function* removals<T>(list: T[]): Edits {
  for (let index = list.length - 1; index >= 0; index--) yield splice(list, index, 1);
}

function blocksOf(stmt: Stmt): Stmt[][] {
  if (stmt.kind === "match") return stmt.arms.map(({ body }) => body);
  return stmt.kind === "if" ? [stmt.body, stmt.otherwise] : "body" in stmt ? [stmt.body] : [];
}

function* statementEdits({ entry, functions, constants, types }: Program): Edits {
  yield* blockEdits(entry.body);
  yield* removals(functions);
  for (const { body } of functions.toReversed()) yield* blockEdits(body);
  yield* removals(constants);
  yield* removals(types);
}

function* blockEdits(body: Stmt[]): Edits {
  yield* removals(body);
  for (let index = body.length - 1; index >= 0; index--) {
    const stmt = body[index];
    if (stmt.kind === "match") yield* removals(stmt.arms);
    for (const inner of blocksOf(stmt)) {
      yield* blockEdits(inner);
      if (inner.length > 0 && (yield splice(body, index, 1, ...inner))) break;
    }
  }
}

const OPERANDS = [
  "base",
  "index",
  "from",
  "to",
  "left",
  "right",
  "fallback",
  "value",
  "target",
  "condition",
  "subject",
  "guard",
];

/** A writable place that holds an expression: a member of a node, or an item of a list. */
type Slot = readonly [holder: Record<string, Expr>, key: string];

function slotsOf(node: object): Slot[] {
  const holder = node as Record<string, Expr>;
  const list = "parts" in node ? node.parts : "args" in node ? node.args : [];
  const members = OPERANDS.filter((key) => typeof holder[key] === "object" && holder[key] !== null);
  return [
    ...members.map((key): Slot => [holder, key]),
    ...Object.keys(list as object).map((key): Slot => [list as Slot[0], key]),
  ];
}

function* expressionEdits({ entry, functions, constants }: Program): Edits {
  const inBlock = (body: readonly Stmt[]): object[] =>
    body.flatMap((stmt) => [stmt, ...(stmt.kind === "match" ? stmt.arms : []), ...blocksOf(stmt).flatMap(inBlock)]);
  for (const node of [entry, ...functions, { body: constants }].flatMap(({ body }) => inBlock(body))) {
    for (const slot of slotsOf(node)) yield* slotEdits(slot);
  }
}

function* slotEdits([holder, key]: Slot): Edits {
  const old = holder[key];
  for (const simpler of replacements(old)) {
    const kept = yield () => {
      holder[key] = simpler;
      return () => {
        holder[key] = old;
      };
    };
    if (kept) return yield* slotEdits([holder, key]);
  }
  for (const slot of slotsOf(old)) yield* slotEdits(slot);
}

const SIMPLEST = { int: [0n, 1n], char: [0n], enum: [0n], float: [0, 1], bool: [false, true], string: [""] };

/** Plain literals, then the nearest operands of the same type. */
function replacements(expr: Expr): Expr[] {
  const { type } = expr;
  const values: readonly (bigint | number | boolean | string)[] = SIMPLEST[type.kind as keyof typeof SIMPLEST] ?? [];
  if (expr.kind === "literal") return values.includes(expr.value) ? [] : values.map((value) => literal(type, value));
  const alike = (node: Expr): Expr[] =>
    slotsOf(node).flatMap(([holder, key]) => (same(holder[key].type, type) ? holder[key] : alike(holder[key])));
  return [...values.map((value) => literal(type, value)), ...alike(expr).slice(0, 4)];
}
