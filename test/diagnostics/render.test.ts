import { expect, test } from "vitest";
import { encodeBytes } from "../../src/diagnostics/display.ts";
import { diagnosticToJson } from "../../src/diagnostics/json.ts";
import { TextFile } from "../../src/diagnostics/source.ts";
import { renderDiagnostic } from "../../src/diagnostics/text.ts";

function at(text: string, fault: string, details = {}) {
  const file = new TextFile("main.0", encodeBytes(text));
  const start = file.text.indexOf(encodeBytes(fault));
  return {
    code: "NAM003",
    message: "unknown",
    range: { file, start, end: start + encodeBytes(fault).length },
    ...details,
  };
}

const render = (diagnostic, color = false) => renderDiagnostic(diagnostic, { input: "app", color });

test("text has the place, the marked line, and the advice that there is", () => {
  expect(render(at("first\r\nf(widht)\r\n", "widht", { expected: "a name", help: "write 'width'" }))).toBe(
    [
      "main.0:2:3 NAM003: unknown",
      "  2 | f(widht)",
      "    |   ^^^^^",
      "  expected: a name",
      "  help: write 'width'",
      "  explain: zero explain NAM003\n",
    ].join("\n"),
  );
});

test("an error with no place is shown at the start of the input", () => {
  const diagnostic = { code: "BLD002", message: "no", range: null };
  expect(render(diagnostic)).toBe("app:1:1 BLD002: no\n  explain: zero explain BLD002\n");
  expect(diagnosticToJson(diagnostic, "app")).toMatchObject({ path: "app", line: 1, column: 1, length: 1, help: "" });
});

test("columns count bytes, but the marker stands under the fault on a terminal", () => {
  expect(render(at('"é漢" + x', "x"))).toContain('main.0:1:11 NAM003: unknown\n  1 | "é漢" + x\n    |         ^\n');
});

test("a program cannot send control sequences to the terminal", () => {
  const text = render(at("x // \x1b[2J \u202e", "x", { message: "a\nb\x1b" }));
  expect(text).toContain(String.raw`a\x0ab\x1b`);
  expect(text).toContain(String.raw`\x1b[2J \u202e`);
  expect(text).not.toContain("\x1b");
});

test("a huge line or message is cut", () => {
  const long = "a".repeat(100_000);
  expect(render(at(`${long} fault ${long}`, "fault", { message: long })).length).toBeLessThan(3000);
});

test("colour is used only when asked for", () => {
  expect(render(at("x", "x"), true)).toContain("\x1b[31m");
});

test("JSON has the span's length, the repair and related places", () => {
  const diagnostic = at("a\nbcd", "bcd");
  const related = [{ range: { ...diagnostic.range, start: 0, end: 1 }, message: "here" }];
  expect(diagnosticToJson({ ...diagnostic, related }, "app")).toMatchObject({
    severity: "error",
    line: 2,
    length: 3,
    repair: { id: "declare-missing-symbol" },
    related: [{ path: "main.0", line: 1, column: 1, message: "here" }],
  });
});
