/** CodeMirror, as the editor and as the viewer of listings. The colours are those of style.css. */
import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching, HighlightStyle, indentOnInput, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { lintKeymap } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState, type Extension } from "@codemirror/state";
import { EditorView, highlightActiveLine, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { LISTING, ZERO } from "./languages.ts";

const THEME = EditorView.theme({
  "&": { height: "100%", fontSize: "var(--code-size)" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.55" },
  ".cm-content": { padding: "10px 0", caretColor: "var(--text)" },
  ".cm-line": { padding: "0 12px" },
  ".cm-line::selection, .cm-line ::selection": { background: "var(--selection)" },
  ".cm-gutters": { border: "none", background: "var(--surface)", color: "var(--faint)" },
  ".cm-lineNumbers .cm-gutterElement": { minWidth: "36px" },
  ".cm-activeLine": { background: "none" },
  "&.cm-focused .cm-activeLine": { background: "var(--tint)" },
  "&.cm-focused .cm-matchingBracket, .cm-searchMatch": { background: "var(--selection)" },
  ".cm-tooltip, .cm-panels": { borderColor: "var(--line)", background: "var(--page)", color: "var(--text)" },
  ".cm-button, .cm-textfield": { minHeight: "0", border: "1px solid var(--line)", background: "var(--surface)" },
  ".cm-panel input": { minHeight: "0" },
});

const COLORS = HighlightStyle.define([
  { tag: tags.comment, class: "comment" },
  { tag: tags.string, class: "string" },
  { tag: tags.number, class: "number" },
  { tag: tags.keyword, class: "keyword" },
  { tag: tags.typeName, class: "type" },
  { tag: tags.macroName, class: "function" },
]);

const COMMON: Extension = [THEME, syntaxHighlighting(COLORS), highlightSpecialChars(), keymap.of(searchKeymap)];

/** A state has a history of its own, so undo never brings one program's text into another. */
export function sourceState(doc: string, onEdit: () => void): EditorState {
  const extensions = [
    COMMON,
    ZERO,
    lineNumbers(),
    history(),
    // A tab is an error in Zero.
    indentUnit.of("    "),
    indentOnInput(),
    bracketMatching(),
    closeBrackets(),
    highlightActiveLine(),
    keymap.of([...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap, ...lintKeymap, indentWithTab]),
    EditorView.contentAttributes.of({ "aria-label": "Source code" }),
    EditorView.updateListener.of(({ docChanged }) => docChanged && onEdit()),
  ];
  return EditorState.create({ doc, extensions });
}

export function listingState(doc: string, isCode: boolean): EditorState {
  const extensions = [
    COMMON,
    isCode ? LISTING : EditorView.lineWrapping,
    EditorState.readOnly.of(true),
    keymap.of(defaultKeymap),
    // It keeps a caret for the keyboard, but must not raise a phone's.
    EditorView.contentAttributes.of({ "aria-label": "Listing", inputmode: "none" }),
  ];
  return EditorState.create({ doc, extensions });
}
