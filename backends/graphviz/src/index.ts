import { defineBackend, type Func, FuncPrinter } from "zero-compiler/backend";

/** A Graphviz label, with each line set flush left. */
function label(lines: string[]): string {
  return `"${lines.map((line) => `${line.replace(/["\\]/g, "\\$&")}\\l`).join("")}"`;
}

function draw(func: Func, index: number): string[] {
  const printer = new FuncPrinter(func);
  const lines = func.blocks.flatMap((block) => {
    const node = `f${index}${printer.label(block)}`;
    const text = label([`${printer.label(block)}:`, ...printer.lines(block)]);
    return [`${node} [label=${text}]`, ...block.succs.map((succ) => `${node} -> f${index}${printer.label(succ)}`)];
  });
  return [`subgraph cluster${index} {`, `  label=${label([func.name])}`, ...lines.map((line) => `  ${line}`), "}"];
}

export default defineBackend({
  id: "graphviz",
  formats: [{ name: "dot", suffix: ".dot" }],
  emit: (module) => ["digraph program {", "node [shape=box]", ...module.functions.flatMap(draw), "}\n"].join("\n"),
});
