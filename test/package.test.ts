// What `npm pack` would ship.
import { readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { expect, test } from "vitest";
import { execute, folderWith, ROOT } from "./support/cli.ts";

test("every link in the shipped pages leads to a shipped file", () => {
  const packed = execute("npm", ["pack", "--json", "--dry-run", "--ignore-scripts", "--cache", folderWith()], {
    cwd: ROOT,
  });
  const files: string[] = JSON.parse(packed.stdout)[0].files.map(({ path }) => path);
  const pages = files.filter((path) => path.endsWith(".md"));
  const dead = pages.flatMap((page) => {
    const prose = readFileSync(join(ROOT, page), "utf8").replace(/```.*?```|`[^`\n]*`/gs, "");
    return [...prose.matchAll(/\]\((?!https?:)([^)#]+)/g)]
      .map(([, link]) => posix.join(posix.dirname(page), link))
      .filter((target) => !files.some((path) => path === target || path.startsWith(`${target}/`)))
      .map((target) => `${page}: ${target}`);
  });
  expect(pages).toContain("docs/commands.md");
  expect(dead).toEqual([]);
});

test("no script runs when the package is installed, so npm has nothing to warn of", () => {
  const { scripts } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  expect(["preinstall", "install", "postinstall", "prepare"].filter((name) => name in scripts)).toEqual([]);
});
