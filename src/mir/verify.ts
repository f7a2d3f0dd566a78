/**
 * Checks every invariant of `docs/mir.md`, in linear time, and returns one line for each that is broken.
 * Each stage relies on the ones before it, so the first stage that finds a problem is the last to run.
 */
import { Dominators, reversePostorder } from "./dominators.ts";
import { wrap } from "./evaluate.ts";
import type { Block, DataObject, Extension, Func, Inst, Module } from "./ir.ts";
import { OPS, Op } from "./opcodes.ts";
import { FuncPrinter } from "./print.ts";
import { isVector, TYPE_NAMES, Ty } from "./types.ts";
import { isWellTyped } from "./typing.ts";

export function verifyModule(module: Module): string[] {
  const functions = module.functions.concat(module.declarations ?? []);
  const members = new Set<Func | DataObject>([...functions, ...module.data]);
  const problems = [
    ...repeatedNames("function", functions),
    ...repeatedNames("data object", module.data),
    ...module.data.flatMap(verifyData),
    ...module.functions.flatMap((func) => new Verifier(func, members).run()),
  ];
  const { entry } = module;
  if (entry === null) return problems;
  if (!members.has(entry) || entry.blocks.length === 0) problems.push("the entry is not defined in the module");
  if (entry.params.length > 0 || entry.results.length !== 1 || entry.results[0] !== Ty.I32) {
    problems.push("the entry must take nothing and return an i32");
  }
  return problems;
}

export function verifyFunc(func: Func): string[] {
  return new Verifier(func, null).run();
}

function repeatedNames(kind: string, items: readonly { readonly name: string }[]): string[] {
  const seen = new Set<string>();
  const repeated = items.filter(({ name }) => seen.size === seen.add(name).size);
  return repeated.map(({ name }) => `@${name}: another ${kind} has this name`);
}

function verifyData({ name, size, align, bytes }: DataObject): string[] {
  if (!isLayout(size, align)) return [`@${name}: bad size or alignment`];
  return bytes === null || bytes.length === size ? [] : [`@${name}: has ${bytes.length} bytes but a size of ${size}`];
}

function isLayout(size: number, align: number): boolean {
  return Number.isSafeInteger(size) && size >= 0 && align > 0 && (align & (align - 1)) === 0;
}

function isScalar(type: Ty): boolean {
  return type !== Ty.Void && !isVector(type);
}

function suitsExtension(type: Ty | undefined, extension: Extension): boolean {
  return extension === "none" || type === Ty.I1 || type === Ty.I8 || type === Ty.I16;
}

const NO_BLOCKS: readonly Block[] = [];

class Verifier {
  private readonly func: Func;
  /** What the module holds, or null when the function is checked alone. */
  private readonly members: ReadonlySet<Func | DataObject> | null;
  private readonly problems: string[] = [];
  /** By id: the block or value that has it. */
  private readonly blocks: (Block | null)[];
  private readonly values: (Inst | null)[];
  /** By id: whether the walk of an instruction's block has passed it. */
  private readonly passed: boolean[];
  private printer: FuncPrinter | null = null;

  constructor(func: Func, members: ReadonlySet<Func | DataObject> | null) {
    this.func = func;
    this.members = members;
    this.blocks = new Array(func.blockLimit).fill(null);
    this.values = new Array(func.idLimit).fill(null);
    this.passed = new Array(func.idLimit).fill(false);
  }

  run(): string[] {
    const { func, problems } = this;
    this.checkSignature();
    if (func.blocks.length === 0) return problems;
    this.checkLeaves();
    const { blocks } = func;
    for (let index = 0; index < blocks.length; index++) this.checkContents(blocks[index]);
    if (problems.length === 0) this.checkEdges();
    const dominators = problems.length === 0 ? this.checkGraph() : null;
    if (dominators === null) return problems;
    for (let index = 0; index < blocks.length; index++) {
      const block = blocks[index];
      if (block.phis.length > 0) this.checkInsts(block.phis, block, dominators);
      if (this.checkInsts(block.insts, block, dominators)) this.checkResults(block);
    }
    return problems;
  }

  private report(message: string, block?: Block, inst?: Inst): void {
    this.printer ??= new FuncPrinter(this.func);
    const place = block === undefined ? "" : ` ${this.printer.label(block)}`;
    const text = block === undefined || inst === undefined ? "" : `, in '${this.printer.line(inst, block)}'`;
    this.problems.push(`@${this.func.name}${place}: ${message}${text}`);
  }

