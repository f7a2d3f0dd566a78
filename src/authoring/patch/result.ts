/**
 * From patched trees to the program that is saved. Their text is edited and parsed again, and the parser's trees take
 * over the ids, so a patched store is exactly what an import of its text would give.
 */
import { join, resolve } from "node:path";
import { Failure } from "../../backend/failure.ts";
import type { Diagnostic } from "../../diagnostics/diagnostic.ts";
import { decodeBytes } from "../../diagnostics/display.ts";
import { checkProject } from "../../driver/frontend.ts";
import type { FileSystem, Session } from "../../driver/session.ts";
import { HOST } from "../../driver/targets.ts";
import type { Draft, DraftModule } from "../../graph/draft.ts";
import { listGraph } from "../../graph/from-ast/graph.ts";
import { GraphError } from "../../graph/model.ts";
import { modulesFromGraph } from "../../graph/to-ast/modules.ts";
import { linkGraph } from "../../graph/tree.ts";
import { NO_IMPORTS } from "../../project/imports.ts";
import { loadPackageContext, loadProject, type Project } from "../../project/load.ts";
import { overlayFileSystem } from "../../project/overlay.ts";
import type { Snapshot } from "../store/snapshot.ts";
import { errorsOf, type ParsedModule, parsedModule, parseText, readSources } from "../store/sources.ts";
import { reprint } from "../text/reprint.ts";
import { copyModuleIds } from "../tree/ids.ts";
import { newNode } from "../tree/nodes.ts";
import { groupBy } from "../tree/subsequence.ts";
import { reject } from "./fault.ts";
import { SHAPES } from "./node-operations.ts";
import type { TreeEditor } from "./tree-editor.ts";

/** `originals` are the parses of the old texts, for the modules that have a text of their program. */
export function patchedModules(
  editor: TreeEditor,
  originals: readonly (ParsedModule | null)[],
  base: string,
): ParsedModule[] {
  closeGaps(editor);
  return editor.modules.map((module, index) => {
    const { root, path } = module;
    const original = originals[index];
    if (original !== null && !editor.changed.has(root)) return original;
    requireShape(module, editor);
    const text = reprint(root, original?.root ?? newNode("Module"), original?.text ?? "", editor);
    const { syntax, errors } = parseText(join(base, decodeBytes(path)), text);
    const parsed = errors.length === 0 ? parsedModule(root.name, path, syntax) : null;
    if (parsed === null || !copyModuleIds(root, parsed.root)) {
      const line = errors[0]?.range && text.split("\n")[syntax.file.position(errors[0].range.start).line - 1];
      const reason = errors[0]?.message ?? "its text would be another program";
      reject("GPH006", `the patched '${path}' cannot be written as Zero: ${reason}`, { actual: line?.trim() });
    }
    editor.ids.complete(parsed.root);
    return parsed;
  });
}

function closeGaps({ changed }: TreeEditor): void {
  for (const node of changed) {
    for (const [edge, links] of groupBy(node.links, ({ kind }) => kind)) {
      if (SHAPES[node.kind].edges.get(edge)?.count === "list")
        for (const [order, link] of links.entries()) link.order = order;
    }
  }
}

/** Holds the changed declarations to all that the reader of graphs asks. */
function requireShape({ root, path }: DraftModule, { changed }: TreeEditor): void {
  const part = newNode("Module", { name: "patched" });
  part.id = root.id;
  const changedLinks = root.links.filter(({ child }) => changed.has(child));
  for (const [kind, links] of groupBy(changedLinks, (link) => link.kind)) {
    if (!SHAPES.Module.edges.has(kind)) reject("GPH006", `'${path}' is a Module, which has no edge '${kind}'`);
    part.links = part.links.concat(links.map(({ child }, order) => ({ kind, order, child })));
  }
  try {
    modulesFromGraph(linkGraph(listGraph("", [{ root: part, path: "" }])), () => path);
  } catch (error) {
    if (!(error instanceof GraphError)) throw error;
    reject("GPH006", `the patched graph is not valid: ${error.message}`);
  }
}

function usesOf(root: Draft): string {
  return root
    .list("import")
    .map(({ name }) => name)
    .filter((name) => !name.startsWith("std."))
    .join();
}

/**
 * If a patch has changed a `use`, the modules are found again, in their new order, and may include new files. One
 * that is no longer used stays in a store, as it may hold work that its file lacks.
 */
export function withUsedModules(
  snapshot: Snapshot,
  originals: readonly (ParsedModule | null)[],
  modules: readonly ParsedModule[],
  editor: TreeEditor,
  fileSystem: FileSystem,
): { kept: readonly ParsedModule[]; used: readonly ParsedModule[] } {
  const isSame = modules.every(({ root }, index) => usesOf(root) === usesOf(originals[index]?.root ?? root));
  if (isSame || snapshot.input.kind === "artifact") return { kept: modules, used: modules };
  const byPath = new Map(modules.map((module) => [module.path, module]));
  const files = modules.map(({ path, text }) => ({
    path: join(snapshot.base, decodeBytes(path)),
    bytes: Buffer.from(text, "latin1"),
  }));
  const used = readSources(snapshot.input.path, overlayFileSystem(fileSystem, files)).modules.map((module) => {
    if (!byPath.has(module.path)) editor.ids.complete(module.root);
    return byPath.get(module.path) ?? module;
  });
  return { kept: [...modules.filter((module) => !used.includes(module)), ...used], used };
}

/** Fails with the errors that the patch has brought in. Those that the program had before only get a note. */
export function requireNoNewErrors(
  { input, path }: Snapshot,
  modules: readonly ParsedModule[],
  session: Session,
): void {
  const trees = modules.map(({ syntax }) => syntax);
  const faults: Diagnostic[] = [];
  const packageContext =
    input.kind === "package"
      ? loadPackageContext(input.path, trees, session.fileSystem, { target: HOST.name }, faults)
      : { package: null, ...NO_IMPORTS };
  if (faults.length > 0) throw new Failure(faults);
  const project: Project = {
    modules: trees,
    ...packageContext,
    sourceFile: path,
    stem: "main",
    notes: [],
    inputFiles: [],
    graphFacts: () => ({ artifact: path, moduleIdentity: "", graphHash: "" }),
  };
  const errors = errorsOf(project, session);
  if (errors.length === 0) return;
  const before = loadProject(input.path, session.fileSystem, { target: HOST.name }).project;
  const keyOf = ({ code, message, range }: Diagnostic): string =>
    `${code} ${resolve(range?.file.path ?? "")} ${message}`;
  const known = groupBy(before === null ? [] : checkProject(before, HOST, session, true).diagnostics, keyOf);
  const fresh = errors.filter((error) => known.get(keyOf(error))?.pop() === undefined);
  if (fresh.length > 0) throw new Failure(fresh);
  session.note(
    errors.map(({ code, message }) => `the program had this error before the patch: ${code} ${decodeBytes(message)}`),
  );
}
