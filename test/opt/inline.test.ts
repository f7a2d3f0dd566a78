// What the default profile inlines into a loop, and what it leaves out of line.
import { expect, test } from "vitest";
import { printModule } from "../../src/mir/print.ts";
import { checkSource, compile } from "../support/compile.ts";

const functionsOf = (source: string) => compile(checkSource(source), "size", true).functions.map(({ name }) => name);

const steps = (count: number) => Array.from({ length: count }, (_, at) => `y = y * y + ${at}`).join("\n");

const program = (first: string, second: string) => `
fn work(mode: usize, x: usize) -> usize {
    var y: usize = x
    if mode > 1 {
        ${steps(80)}
    }
    return y + mode
}

pub fn main() -> u8 {
    var total: usize = 0
    for round in 0..std.args.len() {
        total = work(${first}, total) ^ work(${second}, round)
    }
    return total as u8
}`;

test("a large callee is inlined where a constant argument leaves little of it", () => {
  expect(functionsOf(program("0", "1"))).not.toContain("work");
  expect(functionsOf(program("0", "2"))).toContain("work");
});

test("a list's growth stays out of line, and the list in registers", () => {
  const module = compile(
    checkSource(`pub fn main() -> u8 raises {
    var list: List<u64> = std.list.new()
    for round in 0..std.args.len() {
        check std.list.push(&mut list, round as u64)
    }
    return std.list.len(&list) as u8
}`),
    "size",
    true,
  );
  expect(module.functions.find(({ name }) => name.includes("enlarged"))?.cold).toBe(true);
  const main = printModule(module).match(/^func @main[^}]*/m)?.[0];
  expect(main).toContain("store");
  expect(main).not.toContain("load");
});
