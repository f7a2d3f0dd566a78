/** `zero fmt` as an edit. */
import type { TextEdit } from "vscode-languageserver";
import { TextFile } from "../diagnostics/source.ts";
import { formatSource } from "../syntax/format/format.ts";
import { decode, LineIndex } from "./line-index.ts";

/** Null after syntax errors. The edit leaves out the lines at either end that stay, so that the editor's marks do. */
export function formattingEdits(text: string): TextEdit[] | null {
  const formatted = formatSource(new TextFile("", text), []);
  if (formatted === null) return null;
  // Line ends are a setting of the editor, which no edit can change.
  const lineEnd = /\r?\n/.exec(text)?.[0] ?? "\n";
  const [old, fresh] = [text, formatted.replace(/\r?\n/g, lineEnd)].map((each) => each.split(/(?<=\n)/));
  let same = 0;
  while (same < old.length && old[same] === fresh[same]) same++;
  if (same === old.length && same === fresh.length) return [];
  while (Math.min(old.length, fresh.length) > same && old.at(-1) === fresh.at(-1)) {
    old.pop();
    fresh.pop();
  }
  const range = { start: old.slice(0, same).join("").length, end: old.join("").length };
  return [{ range: new LineIndex(text, true).range(range), newText: decode(fresh.slice(same).join("")) }];
}
