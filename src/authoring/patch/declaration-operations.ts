/** The operations that name a function, a constant or a test, and those that take rows. */
import { counted } from "../../check/wording.ts";
import { type Draft, subtree } from "../../graph/draft.ts";
import { isTest, TEST_PREFIX } from "../../graph/from-ast/declarations.ts";
import { FLAGS } from "../../graph/model.ts";
import { referencesOf } from "../query/references.ts";
import { canonicalText } from "../text/canonical.ts";
import { stringLiteral } from "../text/layout.ts";
import { copyTree, declarationsOf, functionName, functionsNamed, newNode } from "../tree/nodes.ts";
import { reconcile } from "../tree/reconcile.ts";
import { reject } from "./fault.ts";
import { readFlag, writeFields } from "./fields.ts";
import { parseDeclarations, parseExpression, parseLiteral, parseRows, requireName, requireType } from "./fragments.ts";
import { type Attributes, only, requireKind, type TreeEditor } from "./tree-editor.ts";

function bodyOf(func: Draft): Draft {
  const body = func.parent?.kind === "Interface" ? null : func.child("body");
  return body ?? reject("GPH003", `'${functionName(func)}' has no body`);
}

function ownFunction(editor: TreeEditor, name: string): Draft {
  const func = editor.function(name);
  return isTest(func) ? reject("GPH003", `'${name}' is a test, which has no signature`) : func;
}

export function addFunction(
  editor: TreeEditor,
  { name, ret = "Void", path, ...values }: Attributes,
  help?: string,
): Draft {
  const flags =
    (readFlag("public", values.public) ? FLAGS.public : 0) |
    (readFlag("fallible", values.fallible) ? FLAGS.fallible : 0);
  const func = newNode("Function", { name: requireName(name), type: requireType(ret), flags });
  if (functionsNamed(editor.modules, name).some((other) => !isTest(other))) {
    reject("GPH005", `there already is a function '${name}'`, { help: help ?? "'upsertFunction' replaces one" });
  }
  editor.attach(editor.module(path), "function", func.with("body", newNode("Block", { name: "body" })));
  return func;
}

export function addMain(editor: TreeEditor): void {
  const help =
    "this package has a 'main': change it with 'zero patch --replace-fn main', or start from 'zero init --template empty'";
  const main = addFunction(editor, { name: "main", public: "true", fallible: "true" }, help);
  editor.attach(main, "param", newNode("Param", { name: "world", type: "World" }));
}

export function addParam(editor: TreeEditor, { fn, name, type }: Attributes): Draft {
  const func = ownFunction(editor, fn);
  const param = newNode("Param", { name: requireName(name), type: requireType(type) });
  if (func.list("param").some((other) => other.name === name))
    reject("GPH005", `'${fn}' already has a parameter '${name}'`);
  editor.attach(func, "param", param);
  return func;
}

/** Gives the number of calls. */
export function addParamTo(editor: TreeEditor, values: Attributes): number {
  const func = addParam(editor, values);
  const argument = values.default === undefined ? null : parseExpression(values.default);
  const calls = referencesOf(editor.modules).filter(({ kind, target }) => kind === "call" && target === func);
  for (const { node } of calls) {
    if (argument === null) {
      const message = `'${values.fn}' has ${counted(calls.length, "call site")}, so the parameter needs a 'default'`;
      reject("GPH003", message, { help: 'add default="EXPRESSION", which each call then passes' });
    }
    editor.attach(node, "arg", copyTree(argument));
  }
  return calls.length;
}

export function setReturnType(editor: TreeEditor, { fn, type }: Attributes): void {
  writeFields(editor, ownFunction(editor, fn), { type: requireType(type) });
}

export function setConst(editor: TreeEditor, { name, value }: Attributes): void {
  const all = declarationsOf(editor.modules).filter(({ kind }) => kind === "Const");
  const found = all.filter((each) => each.name === name);
  const constant = only("const", name, found, () => all.map((each) => each.name));
  const [old, fresh] = [constant.child("value"), parseExpression(value)];
  if (old === null) editor.attach(constant, "value", fresh);
  else editor.replace(old, fresh);
}

function replaceStatements(editor: TreeEditor, block: Draft, rows: string): void {
  const fresh = parseRows(rows, editor.attachedComments);
  [fresh.id, fresh.name] = [block.id, block.name];
  editor.rewritten.add(fresh);
  editor.replace(block, fresh);
}

export function replaceFunctionBody(editor: TreeEditor, { subject }: Attributes, rows: string): void {
  replaceStatements(editor, bodyOf(editor.function(subject)), rows);
}

export function replaceBlockBody(editor: TreeEditor, { subject }: Attributes, rows: string): void {
  const block = requireKind(editor.node(subject), "Block");
  replaceStatements(editor, block.parent?.kind === "Function" ? bodyOf(block.parent) : block, rows);
}

