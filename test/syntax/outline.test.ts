// The library is parsed as outlines, and each body only when it is needed.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import type { Diagnostic } from "../../src/diagnostics/diagnostic.ts";
import { TextFile } from "../../src/diagnostics/source.ts";
import type { Module } from "../../src/syntax/ast.ts";
import { parseBody, parseModule, parseOutline, parseSkipped } from "../../src/syntax/parser.ts";
import { ROOT } from "../support/cli.ts";

const functionsOf = ({ decls }: Module) =>
  decls.flatMap((decl) => (decl.kind === "function" ? [decl] : decl.kind === "record" ? decl.methods : []));
const text = (module: Module) => JSON.stringify(module, (key, value) => (key === "file" ? undefined : value));

test("an outline and its bodies make the tree of the whole file, for every file of the library and the runtime", () => {
  const paths = ["std", "runtime"].flatMap((folder) =>
    readdirSync(join(ROOT, folder), { recursive: true }).map((path) => join(ROOT, folder, `${path}`)),
  );
  const diagnostics: Diagnostic[] = [];
  let bodies = 0;
  for (const path of paths.filter((path) => path.endsWith(".0"))) {
    const file = new TextFile(path, readFileSync(path, "latin1"));
    const { decls, skipped } = parseOutline(file, diagnostics);
    const functions = skipped.flatMap((func) => parseSkipped(file, func, diagnostics).decls);
    expect(functions.map((func) => func.kind === "function" && func.name.text)).toEqual(
      skipped.map(({ name }) => name),
    );
    expect(decls.filter(({ kind, start }) => kind === "function" && start > 0)).toEqual([]);
    const outline = { file, decls: [...decls, ...functions].sort((a, b) => a.start - b.start) };
    for (const func of functionsOf(outline)) {
      expect(func.body?.stmts, func.name.text).toEqual([]);
      Object.assign(func, { body: func.body && parseBody(func.body, diagnostics) });
      bodies++;
    }
    expect(text(outline) === text(parseModule(file, diagnostics)), path).toBe(true);
  }
  expect(diagnostics).toEqual([]);
  expect(bodies).toBeGreaterThan(1000);
});

test("an error in a body is reported when the body is parsed", () => {
  const diagnostics: Diagnostic[] = [];
  const file = new TextFile("a.0", "fn f() -> Void {\n    if true {\n        let\n}\n");
  const [{ body }] = functionsOf(parseOutline(file, diagnostics));
  expect(diagnostics).toEqual([]);
  if (body !== null) parseBody(body, diagnostics);
  expect(diagnostics.map(({ range }) => range && file.position(range.start).line)).toEqual([3, 4]);
});
