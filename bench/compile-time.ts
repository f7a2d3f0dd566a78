/** Times whole builds: a large program against its C twin, optimised and not, ten times that, and hello world. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { cCompiler, DEFAULT, FAST, zero } from "./contenders.ts";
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
    [[process.execPath, "empty.cjs"], DEFAULT.build(`${ROOT}examples/hello`, "hello")],
    cwd,
    runs * 2,
  );
  const [big, fast, dev, plainTwin] = race(
    [
      DEFAULT.build("big", "big"),
      FAST.build("big", "fast"),
      zero("dev", "--profile dev").build("big", "dev"),
      [clang, "-O0", "-fwrapv", "big.c", "-o", "twin"],
    ],
    cwd,
    runs,
  );
  const [twin, huge] = race([yardstick.build("big", "twin"), DEFAULT.build("huge", "huge")], cwd, 1);
  const programs = ["./big", "./fast", "./dev"].map((program) => [program, "seed"]);
  race(programs, cwd, 1, run(["./twin", "seed"], cwd).stdout);
  const row = (build: string, time: number, other: string, itsTime: number): string[] => [
    build,
    milliseconds(time),
    other,
    milliseconds(itsTime),
    ratio(time / itsTime),
  ];
  return table(
    ["Build", "Time", "Compared with", "Its time", "Ratio"],
    [
      row("hello world", hello, "an empty Node", empty),
      row("500 functions, 10,600 lines", big, `${yardstick.name} on the C twin`, twin),
      row("the same under `fast`", fast, `${yardstick.name} on the C twin`, twin),
      row("the same under `dev`", dev, `${clang} -O0 on the C twin`, plainTwin),
      row("5,000 functions", huge, "500 functions", big),
    ],
  );
}
