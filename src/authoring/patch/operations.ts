/** The table of a patch's operations: how each is written, and what it does. */
import { canonicalText } from "../text/canonical.ts";
import { stringLiteral } from "../text/layout.ts";
import * as declarations from "./declaration-operations.ts";
import { FIELDS } from "./fields.ts";
import { parseExpression, requireName, requireOperator, requireType } from "./fragments.ts";
import * as nodes from "./node-operations.ts";
import type { Attributes, TreeEditor } from "./tree-editor.ts";

export interface Operation {
  readonly op: string;
  /** In the patch's text. */
  readonly line: number;
  readonly values: Attributes;
  readonly rows?: string;
  /** Stands in for the effect that the table gives. */
  readonly apply?: ApplyOperation;
}

/** `addParamTo` gives the number of calls that it changed. */
type ApplyOperation = (editor: TreeEditor, values: Attributes, rows: string) => unknown;

interface OperationKind {
  /** An optional one ends in `?`. */
  readonly keys: readonly string[];
  /** What follows the word in place of attributes. In brackets it may be left out. */
  readonly subject?: string;
  /** What its rows are, if it has any. */
  readonly rows?: string;
  readonly apply: ApplyOperation;
}

function taking(keys: string, apply: ApplyOperation): OperationKind {
  return { keys: keys.split(" ").filter((key) => key !== ""), apply };
}

function appending(keys: string, statement: (values: Attributes) => string): OperationKind {
  return taking(`fn ${keys}`, (editor, values) => declarations.append(editor, values.fn, statement(values)));
}

function binary(left: string, operator: string, right: string): string {
  return `${requireName(left)} ${requireOperator(operator)} ${requireName(right)}`;
}

function binding({ name, type }: Attributes): string {
  return `let ${requireName(name)}: ${requireType(type)} =`;
}

const ANY_FIELDS = FIELDS.map((field) => `${field}?`).join(" ");

export const OPERATIONS: Readonly<Record<string, OperationKind>> = {
  addMain: taking("", declarations.addMain),
  addFunction: taking("name ret? public? fallible? path?", (editor, values) =>
    declarations.addFunction(editor, values),
  ),
  upsertFunction: { ...taking("", declarations.upsertFunction), subject: "[NAME]", rows: "FUNCTION" },
  addParam: taking("fn name type", declarations.addParam),
  addParamTo: taking("fn name type default?", declarations.addParamTo),
  setReturnType: taking("fn type", declarations.setReturnType),
  setConst: taking("name value", declarations.setConst),
  replaceFunctionBody: { ...taking("", declarations.replaceFunctionBody), subject: "NAME", rows: "STATEMENTS" },
  replaceBlockBody: { ...taking("", declarations.replaceBlockBody), subject: "#HANDLE", rows: "STATEMENTS" },
  appendStmt: appending("stmt", ({ stmt }) => stmt),
  addReturnExpr: appending("expr", ({ expr }) => `return ${canonicalText(parseExpression(expr))}`),
  addReturnValue: appending("value type?", ({ value }) => `return ${requireName(value, "GPH001")}`),
  addReturnBinary: appending("name left right type?", ({ name, left, right }) => `return ${binary(left, name, right)}`),
  addLetLiteral: appending("name type value", (v) => `${binding(v)} ${declarations.literalText(v.type, v.value)}`),
  addLetBinary: appending(
    "name type operator left right",
    (v) => `${binding(v)} ${binary(v.left, v.operator, v.right)}`,
  ),
  addCheckWrite: taking("fn text", (editor, { fn, text }) => declarations.appendWrite(editor, fn, stringLiteral(text))),
  addCheckWriteValue: taking("fn value type?", (editor, v) =>
    declarations.appendWrite(editor, v.fn, requireName(v.value)),
  ),
  addTest: taking("name call arg0 arg1 expect type? path?", declarations.addTest),
  addTestBody: { ...taking("name path?", declarations.addTestBody), rows: "STATEMENTS" },
  renameTest: taking("name value", declarations.renameTest),
  deleteTest: taking("name", (editor, { name }) => editor.detach(declarations.testNamed(editor, name))),
  set: taking("node field value expect?", nodes.set),
  rename: taking("node value expect?", (editor, values) => nodes.set(editor, { ...values, field: "name" })),
  replace: taking(`node expect? kind? ${ANY_FIELDS}`, nodes.replace),
  replaceExpr: taking("node with expect?", nodes.replaceExpr),
  delete: taking("node expect?", nodes.remove),
  insert: taking(`node kind parent edge order? ${ANY_FIELDS}`, nodes.insert),
  insertEdge: taking("from to edge target order?", nodes.insertEdge),
};

/** How each is written. */
export function operationHelp(): string[] {
  const forms = Object.entries(OPERATIONS).map(([word, { keys, subject, rows }]) => {
    const attributes = keys.map((key) => (key.endsWith("?") ? `[${key.slice(0, -1)}="..."]` : `${key}="..."`));
    return [word, ...(subject === undefined ? attributes : [subject])].join(" ") + (rows ? `\n  ${rows}\nend` : "");
  });
  return [...forms, 'expect graphHash "graph:..."'];
}
