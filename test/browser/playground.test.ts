// The playground, as a visitor uses it.
import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { TARGETS } from "../../src/driver/targets.ts";
import { build } from "../../src/index.ts";
import { execute, folderWith, ROOT, zero } from "../support/cli.ts";
import { CHROMIUM, launch, servePlayground, textOf, visit } from "./support.ts";

const main = (...lines: string[]) =>
  `pub fn main(world: World) -> Void raises {\n${lines.map((line) => `    ${line}\n`).join("")}}\n`;
const saying = (text: string) => main(`check world.out.write("${text}")`);
const example = (name: string) => readFileSync(join(ROOT, "playground/examples", name), "utf8");

/** Made without the page's code, so this also holds the format of links that people have kept. */
const fragment = (program: object) =>
  `#v1=${gzipSync(JSON.stringify({ args: "", input: "", ...program })).toString("base64url")}`;

async function write(page: Page, source: string) {
  await page.getByLabel("Source code").focus();
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.insertText(source);
}

async function run(page: Page) {
  await page.getByRole("button", { name: "Run" }).click();
  const ending = await textOf(page, "#ending", /\.$|: /);
  return { ending, output: await page.locator("#output").textContent() };
}

const exited = (output: string) => ({ ending: "Exited with status 0.", output });
const showing = (page: Page, text: string) => textOf(page, "#editor .cm-content", text);

