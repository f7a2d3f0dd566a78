/** The library reference of the manual, as Markdown made from the doc comments of `std/`. */
import { type Declarations, type LibraryFunction, type LibraryType, moduleNames, readModule } from "./catalogue.ts";

const NOTICE = "<!-- Generated from the doc comments in std/ by `npm run docs`. -->";

const INTRODUCTION = `# Standard library

Call a function as \`std.MODULE.name(...)\`; no \`use\` is needed. The library is Zero source, and a program contains only
the functions that it reaches.

- A function that writes text takes the caller's \`buffer\`, and returns the part that it wrote, or null if the text does
  not fit. Memory comes from an allocator that the caller passes, or for [containers](../containers.md) and [streams](../io.md) from the heap.
- \`String\` and \`Span<u8>\` are interchangeable. Lengths and offsets count bytes.
- \`T\`, \`K\` and \`V\` are inferred from the arguments. \`Alloc\` stands for any allocator.
- A function with one of the capabilities \`args\`, \`env\`, \`fs\`, \`net\`, \`proc\`, \`rand\` and \`time\` needs a target that has it.`;

const TARGET_CAPABILITIES = new Set(["args", "env", "fs", "net", "proc", "rand", "time"]);

/** The text of each file of `docs/std`, by its name. */
export function libraryReference(): Map<string, string> {
  const modules = moduleNames().map((name) => ({ name, ...readModule(name) }));
  const rows = modules.map(({ name, doc }) => [`[\`std.${name}\`](${name}.md)`, firstSentence(doc)]);
  const index = page([INTRODUCTION, table(["Module", "What it does"], rows)]);
  return new Map([
    ["README.md", index],
    ...modules.map((module) => [`${module.name}.md`, modulePage(module)] as const),
  ]);
}

function modulePage({ name, doc, types, functions }: Declarations & { name: string }): string {
  const described = types.map((type) => [code(typeName(type)), type.doc]);
  return page([
    `# std.${name}`,
    doc,
    capabilityNote(functions),
    types.length > 0 ? `## Types\n\n${table(["Type", "What it is"], described)}` : "",
    `## Functions\n\n${functionTable(functions)}`,
  ]);
}

function capabilityNote(functions: readonly LibraryFunction[]): string {
  const notes = [...TARGET_CAPABILITIES].flatMap((capability) => {
    const needing = functions.filter((found) => found.capability === capability);
    if (needing.length === 0) return [];
    if (needing.length === functions.length) return `Every function needs the capability \`${capability}\`.`;
    const names = new Set(needing.map((found) => code(found.name)));
    return `The capability \`${capability}\` is needed by ${[...names].join(", ")}.`;
  });
  return notes.join("\n");
}

/** Neighbours with the same comment, such as a family that differs only in a type, share a row. */
function functionTable(functions: readonly LibraryFunction[]): string {
  const rows: string[][] = [];
  for (const found of functions) {
    const last = rows.at(-1);
    if (last?.[1] === found.doc) last[0] += `<br>${code(signature(found))}`;
    else rows.push([code(signature(found)), found.doc]);
  }
  return table(["Function", "What it does"], rows);
}

function signature({ name, params, result, raises }: LibraryFunction): string {
  const list = params.map((param) => `${param.name}: ${param.type.replace("mutref<A>", "Alloc")}`);
  return `${name}(${list.join(", ")}) -> ${result} ${raises}`.trimEnd();
}

function typeName({ name, generics }: LibraryType): string {
  return generics.length > 0 ? `${name}<${generics.join(", ")}>` : name;
}

function firstSentence(text: string): string {
  return text.split(/(?<=\.)\s/)[0];
}

function code(text: string): string {
  return `\`${text}\``;
}

function table(header: readonly string[], rows: readonly (readonly string[])[]): string {
  const cell = (text: string): string => text.replaceAll("\n", " ").replaceAll("|", "\\|");
  return [header, header.map(() => "---"), ...rows].map((row) => `| ${row.map(cell).join(" | ")} |`).join("\n");
}

function page(parts: readonly string[]): string {
  return `${[NOTICE, ...parts].filter((part) => part !== "").join("\n\n")}\n`;
}
