/** `--rewrite`: finds the expressions that match a pattern, and what a template makes of each. */
import { fail } from "../../backend/failure.ts";
import { decodeBytes, encodeBytes } from "../../diagnostics/display.ts";
import { type Draft, subtree } from "../../graph/draft.ts";
import type { RewriteReport } from "../../reports/schemas/graph.ts";
import type { Snapshot } from "../store/snapshot.ts";
import { canonicalText } from "../text/canonical.ts";
import { LITERAL_OR_COMMENT } from "../text/comments.ts";
import { prefixOperand } from "../text/layout.ts";
import { shortHandles } from "../tree/handles.ts";
import { copyTree, expectation, functionName, functionsOf, isExpression } from "../tree/nodes.ts";
import { Fingerprints, shownContent, shownLinks } from "../tree/reconcile.ts";
import { requireFunction } from "../view.ts";
import { PatchFault } from "./fault.ts";
import { parseExpression } from "./fragments.ts";

export interface RewriteMatch {
  readonly report: RewriteReport["matches"][number];
  /** The new expression, as bytes. */
  readonly text: string;
}

export interface Rewrite {
  readonly pattern: Draft;
  readonly template: Draft;
}

/** The parser knows no `$`, so it is given names like `__zero_hole_A`. */
const HOLE = "__zero_hole_";
const LETTER = new RegExp(`${LITERAL_OR_COMMENT.source}|\\$[A-Z]\\b`, "g");

function isHole({ kind, name }: Draft): boolean {
  return kind === "Identifier" && name.startsWith(HOLE);
}

function parseWithHoles(flag: string, text: string): Draft {
  try {
    const root = parseExpression(encodeBytes(text).replace(LETTER, (part) => part.replace(/^\$/, HOLE)));
    const isMisplaced = (node: Draft): boolean =>
      !isHole(node) && shownContent(node).includes(HOLE) && node.kind !== "Literal";
    if (subtree(root).some(isMisplaced)) fail("BLD002", `${flag}: a letter can stand only for a whole expression`);
    return copyTree(root);
  } catch (error) {
    if (!(error instanceof PatchFault)) throw error;
    fail("BLD002", `${flag}: ${error.message.replaceAll(HOLE, "$$")}`, { actual: text, help: error.details.help });
  }
}

export function parseRewrite(patternText: string, templateText: string): Rewrite {
  const [pattern, template] = [parseWithHoles("--rewrite", patternText), parseWithHoles("--to", templateText)];
  if (isHole(pattern)) fail("BLD002", "a pattern that is only a letter would match every expression");
  const bound = new Set(subtree(pattern).map(({ name }) => name));
  const unbound = subtree(template).find((node) => isHole(node) && !bound.has(node.name));
  if (unbound) fail("BLD002", `--to uses $${unbound.name.slice(HOLE.length)}, which the pattern does not have`);
  return { pattern, template };
}

/** From the outside in, and not inside a site. */
export function findSites(snapshot: Snapshot, { pattern, template }: Rewrite, fn: string | undefined): RewriteMatch[] {
  const { modules, graph } = snapshot;
  const scope = fn === undefined ? null : requireFunction(snapshot, fn);
  const short = shortHandles(graph.nodes.map(({ id }) => id));
  const prints = new Fingerprints();
  const sites: RewriteMatch[] = [];
  for (const module of modules) {
    for (const func of functionsOf([module]).filter((each) => each === (scope ?? each))) {
      const pending = [func];
      for (let node = pending.pop(); node !== undefined; node = pending.pop()) {
        const bindings = new Map<string, Draft>();
        if (!isExpression(node) || !matches(pattern, node, bindings, prints)) {
          for (const child of writtenChildren(node).reverse()) pending.push(child);
          continue;
        }
        const [before, after] = [node, filled(template, bindings)].map((tree) => canonicalText(tree));
        const location = { fn: decodeBytes(functionName(func)), path: decodeBytes(module.path) };
        const texts = { before: decodeBytes(before), after: decodeBytes(after) };
        sites.push({ report: { node: node.id, handle: short(node.id), ...location, ...texts }, text: after });
      }
    }
  }
  return sites;
}

/** Not the `0` of `-x`, the `false` of `!x`, the call of `expect`, or the end of a pattern's range. */
function writtenChildren(node: Draft): Draft[] {
  const operand = prefixOperand(node);
  const sole = operand === null ? expectation(node) : node.child(operand);
  if (sole !== null) return [sole];
  return node.links.filter(({ kind }) => node.kind !== "MatchArm" || kind !== "rangeEnd").map(({ child }) => child);
}

function matches(pattern: Draft, node: Draft, bindings: Map<string, Draft>, prints: Fingerprints): boolean {
  if (isHole(pattern)) {
    const earlier = bindings.get(pattern.name);
    bindings.set(pattern.name, node);
    return earlier === undefined || prints.of(earlier) === prints.of(node);
  }
  const links = shownLinks(pattern);
  if (shownContent(pattern) !== shownContent(node) || links.length !== shownLinks(node).length) return false;
  return links.every(({ kind, order, child }) => {
    const twin = node.child(kind, order);
    return twin !== null && matches(child, twin, bindings, prints);
  });
}

function filled(template: Draft, bindings: ReadonlyMap<string, Draft>): Draft {
  const bound = (node: Draft): Draft => (isHole(node) ? copyTree(bindings.get(node.name) as Draft) : node);
  const root = copyTree(template);
  for (const node of subtree(root)) for (const link of node.links) link.child = bound(link.child);
  return bound(root);
}
