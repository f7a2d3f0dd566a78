/** Opens a mutated input in the language server, and makes every request at places all over it. */
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { Position, Range } from "vscode-languageserver";
import { TextDocument } from "vscode-languageserver-textdocument";
import { decode } from "../../src/lsp/line-index.ts";
import { LanguageService } from "../../src/lsp/service.ts";
import { Workspace } from "../../src/lsp/workspace.ts";
import { memoryFileSystem } from "../../src/project/file-system.ts";
import { inputOf } from "../mutate/inputs.ts";
import { Random } from "../random.ts";

const PLACES = 12;
const FOLDER = resolve("/fuzz");

/** Throws at a fault. Gives the number of requests that had an answer. */
export function trial(seed: number, index: number): number {
  const files = Object.entries(inputOf(seed, index).files).map(([path, bytes]) => [join(FOLDER, path), bytes]);
  const workspace = new Workspace(
    memoryFileSystem(Object.fromEntries(files.map(([path, bytes]) => [path, Buffer.from(bytes, "latin1")]))),
  );
  const service = new LanguageService(workspace);
  const random = new Random(seed * 2 ** 32 + index);
  const [path, bytes] = files.find(([name]) => name.endsWith(".0")) ?? files[0];
  const uri = pathToFileURL(path).href;
  const whole = decode(bytes);
  // Also as it was while someone typed it.
  const cut = random.below(whole.length + 1);
  const unfinished = `${whole.slice(0, cut)}${random.pick(["", ".", "("])}${whole.slice(whole.indexOf("\n", cut) >>> 0)}`;
  let answers = 0;
  for (const [version, text] of [whole, unfinished].entries()) {
    workspace.update(uri, version, text);
    const document = TextDocument.create(uri, "zero", version, text);
    const requireInside = ({ start, end }: Range): void => {
      const isPlace = (at: Position): boolean => document.positionAt(document.offsetAt(at)).character === at.character;
      if (isPlace(start) && isPlace(end) && document.offsetAt(start) <= document.offsetAt(end)) return;
      throw new Error(`a range lies outside the text: ${JSON.stringify({ start, end })}`);
    };
    for (const [owner, diagnostics] of service.diagnostics()) {
      for (const { code, message, range } of diagnostics) {
        if (code === "CGEN004") throw new Error(String(message));
        if (owner === uri) requireInside(range);
      }
    }
    const textDocument = { uri };
    for (const symbol of service.symbols({ textDocument })) requireInside(symbol.range);
    for (const edit of service.formatting({ textDocument }) ?? []) requireInside(edit.range);
    for (const offset of [cut, cut + 1, ...Array.from({ length: PLACES }, () => random.below(text.length + 1))]) {
      const params = { textDocument, position: document.positionAt(offset), context: { includeDeclaration: true } };
      const locations = [service.definition(params) ?? [], service.references(params)].flat();
      for (const location of locations) if (location.uri === uri) requireInside(location.range);
      answers += Number(locations.length > 0) + Number(service.hover(params) !== null);
      answers += Number(service.completion(params).length > 0);
    }
  }
  return answers;
}
