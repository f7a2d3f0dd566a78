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
  const members = new Set<Func | DataObject>([...module.functions, ...module.data]);
  const problems = [
    ...repeatedNames("function", module.functions),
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

function suitsExtension(type: Ty | undefined, extension: Extension): boolean {
  return extension === "none" || type === Ty.I1 || type === Ty.I8 || type === Ty.I16;
}

class Verifier {
  private readonly func: Func;
  /** What the module holds, or null when the function is checked alone. */
  private readonly members: ReadonlySet<Func | DataObject> | null;
  private readonly problems: string[] = [];
  /** By id: the block or value that has it. */
  private readonly blocks: (Block | null)[];
  private readonly values: (Inst | null)[];
  /** By id: an instruction's place in its block, where every phi has -1. */
  private readonly places: Int32Array;
  private printer: FuncPrinter | null = null;

  constructor(func: Func, members: ReadonlySet<Func | DataObject> | null) {
    this.func = func;
    this.members = members;
    this.blocks = new Array(func.blockLimit).fill(null);
    this.values = new Array(func.idLimit).fill(null);
    this.places = new Int32Array(func.idLimit);
  }

  run(): string[] {
    const { func, problems } = this;
    this.checkSignature();
    if (func.blocks.length === 0) return problems;
    this.checkLeaves();
    for (const block of func.blocks) this.checkContents(block);
    if (problems.length === 0) this.checkEdges();
    const dominators = problems.length === 0 ? this.checkGraph() : null;
    if (dominators === null) return problems;
    for (const block of func.blocks) {
      for (const phi of block.phis) this.checkInst(phi, block, dominators);
      for (const inst of block.insts) this.checkInst(inst, block, dominators);
      this.checkResults(block);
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
    if ([...params.map((param) => param.type), ...results].some((type) => type === Ty.Void || isVector(type))) {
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
    for (const [index, param] of this.func.params.entries()) {
      if (!this.claim(param) || param.op !== Op.Param || param.imm !== index) this.report(`bad parameter ${index}`);
    }
    for (const [index, inst] of this.func.slots.entries()) {
      const valid = this.claim(inst) && inst.op === Op.Slot && isLayout(inst.slot.size, inst.slot.align);
      if (!valid || inst.slot.align > 16) this.report(`bad slot $${index}`);
    }
  }

  private checkContents(block: Block): void {
    if (this.blocks[block.id] !== null) this.report("its id is repeated or out of range", block);
    else this.blocks[block.id] = block;
    const { phis, insts } = block;
    if (insts.length === 0 || !OPS[block.terminator.op].terminator) this.report("no terminator", block);
    for (const phi of phis) this.checkPlace(phi, block, -1);
    for (let index = 0; index < insts.length; index++) this.checkPlace(insts[index], block, index);
  }

  private checkPlace(inst: Inst, block: Block, place: number): void {
    const { operands, terminator } = OPS[inst.op];
    const complain = (message: string): void => this.report(message, block, inst);
    if (!this.claim(inst)) complain("its id is repeated or out of range");
    if (inst.block !== block) complain("its `block` is not the block that holds it");
    if (inst.replacement !== null) complain("its replacement was not applied");
    if ((inst.op === Op.Phi) !== place < 0) complain("phis, and only phis, belong in `phis`");
    if (terminator && place !== block.insts.length - 1) complain("a terminator before the end of its block");
    if (inst.args.length !== (inst.op === Op.Phi ? block.preds.length : (operands ?? inst.args.length))) {
      complain("wrong number of operands");
    }
    if ((inst.imm | 0) !== inst.imm) complain("`imm` is not a 32-bit integer");
    this.places[inst.id] = place;
  }

  private checkEdges(): void {
    const { blocks, blockLimit } = this.func;
    const sources: Block[][] = Array.from({ length: blockLimit }, () => []);
    for (const block of blocks) {
      this.checkSuccessorCount(block);
      for (const succ of block.succs) {
        if (this.blocks[succ.id] !== succ) this.report("a successor is not in the function", block);
        else if (sources[succ.id].at(-1) === block) this.report("a successor is named twice", block);
        else sources[succ.id].push(block);
      }
    }
    const listedBy: (Block | null)[] = new Array(blockLimit).fill(null);
    for (const block of blocks) {
      for (const pred of block.preds) if (this.blocks[pred.id] === pred) listedBy[pred.id] = block;
      const expected = sources[block.id];
      if (expected.length !== block.preds.length || expected.some((pred) => listedBy[pred.id] !== block)) {
        this.report("its predecessors are not the blocks that lead to it", block);
      }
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
    for (const block of order) {
      if (block.preds.some((pred) => rank[pred.id] >= rank[block.id] && !dominators.dominates(block, pred))) {
        this.report("irreducible: its loop has another way in", block);
      }
    }
    return this.problems.length === 0 ? dominators : null;
  }

  private checkInst(inst: Inst, block: Block, dominators: Dominators): void {
    for (let index = 0; index < inst.args.length; index++) {
      const arg = inst.args[index];
      if (this.values[arg.id] !== arg && !this.claimInterned(arg)) {
        this.report(`operand ${index} is not a value of this function and module`, block, inst);
      } else if (arg.block !== null && !this.reaches(arg, arg.block, inst, index, dominators)) {
        this.report(`operand ${index} does not dominate its use`, block, inst);
      }
    }
    if (!isWellTyped(inst, this.func)) {
      const from = inst.args.map((arg) => TYPE_NAMES[arg.type]).join(", ");
      this.report(`bad types or attribute: (${from}) -> ${TYPE_NAMES[inst.type]}`, block, inst);
    } else if (inst.op === Op.Call && this.members?.has(inst.callee) === false) {
      this.report("the callee is not in the module", block, inst);
    }
  }

  /** Constants and addresses are in no list: one belongs to the function that gives that same leaf when asked. */
  private claimInterned(leaf: Inst): boolean {
    if (!this.claim(leaf)) return false;
    if (leaf.op === Op.Data) return this.members?.has(leaf.data) !== false && this.func.address(leaf.data) === leaf;
    if (leaf.op !== Op.Const || leaf.type === Ty.Void || isVector(leaf.type)) return false;
    return this.func.constant(leaf.type, leaf.value) === leaf;
  }

  private reaches(value: Inst, home: Block, user: Inst, operand: number, dominators: Dominators): boolean {
    const block = user.block as Block;
    if (user.op === Op.Phi) return dominators.dominates(home, block.preds[operand]);
    return home === block ? this.places[value.id] < this.places[user.id] : dominators.dominates(home, block);
  }

  private checkResults(block: Block): void {
    let read: Set<number> | null = null;
    for (const inst of block.insts) {
      if (inst.op !== Op.Result) continue;
      const call = inst.args[0];
      const key = inst.imm * this.func.idLimit + call.id;
      read ??= new Set();
      if (call.block !== block) this.report("a result is not in the block of its call", block, inst);
      if (read.has(key)) this.report("a result is read twice", block, inst);
      read.add(key);
    }
  }
}