describe.skipIf(CHROMIUM === null)("the playground (needs chromium)", () => {
  let browser: Browser;
  let site: Awaited<ReturnType<typeof servePlayground>>;
  beforeAll(async () => {
    site = await servePlayground();
    browser = await launch();
  });
  afterAll(async () => {
    site?.stop();
    await browser?.close();
  });

  async function open(hash = "", options?: BrowserContextOptions) {
    const page = await visit(browser, site.url + hash, options);
    await page.getByLabel("Source code").waitFor();
    return page;
  }

  test("runs each example, with the output of its native build", async () => {
    const page = await open();
    expect(await run(page)).toEqual(exited("Hello, world!\n"));
    const titles = await page.locator("#programs option").allTextContents();
    const files = ["hello.0", "primes.0", "mandelbrot.0", "words.0", "errors.0", "vectors.0"];
    expect(titles).toHaveLength(files.length);
    for (const [at, title] of titles.entries()) {
      await page.getByLabel("Program").selectOption(title);
      const built = await build({ files: { "main.0": example(files[at]) } });
      expect(built).toMatchObject({ ok: true, warnings: [] });
      const program = join(folderWith({ main: built.bytes }), "main");
      chmodSync(program, 0o755);
      const args = (await page.getByLabel("Arguments").inputValue()).split(" ").filter(Boolean);
      const { stdout, stderr } = execute(program, args, { input: await page.getByLabel("Input").inputValue() });
      expect(await run(page)).toEqual(exited(stdout + stderr));
    }
  });

  test("gives a program its arguments, input and files, and shows its output as text", async () => {
    const page = await open();
    await write(
      page,
      main(
        'var file: StreamWriter = check std.stream.create("kept.txt")',
        "for at in 1..std.args.len() {",
        '    check std.stream.write(&mut file, std.args.getOr(at, "?"))',
        '    check std.stream.write(&mut file, "|")',
        "}",
        "check std.stream.close(&mut file)",
        'expect std.fs.makeDir("d") && !std.fs.makeDir("d") && !std.fs.writeBytes("d", "").has',
        'var kept: StreamReader = check std.stream.open("kept.txt")',
        "check std.stream.nextLine(&mut kept)",
        "check world.out.write(std.stream.view(&kept))",
        "var input: StreamReader = std.stream.stdin(world)",
        "check std.stream.nextLine(&mut input)",
        "check world.err.write(std.stream.view(&input))",
        'check world.out.write("\\xc3")',
        'check world.out.write("\\xa9\\xff\\xc3")',
      ),
    );
    const long = "語".repeat(5000);
    await page.getByLabel("Arguments").fill(`a  "b c" '' it"'"s ${long}`);
    await page.getByLabel("Input").fill("<b>bold</b>");
    expect(await run(page)).toEqual(exited(`a|b c||it's|${long}|<b>bold</b>é\ufffd\ufffd`));
    expect(await page.locator("#output b").count()).toBe(0);
    await page.getByLabel("Arguments").fill('"open');
    expect((await run(page)).ending).toContain("quote");
  });

  test("marks an error as it is typed, in its place after text that is not ASCII", async () => {
    const page = await open();
    await write(page, main('let texts: [2]String = ["é😀", missing]'));
    expect(await textOf(page, "#problems", "NAM003")).toContain("missing");
    expect(await textOf(page, ".cm-lintRange-error")).toBe("missing");
    expect(await textOf(page, "#verdict")).toBe("1 error");
    expect(await run(page)).toMatchObject({ output: expect.stringMatching(/^main\.0:2:\d+ NAM003/) });
    await write(page, saying("mended"));
    await textOf(page, "#verdict", "No errors");
    expect(await page.locator(".cm-lintRange-error, #problems li").count()).toBe(0);
  });

  test("stops an endless loop, and ends endless output, a trap and endless recursion", async () => {
    const page = await open(fragment({ source: main('check world.out.write("begun")', "while true {", "}") }));
    const started = page.waitForEvent("worker", (worker) => worker.url().endsWith("program-worker.js"));
    await page.getByRole("button", { name: "Run" }).click();
    const worker = await started;
    const closed = new Promise((done) => worker.on("close", done));
    await textOf(page, "#output", "begun");
    await page.getByRole("button", { name: "Stop" }).click();
    await closed;
    expect(await textOf(page, "#ending")).toBe("Stopped.");

    for (const [text, output] of [
      ["y\\n", "y\n".repeat(10_000)],
      ["12", "12".repeat(128 * 1024)],
    ]) {
      await write(page, main("while true {", `    check world.out.write("${text}")`, "}"));
      expect(await run(page)).toEqual({ ending: expect.stringContaining("at most"), output });
    }
    await write(page, main('check world.out.write("abc"[std.args.len() + 5..])'));
    expect(await run(page)).toEqual({ ending: "Ended by a trap.", output: "trap: value out of bounds\n" });
    const recursion = "fn deep(n: usize) -> usize {\n    return deep(n + 1) / deep(n + 2)\n}\n";
    await write(page, `${recursion}pub fn main() -> u8 {\n    return deep(0) as u8\n}\n`);
    expect((await run(page)).ending).toContain("stack overflow");
  });

  test("shows the listings and sizes that the command line gives", async () => {
    const source = saying("listed");
    const page = await open(fragment({ source }));
    await page.getByLabel("Target").selectOption("linux-arm64");
    const flags = ["build", "--target", "linux-arm64", "main.0", "--out", "out"];
    const cwd = folderWith({ "main.0": source });
    const lines = () => page.locator("#listing-panel .cm-line").allTextContents();
    for (const [name, point] of [
      ["MIR", "lower"],
      ["Optimised", "final"],
    ]) {
      await page.getByRole("tab", { name, exact: true }).click();
      await textOf(page, "#listing-panel", `; after ${point}`);
      const { stdout, stderr } = zero([...flags, "--print-mir", point], { cwd });
      expect(stdout + stderr).toContain((await lines()).join("\n").trim());
    }
    await page.getByRole("tab", { name: "LLVM IR" }).click();
    expect(await textOf(page, "#listing-panel", "target triple")).toContain("aarch64");
    await page.getByRole("tab", { name: "Sizes" }).click();
    await textOf(page, "#sizes-panel tr", /wasm32-wasi[\d,]+ bytes/);
    const size = readFileSync(join(cwd, "out")).length.toLocaleString("en");
    expect(await textOf(page, "#sizes-panel tr", "linux-arm64")).toBe(`linux-arm64${size} bytes`);
  });

  test("downloads the command line's bytes for every target, and that of linux-musl-x64 runs", async () => {
    const source = `// é\n${example("words.0")}`;
    const page = await open(fragment({ source }));
    const cwd = folderWith({ "main.0": source });
    for (const { name, os, exeSuffix } of TARGETS) {
      await page.getByLabel("Target").selectOption(name);
      const saved = page.waitForEvent("download");
      await page.getByRole("button", { name: "Download" }).click();
      expect((await saved).suggestedFilename()).toBe(`main${exeSuffix}`);
      await (await saved).saveAs(join(cwd, name));
      expect(zero(["build", "--target", name, "main.0", "--out", "out"], { cwd }).status).toBe(0);
      expect(readFileSync(join(cwd, name)).equals(readFileSync(join(cwd, `out${exeSuffix}`))), name).toBe(true);
      const advice = await textOf(page, "#notice", name);
      expect([advice.includes("chmod +x"), advice.includes("quarantine")]).toEqual([os !== "windows", os === "macos"]);
    }
    if (process.platform !== "linux" || process.arch !== "x64") return;
    chmodSync(join(cwd, "linux-musl-x64"), 0o755);
    expect(execute("./linux-musl-x64", [], { cwd, input: "a b a" })).toMatchObject({ status: 0, stdout: "2 a\n1 b\n" });
  });

  test("shares a link that another browser opens", async () => {
    const page = await open();
    await write(page, main('check world.out.write("é ")', 'check world.out.write(std.args.getOr(1, ""))'));
    await page.getByLabel("Arguments").fill("😀");
    await page.getByLabel("Input").fill("two\nlines");
    await page.getByRole("button", { name: "Share" }).click();
    const other = await open(new URL(await textOf(page, "#notice pre")).hash);
    expect(await run(other)).toEqual(exited("é 😀"));
    expect(await other.getByLabel("Input").inputValue()).toBe("two\nlines");
  });

  test("keeps an edit over a reload, a link, an example and another tab's edit", async () => {
    const page = await open();
    await write(page, saying("mine"));
    await page.getByRole("button", { name: "Delete" }).waitFor();
    await page.reload();
    await showing(page, "mine");

    await page.goto(site.url + fragment({ source: saying("theirs") }));
    await showing(page, "theirs");
    await write(page, saying("changed"));
    await page.waitForURL(site.url);
    await page.reload();
    await showing(page, "changed");

    const other = await page.context().newPage();
    await other.goto(site.url);
    await showing(other, "changed");
    await write(other, saying("elsewhere"));
    await page.waitForFunction(() => Object.values(localStorage).join().includes("elsewhere"));
    await write(page, saying("here"));
    await showing(page, "here");
    await page.getByLabel("Program").selectOption("Hello");
    await showing(page, "Hello, ");

    const edits = page.locator('optgroup[label="Your edits"] option');
    const outputs = [];
    for (let at = 0; at < 3; at++) {
      await page.getByLabel("Program").selectOption(await edits.nth(at).getAttribute("value"));
      outputs.push((await run(page)).output);
    }
    expect(outputs).toEqual(["here", "elsewhere", "mine"]);
    page.once("dialog", (dialog) => dialog.accept());
    await page.getByRole("button", { name: "Delete" }).click();
    expect(await edits.count()).toBe(2);
  });

  test("says why a link cannot be opened, and leaves the edit in place", async () => {
    const whole = fragment({ source: saying("linked") });
    const page = await open(whole.slice(0, -9));
    await textOf(page, "#notice", "damaged");
    await write(page, saying("mine"));
    for (const [hash, cause] of [
      [`${whole.slice(0, 40)}${whole[40] === "A" ? "B" : "A"}${whole.slice(41)}`, "damaged"],
      ["#v1=%%%", "damaged"],
      ["#other", "damaged"],
      [fragment({ source: 7 }), "damaged"],
      [fragment({ source: " ".repeat(2 << 20) }), "at most 1 MiB"],
    ]) {
      await page.getByRole("button", { name: "Close" }).click();
      await page.goto(site.url + hash);
      expect(await textOf(page, "#notice:visible")).toContain(cause);
    }
    expect(await run(page)).toEqual(exited("mine"));
  });

  test("says when an edit cannot be saved", async () => {
    const page = await open();
    await page.evaluate(() => {
      for (let size = 1 << 22; size > 0; size >>= 1) {
        try {
          localStorage.setItem(`${size}`, "x".repeat(size));
        } catch {}
      }
    });
    await write(page, saying("unsaved"));
    await textOf(page, "#notice", "not saved");
    expect(await run(page)).toEqual(exited("unsaved"));
  });

  test("works by keyboard, and fits a phone", async () => {
    const page = await open("", { viewport: { width: 320, height: 640 } });
    await page.getByLabel("Source code").focus();
    await page.keyboard.press("ControlOrMeta+a");
    await page.keyboard.type("pub fn main() -> u8 {\nif true {\nreturn 3");
    await page.keyboard.press("ArrowDown");
    await page.keyboard.type("\nreturn 4");
    const typed = ["pub fn main() -> u8 {", "    if true {", "        return 3", "    }", "    return 4", "}"];
    expect(await page.locator("#editor .cm-line").allTextContents()).toEqual(typed);
    await textOf(page, "#verdict", "No errors");
    await page.keyboard.press("Control+Enter");
    await textOf(page, "#ending", "Exited with status 3.");
    for (const key of ["Escape", "Tab", "ArrowRight"]) await page.keyboard.press(key);
    await textOf(page, "#listing-panel", "; after lower");
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(320);
  });
});