  private checkSignature(): void {
    const { params, results, linkage, blocks } = this.func;
    if (!params.every(({ type }) => isScalar(type)) || !results.every(isScalar)) {
      this.report("parameters and results must be scalars");
    }
    if ((linkage?.kind === "import") !== (blocks.length === 0)) this.report("only an import has no blocks");
    if (linkage === null) return;
    if (results.length > 1) this.report("a C function has at most one result");
    const suits =
      linkage.params.length === params.length &&
      params.every((param, index) => suitsExtension(param.type, linkage.params[index])) &&
      suitsExtension(results[0], linkage.result);
    if (!suits) this.report("the linkage's extensions do not suit the signature");
  }

  /** Records that the value's id is its own. */
  private claim(inst: Inst): boolean {
    if (this.values[inst.id] !== null) return false;
    this.values[inst.id] = inst;
    return true;
  }

  private checkLeaves(): void {
    const { params, slots } = this.func;
    for (let index = 0; index < params.length; index++) {
      const param = params[index];
      if (!this.claim(param) || param.op !== Op.Param || param.imm !== index) this.report(`bad parameter ${index}`);
    }
    for (let index = 0; index < slots.length; index++) {
      const inst = slots[index];
      const valid = this.claim(inst) && inst.op === Op.Slot && isLayout(inst.slot.size, inst.slot.align);
      if (!valid || inst.slot.align > 16) this.report(`bad slot $${index}`);
    }
  }

  private checkContents(block: Block): void {
    if (this.blocks[block.id] !== null) this.report("its id is repeated or out of range", block);
    else this.blocks[block.id] = block;
    const { phis, insts } = block;
    if (insts.length === 0 || !OPS[block.terminator.op].terminator) this.report("no terminator", block);
    if (phis.length > 0) this.checkPlaces(phis, block, true);
    this.checkPlaces(insts, block, false);
  }

  private checkPlaces(insts: readonly Inst[], block: Block, arePhis: boolean): void {
    const { values } = this;
    const count = insts.length;
    for (let index = 0; index < count; index++) {
      const inst = insts[index];
      const { id, op, imm } = inst;
      const { operands, terminator } = OPS[op];
      if (values[id] === null) values[id] = inst;
      else this.report("its id is repeated or out of range", block, inst);
      if (inst.block !== block) this.report("its `block` is not the block that holds it", block, inst);
      if (inst.replacement !== null) this.report("its replacement was not applied", block, inst);
      if ((op === Op.Phi) !== arePhis) this.report("phis, and only phis, belong in `phis`", block, inst);
      if (terminator && (arePhis || index < count - 1))
        this.report("a terminator before the end of its block", block, inst);
      const wanted = op === Op.Phi ? block.preds.length : operands;
      if (wanted !== null && inst.args.length !== wanted) this.report("wrong number of operands", block, inst);
      if ((imm | 0) !== imm) this.report("`imm` is not a 32-bit integer", block, inst);
    }
  }

  private checkEdges(): void {
    const { blocks, blockLimit } = this.func;
    // By block id: the blocks that lead to it, and the last block to name it as a predecessor.
    const sources: (Block[] | null)[] = new Array(blockLimit).fill(null);
    const listedBy: (Block | null)[] = new Array(blockLimit).fill(null);
    for (let index = 0; index < blocks.length; index++) {
      const block = blocks[index];
      const { succs } = block;
      this.checkSuccessorCount(block);
      for (let at = 0; at < succs.length; at++) {
        const { id } = succs[at];
        const known = sources[id];
        if (this.blocks[id] !== succs[at]) this.report("a successor is not in the function", block);
        else if (known === null) sources[id] = [block];
        else if (known[known.length - 1] === block) this.report("a successor is named twice", block);
        else known.push(block);
      }
    }
    for (let index = 0; index < blocks.length; index++) {
      const block = blocks[index];
      const { preds } = block;
      const expected = sources[block.id] ?? NO_BLOCKS;
      let agree = expected.length === preds.length;
      for (let at = 0; at < preds.length; at++) {
        const pred = preds[at];
        if (this.blocks[pred.id] === pred) listedBy[pred.id] = block;
      }
      for (let at = 0; agree && at < expected.length; at++) agree = listedBy[expected[at].id] === block;
      if (!agree) this.report("its predecessors are not the blocks that lead to it", block);
    }
    if (blocks[0].preds.length > 0 || blocks[0].phis.length > 0) this.report("the entry has a predecessor or a phi");
  }

