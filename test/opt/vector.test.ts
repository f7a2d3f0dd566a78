// Loops that must become vectors, over every lane width, against the same program with no optimisation.
import { expect, test } from "vitest";
import { printModule } from "../../src/mir/print.ts";
import { compile, runInterpreted } from "../support/compile.ts";

function programOf(type: string, expression: string): string {
  const bits = Number(type.slice(1));
  return `fn map(out: MutSpan<${type}>, items: Span<${type}>) -> Void {
    for i in 0_usize..std.mem.len(out) {
        let x: ${type} = items[i]
        out[i] = ${expression}
    }
}

pub fn main(world: World) -> Void raises {
    var items: [300]${type} = [0; 300]
    var out: [300]${type} = [0; 300]
    var state: u64 = 1
    for i in 0_usize..300 {
        state = state * 6364136223846793005 + 1442695040888963407
        items[i] = (state >> (i % 64)) as ${type}
    }
    for i in 0_usize..9 {
        items[i] = (i as u64 - 4) as ${type}
        items[i + 9] = ((1_u64 << ${bits - 1}) + i as u64 - 4) as ${type}
    }
    for round in 0_usize..std.args.len() + 1 {
        map(out[0..std.args.len() + 290], items)
    }
    for i in 0_usize..300 {
        var bytes: [8]u8 = [0; 8]
        for k in 0_usize..8 {
            bytes[k] = ('a' as u64 + (out[i] as u64 >> (k * 8)) % 23) as u8
        }
        check world.out.write(bytes[0..8])
    }
}
`;
}

const LOOPS = [
  ...["i8", "i16", "i32"].flatMap((type) => ["x / 4", "x % 8", "x / 7", "x % 10"].map((form) => [type, form])),
  ...["u8", "u16"].flatMap((type) =>
    ["x / 7", "x % 10", "x * 3 + 1", "(x << 3) | (x >> 2)"].map((form) => [type, form]),
  ),
  ["u32", "x / 10"],
  ["u32", "x % 1000"],
  ["u32", "(x >> 1) / 7"],
  ["u64", "x % 256 + i as u64"],
];

test.each(LOOPS)("%s: %s", (type, expression) => {
  const source = programOf(type, expression);
  const optimised = compile(source, "speed");
  expect(printModule(optimised)).toMatch(/store i\d+x\d+/);
  const wanted = runInterpreted(compile(source));
  expect(wanted.status).toBe(0);
  expect(runInterpreted(optimised)).toEqual(wanted);
});
