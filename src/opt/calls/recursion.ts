/** Tail recursion elimination, with an accumulator where needed, and recursive inlining of the calls that remain. */
import { type Block, Func, type Inst } from "../../mir/ir.ts";
import { Op } from "../../mir/opcodes.ts";
import { Ty } from "../../mir/types.ts";
import { Aliases } from "../analysis/alias.ts";
import type { FunctionContext } from "../context.ts";
import { Builder } from "../support/builder.ts";
import { incoming, removePred, removeUnreachable } from "../support/edges.ts";
import { codeSize, isSpeculable } from "../support/insts.ts";
import { copyBody } from "./copy-body.ts";
import { replaceCalls } from "./inline.ts";

/** A call after which the function returns its results, or combines its one result with other values by `op`. */
interface TailCall {
  readonly call: Inst;
  readonly op: Op | null;
  readonly returned: readonly Inst[];
}

const IDENTITIES: Partial<Record<Op, number>> = { [Op.Add]: 0, [Op.Mul]: 1, [Op.And]: -1, [Op.Or]: 0, [Op.Xor]: 0 };

export function loopTailCalls(context: FunctionContext): boolean {
  const { func } = context;
  const found = func.blocks.flatMap((block) => tailCallIn(func, block) ?? []);
  // The loop would reuse a frame that the callee could still see.
  if (found.length === 0 || new Aliases(context).anyEscapes) return false;
  const op = found.find((tail) => tail.op !== null)?.op ?? null;
  const tails = found.filter((tail) => tail.op === null || tail.op === op);

  const header = func.blocks[0];
  const out = new Builder(func, func.addBlock(), header.insts[0].location);
  func.blocks.unshift(func.blocks.pop() as Block);
  out.jump(header);
  const params = func.params.map((param) => out.phi(header, param.type, []));
  for (const param of func.params) param.replacement = params[param.imm];
  func.applyReplacements();
  for (const param of func.params) {
    param.replacement = null;
    params[param.imm].args.push(param);
  }
  const total = op === null ? null : out.phi(header, func.results[0], [func.int(func.results[0], IDENTITIES[op] ?? 0)]);

  for (const { call, op: combines, returned } of tails) {
    const block = call.block as Block;
    for (const succ of block.succs) removePred(succ, block);
    block.succs = [];
    block.insts = block.insts.slice(0, -1).filter((inst) => inst !== call);
    // With the total so far in place of the result, what was returned is the next total.
    for (const inst of block.insts) {
      if (inst.op === Op.Result && inst.args[0] === call) inst.replacement = total ?? func.int(inst.type, 0);
    }
    out.block = block;
    out.jump(header);
    for (let at = 0; at < params.length; at++) params[at].args.push(call.args[at]);
    total?.args.push(combines === null ? total : returned[0]);
  }
  if (op !== null && total !== null) {
    for (out.block of func.blocks.filter(({ terminator }) => terminator.op === Op.Return)) {
      const exit = out.block.insts.pop() as Inst;
      exit.args = [out.binary(op, total, exit.args[0])];
      out.place(exit);
    }
  }
  removeUnreachable(func);
  func.applyReplacements();
  context.graphChanged();
  return true;
}

function tailCallIn(func: Func, block: Block): TailCall | null {
  const returned = returnedFrom(block);
  if (returned === null) return null;
  const { insts } = block;
  let at = insts.length - 2;
  while (at >= 0 && (insts[at].op === Op.Result || isSpeculable(insts[at]))) at--;
  const call = insts[at];
  if (at < 0 || call.payload !== func) return null;
  const isResult = (value: Inst, index: number): boolean =>
    value.op === Op.Result && value.args[0] === call && value.imm === index;
  if (returned.every(isResult)) return { call, op: null, returned };
  if (returned.length > 1) return null;

  const dependent = new Set([call]);
  for (const inst of insts.slice(at + 1)) if (inst.args.some((arg) => dependent.has(arg))) dependent.add(inst);
  const op = returned[0].op === Op.Sub ? Op.Add : returned[0].op;
  if (IDENTITIES[op] === undefined) return null;
  for (let value = returned[0]; !isResult(value, 0); ) {
    const inner = value.args.filter((arg) => dependent.has(arg));
    const subtracts = op === Op.Add && value.op === Op.Sub && inner[0] === value.args[0];
    if (inner.length !== 1 || (value.op !== op && !subtracts)) return null;
    value = inner[0];
  }
  return { call, op, returned };
}

/** The values that the function returns right after this block, if it does. */
function returnedFrom(block: Block): Inst[] | null {
  if (block.terminator.op === Op.Return) return block.terminator.args;
  const exit = block.succs[0];
  if (block.terminator.op !== Op.Jump || exit.insts[0].op !== Op.Return) return null;
  const passed = incoming(exit, block);
  return exit.terminator.args.map((value) => (value.block === exit ? passed[exit.phis.indexOf(value)] : value));
}

/** The most code that a function may grow to by taking in its own body. */
const MAX_EXPANDED = { speed: 200, size: 70 };

export function inlineSelf(context: FunctionContext): boolean {
  const { func, program } = context;
  if (func.slots.length > 0 || (program.level !== "speed" && program.level !== "size")) return false;
  const calls = func.blocks.flatMap(({ insts }) => insts.filter((inst) => inst.payload === func));
  if (calls.length === 0 || codeSize(func.blocks) * (calls.length + 1) > MAX_EXPANDED[program.level]) return false;
  const body = new Func(
    func.name,
    func.params.map((param) => param.type),
    func.results,
  );
  const out = new Builder(body, body.addBlock(), null);
  const results = copyBody(func, body.params, out);
  body.append(out.block, Op.Return, Ty.Void, results, 0, null);
  removeUnreachable(body);
  return replaceCalls(context, new Map(calls.map((call) => [call, body])));
}
