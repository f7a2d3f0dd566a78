// Objects are linked by the system's C compiler, and call and are called by C.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { execute, folderWith, type Ran, zero } from "../support/cli.ts";
import { emit, mir, needing } from "./support.ts";

const LIBRARY = `
export c fn narrow(a: i8, b: u8, c: i16, d: u16, e: Bool) -> i64 {
    if e {
        return (a as i64) * 1000000000000 + (b as i64) * 1000000000 + (c as i64) * 100000 + (d as i64)
    }
    return 0
}

export c fn low_byte(value: u32) -> i8 {
    return value as i8
}

export c fn mixed(a: f32, b: i32, c: f64) -> f32 {
    return a * (b as f32) + (c as f32)
}

export c fn many(a: i64, b: i64, c: i64, d: i64, e: i64, f: i64, g: i8, h: u16, i: i64) -> i64 {
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * (g as i64) + 8 * (h as i64) + 9 * i
}

export c fn floats(a: f64, b: f64, c: f64, d: f64, e: f64, f: f64, g: f64, h: f64, i: f32, j: f64) -> f64 {
    return a + b + c + d + e + f + g + h * 10.0 + (i as f64) * 100.0 + j * 1000.0
}

export c fn prime(index: usize) -> u32 {
    let primes: [6]u32 = [2, 3, 5, 7, 11, 13]
    return primes[index]
}
`;

const CALLER = String.raw`#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
int64_t narrow(int8_t, uint8_t, int16_t, uint16_t, bool);
int8_t low_byte(uint32_t);
float mixed(float, int32_t, double);
int64_t many(int64_t, int64_t, int64_t, int64_t, int64_t, int64_t, int8_t, uint16_t, int64_t);
double floats(double, double, double, double, double, double, double, double, float, double);
uint32_t prime(size_t);

int main(int argc, char **argv) {
  /* The convention leaves the upper half of a narrow argument's register arbitrary. */
  int64_t (*volatile dirty)(int64_t, int64_t, int64_t, int64_t, int64_t) = (void *)narrow;
  const int64_t junk = 0x5a5a5a5a00000000;
  printf("%lld %lld\n", (long long)narrow(-3, 200, -7, 65535, true),
         (long long)dirty(junk | (uint32_t)-3, junk | 200, junk | (uint32_t)-7, junk | 65535, junk | 1));
  printf("%d %g\n", low_byte(0x1f0), mixed(1.5f, -4, 0.25));
  printf("%lld %g\n", (long long)many(1, 1, 1, 1, 1, 1, -1, 1000, 10), floats(1, 1, 1, 1, 1, 1, 1, 2, 3, 4));
  fflush(stdout);
  return prime(argv[1] == NULL ? 4 : 5 + argc);
}
`;

/** What C checks of a callee: it calls out with stack arguments, switches by a table, and keeps many values. */
const CALLS_OUT = `
import func @report(%0: i8 sign, %1: i16 zero, %2: i64, %3: i64, %4: i64, %5: i64, %6: i8 sign, %7: f32) -> i32
export func @visit(%0: i32, %1: i64) -> i64 {
b0:
  %2 = trunc i32 %0 to i8
  %3 = trunc i32 %0 to i16
  %4 = mul i64 %1, %1
  %5 = call @report(%2, %3, 1, 2, 3, %4, %2, 0.5)
  switch i32 %5, b1 [0: b2, 1: b3, 2: b4, 3: b5, 4: b2, 5: b3]
b1:
  return 0
b2:
  return 1
b3:
  return %1
b4:
  return %4
b5:
  return 2
}`;

const CALLEE = String.raw`#include <stdint.h>
#include <stdio.h>
int64_t visit(int32_t, int64_t);
int report(int a, int b, int64_t c, int64_t d, int64_t e, int64_t f, int8_t g, float h) {
  int misaligned = (uintptr_t)__builtin_frame_address(0) % 16;
  printf("%d %d %d %d %g %d\n", a, b, (int)(c + d + e), (int)f + g, h, misaligned);
  return 2;
}
int main(void) { return visit(-2, 9); }
`;

function linkAndRun(cwd: string, flags: string[], sources: string[]): Ran {
  const linked = execute("cc", ["-O2", ...flags, ...sources, "-Wl,--fatal-warnings", "-o", "program"], { cwd });
  expect(linked).toMatchObject({ status: 0, stderr: "" });
  return execute("./program", [], { cwd });
}

function buildObject(cwd: string, profile: string): void {
  const built = zero(["build", "--emit", "obj", "--profile", profile, "main.0", "--out", "zero.o"], { cwd });
  expect(built).toMatchObject({ status: 0, stderr: "" });
}

const { title, skip } = needing("an object under --profile %s, linked with %j", "linux-x64", "cc");

describe.skipIf(skip).each([
  ["fast", ["-fPIE", "-pie"]],
  ["debug", ["-fPIE", "-pie"]],
  ["small", ["-no-pie"]],
])(title, (profile, flags) => {
  test("is called from C", () => {
    const cwd = folderWith({ "main.0": LIBRARY, "caller.c": CALLER });
    buildObject(cwd, profile);
    const stdout = "-2800000634465 -2800000634465\n-16 -5.75\n8104 4327\n";
    expect(linkAndRun(cwd, flags, ["caller.c", "zero.o"])).toMatchObject({ status: 11, stdout });
    const trapped = execute("./program", ["past the end"], { cwd });
    expect(trapped).toMatchObject({ signal: "SIGILL", stderr: expect.stringMatching(/^trap: /) });
  });

  test("calls C", () => {
    const cwd = folderWith({ "callee.c": CALLEE });
    writeFileSync(join(cwd, "zero.o"), emit("linux-x64", mir(CALLS_OUT), profile, "obj"));
    const expected = { status: 81, stdout: "-2 65534 6 79 0.5 0\n" };
    expect(linkAndRun(cwd, flags, ["callee.c", "zero.o"])).toMatchObject(expected);
  });

  test("can be the whole program", () => {
    const source = `pub fn main(world: World) -> Void raises {
    let first: Maybe<String> = std.args.get(0)
    if first.has {
        check world.out.write(first.value)
    }
}
`;
    const cwd = folderWith({ "main.0": source });
    buildObject(cwd, profile);
    expect(linkAndRun(cwd, flags, ["zero.o"])).toMatchObject({ status: 0, stdout: "./program" });
  });
});

const WALKS_THE_STACK = `#include <execinfo.h>
#include <stdio.h>
#include <string.h>
#include <stdint.h>
int64_t visit(int32_t, int64_t);
int report(void) {
  void *frames[32];
  int count = backtrace(frames, 32);
  char **names = backtrace_symbols(frames, count);
  for (int at = 0; at < count; at++) if (strstr(names[at], "(main+")) puts("reached main");
  return 2;
}
int main(void) { return visit(-2, 9) != 81; }
`;

test.skipIf(skip).each(["fast", "small", "tiny", "dev"])(
  "backtrace() in C passes a frame built under %s",
  (profile) => {
    const cwd = folderWith({ "walk.c": WALKS_THE_STACK });
    writeFileSync(join(cwd, "zero.o"), emit("linux-x64", mir(CALLS_OUT), profile, "obj"));
    expect(linkAndRun(cwd, ["-rdynamic"], ["walk.c", "zero.o"])).toMatchObject({ status: 0, stdout: "reached main\n" });
  },
);
