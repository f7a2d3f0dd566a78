/** `zero init`: makes a folder a package. It never replaces a file. */
import { lstatSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { fail } from "../backend/failure.ts";
import { type OutputFile, writeArtifacts } from "../driver/output/artifact.ts";
import type { Session } from "../driver/session.ts";
import { STORE_NAME } from "../project/input.ts";
import { MANIFEST_NAMES } from "../project/manifest.ts";
import { MANIFEST_KINDS, manifestText, optionalFiles, TEMPLATE_NAMES, TEMPLATES } from "../project/templates.ts";
import type { InitReport } from "../reports/schemas/authoring.ts";
import { shellWord } from "./repository.ts";
import { firstStore } from "./store/first-store.ts";

export interface InitOptions {
  readonly template?: string;
  readonly manifest?: string;
  readonly format?: string;
}

export function init(folder: string, options: InitOptions, session: Session): InitReport {
  const templateName = choose("template", options.template, TEMPLATE_NAMES);
  const kind = choose("manifest", options.manifest, MANIFEST_KINDS);
  const encoding = choose("format", options.format, ["binary", "text"] as const);
  const isEmpty = templateName === "empty";
  const hasStore = isEmpty || options.format !== undefined;
  const template = TEMPLATES[templateName];
  const root = resolve(session.services.directory, folder);
  if (statSync(root, { throwIfNoEntry: false })?.isDirectory() === false) {
    fail("BLD002", `'${folder}' is not a folder`, { help: "name a folder, new or old" });
  }

  const exists = (path: string): boolean => lstatSync(join(root, path), { throwIfNoEntry: false }) !== undefined;
  // A folder that has an entry file has its own program, and lacks only the manifest.
  const sources = exists(template.main) ? {} : template.sources;
  const taken = [...MANIFEST_NAMES, STORE_NAME, ...Object.keys(sources)].find(exists);
  if (taken !== undefined) {
    fail("BLD002", `'${join(folder, taken)}' already exists`, { help: "create the package in another folder" });
  }

  const name = basename(root) || "app";
  const output = (path: string, bytes: Uint8Array): OutputFile => ({
    path: join(folder, path),
    bytes,
    executable: false,
  });
  const outputs = (texts: Readonly<Record<string, string>>): OutputFile[] =>
    Object.entries(texts)
      .filter(([path]) => !exists(path))
      .map(([path, text]) => output(path, Buffer.from(text)));
  const program = outputs({ [`zero.${kind}`]: manifestText(name, template, kind), ...sources });
  // The entry file of an empty package is only in its store.
  const hasSources = !isEmpty || exists(template.main);
  const files = [
    ...(isEmpty ? program.slice(0, 1) : [...program, ...outputs(optionalFiles(name, template))]),
    ...(hasStore ? [output(STORE_NAME, firstStore(program, { encoding, hasSources }, session))] : []),
  ];
  writeArtifacts(files, [], session.services, "create the package in another folder");

  const enter = root === session.services.directory ? [] : [`cd ${shellWord(folder)}`];
  return {
    schemaVersion: 1,
    ok: true,
    project: folder,
    template: templateName,
    compilerInput: hasStore ? "repository-graph" : "source",
    writes: files.map(({ path }) => path),
    sourceProjection: { path: template.main, materialized: hasSources },
    next: [...enter, ...template.commands],
  };
}

/** The first of `values` is the default. */
function choose<Value extends string>(flag: string, given: string | undefined, values: readonly Value[]): Value {
  const value = given === undefined ? values[0] : values.find((known) => known === given);
  return value ?? fail("BLD002", `unknown value '${given}' for --${flag}`, { expected: `one of ${values.join(", ")}` });
}
