/** A program's text as trees, and its check. */
import { Failure } from "../../backend/failure.ts";
import type { Diagnostic } from "../../diagnostics/diagnostic.ts";
import { TextFile } from "../../diagnostics/source.ts";
import { analyze } from "../../driver/frontend.ts";
import type { FileSystem, Session } from "../../driver/session.ts";
import { HOST } from "../../driver/targets.ts";
import { type DraftModule, subtree } from "../../graph/draft.ts";
import { draftModule, numberTests } from "../../graph/from-ast/declarations.ts";
import { type HashedGraph, hashedGraph } from "../../graph/from-ast/graph.ts";
import type { Graph } from "../../graph/model.ts";
import { loadProject, type Project } from "../../project/load.ts";
import type { Module } from "../../syntax/ast.ts";
import { parseModule } from "../../syntax/parser.ts";

export interface TextModule extends DraftModule {
  /** Null in a graph that has no projection of it. */
  readonly text: string | null;
  readonly syntax?: Module;
}

export interface ParsedModule extends TextModule {
  readonly text: string;
  readonly syntax: Module;
}

export interface Sources {
  readonly project: Project;
  readonly identity: string;
  /** They have no ids yet. */
  readonly modules: readonly ParsedModule[];
}

/** `input` is a manifest or a lone source file. */
export function readSources(input: string, fileSystem: FileSystem): Sources {
  const { project, diagnostics } = loadProject(input, fileSystem, { target: HOST.name, ignoresStore: true });
  if (project?.sources === undefined) throw new Failure(diagnostics);
  const { identity, modules } = project.sources();
  return { project, identity, modules: modules.map((module) => parsedModule(module.name, module.path, module)) };
}

export function parsedModule(name: string, path: string, syntax: Module): ParsedModule {
  return { root: draftModule(name, syntax), path, text: syntax.file.text ?? "", syntax };
}

/** `shownPath` is for diagnostics. */
export function parseText(shownPath: string, text: string): { syntax: Module; errors: Diagnostic[] } {
  const errors: Diagnostic[] = [];
  return { syntax: parseModule(new TextFile(shownPath, text), errors), errors };
}

/**
 * The graph of modules that have their ids. Each node gets its place in the text, as another compiler finds a
 * variable by it. Edges of `old` that are no part of the tree stay for as long as their nodes do.
 */
export function graphOf(identity: string, modules: readonly ParsedModule[], old: Graph["edges"] = []): HashedGraph {
  numberTests(modules.map(({ root }) => root));
  const foreign = old.filter(({ target }) => target !== "node");
  const ids = new Set<string>();
  for (const { root, syntax } of modules) {
    for (const node of subtree(root)) {
      ({ line: node.line, column: node.column } = syntax.file.position(node.offset));
      if (foreign.length > 0) ids.add(node.id);
    }
  }
  const kept = foreign.filter(({ from }) => ids.has(from));
  return hashedGraph(identity, modules, kept);
}

/** A graph grows by patches, so it need not have an entry point yet. */
export function errorsOf(project: Project, session: Session): Diagnostic[] {
  try {
    analyze(project, HOST, session, true);
    return [];
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return [...error.diagnostics];
  }
}

export function requireValid(project: Project, session: Session): void {
  const errors = errorsOf(project, session);
  if (errors.length > 0) throw new Failure(errors);
}
