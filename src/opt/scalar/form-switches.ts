/** If-to-switch conversion: turns a chain of `else if` that compares one value with constants into a switch. */
import type { Block, Inst, SwitchCase } from "../../mir/ir.ts";
import { Op } from "../../mir/opcodes.ts";
import { isInteger, Ty } from "../../mir/types.ts";
import type { FunctionContext } from "../context.ts";
import { removeUnreachable, splitEdge } from "../support/edges.ts";

const MIN_CASES = 5;

interface CaseTest {
  readonly block: Block;
  readonly test: Inst;
  /** Which successor is taken when the two are equal. */
  readonly equal: number;
}

export function formSwitches(context: FunctionContext): boolean {
  const { func } = context;
  let changed = false;
  for (const head of context.dominators().order) {
    if (head.succs.length !== 2) continue;
    const chain = chainFrom(head);
    if (chain.length < MIN_CASES) continue;
    build(context, chain);
    changed = true;
  }
  if (!changed) return false;
  removeUnreachable(func);
  context.graphChanged();
  return true;
}

function linkAt(block: Block): CaseTest | null {
  const test = block.terminator.args[0];
  if (block.terminator.op !== Op.Branch || (test.op !== Op.Eq && test.op !== Op.Ne)) return null;
  if (test.args[1].op !== Op.Const || !isInteger(test.args[0].type) || test.args[0].type === Ty.I1) return null;
  return { block, test, equal: test.op === Op.Eq ? 0 : 1 };
}

function chainFrom(head: Block): CaseTest[] {
  const chain: CaseTest[] = [];
  const seen = new Set<Inst>();
  for (let link = linkAt(head); link !== null && !seen.has(link.test.args[1]); ) {
    chain.push(link);
    seen.add(link.test.args[1]);
    const next: Block = link.block.succs[1 - link.equal];
    if (next.preds.length > 1 || next.phis.length > 0 || next.insts.length !== 2) break;
    link = linkAt(next);
    if (link?.test !== next.insts[0] || link.test.args[0] !== chain[0].test.args[0]) break;
  }
  return chain;
}

function build({ func }: FunctionContext, chain: readonly CaseTest[]): void {
  const head = chain[0].block;
  const last = chain[chain.length - 1];
  // Each way out gets a block of its own, since a switch names no successor twice.
  const exits = [
    { from: last.block, at: 1 - last.equal },
    ...chain.map(({ block, equal }) => ({ from: block, at: equal })),
  ];
  const succs = exits.map(({ from, at }) => splitEdge(func, from, from.succs[at]));
  const cases: SwitchCase[] = [];
  const terminator = head.insts.pop() as Inst;
  chain.forEach(({ block, test }, index) => {
    const { value } = test.args[1];
    cases.push({ value, succ: index + 1 });
    block.succs = [];
    if (index === 0) return;
    // The test may have other users. With none, it goes as dead code.
    head.insts.push(test);
    test.block = head;
  });
  for (const succ of succs) succ.preds[0] = head;
  head.succs = succs;
  head.insts.push(terminator);
  terminator.op = Op.Switch;
  terminator.args = [chain[0].test.args[0]];
  terminator.payload = cases.sort((a, b) => (a.value < b.value ? -1 : 1));
}
