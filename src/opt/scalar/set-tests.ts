/**
 * Bit-test lowering: replaces several comparisons of one value with small constants, such as
 * `c == ' ' || c == '\t' || c == '\n'`, by one test of a bit, or of a table where the set is too wide for a word. The
 * comparisons may be joined by logic, by a chain of branches with two ends, or by a switch. It runs late, since neither
 * form can be folded or vectorised.
 */
import type { Block, DataObject, Inst } from "../../mir/ir.ts";
import { OPS, Op } from "../../mir/opcodes.ts";
import { bitsOf, Ty } from "../../mir/types.ts";
import type { FunctionContext } from "../context.ts";
import { intervalOf, testedValue } from "../fold/intervals.ts";
import { Builder } from "../support/builder.ts";
import { incoming, removePred, removeUnreachable } from "../support/edges.ts";

const MIN_COMPARISONS = 3;
const MAX_DEPTH = 16;
const BYTE_VALUES = 256;
/** In a set, the bit after those of the byte values stands for every larger value. */
const LARGER = 1n << BigInt(BYTE_VALUES);
const EVERY_VALUE = 2n * LARGER - 1n;

/** The values of `subject` for which a condition holds. */
interface ValueSet {
  readonly subject: Inst;
  readonly members: bigint;
  readonly comparisons: number;
}

export function formSetTests(context: FunctionContext): boolean {
  const { func } = context;
  let joined = false;
  let changed = false;
  for (const block of context.dominators().order) {
    if (block.succs.length > 1 && context.repeats(block) && joinBranches(context, block)) joined = true;
  }
  if (joined) {
    removeUnreachable(func);
    context.graphChanged();
  }
  for (const block of func.blocks) if (joinLogic(context, block)) changed = true;
  if (changed) func.applyReplacements();
  return joined || changed;
}

const isLogic = ({ op, type }: Inst): boolean => type === Ty.I1 && OPS[op].group === "logic";

function setOf(test: Inst, depth = MAX_DEPTH): ValueSet | null {
  if (!isLogic(test)) return comparisonSet(test);
  const left = depth === 0 ? null : setOf(test.args[0], depth - 1);
  if (left === null) return null;
  if (test.op === Op.Xor && test.args[1].op === Op.Const && test.args[1].imm === 1)
    return { ...left, members: left.members ^ EVERY_VALUE };
  const right = test.op === Op.Xor ? null : setOf(test.args[1], Math.max(depth - left.comparisons, 0));
  if (right?.subject !== left.subject) return null;
  const members = test.op === Op.And ? left.members & right.members : left.members | right.members;
  return { subject: left.subject, members, comparisons: left.comparisons + right.comparisons };
}

/** Null if it tells apart values above a byte's. */
function comparisonSet(test: Inst): ValueSet | null {
  const subject = testedValue(test);
  if (subject === null) return null;
  const modulus = 1n << BigInt(bitsOf(subject.type));
  const interval = intervalOf(test, modulus);
  const start = interval.start & (modulus - 1n);
  const end = start + interval.length;
  const inverted = end > BYTE_VALUES;
  const [from, to] = inverted ? [end - modulus, start] : [start, end];
  if (from < 0n || to > BYTE_VALUES) return null;
  const members = (1n << to) - (1n << from);
  return { subject, members: inverted ? members ^ EVERY_VALUE : members, comparisons: 1 };
}

/**
 * A set as the bits of a word from `first` up, or else as a table. One bit of the word is kept for all other values.
 */
function windowOf({ subject, members }: ValueSet): { first: number; bits: bigint; inverted: boolean } | null {
  for (const inverted of [false, true]) {
    const all = inverted ? members ^ EVERY_VALUE : members;
    const own = subject.type === Ty.I8 ? all & (LARGER - 1n) : all;
    const length = own.toString(2).length;
    const first = length < 64 ? 0 : (own & -own).toString(2).length - 1;
    if (own < LARGER && length - first < 64) return { first, bits: own >> BigInt(first), inverted };
  }
  return null;
}

const isWorthTesting = (set: ValueSet): boolean =>
  set.comparisons >= MIN_COMPARISONS && (set.subject.type === Ty.I8 || windowOf(set) !== null);

function emitTest(context: FunctionContext, out: Builder, set: ValueSet): Inst {
  const { func } = out;
  const window = windowOf(set);
  if (window === null) {
    const entry = out.emit(
      Op.PtrAdd,
      Ty.Ptr,
      [func.address(tableOf(context, set)), out.resize(set.subject, Ty.I64)],
      1,
    );
    return out.withInt(Op.Ne, out.load(Ty.I8, entry, 0, 0), 0);
  }
  const offset = out.withInt(Op.Add, out.resize(set.subject, Ty.I64), -window.first);
  const bit = out.select(out.withInt(Op.ULt, offset, 63), offset, func.int(Ty.I64, 63));
  const shifted = out.binary(Op.LShr, func.constant(Ty.I64, window.bits), bit);
  return out.withInt(window.inverted ? Op.Eq : Op.Ne, out.withInt(Op.And, shifted, 1), 0);
}