  private checkSuccessorCount(block: Block): void {
    const { terminator, succs } = block;
    let expected = terminator.op === Op.Branch ? 2 : terminator.op === Op.Jump ? 1 : 0;
    if (terminator.op === Op.Switch) {
      const cases = terminator.cases ?? [];
      const type = terminator.args[0].type;
      const valid = cases.every(
        ({ value, succ }, at) =>
          succ in succs && wrap(type, value) === value && (at === 0 || cases[at - 1].value < value),
      );
      if (!valid || terminator.cases === null) this.report("its cases must rise, and fit its type", block, terminator);
      expected = new Set([0, ...cases.map((it) => it.succ)]).size;
    }
    if (succs.length !== expected) this.report(`${succs.length} successors instead of ${expected}`, block, terminator);
  }

  /** Null unless every block is reachable and the graph is reducible. */
  private checkGraph(): Dominators | null {
    const order = reversePostorder(this.func);
    if (order.length < this.func.blocks.length) {
      const reached = new Set(order);
      for (const block of this.func.blocks) if (!reached.has(block)) this.report("unreachable", block);
      return null;
    }
    // The tree ignores retreating edges. That is right exactly when each of them leads to a dominator.
    const dominators = new Dominators(this.func, order);
    const { rank } = dominators;
    for (let index = 1; index < order.length; index++) {
      const block = order[index];
      const { preds } = block;
      let at = preds.length - 1;
      while (at >= 0 && (rank[preds[at].id] < index || dominators.dominates(block, preds[at]))) at--;
      if (at >= 0) this.report("irreducible: its loop has another way in", block);
    }
    return this.problems.length === 0 ? dominators : null;
  }

  /** Checks their operands and types. Says whether any is a `Result`. */
  private checkInsts(insts: readonly Inst[], block: Block, dominators: Dominators): boolean {
    const { values, passed, func } = this;
    let hasResult = false;
    for (let index = 0; index < insts.length; index++) {
      const inst = insts[index];
      const { op, args } = inst;
      for (let at = 0; at < args.length; at++) {
        const arg = args[at];
        const { id, block: home } = arg;
        if (values[id] !== arg && !this.claimInterned(arg)) {
          this.report(`operand ${at} is not a value of this function and module`, block, inst);
        } else if (home !== null) {
          const isPhi = op === Op.Phi;
          const reaches =
            home === block && !isPhi ? passed[id] : dominators.dominates(home, isPhi ? block.preds[at] : block);
          if (!reaches) this.report(`operand ${at} does not dominate its use`, block, inst);
        }
      }
      passed[inst.id] = true;
      if (!isWellTyped(inst, func)) {
        const from = args.map((arg) => TYPE_NAMES[arg.type]).join(", ");
        this.report(`bad types or attribute: (${from}) -> ${TYPE_NAMES[inst.type]}`, block, inst);
      } else if (op === Op.Call && this.members?.has(inst.callee) === false) {
        this.report("the callee is not in the module", block, inst);
      }
      if (op === Op.Result) hasResult = true;
    }
    return hasResult;
  }

  /** Constants and addresses are in no list: one belongs to the function that gives that same leaf when asked. */
  private claimInterned(leaf: Inst): boolean {
    if (!this.claim(leaf)) return false;
    if (leaf.op === Op.Data) return this.members?.has(leaf.data) !== false && this.func.address(leaf.data) === leaf;
    return leaf.op === Op.Const && isScalar(leaf.type) && this.func.constant(leaf.type, leaf.value) === leaf;
  }

  private checkResults(block: Block): void {
    const read = new Set<number>();
    for (let index = 0; index < block.insts.length; index++) {
      const inst = block.insts[index];
      if (inst.op !== Op.Result) continue;
      const call = inst.args[0];
      const key = inst.imm * this.func.idLimit + call.id;
      if (call.block !== block) this.report("a result is not in the block of its call", block, inst);
      if (read.has(key)) this.report("a result is read twice", block, inst);
      read.add(key);
    }
  }
}
