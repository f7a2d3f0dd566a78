/** Times the example tools against coreutils on 100 MB of text. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { FAST } from "./contenders.ts";
import { ROOT, race, run } from "./measure.ts";
import { milliseconds, ratio, table } from "./report.ts";

const BYTES = 100_000_000;

/** Words of 1 to 12 letters in lines of varying length, the same in every run. */
function text(): Buffer {
  const bytes = Buffer.alloc(BYTES);
  let state = 1;
  for (let at = 0, left = 5; at < BYTES; at++) {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    const draw = state >>> 16;
    bytes[at] = left > 0 ? 97 + (draw % 26) : draw % 10 === 0 ? 10 : 32;
    left = left > 0 ? left - 1 : 1 + (draw % 12);
  }
  return bytes;
}

export function tools(cwd: string, runs: number): string {
  writeFileSync(join(cwd, "input.txt"), text());
  const rows = ["wc", "sha256sum"].map((tool) => {
    run(FAST.build(`${ROOT}examples/${tool}`, tool), cwd);
    const theirs = [tool, "input.txt"];
    const [ours, coreutils] = race([[`./${tool}`, "input.txt"], theirs], cwd, runs, run(theirs, cwd).stdout);
    return [`\`${tool}\``, milliseconds(ours), milliseconds(coreutils), ratio(ours / coreutils)];
  });
  return table(["Tool", "Ours", "coreutils", "Ratio"], rows);
}