function tableOf({ program }: FunctionContext, { members }: ValueSet): DataObject {
  let table = program.setTables.get(members);
  if (table === undefined) {
    const digits = (members | (2n * LARGER)).toString(2);
    const bytes = Uint8Array.from({ length: BYTE_VALUES }, (_, at) => Number(digits[digits.length - 1 - at]));
    table = { name: `table.${program.module.data.length}`, size: BYTE_VALUES, align: 1, writable: false, bytes };
    program.module.data.push(table);
    program.setTables.set(members, table);
  }
  return table;
}

/** The parts of a larger set are replaced too. They are left with no user, and go as dead code. */
function joinLogic(context: FunctionContext, block: Block): boolean {
  const { insts } = block;
  const sets = new Map<Inst, ValueSet>();
  for (let at = 0; at < insts.length; at++) {
    const set = isLogic(insts[at]) ? setOf(insts[at]) : null;
    if (set !== null && isWorthTesting(set)) sets.set(insts[at], set);
  }
  if (sets.size === 0) return false;
  const out = new Builder(context.func, block, null);
  block.insts = [];
  for (const inst of insts) {
    const set = sets.get(inst);
    out.location = inst.location;
    if (set === undefined) block.insts.push(inst);
    else inst.replacement = emitTest(context, out, set);
  }
  return true;
}

/** A way out of a chain of tests, with what its phis receive. */
interface Exit {
  readonly target: Block;
  readonly values: readonly Inst[];
  members: bigint;
}

/** Which values take each of the block's edges, if its terminator tests one value against small constants. */
function edgeSets({ terminator, succs }: Block): ValueSet[] | null {
  const { op, args } = terminator;
  const taken = op === Op.Branch ? setOf(args[0]) : null;
  if (taken !== null) return [taken, { ...taken, members: taken.members ^ EVERY_VALUE }];
  if (op !== Op.Switch || args[0].type === Ty.I1) return null;
  const members = succs.map((_, at) => (at === 0 ? EVERY_VALUE : 0n));
  for (const { value, succ } of terminator.cases) {
    const byte = args[0].type === Ty.I8 ? value & 0xffn : value;
    if (byte < 0n || byte >= BYTE_VALUES) return null;
    members[0] ^= 1n << byte;
    members[succ] |= 1n << byte;
  }
  return members.map((set) => ({ subject: args[0], members: set, comparisons: terminator.cases.length }));
}

/** Whether the block has one way in, and does nothing but work towards its terminator. */
function isOnlyTest({ preds, phis, insts }: Block, subject: Inst): boolean {
  const isPartOfTest = ({ op, type, args }: Inst): boolean =>
    OPS[op].terminator || (OPS[op].pure && (type === Ty.I1 || (op === Op.Add && args[0] === subject)));
  return preds.length === 1 && phis.length === 0 && insts.length <= MAX_DEPTH && insts.every(isPartOfTest);
}

function joinBranches(context: FunctionContext, head: Block): boolean {
  const first = edgeSets(head);
  if (first === null) return false;
  const [{ subject }] = first;
  const inner: Block[] = [];
  const exits: Exit[] = [];
  const pending = [{ block: head, sets: first, reaching: EVERY_VALUE }];
  let comparisons = 0;
  for (const { block, sets, reaching } of pending) {
    comparisons += sets[0].comparisons;
    for (const [at, succ] of block.succs.entries()) {
      const members = reaching & sets[at].members;
      const skips = inner.length < BYTE_VALUES && succ !== head && isOnlyTest(succ, subject);
      const onward = !skips
        ? null
        : succ.succs.length === 1 && succ.insts.length === 1
          ? [{ subject, members: EVERY_VALUE, comparisons: 0 }]
          : edgeSets(succ);
      if (onward?.[0].subject === subject) {
        inner.push(succ);
        pending.push({ block: succ, sets: onward, reaching: members });
        continue;
      }
      const values = incoming(succ, block);
      const exit = exits.find(
        (known) => known.target === succ && known.values.every((value, phi) => value === values[phi]),
      );
      if (exit !== undefined) exit.members |= members;
      else if (exits.push({ target: succ, values, members }) > 2) return false;
    }
  }
  const set = { subject, members: exits[0].members, comparisons };
  if (exits.length < 2 || (inner.length === 0 && head.terminator.op === Op.Branch) || !isWorthTesting(set))
    return false;

  const out = new Builder(context.func, head, head.terminator.location);
  for (const block of [head, ...inner]) {
    for (const succ of block.succs) removePred(succ, block);
    block.succs = [];
  }
  head.insts.pop();
  // The tests may have other users. With none, they go as dead code.
  for (const { insts } of inner) for (const inst of insts.slice(0, -1)) out.place(inst);
  const sides = exits.map(() => context.func.addBlock());
  out.branch(emitTest(context, out, set), sides[0], sides[1]);
  exits.forEach(({ target, values }, at) => {
    out.block = sides[at];
    out.jumpWith(target, values);
  });
  return true;
}
