/** The flags of the authoring commands, and what each of those is given. */
import type { Session } from "../../driver/session.ts";
import { FLAGS, type FlagValues } from "../flags.ts";

export const AUTHORING_FLAGS = {
  ...FLAGS,
  out: { value: "PATH", summary: "write to this file" },
  fn: { value: "NAME", summary: "one function, Type.method or test" },
  around: { value: "TEXT", summary: "with --fn, only the blocks that contain TEXT" },
  handles: { summary: "with --fn, show the handles that a patch can name" },
  outline: { value: "MODULE", summary: "the signatures of a module, or with '.' of all" },
  find: { value: "TEXT", summary: "the nodes whose id, kind, name, type or value contains TEXT" },
  refs: { value: "TEXT", summary: "the uses of a name" },
  calls: { value: "TEXT", summary: "the calls of a function" },
  node: { value: "HANDLE", summary: "one node, with its parent and children" },
  depth: { value: "N", summary: "with --node, the levels of children, from 1 to 16 (default: 1)" },
  full: { summary: "everything, and not an overview" },
  "no-help": { summary: "leave out the list of operations after handles" },
  op: { value: "OP", summary: "an operation, and may be repeated; '--op help' lists them" },
  "patch-text": { value: "TEXT", summary: "a whole patch, or - for stdin" },
  "replace-fn": { value: "NAME", summary: "replace this function's body with that of --body-file" },
  "body-file": { value: "FILE", summary: "the new statements, or - for stdin" },
  "replace-in-fn": { value: "NAME", summary: "replace --old with --new in this function's body" },
  old: { value: "TEXT", summary: "text that occurs once in 'zero view --fn NAME'" },
  new: { value: "TEXT", summary: "what takes its place" },
  "old-file": { value: "FILE", summary: "--old from a file, or - for stdin" },
  "new-file": { value: "FILE", summary: "--new from a file, or - for stdin" },
  rewrite: { value: "PATTERN", summary: "list the expressions that match; $A to $Z stand for any" },
  to: { value: "TEMPLATE", summary: "what each match becomes" },
  apply: { summary: "make the changes that --rewrite lists" },
  "expect-graph-hash": { value: "HASH", summary: "fail unless the graph has this hash" },
  "check-only": { summary: "do everything but write" },
  "dry-run": { summary: "the same as --check-only" },
  all: { summary: "for clean, the caches too; for skills, every one" },
  topic: { value: "TEXT", summary: "one section, or one module of stdlib" },
} as const;

export type AuthoringFlags = Omit<FlagValues<typeof AUTHORING_FLAGS>, "op"> & { readonly op?: readonly string[] };

export interface AuthoringInvocation {
  readonly flags: AuthoringFlags;
  readonly operands: readonly string[];
  /** The first operand, which defaults to `.`. */
  readonly input: string;
  readonly session: Session;
}
