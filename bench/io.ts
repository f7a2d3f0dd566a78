/** Times the library's writer and reader against C's stdio, and each of its cursors on a small and a large input. */
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cCompiler, DEFAULT, FAST } from "./contenders.ts";
import { ROOT, race, run } from "./measure.ts";
import { ratio, table } from "./report.ts";

const STREAM_JOBS = [
  { job: "words", ours: "`write`", theirs: "`fwrite`", count: 400_000 },
  { job: "words", ours: "`write`", theirs: "`fwrite`", count: 10_000_000 },
  { job: "bytes", ours: "`writeByte`", theirs: "`putchar`", count: 40_000_000 },
  { job: "numbers", ours: "`writeU64`, `write`", theirs: "`printf`", count: 4_000_000 },
  { job: "lines", ours: "`nextLine`", theirs: "`getline`", count: 2_000_000 },
];

const precisely = (milliseconds: number): string => `${Number(milliseconds.toPrecision(3))} ms`;

/** Every piece has the same length, so that ten times the pieces are ten times the bytes. */
const repeat = (count: number, piece: (id: string) => string, separator = ""): string =>
  Array.from({ length: count }, (_, at) => piece(`${at}`.padStart(7, "0"))).join(separator);

const lines = (count: number): string => repeat(count, (id) => `this is line ${id} of the input\n`);

export function streams(clang: string, cwd: string, runs: number): string {
  const programs = [cCompiler(clang), FAST, DEFAULT].map((contender, at) => {
    run(contender.build(`${ROOT}bench/io/streams`, `streams-${at}`), cwd);
    return `streams-${at}`;
  });
  const rows = STREAM_JOBS.map(({ job, ours, theirs, count }) => {
    writeFileSync(join(cwd, "input"), job === "lines" ? lines(count) : "");
    const commands = programs.map((name) => ["sh", "-c", `exec ./${name} ${job} ${count} <input >${name}.out`]);
    const [twin, ...times] = race(commands, cwd, runs);
    const [expected, ...outputs] = programs.map((name) => readFileSync(join(cwd, `${name}.out`)));
    if (outputs.some((output) => !output.equals(expected))) throw new Error(`${job} gave a wrong result`);
    return [ours, count.toLocaleString("en-US"), theirs, precisely(twin), ...times.map((time) => ratio(time / twin))];
  });
  return table(["Ours", "Calls", "Beside", "Its time", "fast", "default"], rows);
}

interface Walk {
  readonly title: string;
  readonly job: string;
  readonly count: number;
  /** Without it, the input is a folder. */
  text?(count: number): string;
}

const jsonItem = (id: string): string => `{"name": "item ${id}", "tags": ["a", "b"], "n": 1}`;

const WALKS: readonly Walk[] = [
  { title: "entries of a folder", job: "entries", count: 2000 },
  { title: "lines", job: "lines", count: 50_000, text: lines },
  { title: "JSON items", job: "items", count: 10_000, text: (count) => `[${repeat(count, jsonItem, ", ")}]` },
  {
    title: "JSON fields",
    job: "fields",
    count: 10_000,
    text: (count) => `{${repeat(count, (id) => `"${id}": ${jsonItem(id)}`, ", ")}}`,
  },
  { title: "CSV records", job: "records", count: 20_000, text: (count) => repeat(count, (id) => `"a, ${id}",1\r\n`) },
  { title: "CSV fields of one record", job: "columns", count: 50_000, text: (count) => repeat(count, () => "1", ",") },
  {
    title: "TOML `[[tables]]`",
    job: "tables",
    count: 5000,
    text: (count) => repeat(count, (id) => `[[bin]]\nname = "${id}"\nn = 1\n[bin.limits]\nn = 2\n`),
  },
  {
    title: "TOML tables in brackets",
    job: "tables",
    count: 5000,
    text: (count) => `bin = [\n${repeat(count, (id) => `{ name = "${id}", n = 1 },\n`)}]\n`,
  },
];

function writeInput({ text }: Walk, count: number, path: string): void {
  if (text !== undefined) {
    writeFileSync(path, text(count));
    return;
  }
  mkdirSync(path);
  for (const name of repeat(count, String, " ").split(" ")) writeFileSync(join(path, name), "");
}

export function cursors(cwd: string, runs: number): string {
  run(DEFAULT.build(`${ROOT}bench/io/cursors`, "cursors"), cwd);
  const rows = WALKS.map((walk) => {
    const counts = [walk.count, 10 * walk.count];
    for (const count of counts) writeInput(walk, count, join(cwd, `${walk.job}-${count}`));
    const time = (count: number): number => {
      const [met, nanoseconds] = run(["./cursors", walk.job, `${walk.job}-${count}`], cwd).stdout.split(" ");
      if (Number(met) !== count) throw new Error(`${walk.title} gave a wrong result`);
      return Number(nanoseconds) / 1e6;
    };
    const rounds = Array.from({ length: runs }, () => counts.map(time));
    const [small, large] = counts.map((_, at) => Math.min(...rounds.map((times) => times[at])));
    return [walk.title, walk.count.toLocaleString("en-US"), precisely(small), precisely(large), ratio(large / small)];
  });
  return table(["Through", "Count", "Time", "Ten times as many", "Ratio"], rows);
}
