// Debian's Chromium, and the playground as `npm run playground` serves it.
import { spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { type Browser, type BrowserContextOptions, chromium, type Page } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { createEnvironment } from "../../src/backend/environment.ts";
import { ROOT } from "../support/cli.ts";

export const CHROMIUM = createEnvironment(process.env, ".").find("chromium");

const PATIENCE_MS = 100_000;

export function launch(): Promise<Browser> {
  return chromium.launch({ executablePath: CHROMIUM as string, timeout: PATIENCE_MS });
}

export async function servePlayground(): Promise<{ url: string; stop(): void }> {
  const out = mkdtempSync(join(tmpdir(), "zero-test-"));
  const args = [join(ROOT, "scripts/playground.mjs"), "--port", "0", "--out", out];
  const server = spawn(process.execPath, args, { stdio: ["ignore", "pipe", "inherit"] });
  const stop = () => {
    server.kill();
    rmSync(out, { recursive: true, force: true });
  };
  for await (const line of createInterface(server.stdout)) {
    const url = /http:\/\/127\.0\.0\.1:\d+\//.exec(line)?.[0];
    if (url !== undefined) return { url, stop };
  }
  stop();
  throw new Error("the playground was not served");
}

/** A page with storage of its own. The test fails if it throws, logs an error or asks another origin for anything. */
export async function visit(browser: Browser, url: string, options: BrowserContextOptions = {}): Promise<Page> {
  const context = await browser.newContext(options);
  context.setDefaultTimeout(PATIENCE_MS);
  const faults: string[] = [];
  context.on("weberror", (thrown) => faults.push(thrown.error().message));
  context.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  context.on(
    "request",
    (request) => new URL(request.url()).origin === new URL(url).origin || faults.push(request.url()),
  );
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  const page = await context.newPage();
  await page.goto(url);
  return page;
}

/** Waits until the element has the text, and gives all of its text. */
export async function textOf(page: Page, selector: string, hasText: string | RegExp = /./): Promise<string> {
  return (await page.locator(selector, { hasText }).textContent()) as string;
}
