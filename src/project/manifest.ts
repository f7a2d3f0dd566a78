/** `zero.toml` and `zero.json`. Unknown keys are ignored; a known key of the wrong type is refused. */

import { parse as parseToml } from "smol-toml";
import { dirname, isAbsolute, join, latin1Bytes } from "#host";
import type { Diagnostic } from "../diagnostics/diagnostic.ts";
import { isUtf16 } from "../syntax/parser.ts";
import { attempt, type FileReader, refuse } from "./file-reader.ts";

/** In order of precedence. */
export const MANIFEST_NAMES: readonly string[] = ["zero.toml", "zero.json"];

export const MAX_MANIFEST_BYTES = 1024 * 1024;

type TomlTable = Readonly<Record<string, unknown>>;

export interface Dependency {
  readonly name: string;
  /** Null for a dependency that is only a version, which is recorded and never fetched. */
  readonly path: string | null;
  readonly version: string | null;
  readonly targets: readonly string[] | null;
}

/** An entry of `c.libs`. Paths are from the manifest's folder. */
export interface CLibrary {
  readonly name: string;
  readonly headers: readonly string[];
  readonly include: readonly string[];
  readonly lib: readonly string[];
  readonly link: readonly string[];
  readonly pkgConfig: string | null;
  /** Why it could not be read, which matters only to a program that links C. */
  readonly fault: string | null;
}

export interface Manifest {
  readonly path: string;
  readonly root: string;
  readonly name: string | null;
  readonly version: string | null;
  readonly main: string | null;
  readonly kind: string | null;
  readonly dependencies: readonly Dependency[];
  readonly cLibraries: readonly CLibrary[];
  /** `backend` under `[build]`. */
  readonly backend: string | null;
  /** `cpu` under `[build]`, as text whatever its type: only a build refuses a wrong one. */
  readonly cpu: string | null;
  /** The `[backends.ID]` tables. */
  readonly backendOptions: Readonly<Record<string, TomlTable>>;
}

export function findManifest(folder: string, files: FileReader): string | null {
  return MANIFEST_NAMES.map((name) => join(folder, name)).find((path) => files.isFile(path)) ?? null;
}

export function readManifest(path: string, files: FileReader): Manifest {
  const top = new ManifestSection(path, "", parseManifest(path, files.bytes(path, MAX_MANIFEST_BYTES)));
  const identity = top.section("package");
  const cli = top.section("targets").section("cli");
  const backends = top.section("backends");
  const { cpu = null } = top.section("build").table;
  return {
    path,
    root: dirname(path),
    name: identity.string("name"),
    version: identity.string("version"),
    main: cli.string("main"),
    kind: cli.string("kind"),
    dependencies: [...readDependencies(top.section("dependencies")), ...readDependencies(top.section("deps"))],
    cLibraries: readCLibraries(top),
    backend: top.section("build").string("backend"),
    cpu: cpu === null || isString(cpu) ? cpu || null : JSON.stringify(cpu),
    backendOptions: Object.fromEntries(Object.keys(backends.table).map((id) => [id, backends.section(id).table])),
  };
}

export function entryPathOf({ path, root, main }: Manifest): string {
  if (main === null) {
    refuse("BLD002", path, "the manifest names no entry file", 'add main = "src/main.0" under [targets.cli]');
  }
  return isAbsolute(main) ? main : join(root, main);
}

export function refuseMissingEntry(manifest: Manifest): never {
  const help = "create it, or correct 'targets.cli.main', which is relative to the manifest";
  refuse("BLD002", manifest.path, `the entry file '${entryPathOf(manifest)}' does not exist`, help);
}

function readDependencies(section: ManifestSection): Dependency[] {
  return Object.entries(section.table).map(([name, value]) => {
    if (typeof value === "string") return { name, path: null, version: value, targets: null };
    const details = section.section(name);
    const targets = details.strings("targets");
    return { name, path: details.string("path"), version: details.string("version"), targets };
  });
}

function readCLibraries(top: ManifestSection): CLibrary[] {
  const faults: Diagnostic[] = [];
  const entries = attempt(faults, () => {
    const libs = top.section("c").section("libs");
    return Object.keys(libs.table).map((name): CLibrary => {
      const entry = libs.section(name);
      const [headers, include, lib, link] = ["headers", "include", "lib", "link"].map(
        (key) => entry.strings(key) ?? [],
      );
      return { name, headers, include, lib, link, pkgConfig: entry.string("pkg_config"), fault: null };
    });
  });
  return (
    entries ?? [{ name: "", headers: [], include: [], lib: [], link: [], pkgConfig: null, fault: faults[0].message }]
  );
}

function parseManifest(path: string, bytes: string): TomlTable {
  if (isUtf16(bytes)) refuse("BLD002", path, "the manifest is encoded as UTF-16", "save it as UTF-8");
  const text = new TextDecoder().decode(latin1Bytes(bytes));
  const isToml = path.endsWith(".toml");
  let value: unknown;
  try {
    value = isToml ? parseToml(text, { integersAsBigInt: "asNeeded" }) : JSON.parse(text);
  } catch (error) {
    refuse("BLD002", path, `the manifest is not valid ${isToml ? "TOML" : "JSON"}: ${describeSyntaxError(error)}`);
  }
  return isTable(value) ? value : refuse("BLD002", path, "the manifest must be a JSON object");
}

function describeSyntaxError(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const reason = error.message.split("\n")[0].replace("Invalid TOML document: ", "");
  return "line" in error ? `${reason}, on line ${error.line}` : reason;
}

function isTable(value: unknown): value is TomlTable {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Date);
}

/** A table, with the dotted prefix by which messages name its keys. */
class ManifestSection {
  readonly table: TomlTable;
  private readonly path: string;
  private readonly prefix: string;

  constructor(path: string, prefix: string, table: TomlTable) {
    this.path = path;
    this.prefix = prefix;
    this.table = table;
  }

  section(key: string): ManifestSection {
    return new ManifestSection(this.path, `${this.prefix}${key}.`, this.get(key, "a table", isTable) ?? {});
  }

  /** An empty string counts as absent. */
  string(key: string): string | null {
    return this.get(key, "a string in quotes", isString) || null;
  }

  strings(key: string): readonly string[] | null {
    return this.get(key, "a list of strings", isStringList);
  }

  private get<T>(key: string, expected: string, suits: (value: unknown) => value is T): T | null {
    const value = Object.hasOwn(this.table, key) ? this.table[key] : null;
    if (value === null || suits(value)) return value;
    refuse("BLD002", this.path, `'${this.prefix}${key}' in the manifest must be ${expected}`);
  }
}

function isString(value: unknown): value is string {
  return typeof value === "string";
}

function isStringList(value: unknown): value is string[] {
  return Array.isArray(value) && value.every(isString);
}
