/** Highlighting for Zero, and for the listings of MIR and LLVM IR. No token of theirs goes past the end of a line. */
import { indentService, StreamLanguage } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { KEYWORDS } from "../../src/syntax/tokens.ts";

type Rule = readonly [pattern: RegExp, style: string | null];

/** The first rule that matches decides. */
function language(rules: readonly Rule[], languageData: Record<string, unknown> = {}): Extension {
  return StreamLanguage.define({
    token(stream) {
      const rule = rules.find(([pattern]) => stream.match(pattern));
      if (rule === undefined) stream.next();
      return rule?.[1] ?? null;
    },
    languageData,
  });
}

/** As the last line with text, a step further after an opening bracket, and a step back at a closing one. */
const indentation = indentService.of((context, position) => {
  let above = context.lineAt(position, -1);
  const { from } = context.lineAt(position, 1);
  while (above.from > 0 && (above.from === from || above.text.trim() === "")) above = context.lineAt(above.from - 1);
  const opens = /[{[(]\s*$/.test(above.text);
  const closes = /^\s*[}\])]/.test(context.textAfterPos(position));
  return Math.max(0, above.text.search(/\S|$/) + (Number(opens) - Number(closes)) * context.unit);
});

export const ZERO: Extension = [
  language(
    [
      [/^\/\/.*/, "comment"],
      [/^"(?:[^"\\]|\\.)*"?|^'(?:[^'\\]|\\.)*'/, "string"],
      [/^(?:\d\w*(?:\.\d\w*(?:(?<=[eE])[-+]\d+)?)?|(?:true|false|null)\b)/, "number"],
      [/^\.\./, null],
      [/^\.\w+(?=\()/, "macroName"],
      [/^\.\w+/, null],
      [new RegExp(`^(?:${[...KEYWORDS.keys()].join("|")})\\b`), "keyword"],
      [/^[A-Z][A-Z\d_]+\b/, "number"],
      [/^(?:[A-Z]\w*|[iu](?:8|16|32|64|size)|f32|f64|char|ref|mutref|owned)\b/, "typeName"],
      [/^\w+(?=\()/, "macroName"],
      [/^\w+/, null],
    ],
    { commentTokens: { line: "//" }, indentOnInput: /^\s*[}\])]$/ },
  ),
  indentation,
];

export const LISTING: Extension = language([
  [/^;.*/, "comment"],
  [/^c?"(?:[^"\\]|\\.)*"/, "string"],
  [/^@(?:"[^"]*"|[\w.$]+)/, "macroName"],
  [/^[%$!#][\w.]+|^[\w.]+:/, null],
  [/^(?:-?\d[\w.]*|(?:true|false|null)\b)/, "number"],
  [/^(?:[if]\d+(?:x\d+)?|ptr|void|float|double)\b/, "typeName"],
  [/^[\w.]+/, "keyword"],
]);
