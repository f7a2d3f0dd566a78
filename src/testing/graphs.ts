/**
 * Random reducible graphs, from a fixed seed: branches, switches and nested loops with several exits, where phis
 * permute their values and blocks use those of their dominators. Each function hashes the path that it takes.
 */
import type { Case } from "./case.ts";

const FUNCTIONS = 60;
const MOST_BLOCKS = 24;
const INPUTS = 16;
const VARIABLES = ["a", "b", "c"];

type Random = (limit: number) => number;

export function graphCase(): Case {
  let state = 1;
  const random: Random = (limit) => {
    state = (Math.imul(state, 1664525) + 1013904223) | 0;
    return (state >>> 8) % limit;
  };
  const names = Array.from({ length: FUNCTIONS }, (_, index) => `@graph${index}`);
  const lines = [
    ...names.flatMap((name) => functionText(name, randomGraph(random), random)),
    `data @out writable align 8 = zero ${FUNCTIONS * 8}`,
    "entry @main",
    "func @main() -> i32 {",
    "start:",
    "jump next",
    "next:",
    "%input = phi i64 [start: 0, next: %following]",
    ...names.flatMap((name, at) => [`%r${at} = call ${name}(%input)`, `store i64 [@out + ${at * 8}], %r${at}`]),
    `runtime world_write(1, @out, ${FUNCTIONS * 8})`,
    "%following = add i64 %input, 1",
    `%more = ult i64 %following, ${INPUTS}`,
    "branch %more, next, end",
    "end:",
    "return 0",
    "}",
  ];
  const explain = (offset: number): string =>
    `${names[(offset >> 3) % FUNCTIONS]}(${Math.floor(offset / 8 / FUNCTIONS)})`;
  return { name: "mir/random-graphs", language: "mir", source: lines.join("\n"), explain };
}

interface CfgNode {
  /** The first leads forward, and is the one taken when the fuel has run out. */
  readonly succs: number[];
  readonly preds: number[];
  /** Itself included. */
  dominators: number[];
}

function randomGraph(random: Random): CfgNode[] {
  const count = 3 + random(MOST_BLOCKS - 2);
  const nodes = Array.from({ length: count }, (): CfgNode => ({ succs: [], preds: [], dominators: [] }));
  const link = (from: number, to: number): void => {
    if (nodes[from].succs.includes(to)) return;
    nodes[from].succs.push(to);
    nodes[to].preds.push(from);
  };
  for (const [index, node] of nodes.entries()) {
    if (index > 0 && node.preds.length === 0) link(random(index), index);
    const above = node.preds.map((pred) => nodes[pred].dominators);
    node.dominators = [...(above[0] ?? []).filter((one) => above.every((list) => list.includes(one))), index];
    const fanOut = index === count - 1 ? 0 : [1, 1, 2, 2, 5][random(5)];
    for (let edge = 0; edge < fanOut; edge++) link(index, Math.min(index + 1 + random(5), count - 1));
  }
  // An edge back to a dominator keeps the graph reducible.
  for (const [index, { dominators }] of nodes.slice(0, -1).entries()) {
    if (index > 0 && random(2) === 0) link(index, dominators[1 + random(dominators.length - 1)]);
  }
  return nodes;
}

function functionText(name: string, nodes: readonly CfgNode[], random: Random): string[] {
  const pick = <Item>(items: readonly Item[]): Item => items[random(items.length)];
  const blocks = nodes.flatMap(({ succs, preds, dominators }, at) => {
    const phi = (variable: string, first: string, incoming: (pred: number) => string): string =>
      `%${variable}${at} = ${at === 0 ? first : `phi i64 [${preds.map((pred) => `b${pred}: ${incoming(pred)}`).join(", ")}]`}`;
    return [
      `b${at}:`,
      ...VARIABLES.map((variable, index) =>
        phi(variable, `add i64 %input, ${index}`, (pred) => `%${pick([...VARIABLES, "hash"])}${pred}`),
      ),
      phi("path", "xor i64 %input, 1", (pred) => `%hash${pred}`),
      phi("fuel", "add i64 %input, 40", (pred) => `%left${pred}`),
      `%left${at} = sub i64 %fuel${at}, 1`,
      `%sum${at} = add i64 %path${at}, %${pick(VARIABLES)}${pick(dominators)}`,
      `%mix${at} = mul i64 %sum${at}, ${6364136223846793005n + BigInt(2 * at)}`,
      `%hash${at} = rotl i64 %mix${at}, 17`,
      ...terminatorText(at, succs, random),
    ];
  });
  return [`func ${name}(%input: i64) -> i64 {`, ...blocks, "}"];
}

function terminatorText(at: number, succs: readonly number[], random: Random): string[] {
  if (succs.length === 0) return [`return %hash${at}`];
  const [first, ...others] = succs.map((succ) => `b${succ}`);
  if (others.length === 0) return [`jump ${first}`];
  const choice = [
    `%bits${at} = and i64 %hash${at}, 7`,
    `%going${at} = slt i64 0, %left${at}`,
    `%choice${at} = select i64 %going${at}, %bits${at}, 0`,
  ];
  if (others.length === 1 && random(4) > 0) {
    const [test, order] = random(2) === 0 ? ["%choice, 3", [first, others[0]]] : ["2, %choice", [others[0], first]];
    return [
      ...choice,
      `%test${at} = ult i64 ${test.replace("%choice", `%choice${at}`)}`,
      `branch %test${at}, ${order.join(", ")}`,
    ];
  }
  // Dense or sparse, on both sides of 0, and at any width.
  const bits = 8 << random(4);
  const step = random(2) === 0 ? 1n : (1n << BigInt(bits - 3)) - 1n;
  const cases = [1, 2, 3, 4, 5, 7].map(
    (choice, index) => `${BigInt(choice - 4) * step}: ${others[index % others.length]}`,
  );
  return [
    ...choice,
    `%centred${at} = sub i64 %choice${at}, 4`,
    `%scaled${at} = mul i64 %centred${at}, ${step}`,
    `%key${at} = ${bits === 64 ? `or i64 %scaled${at}, 0` : `trunc i64 %scaled${at} to i${bits}`}`,
    `switch i${bits} %key${at}, ${first} [${cases.join(", ")}]`,
  ];
}
