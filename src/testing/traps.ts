/** Every way to trap, one for each run. The number of arguments chooses it, so that no operand is a constant. */
import { TRAPS } from "../mir/runtime.ts";
import type { Case } from "./case.ts";

export function trapCase(): Case {
  const ways = TRAPS.map(({ name }, code) => (code % 2 === 0 ? [`check %never, ${name}`] : [`trap ${name}`]));
  ways.push(["runtime world_write(99, @before, 1)"], ["%q = udiv i64 %count, 0"]);
  for (const [index, bits] of [8, 16, 32, 64].entries()) {
    const type = `i${bits}`;
    const value = (name: string, wide: string): string =>
      `%${name} = ${bits === 64 ? `or i64 %${wide}, 0` : `trunc i64 %${wide} to ${type}`}`;
    const least = [value("m", "minus"), `%least = shl ${type} %m, ${bits - 1}`];
    ways.push(
      [value("z", "zero"), `%q = ${["udiv", "srem", "urem", "sdiv"][index]} ${type} 1, %z`],
      [...least, `%q = sdiv ${type} %least, ${index % 2 === 0 ? "%m" : "-1"}`],
      [...least, `%q = srem ${type} %least, ${index % 2 === 0 ? "-1" : "%m"}`],
    );
  }
  const functions = ways.flatMap((lines, index) => [
    `func @way${index}(%count: i64) {`,
    "start:",
    `%zero = sub i64 %count, ${index + 1}`,
    "%minus = sub i64 %zero, 1",
    "%never = ne i64 %zero, 0",
    ...lines,
    ...(lines[0].startsWith("trap") ? [] : ["return"]),
    "}",
  ]);
  const main = [
    'data @before = "before the trap\\n"',
    "entry @main",
    "func @main() -> i32 {",
    "start:",
    "runtime world_write(1, @before, 16)",
    "%count = runtime arg_count()",
    `switch i64 %count, end [${ways.map((_, index) => `${index + 1}: way${index}`).join(", ")}]`,
    ...ways.flatMap((_, index) => [`way${index}:`, `call @way${index}(%count)`, "jump end"]),
    "end:",
    "return 0",
    "}",
  ];
  const runs = ways.map((_, index) => new Array(index).fill("-"));
  return { name: "mir/traps", language: "mir", source: [...functions, ...main].join("\n"), runs };
}
