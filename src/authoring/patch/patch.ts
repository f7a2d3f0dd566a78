/** `patch`: applies the operations in order, checks the result once, and saves all of it or nothing. */
import { fail } from "../../backend/failure.ts";
import type { Diagnostic } from "../../diagnostics/diagnostic.ts";
import { decodeBytes, messageText } from "../../diagnostics/display.ts";
import { diagnosticToJson } from "../../diagnostics/json.ts";
import { replaceFiles } from "../../driver/output/replace-files.ts";
import type { Session } from "../../driver/session.ts";
import { isTest } from "../../graph/from-ast/declarations.ts";
import type { HashedGraph } from "../../graph/from-ast/graph.ts";
import { STORE_NAME } from "../../project/input.ts";
import type { PatchReport, RewriteReport } from "../../reports/schemas/graph.ts";
import { savedAt } from "../dump.ts";
import { textArtifact, writeArtifact } from "../store/artifact.ts";
import { firstGraph } from "../store/import.ts";
import { locate, pathIn } from "../store/input.ts";
import type { Lock } from "../store/lock.ts";
import { chooseEncoding, type Encoding, encodeStore, parseProjection, projectionsOf } from "../store/package.ts";
import { locking, openProgram, type Snapshot } from "../store/snapshot.ts";
import { graphOf, type ParsedModule } from "../store/sources.ts";
import { functionName, functionsOf } from "../tree/nodes.ts";
import { PatchFault, reject } from "./fault.ts";
import { OPERATIONS } from "./operations.ts";
import type { PatchRequest } from "./request.ts";
import { patchedModules, requireNoNewErrors, withUsedModules } from "./result.ts";
import { findSites } from "./rewrite.ts";
import type { Script } from "./script.ts";
import { TreeEditor } from "./tree-editor.ts";

export interface Patched {
  readonly report: PatchReport;
  /** Why it failed, if it is the patch's fault. Any other failure is thrown. */
  readonly fault: Diagnostic | null;
  readonly savedPaths: readonly string[];
  readonly touched: number;
  readonly isChecked: boolean;
  /** The patched artifact, if it is neither saved nor only tried. */
  readonly output: Uint8Array | null;
}

/** Null if a rewrite was not applied. `onSites` is told what it found, before any of that is changed. */
export function patch(
  request: PatchRequest,
  session: Session,
  onSites: (found: RewriteReport) => void,
): Patched | null {
  const { flags, rewrite } = request;
  const encoding = chooseEncoding(flags.format);
  const input = locate(request.input, session);
  if (flags.out !== undefined && input.kind === "package") {
    fail("BLD002", "a package is patched in place, so --out is not taken", {
      help: "'zero dump --out FILE' writes a copy",
    });
  }
  const checkOnly = Boolean(flags["check-only"] || flags["dry-run"]);
  const run = (lock?: Lock): Patched | null => {
    const snapshot = openProgram(input, session, lock);
    const script: Script = { operations: [] };
    if (rewrite !== undefined) {
      const sites = findSites(snapshot, rewrite, flags.fn);
      const matches = sites.map(({ report }) => report);
      const asked = {
        pattern: flags.rewrite ?? "",
        to: flags.to ?? "",
        fn: flags.fn ?? null,
        apply: flags.apply ?? false,
      };
      onSites({ schemaVersion: 1, ok: true, rewrite: asked, matches, matchCount: matches.length });
      if (!flags.apply || matches.length === 0) return null;
      for (const [index, { report, text }] of sites.entries()) {
        script.operations.push({ op: "replaceExpr", line: index + 1, values: { node: report.node, with: text } });
      }
    }
    return new Patcher(snapshot, script, session, { checkOnly, encoding, out: flags.out, lock }).run(request);
  };
  const writesInPlace = input.kind !== "artifact" && flags.out === undefined && (rewrite === undefined || flags.apply);
  return writesInPlace && !checkOnly ? locking(input, session, run) : run();
}

interface Destination {
  readonly checkOnly: boolean;
  readonly encoding: Encoding | undefined;
  readonly out: string | undefined;
  readonly lock: Lock | undefined;
}

class Patcher {
  private readonly snapshot: Snapshot;
  private readonly script: Script;
  private readonly session: Session;
  private readonly destination: Destination;
  /** For each operation that went well, its `callSites`. */
  private readonly done: (number | null)[] = [];
  private failedOperation = -1;

  constructor(snapshot: Snapshot, script: Script, session: Session, destination: Destination) {
    this.snapshot = snapshot;
    this.script = script;
    this.session = session;
    this.destination = destination;
  }

  run(request: PatchRequest): Patched {
    try {
      request.readScript(this.script);
      return this.apply();
    } catch (error) {
      if (!(error instanceof PatchFault)) throw error;
      return this.failure(error);
    }
  }

