/** Writes the scopes that `structure.ts` found, and each terminator as branches out of them. */
import { type Block, type Inst, Op, type SwitchCase, Ty } from "zero-compiler/backend";
import type { ControlDepth } from "./assembler.ts";
import { type Body, pushSigned } from "./body.ts";
import type { Locals } from "./locals.ts";
import { isWide, Opcode } from "./opcodes.ts";
import type { Structure } from "./structure.ts";

/** Fewer cases than this are compared one by one. */
const FEWEST_TABLE_CASES = 4;
const MOST_ENTRIES_PER_CASE = 8;
/** Engines refuse a table of 65,521 entries. */
const LONGEST_TABLE = 1 << 15;

export class Control {
  private readonly body: Body;
  private readonly structure: Structure;
  private readonly locals: Locals;
  /** By block id: the scope to branch to. A header's `block` has closed by the time that its `loop` opens. */
  private readonly scopes: ControlDepth[] = [];
  /** For each block with phis, the place of each predecessor in its `preds`. */
  private readonly predIndices = new Map<Block, Map<Block, number>>();

  constructor(body: Body, structure: Structure, locals: Locals) {
    this.body = body;
    this.structure = structure;
    this.locals = locals;
  }

  /** `writeContents` writes a block's instructions, with its terminator if that leads to no other block. */
  write(writeContents: (block: Block) => void): void {
    const { code } = this.body;
    const { order, opens, closes } = this.structure;
    for (const [index, block] of order.entries()) {
      for (const { kind, target } of opens[index].toReversed()) {
        this.scopes[target.id] = code.open(kind === "loop" ? Opcode.Loop : Opcode.Block);
      }
      writeContents(block);
      const { op } = block.terminator;
      if (op === Op.Jump) this.edge(block, block.succs[0], order[index + 1]);
      else if (op === Op.Branch) this.branch(block, order[index + 1]);
      else if (op === Op.Switch) this.switch(block);
      for (let count = closes[index]; count > 0; count--) code.close();
    }
    // Control never leaves the last scope, but validation does not know that.
    if (closes[order.length - 1] > 0) code.code(Opcode.Unreachable);
  }

  /** The phis of `to` that change along the edge, each with its new value. */
  private moves(from: Block, to: Block): [Inst, Inst][] {
    if (to.phis.length === 0) return [];
    const indices = this.predIndices.get(to) ?? new Map(to.preds.map((pred, index) => [pred, index]));
    this.predIndices.set(to, indices);
    const index = indices.get(from) as number;
    return to.phis.filter((phi) => phi.args[index] !== phi).map((phi) => [phi, phi.args[index]]);
  }

  /** `next` is where control goes if it falls through. */
  private edge(from: Block, to: Block, next?: Block): void {
    const { body } = this;
    // The operand stack makes the moves parallel.
    const moves = this.moves(from, to);
    for (const [, value] of moves) body.push(value);
    for (const [phi] of moves.reverse()) body.code.indexed(Opcode.LocalSet, this.locals.indexOf(phi));
    if (to !== next) body.code.branch(Opcode.Br, this.scopes[to.id]);
  }

  private branch(block: Block, next: Block | undefined): void {
    const { code } = this.body;
    const inverted = block.succs[0] === next;
    const [taken, other] = inverted ? block.succs.toReversed() : block.succs;
    this.body.push(block.terminator.args[0]);
    if (inverted) code.code(Opcode.I32Eqz);
    if (this.moves(block, taken).length === 0) code.branch(Opcode.BrIf, this.scopes[taken.id]);
    else code.when(() => this.edge(block, taken));
    this.edge(block, other, next);
  }

  private switch(block: Block): void {
    const { code } = this.body;
    const { terminator, succs } = block;
    // An edge with moves needs a place of its own to make them.
    const detours = new Set(succs.filter((succ) => this.moves(block, succ).length > 0));
    const targets = succs.map((succ) => (detours.has(succ) ? code.open(Opcode.Block) : this.scopes[succ.id]));
    const cases = terminator.cases.filter(({ succ }) => succ !== 0);
    this.dispatch(terminator.args[0], cases, targets);
    for (const succ of [...detours].reverse()) {
      code.close();
      this.edge(block, succ);
    }
  }

  /** A table where the cases are dense, and otherwise a binary search down to such runs. */
  private dispatch(subject: Inst, cases: readonly SwitchCase[], targets: readonly ControlDepth[]): void {
    const { code } = this.body;
    const type = isWide(subject.type) ? Ty.I64 : Ty.I32;
    const pushWith = (op: Op, value: bigint): void => {
      pushSigned(this.body, subject);
      code.constant(type, value).op(op, type);
    };
    if (cases.length < FEWEST_TABLE_CASES) {
      for (const { value, succ } of cases) {
        pushWith(Op.Eq, value);
        code.branch(Opcode.BrIf, targets[succ]);
      }
      code.branch(Opcode.Br, targets[0]);
      return;
    }
    const first = cases[0].value;
    const span = cases[cases.length - 1].value - first + 1n;
    if (span > Math.min(cases.length * MOST_ENTRIES_PER_CASE, LONGEST_TABLE)) {
      const middle = cases.length >> 1;
      pushWith(Op.SLt, cases[middle].value);
      code.when(() => this.dispatch(subject, cases.slice(0, middle), targets));
      this.dispatch(subject, cases.slice(middle), targets);
      return;
    }
    if (type === Ty.I64) {
      code.constant(type, span);
      pushWith(Op.Sub, first);
      code.op(Op.ULe, type).branch(Opcode.BrIf, targets[0]);
    }
    pushWith(Op.Sub, first);
    if (type === Ty.I64) code.code(Opcode.I32WrapI64);
    const table: ControlDepth[] = new Array(Number(span)).fill(targets[0]);
    for (const { value, succ } of cases) table[Number(value - first)] = targets[succ];
    code
      .code(Opcode.BrTable)
      .vector(table, (scope) => code.label(scope))
      .label(targets[0]);
  }
}
