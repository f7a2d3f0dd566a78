// Keeps the manual true. A ```zero block is a whole program, and an ```output block after it is what it prints, or what
// its tests print if it has no `main`. It may have the comments of test/cases: `// args:`, `// exit:`, `// trap`,
// `// error:` and `// warning:`. A ```js block with an ```output block is run against the built package.
// A page whose blocks name files, as in ```zero file=src/main.0, is followed from top to bottom in one folder.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { AUTHORING_COMMANDS } from "../src/cli/authoring/commands.ts";
import { COMMANDS } from "../src/cli/commands.ts";
import { TARGETS } from "../src/driver/targets.ts";
import { build, check } from "../src/index.ts";
import { execute, folderWith, ROOT, zero } from "./support/cli.ts";

const read = (page: string): string => readFileSync(join(ROOT, page), "utf8");
const manual = readdirSync(join(ROOT, "docs"), { recursive: true, encoding: "utf8" }).map((file) => `docs/${file}`);
const PAGES = [...readdirSync(ROOT), ...manual].filter((file) => file.endsWith(".md")).sort();
const FENCE = /^```(\w*).*\n([\s\S]*?)^```$/gm;

const isWalkThrough = (page: string): boolean => /^```\w+ file=/m.test(read(page));

function examplesOf(page: string) {
  const text = read(page);
  const blocks = isWalkThrough(page) ? [] : [...text.matchAll(FENCE)];
  return blocks.flatMap(({ 1: language, 2: source, index }, at) => {
    const output = blocks[at + 1]?.[1] === "output" ? blocks[at + 1][2] : undefined;
    const isExample = language === "zero" || (language === "js" && output !== undefined);
    return isExample ? [[`${page}:${text.slice(0, index).split("\n").length}`, language, source, output] as const] : [];
  });
}

async function expectProgram(source: string, output: string | undefined): Promise<void> {
  const files = { "example.0": source };
  const error = /\/\/ error: (\w+)/.exec(source)?.[1];
  if (error !== undefined || !/\bfn main\(/.test(source)) {
    expect((await check({ files })).diagnostics.map(({ code }) => code)).toEqual(error ? [error] : []);
    if (error !== undefined || !/^test "/m.test(source)) return;
    const ran = zero(["test", "example.0"], { cwd: folderWith(files) });
    expect(ran).toMatchObject({ status: 0, stderr: "", stdout: output ?? expect.any(String) });
    return;
  }
  const result = await build({ files });
  expect(result.diagnostics).toEqual([]);
  expect(result.warnings.map(({ code }) => code)).toEqual(/(?<=\/\/ warning: )\w+/.exec(source)?.slice(0, 1) ?? []);
  if (!result.ok || output === undefined) return;
  const cwd = folderWith();
  writeFileSync(join(cwd, "example"), result.bytes, { mode: 0o755 });
  const ran = execute("./example", /^\/\/ args: (.*)$/m.exec(source)?.[1].split(" "), { cwd });
  const status = Number(/^\/\/ exit: (\d+)/m.exec(source)?.[1] ?? 0);
  expect(ran).toMatchObject({ stdout: output, ...(/^\/\/ trap/m.test(source) ? { signal: "SIGILL" } : { status }) });
}

test.each(PAGES.flatMap(examplesOf))("the example at %s", async (_, language, source, output) => {
  if (language === "zero") return expectProgram(source, output);
  const ran = execute(process.execPath, ["--input-type=module", "--eval", source], { cwd: ROOT });
  expect(ran).toMatchObject({ status: 0, stdout: output, stderr: "" });
});

test.each(PAGES.filter(isWalkThrough))("the steps of %s", (page) => {
  const cwd = folderWith();
  let printed = "";
  for (const [block, language, text] of read(page).matchAll(FENCE)) {
    const file = /^```\w+ file=(\S+)/.exec(block)?.[1];
    if (file !== undefined) {
      mkdirSync(dirname(join(cwd, file)), { recursive: true });
      writeFileSync(join(cwd, file), text);
    } else if (language === "output") expect(printed).toBe(text);
    else {
      const commands = text.trim().split("\n");
      const results = commands.map((command) => zero(command.split(" ").slice(1), { cwd }));
      expect(results).toMatchObject(commands.map(() => ({ status: 0 })));
      printed = results.map(({ stdout }) => stdout).join("");
    }
  }
});

test("the manual names all that the package exports", () => {
  const manual = ["mir", "writing-a-backend", "library-api"].map((page) => read(`docs/${page}.md`)).join("");
  const names = Object.values<string[]>(JSON.parse(read("golden/json/exports.json"))).flat();
  expect(names.filter((name) => !new RegExp(`\\b${name}\\b`).test(manual))).toEqual([]);
});

describe("docs/commands.md and docs/backends.md", () => {
  test("name every command and every built-in target", () => {
    for (const { name } of [...COMMANDS, ...AUTHORING_COMMANDS])
      expect(read("docs/commands.md")).toContain(`\`zero ${name}`);
    for (const { name, aliases, emitter } of TARGETS) {
      expect(read("docs/backends.md")).toContain(`| \`${name}\` | \`${aliases[0]}\` | \`${emitter}\``);
    }
  });

  test("name every flag of zero build", () => {
    for (const flag of COMMANDS[0].flags) expect(read("docs/commands.md")).toContain(`| \`--${flag}`);
  });
});
