/** The operations that name a node by its handle. */
import type { Draft } from "../../graph/draft.ts";
import { contentHashes } from "../../graph/hashes.ts";
import { EDGE_TARGETS, FLAGS, NODE_KINDS, type NodeKind } from "../../graph/model.ts";
import { nodeSchemas } from "../../graph/node-schemas.ts";
import { copyTree, expectation, isExpression, isStatement, newNode } from "../tree/nodes.ts";
import { reject } from "./fault.ts";
import { FIELDS, hasField, type NodeField, readField, requireField, storeField, writeFields } from "./fields.ts";
import { parseExpression } from "./fragments.ts";
import type { Attributes, TreeEditor } from "./tree-editor.ts";

export const SHAPES = nodeSchemas();

function expectThat(what: string, expected: string | undefined, actual: string): void {
  if (expected !== undefined && expected !== actual)
    reject("GPH005", `${what} is not as expected`, { expected, actual });
}

function expectHash(node: Draft, expected: string | undefined): void {
  expectThat(`the nodeHash of ${node.id}`, expected, contentHashes(node).nodeHash);
}

function requireNodeKind(name: string): NodeKind {
  const kind = NODE_KINDS.find((known) => known === name && known !== "Module");
  return kind ?? reject("GPH003", `'${name}' is not a kind of node that a patch can make`, { actual: name });
}

function fieldsIn(values: Attributes): Partial<Record<NodeField, string>> {
  return Object.fromEntries(FIELDS.filter((field) => field in values).map((field) => [field, values[field]]));
}

export function set(editor: TreeEditor, { node: handle, field: name, value, expect }: Attributes): void {
  const [node, field] = [editor.node(handle), requireField(name)];
  expectThat(`the ${field} of ${node.id}`, expect, readField(node, field));
  writeFields(editor, node, { [field]: value });
}

export function replace(editor: TreeEditor, values: Attributes): void {
  const node = editor.node(values.node);
  expectHash(node, values.expect);
  if (values.kind !== undefined && values.kind !== node.kind) {
    if (node.kind === "Module") reject("GPH003", "a Module cannot become another kind of node");
    node.kind = requireNodeKind(values.kind);
    for (const field of FIELDS) {
      if (!hasField(node, field)) storeField(node, field, Object.hasOwn(FLAGS, field) ? "false" : "");
    }
  }
  writeFields(editor, node, fieldsIn(values));
}

export function replaceExpr(editor: TreeEditor, { node: handle, with: text, expect }: Attributes): void {
  const node = editor.node(handle);
  const own = isStatement(node) ? node.child("expr") : isExpression(node) ? node : null;
  if (own === null) {
    const expected = "an expression, or a statement that has one";
    reject("GPH003", `the ${node.kind} ${node.id} is no expression, and has none`, { expected, actual: node.kind });
  }
  expectHash(own, expect);
  // An `expect` stays one, as a test must not lose its assertion unseen.
  const condition = own.parent && expectation(own.parent);
  const fresh = parseExpression(condition ? text.replace(/^ *expect\b/, "") : text);
  if (fresh.kind === "Identifier" || fresh.kind === "FieldAccess") fresh.withAll("typeArg", own.list("typeArg"));
  const { parent } = own;
  if (fresh.kind === "Check" && !condition && parent?.kind === "ExpressionStatement") {
    parent.kind = "Check";
    editor.replace(own, fresh.links[0].child);
  } else editor.replace(condition ?? own, fresh);
}

export function remove(editor: TreeEditor, { node: handle, expect }: Attributes): void {
  const node = editor.node(handle);
  expectHash(node, expect);
  editor.detach(node);
}

function readOrder(text: string | undefined, otherwise: number): number {
  if (text === undefined) return otherwise;
  if (/^\d{1,9}$/.test(text)) return Number(text);
  reject("GPH001", "an order is a number below one billion", { actual: text });
}

function refuseTakenSlot(parent: Draft, edge: string, order: number): never {
  const help = "siblings never shift: delete the node that is there first, or give an order past the end";
  reject("GPH005", `${parent.id} already has an edge '${edge}' with the order ${order}`, { help });
}

function link(editor: TreeEditor, parent: Draft, edge: string, child: Draft, orderText: string | undefined): void {
  const order = readOrder(orderText, SHAPES[parent.kind].edges.get(edge)?.order ?? 0);
  if (parent.child(edge, order) !== null) refuseTakenSlot(parent, edge, order);
  editor.attach(parent, edge, child, order);
  if (parent.kind === "Function" && (edge === "error" || edge === "effect")) parent.flags |= FLAGS.fallible;
}

export function insert(editor: TreeEditor, values: Attributes): void {
  const { node: id, kind, parent, edge, order } = values;
  if (!/^#[\w.-]+$/.test(id)) reject("GPH003", `'${id}' is not an id`, { expected: "# and letters, digits, _ . or -" });
  const node = newNode(requireNodeKind(kind));
  if (editor.has(id)) reject("GPH005", `the id '${id}' is taken`, { actual: id });
  editor.ids.claim(id);
  node.id = id;
  editor.rewritten.add(node);
  link(editor, editor.node(parent), edge, node, order);
  writeFields(editor, node, fieldsIn(values));
}

export function insertEdge(editor: TreeEditor, { from, to, edge, target, order }: Attributes): void {
  if (!EDGE_TARGETS.includes(target)) {
    reject("GPH003", `'${target}' is not a target of an edge`, { expected: EDGE_TARGETS.join(", "), actual: target });
  }
  if (!/^[A-Za-z_]\w*$/.test(edge)) reject("GPH003", `'${edge}' is not the name of an edge`, { actual: edge });
  const parent = editor.node(from);
  if (target === "node") {
    link(editor, parent, edge, copyTree(editor.node(to)), order);
    return;
  }
  const { nodes, symbols } = editor.graph;
  const idsOf = (key: "typeId" | "effectId"): string[] => nodes.map((node) => contentHashes(node)[key]);
  const known = target === "symbol" ? [...symbols.values()] : idsOf(target === "type" ? "typeId" : "effectId");
  if (to === "" || !known.includes(to)) reject("GPH004", `there is no ${target} '${to}'`, { actual: to });
  const added = { from: parent.id, kind: edge, to, target, order: readOrder(order, 0), recordLine: 1 };
  const isTaken = editor.foreignEdges.some(
    (old) => old.from === parent.id && old.kind === edge && old.order === added.order,
  );
  if (isTaken || parent.child(edge, added.order) !== null) refuseTakenSlot(parent, edge, added.order);
  editor.foreignEdges.push(added);
}
