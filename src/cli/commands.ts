/** The table of commands. Each lives in `commands/`, and is loaded only when it is the one to run. */
import type { BuildRequest } from "../driver/plan.ts";
import type { Session } from "../driver/session.ts";
import type { Arguments, FlagName } from "./flags.ts";
import type { Synopsis } from "./usage.ts";

export interface Invocation extends Arguments {
  /** The input, which defaults to `.`, with the flags that choose how to build it. */
  readonly request: BuildRequest;
  readonly session: Session;
}

export interface Command extends Synopsis {
  readonly flags: readonly FlagName[];
  /** `run` gives the exit status. To fail with diagnostics, it throws a `Failure`. */
  load(): Promise<{ run(invocation: Invocation): number | Promise<number> }>;
}

const SELECTION = ["target", "backend", "emit", "profile", "cpu"] as const;
const INSIGHT = ["print-mir", "timings"] as const;

export const COMMANDS: readonly Command[] = [
  {
    name: "build",
    operand: "[INPUT]",
    summary: "compile a file, a graph or a package",
    flags: [...SELECTION, "out", "cc", "deny-warnings", "json", "watch", ...INSIGHT],
    load: () => import("./commands/build.ts"),
  },
  {
    name: "run",
    operand: "[INPUT] [-- ARGS]",
    summary: "build a program and run it",
    flags: ["target", "backend", "profile", "cpu", "out", "cc", "deny-warnings", "watch", ...INSIGHT],
    load: () => import("./commands/run.ts"),
  },
  {
    name: "check",
    operand: "[INPUT]",
    summary: "find errors, and with --json tell whether the program can be built",
    flags: [...SELECTION, "cc", "deny-warnings", "json", "watch", "timings"],
    load: () => import("./commands/check.ts"),
  },
  {
    name: "test",
    operand: "[INPUT]",
    summary: "compile the tests and run them",
    flags: ["filter", "target", "backend", "profile", "cpu", "cc", "deny-warnings", "json", "watch", ...INSIGHT],
    load: () => import("./commands/test.ts"),
  },
  {
    name: "size",
    operand: "[INPUT]",
    summary: "report as JSON what a program's bytes are spent on",
    flags: ["target", "backend", "profile", "cpu", "out", "cc"],
    load: () => import("./commands/size.ts"),
  },
  {
    name: "fmt",
    operand: "INPUT",
    summary: "print a file in the canonical layout, or check or rewrite all the files of a package",
    flags: ["check", "write"],
    load: () => import("./commands/fmt.ts"),
  },
  {
    name: "lsp",
    summary: "serve an editor, by the Language Server Protocol on stdin and stdout",
    flags: ["stdio"],
    load: () => import("./commands/lsp.ts"),
  },
  {
    name: "explain",
    operand: "CODE",
    summary: "explain a diagnostic's code, with examples",
    flags: ["json"],
    load: () => import("./commands/explain.ts"),
  },
  {
    name: "targets",
    summary: "list as JSON the targets, and what can be built for each",
    flags: [],
    load: () => import("./commands/targets.ts"),
  },
  {
    name: "doctor",
    summary: "check this machine, its toolchains and the installed backends",
    flags: ["json"],
    load: () => import("./commands/doctor.ts"),
  },
  {
    name: "backends",
    summary: "list the built-in and installed backends",
    flags: ["json"],
    load: () => import("./commands/backends.ts"),
  },
  {
    name: "backend-info",
    operand: "NAME",
    summary: "load a backend and show what it can do",
    flags: ["json"],
    load: () => import("./commands/backend-info.ts"),
  },
  {
    name: "backend-manifest",
    operand: "ENTRY",
    summary: "print the package.json manifest for a backend's module",
    flags: [],
    load: () => import("./commands/backend-manifest.ts"),
  },
  {
    name: "version",
    summary: "print the compiler's version",
    flags: ["json"],
    load: () => import("./commands/version.ts"),
  },
];
