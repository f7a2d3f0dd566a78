// Runs the authoring commands in this process, on packages in folders that are removed after each test.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { patch } from "../../src/authoring/patch/patch.ts";
import { readRequest } from "../../src/authoring/patch/request.ts";
import { Query } from "../../src/authoring/query/query.ts";
import { repository } from "../../src/authoring/repository.ts";
import { locate } from "../../src/authoring/store/input.ts";
import { openProgram } from "../../src/authoring/store/snapshot.ts";
import { view } from "../../src/authoring/view.ts";
import { Failure, Session } from "../../src/driver/session.ts";
import { folderWith } from "../support/cli.ts";

export const MANIFEST = '[package]\nname = "app"\nversion = "0.1.0"\n\n[targets.cli]\nmain = "src/main.0"\n';

export const MAIN = "pub fn main() -> Void {\n}\n";

export class App {
  readonly root: string;
  readonly notes: string[] = [];
  readonly session = new Session({ variables: {}, observer: { note: (text) => this.notes.push(text) } });

  constructor(main: string | Uint8Array, others = {}) {
    this.root = folderWith({ "zero.toml": MANIFEST, "src/main.0": main, ...others });
  }

  static imported(main: string | Uint8Array, others = {}): App {
    const app = new App(main, others);
    app.run("import");
    return app;
  }

  path(name: string): string {
    return join(this.root, name);
  }

  read(name = "src/main.0", encoding: BufferEncoding = "utf8"): string {
    return readFileSync(this.path(name), encoding);
  }

  write(text: string, name = "src/main.0"): void {
    writeFileSync(this.path(name), text);
  }

  /** Gives the report, which may be of a failure. */
  attempt(mode, options = {}) {
    return repository(mode, locate(this.root, this.session), options, this.session).report;
  }

  run(mode, options = {}) {
    const report = this.attempt(mode, options);
    if (!report.ok) throw new Error(report.diagnostics[0].message);
    return report;
  }

  open() {
    return openProgram(locate(this.root, this.session), this.session);
  }

  view(options = {}): string {
    return view(this.open(), options);
  }

  query(options = {}) {
    return new Query(this.open(), options).report();
  }

  /** The first node of this kind, and with this name or value. */
  id(kind: string, text?: string): string {
    const isIt = (node) => node.kind === kind && [undefined, node.name, node.value].includes(text);
    return this.open().graph.nodes.find(isIt).id;
  }

  /** Gives the report, or throws an error that starts with the code. */
  async patch(flags: string | string[] | object) {
    const given = typeof flags === "object" && !Array.isArray(flags) ? flags : { op: [flags].flat() };
    try {
      const { report, fault } = patch(await readRequest([this.root], given), this.session, () => {});
      if (fault !== null) throw new Failure([fault]);
      return report;
    } catch (error) {
      throw error instanceof Failure ? new Error(`${error.diagnostics[0].code} ${error.message}`) : error;
    }
  }

  /** Patches, exports, and gives the entry file. */
  async edited(flags: string | string[] | object): Promise<string> {
    await this.patch(flags);
    this.run("export");
    return this.read();
  }
}

export function replacing(fn: string, old: string, text: string) {
  return { "replace-in-fn": fn, old, new: text };
}
