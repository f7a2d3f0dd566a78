// Functions in which many variables meet where many paths do. In SSA form each would need a phi operand for each path.
import { describe, expect, test } from "vitest";
import type { Func, Module } from "../../src/mir/ir.ts";
import { Op } from "../../src/mir/opcodes.ts";
import { PASSES } from "../../src/opt/passes.ts";
import { checkSource, compile, runInterpreted } from "../support/compile.ts";
import { hotUnit } from "./support.ts";

type Line = (index: number) => string;

const times = (count: number, line: Line) => Array.from({ length: count }, (_, index) => line(index)).join("\n");
const next = (index: number, count: number) => (index * 7 + 1) % count;
const step = (seed: number) => (Math.imul(seed, 1664525) + 1013904223) >>> 0;
const ROUNDS = 40;

/** Runs `body` in a loop, with `pick` below `count`, and exits with a digest of `place(0)` to `place(count - 1)`. */
const program = (count: number, declarations: string, body: string, place: Line, prelude = "") => `${prelude}
pub fn main() -> u32 raises {
var seed: u32 = 1
${declarations}
for round in 0..${ROUNDS} {
seed = seed * 1664525 + 1013904223
let pick: u32 = seed / 256 % ${count}
${body}
}
var total: u32 = 0
${times(count, (index) => `total = total * 31 + ${place(index)}`)}
return total % 251
}
`;

const variable: Line = (index) => `v${index}`;
const variables = (count: number) => times(count, (index) => `var v${index}: u32 = ${index}`);
const update = (count: number, place: Line, index: number) => `${place(index)} = ${place(next(index, count))} + seed`;
const chain = (count: number, place: Line) =>
  `${times(count, (index) => `${index > 0 ? "} else " : ""}if pick == ${index} {\n${update(count, place, index)}`)}\n}`;
const ifs = (count: number, end: string) =>
  times(count, (index) => `if pick == ${index} {\n${update(count, variable, index)}\n${end}\n}`);

/** All compute the same. */
const SHAPES: Record<string, (count: number) => string> = {
  "a chain of else if": (count) => program(count, variables(count), chain(count, variable), variable),
  "the arms of a match": (count) => {
    const arms = times(count, (index) => `${index} {\n${update(count, variable, index)}\n}`);
    return program(count, variables(count), `match pick {\n${arms}\n_ {\n}\n}`, variable);
  },
  "many a continue": (count) => program(count, variables(count), ifs(count, "continue"), variable),
  "many a break": (count) => program(count, variables(count), `while true {\n${ifs(count, "break")}\n}`, variable),
  "the exits past a defer": (count) =>
    program(
      count,
      variables(count),
      `defer keep(v0)\n${ifs(count, "check test_(pick)")}`,
      variable,
      "fn keep(x: u32) -> Void {\n}\nfn test_(x: u32) -> Void raises [Large] {\nif x > 9999 {\nraise Large\n}\n}",
    ),
  "the fields of a record": (count) => {
    const field: Line = (index) => `all.f${index}`;
    const type = `type All {\n${times(count, (index) => `f${index}: u32 = ${index},`)}\n}`;
    return program(count, "var all: All = All { f0: 0 }", chain(count, field), field, type);
  },
};

function expectedStatus(count: number): number {
  const values = Array.from({ length: count }, (_, index) => index);
  for (let round = 0, seed = step(1); round < ROUNDS; round++, seed = step(seed)) {
    const pick = (seed >>> 8) % count;
    values[pick] = (values[next(pick, count)] + seed) >>> 0;
  }
  return values.reduce((total, value) => (Math.imul(total, 31) + value) >>> 0, 0) % 251;
}

const blocksOf = ({ functions }: Module) => functions.flatMap(({ blocks }) => blocks);
const phiOperands = (module: Module) =>
  blocksOf(module).reduce((sum, { phis, preds }) => sum + phis.length * preds.length, 0);

describe.each(Object.keys(SHAPES))("%s", (name) => {
  const count = 600;
  test.each(["none", "speed"] as const)("takes phi operands in proportion, at level %s", (level) => {
    const module = compile(checkSource(SHAPES[name](count)), level);
    expect(phiOperands(module)).toBeLessThan(80 * count);
    expect(runInterpreted(module).status).toBe(expectedStatus(count));
  });
});

test("a large function still keeps in registers the variables that need few phis", () => {
  const arm: Line = (index) =>
    `${index} {\nvar own: [2]u32 = [seed, ${index}]\nif seed > 99 {\nown[1] = pick\n}\nv0 = own[0] * own[1]\n}`;
  const source = program(1, variables(1), `match seed % 601 {\n${times(600, arm)}\n_ {\n}\n}`, variable);
  const insts = blocksOf(compile(source, "speed")).flatMap((block) => block.insts);
  expect(insts.length).toBeGreaterThan(600);
  expect(insts.filter(({ op }) => op === Op.Load || op === Op.Store)).toEqual([]);
});

test("unrolling loops that are in no other stops once their function is large", () => {
  const divisions = (loops: number) => {
    const loop: Line = (index) => `for at in 0..32_u32 {\nsum = (sum * ${2 * index + 3} + at) / 7\n}`;
    const prelude = `fn mix(seed: u32) -> u32 {\nvar sum: u32 = seed\n${times(loops, loop)}\nreturn sum\n}`;
    const body = "v0 = mix(v0) + mix(seed)";
    const source = program(1, variables(1), body, variable, prelude);
    const mix = compile(source).functions.find(({ name }) => name === "mix") as Func;
    const unit = hotUnit(mix);
    for (const name of ["rotate", "clean-graph", "unroll"] as const) PASSES[name](unit);
    return mix.blocks.flatMap(({ insts }) => insts.filter(({ op }) => op === Op.UDiv)).length;
  };
  expect(divisions(3)).toBe(3 * 32);
  expect(divisions(60)).toBeLessThan(60 * 8);
});
