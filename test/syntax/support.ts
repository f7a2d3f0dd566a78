import { encodeBytes } from "../../src/diagnostics/display.ts";
import { diagnosticToJson } from "../../src/diagnostics/json.ts";
import { TextFile } from "../../src/diagnostics/source.ts";
import { parseModule } from "../../src/syntax/parser.ts";

export function parseBytes(bytes: string) {
  const diagnostics = [];
  const module = parseModule(new TextFile("main.0", bytes), diagnostics);
  return { module, errors: diagnostics.map((diagnostic) => diagnosticToJson(diagnostic, "main.0")) };
}

export function parse(text: string) {
  return parseBytes(encodeBytes(text));
}

export function inMain(statements: string): string {
  return `pub fn main() -> Void {\n    ${statements}\n}\n`;
}

/** A tree as plain data, with no places, so that two trees of one program compare equal. */
export function withoutPlaces(tree: unknown): unknown {
  return JSON.parse(JSON.stringify(tree, (key, value) => (["file", "start", "end"].includes(key) ? undefined : value)));
}
