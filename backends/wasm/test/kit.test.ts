import { expect, test } from "vitest";
import { type Case, cases, runCase } from "zero-compiler/backend/testing";
import wasm from "../src/index.ts";

const PASSED = { status: "passed", detail: "" };

// The driver expands high products for it, which the cases in Zero cover.
test.each(cases().filter(({ features }) => !features?.includes("high-products")))("$name", async (found) => {
  expect(await runCase(wasm, found, { profile: "fast" })).toEqual(PASSED);
});

const repeat = (count: number, line: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => line(index)).join("\n");

const main = (body: string, rest = "") =>
  `entry @main\nfunc @main() -> i32 {\nstart:\n%n = runtime arg_count()\n${body}\n}\n${rest}`;

// Each would pass a limit of the engine, or of the stack, if it were lowered naively.
test.each(
  Object.entries({
    "more values than a function may have locals": main(`%v0 = trunc i64 %n to i32
      ${repeat(51_000, (at) => `%v${at + 1} = ${at % 2 === 0 ? "add" : "rotl"} i32 %v${at}, %v${at}`)}
      return %v51000`),
    "a long chain of single uses": main(`%v0 = trunc i64 %n to i32
      ${repeat(15_000, (at) => `%v${at + 1} = xor i32 %v${at}, ${at}`)}
      return %v15000`),
    "a long chain of blocks": main(`${repeat(15_000, (at) => `jump b${at}\nb${at}:`)}\nreturn 5`),
    "more cases than a table may have": main(
      `switch i64 %n, none [${repeat(70_000, (at) => `${at - 69_000}: b${at % 3},`).replace(/\n|,$/g, "")}]
      none:\nreturn 9\n${repeat(3, (at) => `b${at}:\nreturn ${at}`)}`,
    ),
    "output after memory has grown": main(`%memory = runtime map(200000000)
      store i16 [%memory + 199999998], 0x0a21
      %end = ptradd %memory, 199999998
      jump again
      again:
      %count = phi i64 [start: 0, again: %next]
      runtime world_write(1, %end, 2)
      %next = add i64 %count, 1
      %more = ult i64 %next, 2000
      branch %more, again, end
      end:
      return 0`),
    "a folder that is listed in several batches": main(
      `jump again
      again:
      %count = phi i64 [start: 0, again: %next]
      %high = udiv i64 %count, 26
      %low = urem i64 %count, 26
      %shifted = shl i64 %high, 8
      %digits = or i64 %shifted, %low
      %letters = add i64 %digits, 0x6161
      %name = trunc i64 %letters to i16
      store i16 [@name], %name
      runtime make_dir(@name, 200)
      %next = add i64 %count, 1
      %more = ult i64 %next, 250
      branch %more, again, end
      end:
      %found = runtime dir_count(@here, 1)
      %length = runtime dir_entry(@here, 1, 249, @name, 200)
      %sum = add i64 %found, %length
      %status = trunc i64 %sum to i32
      return %status`,
      `data @here = ".\\x00"\ndata @name writable = "${"x".repeat(200)}\\x00"`,
    ),
  }),
)("%s", async (name, source) => {
  const own: Case = { name, language: "mir", source };
  expect(await runCase(wasm, own)).toEqual(PASSED);
});

test.each([
  ["a call to C", "external-calls", main("call @abs()\nreturn 0", "import func @abs()")],
  [
    "1,001 parameters",
    "more than the 1000 values",
    main("return 0", `func @f(${repeat(1001, (at) => `%p${at}: i8,`).replace(/\n|,$/g, "")}) {\nb:\nreturn\n}`),
  ],
])("%s is refused", async (name, reason, source) => {
  const verdict = await runCase(wasm, { name, language: "mir", source });
  expect(verdict).toEqual({ status: "unsupported", detail: expect.stringContaining(reason) });
});
