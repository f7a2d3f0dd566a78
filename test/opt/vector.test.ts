// Loops that must become vectors, over every lane width, against the same program with no optimisation.
import { expect, test } from "vitest";
import { printModule } from "../../src/mir/print.ts";
import { X64_VECTOR_UNITS } from "../../src/opt/vector/costs.ts";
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
  const wanted = runInterpreted(compile(source));
  expect(wanted.status).toBe(0);
  for (const [cpu, vector] of [
    ["baseline", /store i(8x16|16x8|32x4|64x2)/],
    ["x86-64-v3", /store i(8x32|16x16|32x8|64x4)/],
  ] as const) {
    const optimised = compile(source, "speed", false, X64_VECTOR_UNITS[cpu]);
    expect(printModule(optimised)).toMatch(vector);
    expect(runInterpreted(optimised)).toEqual(wanted);
  }
});

test("accesses of the same arrays share their tests for overlap", () => {
  const source = `export c fn step(a: mutref<[99]f32>, b: mutref<[99]f32>, c: mutref<[99]f32>) -> Void {
    for i in 0_usize..99 {
        a[i] = a[i] + b[i] * c[i]
        b[i] = b[i] + a[i] * c[i]
        c[i] = c[i] + a[i] * b[i]
    }
}
`;
  expect(printModule(compile(source, "speed"))).toContain("store f32x4");
});

/** Runs `step` for every length up to 70, with `out` at each of several distances from `items` in one array. */
function tailProgramOf(type: string, step: string): string {
  return `fn work(out: MutSpan<${type}>, items: Span<${type}>) -> ${type} {
    var total: ${type} = 1
    let count: usize = std.mem.len(out)
    for i in 0_usize..count {
        ${step}
    }
    return total
}

pub fn main() -> u8 {
    var all: [200]${type} = [0; 200]
    let starts: [8]usize = [0, 24, 25, 37, 39, 40, 41, 120]
    var hash: u64 = std.args.len() as u64
    for i in 0_usize..200 {
        all[i] = (i * 37) as ${type}
    }
    for length in 0_usize..std.args.len() + 70 {
        for k in 0_usize..8 {
            let start: usize = starts[k]
            hash = hash * 31 + work(all[start..start + length], all[40..40 + length]) as u64
            for i in (start + length) / 3..start + length + 1 {
                hash = hash * 31 + all[i] as u64
            }
        }
    }
    return (hash % 251) as u8
}
`;
}

test.each([
  ["u8", "out[i] = items[i] * 3 + i as u8"],
  ["i32", "out[count - 1 - i] = items[count - 1 - i] + i as i32"],
  ["i8", "if items[i] < total {\n total = items[i]\n }"],
  ["u16", "total = total + (items[i] ^ out[i])"],
  ["u32", "total = total | items[i]\n        out[i] = items[i] + 1"],
])("the tail of %s: %s", (type, step) => {
  const source = tailProgramOf(type, step);
  const wanted = runInterpreted(compile(source));
  expect(wanted.stderr).toBe("");
  for (const unit of [X64_VECTOR_UNITS.baseline, X64_VECTOR_UNITS["x86-64-v3"]]) {
    const optimised = compile(source, "speed", true, unit);
    expect(printModule(optimised)).toMatch(/load i(8x16|16x8|32x4)/);
    expect(runInterpreted(optimised)).toEqual(wanted);
  }
});