  private apply(): Patched {
    const { snapshot, script, session } = this;
    const { graph, base, input } = snapshot;
    if (script.expectedHash !== undefined && script.expectedHash.toLowerCase() !== graph.graphHash) {
      const help = "the program has changed since the patch was made: read it again";
      reject("GPH002", "the graph does not have the expected hash", {
        expected: script.expectedHash,
        actual: graph.graphHash,
        help,
      });
    }
    const originals = snapshot.modules.map((module) => parseProjection(module, base));
    const editor = new TreeEditor(graph, snapshot.modules);
    for (const { op, values, rows = "", apply = OPERATIONS[op].apply } of script.operations) {
      this.failedOperation = this.done.length;
      const result = apply(editor, values, rows);
      this.done.push(typeof result === "number" ? result : null);
    }
    this.failedOperation = -1;

    const edited = patchedModules(editor, originals, base);
    const { kept, used } = withUsedModules(
      snapshot,
      originals,
      edited,
      editor,
      snapshot.store?.pkg.fileSystem ?? session.fileSystem,
    );
    const isSource = snapshot.project !== undefined;
    const modules = isSource ? used : kept;
    const isChecked = input.kind !== "artifact";
    if (isChecked) requireNoNewErrors(snapshot, modules, session);
    // Sources hold no ids, so the next command will derive them anew.
    const staysSource = isSource && this.destination.out === undefined;
    const patched = staysSource
      ? firstGraph({ identity: graph.identity, modules })
      : graphOf(graph.identity, modules, editor.foreignEdges);

    const { checkOnly, out } = this.destination;
    const savedPaths = checkOnly ? [] : this.save(patched, kept, originals);
    const output =
      checkOnly || isChecked || out !== undefined ? null : textArtifact({ ...snapshot, graph: patched, modules });
    const functions = functionsOf(modules);
    const names = (areTests: boolean): string[] =>
      functions.filter((func) => isTest(func) === areTests).map((func) => decodeBytes(functionName(func)));
    const report = {
      ...this.report(null),
      patchedGraphHash: patched.graphHash,
      summary: { functions: names(false), tests: names(true) },
      saved: savedAt(savedPaths[0]),
    };
    return { report, fault: null, savedPaths, touched: editor.touched, isChecked, output };
  }

  /** Gives the paths that it wrote. */
  private save(
    graph: HashedGraph,
    modules: readonly ParsedModule[],
    originals: readonly (ParsedModule | null)[],
  ): string[] {
    const { snapshot } = this;
    const { out, encoding, lock } = this.destination;
    if (out !== undefined) writeArtifact({ ...snapshot, graph, modules }, out, encoding);
    if (lock === undefined) return out === undefined ? [] : [out];
    const oldTexts = new Map(snapshot.modules.map(({ path, text }) => [path, text]));
    if (snapshot.store === undefined) {
      const changed = projectionsOf(modules).filter(({ path, text }) => text !== (oldTexts.get(path) ?? text));
      const files = changed.map(({ path, text }) => ({
        path: pathIn(snapshot.base, path),
        bytes: Buffer.from(text, "latin1"),
      }));
      replaceFiles(files, "RGP004", lock.confirm);
      return files.map(({ path }) => path);
    }

    const { pkg, sourceHash: recorded } = snapshot.store;
    // While a file is missing, edits to the others are not imported. Recording them would let `export` discard them.
    const hasEdits =
      pkg.sourceHash(snapshot.modules) !== recorded &&
      [...oldTexts].some(([path, text]) => (pkg.source(path) ?? text) !== text);
    const content = {
      ...graph,
      projections: projectionsOf(modules),
      sourceHash: hasEdits ? recorded : pkg.sourceHash(modules),
    };
    const losesText = snapshot.modules.some(({ text }, index) => text !== null && originals[index] === null);
    const bytes = encodeStore(content, encoding ?? snapshot.store.encoding);
    pkg.write([{ path: snapshot.path, bytes }], losesText ? [STORE_NAME] : [], lock);
    return [snapshot.path];
  }

  private failure(error: PatchFault): Patched {
    const { code, message, details } = error;
    const { path } = this.snapshot;
    const line =
      details.line ?? (code === "GPH001" ? this.script.operations[this.failedOperation]?.line : undefined) ?? null;
    const fault = { code, message, range: null, path, ...details };
    const json = diagnosticToJson(fault, path);
    const diagnostic = { code, message: json.message, line, expected: json.expected, actual: json.actual };
    const report = { ...this.report(error), diagnostic, diagnostics: [json] };
    return { report, fault, savedPaths: [], touched: 0, isChecked: false, output: null };
  }

  private report(error: PatchFault | null): PatchReport {
    const { snapshot, script, done } = this;
    return {
      schemaVersion: 1,
      ok: error === null,
      artifact: snapshot.path,
      checkOnly: this.destination.checkOnly,
      originalGraphHash: snapshot.graph.graphHash,
      patchedGraphHash: null,
      operationCount: script.operations.length,
      operations: script.operations.map(({ op, line }, index) => ({
        index,
        line,
        op,
        ok: index < done.length,
        callSites: done[index] ?? null,
        ...(error !== null &&
          index === this.failedOperation && { code: error.code, message: messageText(error.message) }),
      })),
      summary: null,
      diagnostic: null,
      diagnostics: [],
      saved: null,
    };
  }
}
