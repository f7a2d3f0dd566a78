/** Loop unswitching: makes two loops of a small one that tests an invariant condition, and tests it once in front. */
import { Op } from "../../mir/opcodes.ts";
import type { FunctionContext } from "../context.ts";
import { Builder } from "../support/builder.ts";
import { Duplicator } from "../support/duplicate.ts";
import { splitEdge } from "../support/edges.ts";
import { codeSize } from "../support/insts.ts";
import { simpleLoops } from "../support/simple-loop.ts";

const MAX_SIZE = 50;

/** Simplifying afterwards decides the test in both loops. */
export function unswitchLoops(context: FunctionContext): boolean {
  const { func } = context;
  let duplicator: Duplicator | null = null;
  for (const loop of simpleLoops(context)) {
    if (!loop.isInnermost || loop.blocks.length === 1 || codeSize(loop.blocks) > MAX_SIZE) continue;
    const branch = loop.blocks
      .map((block) => block.terminator)
      .find(({ op, args }) => op === Op.Branch && args[0].op !== Op.Const && loop.isInvariant(args[0]));
    if (branch === undefined) continue;
    const { preheader, header } = loop;
    duplicator ??= new Duplicator(context);
    const out = new Builder(func, func.addBlock(), branch.location);
    const ifTrue = out.block;
    out.jump(header);
    for (const phi of header.phis) phi.args.push(phi.args[header.preds.indexOf(preheader)]);
    const ifFalse = splitEdge(func, preheader, header);
    out.reopen(preheader);
    ifFalse.preds = [];
    out.branch(branch.args[0], ifTrue, ifFalse);
    duplicator.copy(loop.blocks, ifTrue, true);
  }
  return duplicator?.finish() ?? false;
}
