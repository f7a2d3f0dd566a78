/** `import`, `export`, `status` and `verify-projection` of a package. They share one report, of the state afterwards. */
import { Failure, fail } from "../backend/failure.ts";
import type { Diagnostic } from "../diagnostics/diagnostic.ts";
import { decodeBytes } from "../diagnostics/display.ts";
import { diagnosticToJson } from "../diagnostics/json.ts";
import type { Session } from "../driver/session.ts";
import type { StoreContent } from "../graph/write/tables.ts";
import type { RepositoryReport } from "../reports/schemas/graph.ts";
import { exportPackage } from "./store/export.ts";
import { importPackage } from "./store/import.ts";
import { type PackageInput, pathIn, type ResolvedInput } from "./store/input.ts";
import { chooseEncoding, type Encoding, matchesProjections, type Store, StoredPackage } from "./store/package.ts";
import { locking } from "./store/snapshot.ts";

export type Mode = RepositoryReport["mode"];
type SyncState = RepositoryReport["repositoryGraph"]["projectionState"];

export interface RepositoryOptions {
  readonly format?: string;
  readonly out?: string;
}

export interface RepositoryResult {
  readonly report: RepositoryReport;
  readonly diagnostics: readonly Diagnostic[];
}

interface SyncResult {
  readonly state: SyncState;
  readonly store: { readonly graph: StoreContent; readonly encoding: Encoding } | null;
  readonly changedPaths?: readonly string[];
  readonly diagnostics?: readonly Diagnostic[];
}

/** The validity of each state, and the commands that lead out of it. */
const STATES = {
  "store-missing": ["unavailable", "import"],
  "store-invalid": ["unavailable", "import"],
  conflict: ["conflict", "import"],
  "source-missing": ["missing", "export"],
  "source-stale": ["stale", "import", "export"],
  clean: ["clean"],
} as const satisfies Record<SyncState, readonly string[]>;

/** A failure of the store is in the result. Any other is thrown. */
export function repository(
  mode: Mode,
  input: ResolvedInput,
  options: RepositoryOptions,
  session: Session,
): RepositoryResult {
  if (input.kind !== "package") {
    const help = "give a folder with zero.toml or zero.json, or create a package with 'zero init'";
    fail("BLD002", `'zero ${mode}' needs a package, and '${input.path}' is in none`, { help });
  }
  let outcome: SyncResult;
  try {
    outcome = perform(mode, input, options, session);
  } catch (error) {
    if (!(error instanceof Failure && error.diagnostics[0].code.startsWith("RGP"))) throw error;
    outcome = { ...inspect(new StoredPackage(input, session)), diagnostics: error.diagnostics };
  }
  return { report: reportOf(mode, input, outcome), diagnostics: outcome.diagnostics ?? [] };
}

function perform(mode: Mode, input: PackageInput, { format, out }: RepositoryOptions, session: Session): SyncResult {
  const encoding = chooseEncoding(format);
  if (out !== undefined) {
    const help = "drop --out; 'zero dump --out FILE' writes a copy of the graph, and 'zero view --out FILE.0' its text";
    fail(mode === "import" ? "RGP002" : "BLD002", `'zero ${mode}' of a package takes no --out`, { help });
  }
  const pkg = new StoredPackage(input, session);
  if (mode === "status") return inspect(pkg);
  if (mode === "verify-projection") return verify(pkg);
  return locking(input, session, (lock): SyncResult => {
    if (mode === "import") {
      const imported = importPackage(pkg, lock, encoding);
      const store = { graph: imported.content, encoding: imported.encoding };
      return { state: "clean", store, changedPaths: [input.storePath] };
    }
    const store = requireStore(pkg);
    const changedPaths = exportPackage(pkg, store, lock, encoding);
    const state = isOwn(store, pkg) ? "clean" : "conflict";
    return { state, store: { graph: store.graph, encoding: encoding ?? store.encoding }, changedPaths };
  });
}

function requireStore(pkg: StoredPackage): Store {
  const details = { path: pkg.input.storePath, help: "'zero import' makes one from the sources" };
  return pkg.readStore() ?? fail("RGP001", "this package has no zero.graph", details);
}

function isOwn({ graph }: Store, { input }: StoredPackage): boolean {
  return decodeBytes(graph.identity) === input.identity;
}

function stateOf(store: Store, pkg: StoredPackage): SyncState {
  if (!isOwn(store, pkg) || !matchesProjections(store)) return "conflict";
  const { projections } = store.graph;
  if (projections.some(({ path }) => pkg.source(path) === null)) return "source-missing";
  return projections.some(({ path, text }) => pkg.source(path) !== text) ? "source-stale" : "clean";
}

function inspect(pkg: StoredPackage): SyncResult {
  let store: Store | null;
  try {
    store = pkg.readStore();
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return { state: "store-invalid", store: null, diagnostics: error.diagnostics };
  }
  return { state: store === null ? "store-missing" : stateOf(store, pkg), store };
}

function verify(pkg: StoredPackage): SyncResult {
  const { root, storePath, identity } = pkg.input;
  const store = requireStore(pkg);
  const state = stateOf(store, pkg);
  const fault = (code: Diagnostic["code"], path: string, message: string): Diagnostic => {
    const help = "'zero import' takes the sources into the store, and 'zero export' writes the store's text out";
    return { code, range: null, path, message, help };
  };
  const diagnostics = store.graph.projections
    .filter(({ path, text }) => pkg.source(path) !== text)
    .map(({ path }) => {
      const message =
        pkg.source(path) === null ? "this file is missing" : "this file differs from its text in the store";
      return fault("RGP006", pathIn(root, path), message);
    });
  if (!isOwn(store, pkg)) {
    const message = `zero.graph belongs to '${store.graph.identity}', but the manifest describes '${identity}'`;
    diagnostics.unshift(fault("RGP007", storePath, message));
  } else if (state === "conflict") {
    diagnostics.unshift(fault("RGP006", storePath, "the text in this store is not that of its nodes"));
  }
  return { state, store, diagnostics, changedPaths: diagnostics.length === 0 ? [] : undefined };
}

function reportOf(mode: Mode, { root, storePath }: PackageInput, outcome: SyncResult): RepositoryReport {
  const { state, store, changedPaths, diagnostics = [] } = outcome;
  const [projectionValidity, ...repairs] = STATES[state];
  const ok = diagnostics.length === 0;
  return {
    schemaVersion: 1,
    ok,
    mode,
    writes: ok && (mode === "import" || mode === "export"),
    repositoryGraph: {
      root,
      storePath,
      storePresent: state !== "store-missing",
      storeValid: store !== null,
      projectionState: state,
      projectionValidity,
    },
    ...(store && {
      store: {
        encoding: store.encoding,
        graphHash: store.graph.graphHash,
        nodes: store.graph.nodes.length,
        edges: store.graph.edges.length,
        sources: store.graph.projections.length,
      },
    }),
    ...(changedPaths && { changedPaths }),
    diagnostics: diagnostics.map((diagnostic) => diagnosticToJson(diagnostic, storePath)),
    repairCommands: repairs.map((command) => `zero ${command}${root === "." ? "" : ` ${shellWord(root)}`}`),
  };
}

export function shellWord(text: string): string {
  // `cmd` knows only double quotes, and no name on Windows holds one.
  if (process.platform === "win32") return /^[\w.:/\\-]+$/.test(text) ? text : `"${text}"`;
  return /^[\w./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}
