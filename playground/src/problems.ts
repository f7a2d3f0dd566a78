/** Diagnostics in the editor, in the list below it, and as text. */
import { type Diagnostic, setDiagnostics } from "@codemirror/lint";
import type { Text } from "@codemirror/state";
import type { EditorView } from "@codemirror/view";
import { byId, element } from "./dom.ts";
import { type Problem, SOURCE_PATH } from "./protocol.ts";

const MAX_SHOWN = 100;

function detailsOf({ expected, actual, related, help }: Problem): string[] {
  const notes = related.map(({ path, line, column, message }) => ["related", `${path}:${line}:${column} ${message}`]);
  const details = [["expected", expected], ["actual", actual], ...notes, ["help", help]];
  return details.filter(([, text]) => text !== "").map(([name, text]) => `${name}: ${text}`);
}

export function problemsText(problems: readonly Problem[]): string {
  const lines = problems.slice(0, MAX_SHOWN).flatMap((problem) => {
    const { path, line, column, code, message } = problem;
    return [`${path}:${line}:${column} ${code}: ${message}`, ...detailsOf(problem).map((detail) => `  ${detail}`)];
  });
  return `${lines.join("\n")}\n`;
}

/** The compiler counts bytes, and the editor UTF-16 units. */
function rangeOf({ path, line, column, length }: Problem, doc: Text): { from: number; to: number } {
  if (path !== SOURCE_PATH) return { from: 0, to: 0 };
  const advance = (from: number, bytes: number): number =>
    from + new TextEncoder().encodeInto(doc.sliceString(from, from + bytes), new Uint8Array(bytes)).read;
  const from = advance(doc.line(Math.min(line, doc.lines)).from, column - 1);
  return { from, to: advance(from, length) };
}

function summaryOf(problems: readonly Problem[]): string {
  const counts = ["error", "warning"].flatMap((kind) => {
    const count = problems.filter(({ severity }) => severity === kind).length;
    return count === 0 ? [] : `${count} ${kind}${count === 1 ? "" : "s"}`;
  });
  return (counts.join(", ") || "No errors") + (problems.length > MAX_SHOWN ? `; the first ${MAX_SHOWN} are shown` : "");
}

/** They must be those of the text that the editor has now. */
export function showProblems(problems: readonly Problem[], editor: EditorView): void {
  const shown = problems.slice(0, MAX_SHOWN);
  const marks = shown.map((problem): Diagnostic => {
    const message = [problem.message, ...detailsOf(problem)].join("\n");
    return { ...rangeOf(problem, editor.state.doc), severity: problem.severity, source: problem.code, message };
  });
  editor.dispatch(setDiagnostics(editor.state, marks));
  const items = shown.map((problem, at) => {
    const { path, line, column, severity, code, message } = problem;
    const location = element("code", severity, `${path === SOURCE_PATH ? "" : `${path}:`}${line}:${column} ${code}`);
    const button = element("button", "", location, message, element("small", "", detailsOf(problem).join(" · ")));
    button.onclick = () => {
      editor.dispatch({
        selection: { anchor: Math.min(marks[at].from, editor.state.doc.length) },
        scrollIntoView: true,
      });
      editor.focus();
    };
    return element("li", "", button);
  });
  byId("problems").replaceChildren(...items);
  Object.assign(byId("verdict"), { textContent: summaryOf(problems), className: problems[0]?.severity ?? "good" });
}
