/** The call graph of the functions that the entry and the exports reach, with callees first. Nothing here recurses. */
import type { DataObject, Func, Inst, Module } from "../../mir/ir.ts";
import { Op } from "../../mir/opcodes.ts";
import { forEachInst } from "../support/insts.ts";

export class CallNode {
  readonly func: Func;
  /** Its own calls. */
  readonly calls: Inst[] = [];
  /** The calls of it. */
  readonly sites: Inst[] = [];
  /** Whether code outside the module calls it or defines it, which fixes its signature. */
  readonly fixed: boolean;
  recursive = false;
  /** Whether it is part of a recursion with other functions. */
  mutual = false;
  /** For Tarjan's algorithm. */
  index = -1;
  low = -1;
  nextCall = 0;
  finished = false;

  constructor(func: Func, fixed: boolean) {
    this.func = func;
    this.fixed = fixed;
    for (const { insts } of func.blocks) {
      for (let at = 0; at < insts.length; at++) if (insts[at].op === Op.Call) this.calls.push(insts[at]);
    }
  }
}

export class CallGraph {
  /** Callees come before their callers, except within a recursion. */
  readonly order: CallNode[] = [];
  private readonly nodes = new Map<Func, CallNode>();
  private readonly entry: Func | null;

  constructor({ functions, entry }: Module) {
    this.entry = entry;
    for (const func of functions) {
      if ((func === entry || func.linkage?.kind === "export") && !this.has(func)) this.explore(func);
    }
  }

  has(func: Func): boolean {
    return this.nodes.has(func);
  }

  nodeOf(func: Func): CallNode {
    return this.nodes.get(func) as CallNode;
  }

  private explore(root: Func): void {
    const path: CallNode[] = [];
    const open: CallNode[] = [];
    const enter = (func: Func): CallNode => {
      const node = new CallNode(func, func === this.entry || func.linkage !== null);
      node.index = this.nodes.size;
      node.low = node.index;
      this.nodes.set(func, node);
      path.push(node);
      open.push(node);
      return node;
    };
    enter(root);
    while (path.length > 0) {
      const node = path[path.length - 1];
      if (node.nextCall < node.calls.length) {
        const call = node.calls[node.nextCall++];
        const callee = this.nodes.get(call.callee) ?? enter(call.callee);
        callee.sites.push(call);
        if (callee === node) node.recursive = true;
        if (!callee.finished) node.low = Math.min(node.low, callee.index);
        continue;
      }
      path.pop();
      if (node.low === node.index) this.finish(open.splice(open.lastIndexOf(node)).reverse());
      else path[path.length - 1].low = Math.min(path[path.length - 1].low, node.low);
    }
  }

  private finish(component: readonly CallNode[]): void {
    for (const node of component) {
      node.finished = true;
      node.mutual = component.length > 1;
      node.recursive ||= node.mutual;
      this.order.push(node);
    }
  }
}

/** Drops the functions and data that nothing reaches. */
export function removeUnused(module: Module): void {
  const graph = new CallGraph(module);
  module.functions = module.functions.filter((func) => graph.has(func));
  if (module.data.length === 0) return;
  const used = new Set<DataObject>();
  const note = ({ args }: Inst): void => {
    for (let at = 0; at < args.length; at++) if (args[at].op === Op.Data) used.add(args[at].data);
  };
  for (const func of module.functions) forEachInst(func, note);
  module.data = module.data.filter((data) => used.has(data));
}