export function upsertFunction(editor: TreeEditor, { subject }: Attributes, rows: string): void {
  const declarations = parseDeclarations(rows, editor.attachedComments);
  const [owner, method] = subject?.match(/^(\w+)\.(\w+)$/)?.slice(1) ?? [];
  const isWanted = (each: Draft): boolean =>
    each.kind === "Function" && [undefined, functionName(each)].includes(isTest(each) ? subject : (method ?? subject));
  const fresh = declarations.find(isWanted);
  if (fresh === undefined) reject("GPH004", `the rows hold no function${subject === undefined ? "" : ` '${subject}'`}`);
  if (declarations.length > 1) {
    const help = "give each function an 'upsertFunction' of its own";
    reject("GPH003", `the rows must be one function, but hold ${declarations.length} declarations`, { help });
  }
  const name = subject ?? functionName(fresh);
  const olds = isTest(fresh)
    ? editor.tests.filter(({ value }) => value === name)
    : functionsNamed(editor.modules, name).filter((each) => !isTest(each));
  if (olds.length > 0)
    replaceFunction(
      editor,
      only("function", name, olds, () => []),
      fresh,
    );
  else if (owner === undefined || isTest(fresh)) editor.attach(editor.module(undefined), "function", fresh);
  else {
    const types = declarationsOf(editor.modules).filter(({ kind }) => kind === "Shape");
    const found = types.filter((type) => type.name === owner);
    editor.attach(
      only("type", owner, found, () => types.map((type) => type.name)),
      "method",
      fresh,
    );
  }
}

/** What the signatures share keeps its ids, and so does the Block. */
function replaceFunction(editor: TreeEditor, old: Draft, fresh: Draft): void {
  const body = bodyOf(fresh);
  bodyOf(old);
  reconcile(old, fresh);
  for (const node of subtree(body).slice(1)) node.id = "";
  for (const node of subtree(fresh)) editor.rewritten.add(node);
  editor.rewritten.delete(fresh);
  editor.replace(old, fresh);
}

/** `text` is one statement, or several. */
export function append(editor: TreeEditor, fn: string, text: string): void {
  const body = bodyOf(editor.function(fn));
  const statements = parseRows(text, editor.attachedComments, false).list("statement");
  if (statements.length === 0) reject("GPH001", "the statement is empty");
  for (const statement of statements) editor.attach(body, "statement", statement);
}

export function appendWrite(editor: TreeEditor, fn: string, argument: string): void {
  const world =
    editor
      .function(fn)
      .list("param")
      .find(({ type }) => type === "World")?.name ?? "world";
  append(editor, fn, `check ${world}.out.write(${argument})`);
}

export function literalText(type: string, value: string): string {
  return canonicalText(parseLiteral(requireType(type), value));
}

function requireFreeLabel(editor: TreeEditor, label: string): void {
  if (label === "") reject("GPH003", "a test needs a label");
  if (editor.tests.some(({ value }) => value === label))
    reject("GPH005", `there already is a test ${stringLiteral(label)}`);
}

export function addTestBody(editor: TreeEditor, { name, path }: Attributes, rows: string): void {
  requireFreeLabel(editor, name);
  const test = newNode("Function", { name: `${TEST_PREFIX}0`, type: "Void", value: name });
  editor.attach(editor.module(path), "function", test.with("body", parseRows(rows, editor.attachedComments)));
}

export function addTest(editor: TreeEditor, values: Attributes): void {
  const [first, second, result] = [values.arg0, values.arg1, values.expect].map((value) =>
    literalText(values.type ?? "i32", value),
  );
  const callee = values.call.split(".").map((part) => requireName(part));
  addTestBody(editor, values, `expect ${callee.join(".")}(${first}, ${second}) == ${result}`);
}

export function testNamed(editor: TreeEditor, label: string): Draft {
  const { tests } = editor;
  const found = tests.filter(({ value }) => value === label);
  if (found.length > 1) reject("GPH005", `${found.length} tests have the label ${stringLiteral(label)}`);
  return only("test", label, found, () => tests.map(({ value }) => value));
}

export function renameTest(editor: TreeEditor, { name, value }: Attributes): void {
  const test = testNamed(editor, name);
  if (value !== name) requireFreeLabel(editor, value);
  writeFields(editor, test, { value });
}

/** `escaped` are the two texts with `\n`, `\t` and `\\` decoded, which serve only if the first does not occur as typed. */
export function replaceInFunction(
  editor: TreeEditor,
  fn: string,
  typed: readonly string[],
  escaped: readonly string[],
): void {
  const func = editor.function(fn);
  const block = bodyOf(func);
  if (typed[0] === "") reject("GPH001", "the text to replace is empty");
  const text = canonicalText(func);
  const body = text.slice(text.indexOf("\n") + 1, text.lastIndexOf("\n") + 1);
  const [old, replacement] = body.includes(typed[0]) ? typed : escaped;
  const offsets: number[] = [];
  for (let at = body.indexOf(old); at >= 0; at = body.indexOf(old, at + 1)) offsets.push(at);
  const help = `copy the text from 'zero view --fn ${fn}'${offsets.length > 1 ? ", with enough of what surrounds it" : ""}`;
  if (offsets.length === 0)
    reject("GPH004", `the body of '${fn}' does not contain the text`, { actual: typed[0], help });
  if (offsets.length > 1) {
    reject("GPH003", `the text occurs ${offsets.length} times in '${fn}', and must occur once`, {
      actual: typed[0],
      help,
    });
  }
  const fresh = parseRows(
    body.slice(0, offsets[0]) + replacement + body.slice(offsets[0] + old.length),
    editor.attachedComments,
    false,
  );
  reconcile(block, fresh);
  keepEmptiedBlocks(block, fresh);
  editor.replace(block, fresh);
}

/** The parser gives no node for an empty block, which would read as one that was deleted along with its comments. */
function keepEmptiedBlocks(old: Draft, fresh: Draft): void {
  const blocks = new Map(subtree(old).map((node) => [node.id, node.child("then")?.id]));
  for (const node of subtree(fresh)) {
    const id = blocks.get(node.id);
    if (id === undefined || node.child("then") !== null) continue;
    const block = newNode("Block", { name: "then" });
    block.id = id;
    node.with("then", block);
  }
}
