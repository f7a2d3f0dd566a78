/** The table of the commands that create, read and edit a program. */
import type { Synopsis } from "../usage.ts";
import type { AUTHORING_FLAGS, AuthoringInvocation } from "./flags.ts";
import { clean, dump, init, query, repository, skills, validate, view } from "./handlers.ts";
import { patch } from "./patch.ts";

export interface AuthoringCommand extends Synopsis {
  readonly flags: readonly (keyof typeof AUTHORING_FLAGS)[];
  /** How many operands it takes at most, if that is not one. */
  readonly operands?: number;
  run(invocation: AuthoringInvocation): number | Promise<number>;
}

const VIEW = { operand: "[INPUT]", flags: ["fn", "around", "handles", "outline", "out", "json"], run: view } as const;

export const AUTHORING_COMMANDS: readonly AuthoringCommand[] = [
  {
    name: "init",
    operand: "[FOLDER]",
    summary: "create a package",
    flags: ["template", "manifest", "format", "json"],
    run: init,
  },
  {
    name: "skills",
    operand: "[list | get NAME]",
    summary: "print the manual, for agents; start with 'zero skills get agent'",
    flags: ["topic", "full", "all", "json"],
    operands: Number.POSITIVE_INFINITY,
    run: skills,
  },
  { name: "view", summary: "print a program or a function as canonical text", ...VIEW },
  { name: "diff", summary: "the same as view, for Git's textconv", ...VIEW },
  {
    name: "query",
    operand: "[INPUT] [WORD]",
    summary: "find functions, nodes, uses and calls",
    flags: ["fn", "handles", "find", "refs", "calls", "node", "depth", "full", "no-help", "json"],
    operands: 2,
    run: query,
  },
  {
    name: "patch",
    operand: "[INPUT] [FILE]",
    summary: "edit a program, check it, and save it",
    // biome-ignore format: one line for each kind of patch
    flags: [
      "op", "patch-text",
      "replace-fn", "body-file",
      "replace-in-fn", "old", "new", "old-file", "new-file",
      "rewrite", "to", "fn", "apply",
      "expect-graph-hash", "check-only", "dry-run", "deny-warnings", "format", "out", "json",
    ],
    operands: 2,
    run: patch,
  },
  {
    name: "import",
    operand: "[INPUT]",
    summary: "write zero.graph from the sources",
    flags: ["format", "out", "deny-warnings", "json"],
    run: repository("import"),
  },
  {
    name: "export",
    operand: "[INPUT]",
    summary: "write the sources from zero.graph",
    flags: ["format", "json"],
    run: repository("export"),
  },
  {
    name: "status",
    operand: "[INPUT]",
    summary: "tell how zero.graph stands to the sources",
    flags: ["json"],
    run: repository("status"),
  },
  {
    name: "verify-projection",
    operand: "[INPUT]",
    summary: "fail unless zero.graph and the sources agree",
    flags: ["json"],
    run: repository("verify-projection"),
  },
  {
    name: "dump",
    operand: "[INPUT]",
    summary: "print a graph's nodes and edges",
    flags: ["out", "format", "json"],
    run: dump,
  },
  {
    name: "validate",
    operand: "[INPUT]",
    summary: "check a graph's hash and shape",
    flags: ["out", "format", "json"],
    run: validate,
  },
  { name: "clean", summary: "delete .zero/out", flags: ["all"], run: clean },
];

/** The reference compiler's other commands, and what serves in their place. */
export const MISSING_COMMANDS: ReadonlyMap<string, string> = new Map(
  Object.entries({
    merge: "run 'zero export' on each side, merge the .0 files, and run 'zero import'",
    reconcile: "'zero import' keeps the ids of the nodes that it recognises",
    fix: "'zero check --json' names a repair for each error, and 'zero patch' makes it",
    inspect: "use 'zero query --json' or 'zero check --json'",
    doc: "use 'zero view --outline .', or 'zero skills get stdlib' for the library",
    mem: "'zero size' reports what a program's bytes are spent on",
    dev: "run 'zero check' or 'zero run' again after each change",
    time: "use 'zero build --timings'",
    abi: "'zero check' checks 'export c' functions, and 'zero build --emit obj' builds them",
    tokens: "'zero dump --json' gives every node with its place",
    parse: "use 'zero dump --json' for the tree, or 'zero check' for errors",
    "source-map": "'zero dump --json' gives the path, line and column of every node",
  }),
);
