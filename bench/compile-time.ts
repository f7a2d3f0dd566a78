/** Times whole builds: a large program against its C twin, ten times that program, and hello world. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { cCompiler, FAST } from "./contenders.ts";
import { ROOT, race, run } from "./measure.ts";
import { milliseconds, ratio, table } from "./report.ts";

export function compileTime(clang: string, cwd: string, runs: number): string {
  const generate = (file: string, functions: number, dialect: string): void => {
    const { stdout } = run([process.execPath, `${ROOT}bench/big-program.mjs`, String(functions), dialect], cwd);
    writeFileSync(join(cwd, file), stdout);
  };
  generate("big.0", 500, "zero");
  generate("big.c", 500, "c");
  generate("huge.0", 5000, "zero");
  writeFileSync(join(cwd, "empty.cjs"), "");
  const yardstick = cCompiler(clang);
  const [empty, hello] = race(
    [[process.execPath, "empty.cjs"], FAST.build(`${ROOT}examples/hello`, "hello")],
    cwd,
    runs * 2,
  );
  const [big] = race([FAST.build("big", "big")], cwd, runs);
  const [twin, huge] = race([yardstick.build("big", "twin"), FAST.build("huge", "huge")], cwd, 1);
  race([["./big", "seed"]], cwd, 1, run(["./twin", "seed"], cwd).stdout);
  return table(
    ["Build", "Time", "Compared with", "Its time", "Ratio"],
    [
      ["hello world", milliseconds(hello), "an empty Node", milliseconds(empty), ratio(hello / empty)],
      [
        "500 functions, 10,600 lines",
        milliseconds(big),
        `${yardstick.name} on the C twin`,
        milliseconds(twin),
        ratio(big / twin),
      ],
      ["5,000 functions", milliseconds(huge), "500 functions", milliseconds(big), ratio(huge / big)],
    ],
  );
}
