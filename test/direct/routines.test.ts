// `Copy` and `Fill` of a size known only at run time, at each size and distance where their routines change method.
import { describe, expect, test } from "vitest";
import { folderWith } from "../support/cli.ts";
import { emit, mir, needing, PROCESSORS, run } from "./support.ts";

const SIZES = [0, 1, 2, 3, 4, 7, 8, 12, 15, 16, 17, 32, 33, 63, 64, 65, 95, 96, 97, 130, 511, 512, 1023, 1024, 1101];
const DISTANCES = [-4100, -4096, -2000, -65, -64, -33, -5, -1, 0, 1, 5, 32, 33, 100, 2000, 4096, 4100];
const BYTES = 10_000;
const START = 4500;

/** Runs each step on a fresh copy of one buffer, which is then written out. */
function expectSteps(target: string, steps: { text: string; model: (buffer: Buffer) => void }[]): void {
  const fresh = Buffer.from(Array.from({ length: BYTES }, (_, at) => (at * 7 + (at >> 8)) % 251));
  const module = mir(`data @buffer writable align 16 = zero ${BYTES}
data @fresh align 1 = "${fresh.toString("hex").replace(/../g, "\\x$&")}"
entry @main
func @move(%0: i64, %1: i64, %2: i64) {
b0:
  %3 = ptradd @buffer, %0 * 1
  %4 = ptradd @buffer, %1 * 1
  copy %3, %4, %2
  return
}
func @set(%0: i64, %1: i8, %2: i64) {
b0:
  %3 = ptradd @buffer, %0 * 1
  fill %3, %1, %2
  return
}
func @main() -> i32 {
b0:
${steps.map(({ text }) => `  copy @buffer, @fresh, ${BYTES}\n  call ${text}\n  runtime world_write(1, @buffer, ${BYTES})`).join("\n")}
  return 0
}`);
  const { stdout } = run(target, folderWith(), emit(target, module));
  steps.forEach(({ text, model }, index) => {
    const buffer = Buffer.from(fresh);
    model(buffer);
    expect(stdout.subarray(index * BYTES, (index + 1) * BYTES).equals(buffer), text).toBe(true);
  });
}

describe.each(PROCESSORS.map((target) => needing("bytes moved by a routine", target)))("$title", ({ target, skip }) => {
  test.skipIf(skip).each(DISTANCES)("a copy to %i bytes further on", (distance) => {
    const steps = [...SIZES, ...SIZES].map((size, index) => {
      const from = START + ((index * 11) % 32);
      const model = (buffer: Buffer) => buffer.copyWithin(from + distance, from, from + size);
      return { text: `@move(${from + distance}, ${from}, ${size})`, model };
    });
    expectSteps(target, steps);
  });

  test.skipIf(skip)("a fill", () =>
    expectSteps(
      target,
      SIZES.map((size, index) => filling(START + index, index - 12, size)),
    ),
  );
});

function filling(at: number, byte: number, size: number) {
  return { text: `@set(${at}, ${byte}, ${size})`, model: (buffer: Buffer) => buffer.fill(byte & 0xff, at, at + size) };
}
