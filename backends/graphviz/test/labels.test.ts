import { expect, test } from "vitest";
import { type Context, parseModule } from "zero-compiler/backend";
import graphviz from "../src/index.ts";

test("a name stays inside its label", () => {
  const name = String.raw`@"a\"]; evil [label=\"\\"`;
  const module = parseModule(`func ${name}() {\nb:\ncall ${name}()\nreturn\n}`);
  const text = graphviz.emit(module, {} as Context) as string;
  expect(text).toContain("evil");
  expect(text.replace(/"(?:[^"\\]|\\.)*"/g, "LABEL").split("\n")).toEqual([
    "digraph program {",
    "node [shape=box]",
    "subgraph cluster0 {",
    "  label=LABEL",
    "  f0b0 [label=LABEL]",
    "}",
    "}",
    "",
  ]);
});
