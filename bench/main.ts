/** `npm run bench -- [--runs N] [--write] [NAME...]`, where a name is one of the `known` parts or programs. */
import { readFileSync, writeFileSync } from "node:fs";
import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { withDir } from "tmp-promise";
import { chart } from "./chart.ts";
import { compileTime } from "./compile-time.ts";
import { containers } from "./containers.ts";
import { CLANG, FAST } from "./contenders.ts";
import { editor } from "./editor.ts";
import { http } from "./http.ts";
import { cursors, streams } from "./io.ts";
import { geometricMean, ROOT } from "./measure.ts";
import { relativeTimes, suiteTable } from "./report.ts";
import { measureProgram, programsOf, SUITES, type Suite } from "./suites.ts";
import { tools } from "./tools.ts";

const PAGE = `${ROOT}docs/performance.md`;

function stop(message: string): never {
  console.error(message);
  process.exit(2);
}

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { runs: { type: "string", default: "5" }, write: { type: "boolean", default: false } },
});
const runs = Number(options.runs);
const known = [
  ...new Set(SUITES.flatMap((suite) => [suite.part, ...programsOf(suite)])),
  "compile-time",
  "editor",
  "containers",
  "streams",
  "cursors",
  "tools",
  "http",
];
const chosen = positionals.length > 0 ? positionals : known;
const clang = CLANG ?? stop("The benchmarks need clang as their yardstick.");
if (chosen.some((name) => !known.includes(name))) stop(`Choose among: ${known.join(", ")}.`);
if (!Number.isInteger(runs) || runs < 1) stop("--runs needs a positive number.");
if (options.write && positionals.some((name) => SUITES.some((suite) => programsOf(suite).includes(name))))
  stop("--write needs whole parts.");

/** Prints a part of the report, and with `--write` puts it between its markers in the manual. */
function publish(part: string, text: string): void {
  console.log(`\n${text}`);
  if (!options.write) return;
  const marked = new RegExp(`(?<=<!-- ${part} -->\\n)[^]*?(?=<!-- end -->)`);
  writeFileSync(PAGE, readFileSync(PAGE, "utf8").replace(marked, `${text}\n`));
}

function runSuite(suite: Suite, cwd: string): void {
  const field = suite.contenders(clang);
  const results = programsOf(suite)
    .filter((name) => chosen.includes(suite.part) || positionals.includes(name))
    .map((name) => {
      console.error(name);
      return measureProgram(suite, name, field, cwd, runs);
    });
  if (results.length === 0) return;
  publish(
    suite.part,
    suiteTable(
      suite.heading,
      field.map(({ name }) => name),
      results,
    ),
  );
  if (!options.write || suite.part !== "kernels") return;
  const bars = results.map((result) => ({ label: result.name, ratio: relativeTimes(result)[field.indexOf(FAST)] }));
  bars.sort((a, b) => a.ratio - b.ratio);
  bars.push({ label: "geometric mean", ratio: geometricMean(bars.map((bar) => bar.ratio)) });
  writeFileSync(
    `${ROOT}docs/performance.svg`,
    chart(`Run time under --profile fast, as a multiple of ${field[0].name}'s (shorter is faster)`, bars),
  );
}

await withDir(
  async ({ path }) => {
    publish(
      "machine",
      `Measured on ${cpus().length} cores (${cpus()[0].model.trim()}) under Node ${process.version}; the fastest of ${runs} runs counts.`,
    );
    for (const suite of SUITES) runSuite(suite, path);
    if (chosen.includes("compile-time")) publish("compile-time", compileTime(clang, path, runs));
    if (chosen.includes("editor")) publish("editor", await editor(path, runs));
    if (chosen.includes("containers")) publish("containers", containers(clang, path, runs));
    if (chosen.includes("streams")) publish("streams", streams(clang, path, runs));
    if (chosen.includes("cursors")) publish("cursors", cursors(path, runs));
    if (chosen.includes("tools")) publish("tools", tools(path, runs));
    if (chosen.includes("http")) publish("http", await http(path, runs));
  },
  { unsafeCleanup: true },
);
