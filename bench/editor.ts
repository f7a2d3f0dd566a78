/** A warm `zero lsp` against `zero check`, and its heap over a thousand edits. */
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Client } from "./lsp-client.ts";
import { ROOT, race, ZERO } from "./measure.ts";
import { milliseconds, ratio, table } from "./report.ts";

const WARM_UP = 100;
const EDITS = 1000;
const SAMPLE_EVERY = 200;
/** Edits, of which the first has a syntax error, the second a type error and the third neither. */
const ENDINGS = ["1 +", "true", "1"];
const HEAP_PROBE = 'process.on("message", () => { gc(); process.send(process.memoryUsage().heapUsed); });';

/** `ZERO_BENCH_PACKAGE` names another package than wordfreq. */
export async function editor(cwd: string, runs: number): Promise<string> {
  const folder = process.env.ZERO_BENCH_PACKAGE ?? `${ROOT}examples/wordfreq`;
  const path = join(folder, "src/main.0");
  const [uri, text] = [pathToFileURL(path).href, readFileSync(path, "utf8")];
  writeFileSync(join(cwd, "probe.cjs"), HEAP_PROBE);
  const client = new Client(["--expose-gc", "--require", join(cwd, "probe.cjs"), ...ZERO.slice(1)]);
  const heap = async (): Promise<number> => {
    client.server.send("heap");
    return (await once(client.server, "message"))[0] / 2 ** 20;
  };
  const edit = async (count: number): Promise<number> => {
    const kind = count % ENDINGS.length;
    const start = performance.now();
    const found = await client.change(uri, {
      text: `${text}\nfn edit${count}() -> i32 {\n    return ${ENDINGS[kind]}\n}\n`,
    });
    const elapsed = performance.now() - start;
    if (found.length !== (kind === 2 ? 0 : 1)) throw new Error(`edit ${count} got ${found.length} diagnostics`);
    const position = { line: 20, character: 8 };
    for (const request of ["hover", "completion"]) {
      await client.connection.sendRequest(`textDocument/${request}`, { textDocument: { uri }, position });
    }
    return elapsed;
  };
  try {
    await client.initialize();
    await client.open(uri, text);
    for (let count = 0; count < WARM_UP; count++) await edit(count);
    const heaps = [await heap()];
    const times: number[][] = ENDINGS.map(() => []);
    for (let count = WARM_UP; count < WARM_UP + EDITS; count++) {
      times[count % ENDINGS.length].push(await edit(count));
      if ((count + 1 - WARM_UP) % SAMPLE_EVERY === 0) heaps.push(await heap());
    }
    const [check] = race([[...ZERO, "check", folder]], cwd, runs);
    const rows = ["a syntax error", "a type error", "no error"].map((label, kind) => {
      const median = times[kind].sort((a, b) => a - b)[times[kind].length >> 1];
      return [label, milliseconds(median), milliseconds(check), ratio(median / check)];
    });
    const memory = `The live heap after ${WARM_UP} edits, and after each ${SAMPLE_EVERY} more: ${heaps.map((size) => size.toFixed(1)).join(", ")} MiB.`;
    return `${table(["An edit that leaves", "Median time to diagnostics", "`zero check`", "Ratio"], rows)}\n\n${memory}`;
  } finally {
    client.server.kill();
  }
}
