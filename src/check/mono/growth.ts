/**
 * Refuses polymorphic recursion that monomorphisation could not finish. Generic parameters are the nodes of a graph,
 * with an edge wherever a call builds one from another. Instances never end if a strongly connected component has an
 * edge that wraps its parameter.
 */
import type { CheckContext } from "../context.ts";
import type { FunctionSymbol } from "../declare/symbols.ts";
import type { Bodies } from "../errors.ts";
import { mentions } from "../facts.ts";
import type { ExprOf } from "../program.ts";
import type { Type } from "../types.ts";
import { quoted } from "../wording.ts";

class Parameter {
  readonly passedTo: Parameter[] = [];
  readonly passedFrom: Parameter[] = [];
  visited = false;
  /** One member of its strongly connected component. */
  component: Parameter | null = null;
}

/** Gives whether it found any. */
export function checkGrowth(context: CheckContext, bodies: Bodies, funcs: readonly FunctionSymbol[]): boolean {
  // The methods of a record share its parameters, so a node belongs to a function.
  const nodes = new Map<FunctionSymbol, Parameter[]>();
  for (const func of funcs) {
    if (func.generics.length > 0)
      nodes.set(
        func,
        func.generics.map(() => new Parameter()),
      );
  }
  const wrapping: { from: Parameter; to: Parameter; call: ExprOf<"call">; type: Type }[] = [];
  for (const [func, sources] of nodes) {
    for (const call of bodies.of(func).uses.genericCalls) {
      if (call.kind !== "call") continue;
      nodes.get(call.callee as FunctionSymbol)?.forEach((to, at) => {
        const type = call.typeArgs[at];
        sources.forEach((from, index) => {
          if (!mentions(type, (param) => param === func.generics[index])) return;
          from.passedTo.push(to);
          to.passedFrom.push(from);
          if (type.kind !== "param") wrapping.push({ from, to, call, type });
        });
      });
    }
  }
  if (wrapping.length > 0) findComponents([...nodes.values()].flat());
  const growing = wrapping.filter(({ from, to }) => from.component === to.component);
  for (const { call, type } of growing) {
    context.report("TYP027", call.range, `this recursive call of '${call.callee.title}' needs ever larger instances`, {
      actual: `the generic argument ${quoted(type)}`,
      help: "pass the generic parameters on unchanged",
    });
  }
  return growing.length > 0;
}

/** Kosaraju's algorithm, without recursion. */
function findComponents(nodes: readonly Parameter[]): void {
  const finished: Parameter[] = [];
  const stack = nodes.map((node) => ({ node, leaving: false }));
  for (let top = stack.pop(); top !== undefined; top = stack.pop()) {
    const { node, leaving } = top;
    if (leaving) finished.push(node);
    if (node.visited) continue;
    node.visited = true;
    stack.push({ node, leaving: true });
    for (const next of node.passedTo) stack.push({ node: next, leaving: false });
  }
  for (const leader of finished.reverse()) {
    const open = [leader];
    for (let node = open.pop(); node !== undefined; node = open.pop()) {
      if (node.component !== null) continue;
      node.component = leader;
      for (const previous of node.passedFrom) open.push(previous);
    }
  }
}
