/**
 * Loop idiom recognition for bit counts. A loop that only counts its iterations while it clears a word's lowest one, or
 * shifts it right, has a closed form in `popcount` or `clz`. Its phis get their final values, which leaves a loop that
 * never runs for `simplify` to remove. Preserves the graph.
 */
import type { Block, Func, Inst } from "../../mir/ir.ts";
import { OPS, Op } from "../../mir/opcodes.ts";
import { bitsOf, Ty } from "../../mir/types.ts";
import type { FunctionContext } from "../context.ts";
import { Builder } from "../support/builder.ts";
import { isAllOnes, isConstant } from "../support/insts.ts";

export function replaceBitLoops(context: FunctionContext): boolean {
  const { func } = context;
  if (func.blocks.length < 4) return false;
  let changed = false;
  for (const { header, latches, blocks } of context.loops().all) {
    if (blocks.length === 2 && header.preds.length === 2) changed = replace(func, header, latches[0]) || changed;
  }
  if (changed) func.applyReplacements();
  return changed;
}

function replace(func: Func, header: Block, latch: Block): boolean {
  const word = testedWord(header, latch);
  if (word === null || ![header, latch].every(onlyComputes)) return false;
  const back = header.preds.indexOf(latch);
  const next = word.args[back];
  const shifts = next.op === Op.LShr && next.args[0] === word && isConstant(next.args[1], 1);
  if (!shifts && !clearsLowestOne(next, word)) return false;
  const counters = header.phis.filter((phi) => phi !== word);
  const steps = counters.map((phi) => otherOperand(phi.args[back], Op.Add, phi));
  if (!steps.every((step) => step !== null && (step.op === Op.Const || (shifts && isLowestBit(step, word)))))
    return false;

  const rest = header.insts.splice(0);
  const out = new Builder(func, header, rest[0].location);
  const first = word.args[1 - back];
  const count = (op: Op): Inst => out.emit(op, word.type, [first]);
  const iterations = shifts
    ? out.binary(Op.Sub, func.int(word.type, bitsOf(word.type)), count(Op.Clz))
    : count(Op.PopCount);
  counters.forEach((phi, at) => {
    const step = steps[at] as Inst;
    const total =
      step.op === Op.Const
        ? out.binary(Op.Mul, out.resize(iterations, phi.type), step)
        : out.resize(count(Op.PopCount), phi.type);
    phi.replacement = out.binary(Op.Add, phi.args[1 - back], total);
  });
  word.replacement = func.int(word.type, 0);
  header.insts.push(...rest);
  return true;
}

/** The phi for which the loop goes on while it is not 0. */
function testedWord(header: Block, latch: Block): Inst | null {
  const { terminator, succs } = header;
  if (terminator.op !== Op.Branch || latch.terminator.op !== Op.Jump) return null;
  const { op, args } = terminator.args[0];
  if (op !== (succs[0] === latch ? Op.Ne : Op.Eq) || !isConstant(args[1], 0)) return null;
  return args[0].op === Op.Phi && args[0].block === header ? args[0] : null;
}

function onlyComputes({ insts }: Block): boolean {
  return insts.every(({ op }) => OPS[op].pure || OPS[op].terminator);
}

function otherOperand({ op, args }: Inst, wanted: Op, known: Inst): Inst | null {
  return op !== wanted ? null : args[0] === known ? args[1] : args[1] === known ? args[0] : null;
}

/** `word & (word - 1)` */
function clearsLowestOne(inst: Inst, word: Inst): boolean {
  const less = otherOperand(inst, Op.And, word);
  return less?.op === Op.Add && less.args[0] === word && isAllOnes(less.args[1]);
}

/** `word & 1`, or whether that is 1, at any width. */
function isLowestBit(inst: Inst, word: Inst): boolean {
  const { op, args } = unresized(inst);
  if (op === Op.ZExt && args[0].op === Op.Eq && isConstant(args[0].args[1], 1))
    return isLowestBit(args[0].args[0], word);
  return op === Op.And && isConstant(args[1], 1) && unresized(args[0]) === word;
}

function unresized(inst: Inst): Inst {
  return OPS[inst.op].group === "resize" && inst.args[0].type !== Ty.I1 ? inst.args[0] : inst;
}
