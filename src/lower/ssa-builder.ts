/**
 * Single-pass SSA construction for structured control flow. Code jumps forward to labels, and a label gets its block
 * and its phis when it is bound, by which time all of its edges are known. A loop is told what its body assigns. So no
 * block is ever searched for a definition, and a label that nothing jumps to gets no block.
 */
import { type Block, emptyList, type Inst, link, NO_ARGS, resolve, type SwitchCase } from "../mir/ir.ts";
import { Op } from "../mir/opcodes.ts";
import { RuntimeCall, TrapCode } from "../mir/runtime.ts";
import { sizeOf, Ty } from "../mir/types.ts";
import { InstBuilder } from "./inst-builder.ts";
import { SsaVariables, type Version } from "./variables.ts";

interface PendingEdge {
  readonly from: Block;
  /** Its place in `from.succs`, which holds `from` itself until the label is bound. */
  readonly succ: number;
  readonly version: Version | null;
  readonly values: readonly Inst[];
}

export interface Label {
  readonly edges: PendingEdge[];
  /** Variables from this number on are out of scope there. */
  readonly limit: number;
  /** Of the values that each jump to it brings. */
  readonly types: readonly Ty[];
}

export interface OpenLoop {
  readonly header: Block;
  /** One for each of the header's phis. */
  readonly variables: readonly number[];
}

export interface LabelledCase {
  /** In the form of `Inst.value`. */
  readonly value: bigint;
  readonly label: Label;
}

const NO_TYPES: readonly Ty[] = [];

export class SsaBuilder extends InstBuilder {
  readonly variables = new SsaVariables();
  private readonly prologue: Inst[] = [];
  private readonly mappings: [pointer: Inst, size: Inst][] = [];
  private hasTrivialPhi = false;

  label(types: readonly Ty[] = NO_TYPES, limit: number = this.variables.count): Label {
    return { edges: emptyList(), limit, types };
  }

  jump(to: Label, values: readonly Inst[] = NO_ARGS): void {
    if (!this.reachable) return;
    this.addEdge(to, 0, values);
    this.block.succs = [this.block];
    this.terminate(Op.Jump, NO_ARGS);
  }

  branch(condition: Inst, ifTrue: Label, ifFalse: Label): void {
    if (condition.op === Op.Const) this.jump(condition.imm === 1 ? ifTrue : ifFalse);
    else if (this.reachable) {
      this.addEdge(ifTrue, 0, NO_ARGS);
      this.addEdge(ifFalse, 1, NO_ARGS);
      this.block.succs = [this.block, this.block];
      this.terminate(Op.Branch, [condition]);
    }
  }

  /** The values of `cases` are distinct, and none of their labels is `otherwise`. */
  switch(subject: Inst, cases: readonly LabelledCase[], otherwise: Label): void {
    if (subject.op === Op.Const || cases.length === 0) {
      this.jump(cases.find((entry) => entry.value === subject.value)?.label ?? otherwise);
    } else if (cases.length === 1) {
      const matches = this.binary(Op.Eq, subject, this.func.constant(subject.type, cases[0].value));
      this.branch(matches, cases[0].label, otherwise);
    } else if (this.reachable) {
      const succs = new Map([[otherwise, 0]]);
      const table = cases.map(({ value, label }): SwitchCase => {
        if (!succs.has(label)) succs.set(label, succs.size);
        return { value, succ: succs.get(label) as number };
      });
      for (const [label, succ] of succs) {
        this.addEdge(label, succ, NO_ARGS);
        this.block.succs.push(this.block);
      }
      const selector = subject.type === Ty.I1 ? this.resize(subject, Ty.I8, false) : subject;
      this.terminate(Op.Switch, [selector]).payload = table.sort((a, b) => (a.value < b.value ? -1 : 1));
    }
  }

  /** Goes on at `label`, into which the current code falls if it is reachable. Returns the values brought there. */
  bind(label: Label): readonly Inst[] {
    this.jump(label);
    const { edges } = label;
    if (edges.length === 0) return label.types.map((type) => this.int(type, 0));
    const first = edges[0];
    if (edges.length === 1 && first.from.terminator.op === Op.Jump) {
      first.from.insts.pop();
      first.from.succs.pop();
      this.block = first.from;
    } else {
      this.block = this.func.addBlock();
      // Of a literal's size, since the first push would make room for 17.
      const preds = edges.length === 2 ? [first.from, first.from] : [first.from];
      for (let index = 0; index < edges.length; index++) {
        const { from, succ } = edges[index];
        from.succs[succ] = this.block;
        preds[index] = from;
      }
      this.block.preds = preds;
    }
    if (edges.length === 1) {
      if (label.limit > 0) this.variables.restore(first.version);
      return first.values;
    }
    return this.merge(label);
  }

  private merge({ edges, limit, types }: Label): readonly Inst[] {
    if (limit > 0) {
      const versions = edges.map((edge) => edge.version);
      this.variables.merge(versions, limit, (values) => this.join(values));
    }
    return types === NO_TYPES ? NO_ARGS : types.map((_, index) => this.join(edges.map((edge) => edge.values[index])));
  }

  /** Runs what `emit` emits only if `condition` holds. */
  when(condition: Inst, emit: () => void): void {
    const body = this.label();
    const done = this.label();
    this.branch(condition, body, done);
    this.bind(body);
    emit();
    this.bind(done);
  }

  /** Starts a loop whose body writes no variable declared so far but `variables`. Null if it cannot be reached. */
  openLoop(variables: readonly number[]): OpenLoop | null {
    if (!this.reachable) return null;
    const header = this.func.addBlock();
    link(this.block, header);
    this.terminate(Op.Jump, NO_ARGS);
    this.block = header;
    for (let at = 0; at < variables.length; at++) {
      const variable = variables[at];
      const initial = this.variables.read(variable);
      this.variables.write(variable, this.emit(Op.Phi, initial.type, [initial]));
    }
    return { header, variables };
  }

  /** Jumps back to the start of the loop. */
  closeLoop(loop: OpenLoop | null): void {
    if (loop === null) return;
    const { header, variables } = loop;
    if (this.reachable) {
      for (let at = 0; at < variables.length; at++) header.phis[at].args.push(this.variables.read(variables[at]));
      link(this.block, header);
      this.terminate(Op.Jump, NO_ARGS);
    }
    this.hasTrivialPhi ||= header.phis.some((phi) => onlyOperand(phi) !== null);
  }

  /** A loop over the indexes below `count`, for a body that writes no variable but `variables`. */
  repeat(count: number, emitBody: (index: Inst) => void, variables: readonly number[] = []): void {
    const counter = this.variables.declare(this.size(0));
    const loop = this.openLoop([counter, ...variables]);
    const index = this.variables.read(counter);
    const body = this.label();
    const done = this.label();
    this.branch(this.binary(Op.ULt, index, this.size(count)), body, done);
    this.bind(body);
    emitBody(index);
    this.variables.write(counter, this.binary(Op.Add, index, this.size(1)));
    this.closeLoop(loop);
    this.bind(done);
  }

  /** A new slot that holds the constant `value` when the function starts. */
  initializedSlot(value: Inst): Inst {
    const slot = this.func.addSlot({ size: sizeOf(value.type), align: sizeOf(value.type), variable: null });
    this.atEntry(Op.Store, Ty.Void, [slot, value]);
    return slot;
  }

  /** A new slot that holds zeros when the function starts. */
  zeroedSlot(size: number, align: number): Inst {
    const slot = this.func.addSlot({ size, align, variable: null });
    this.atEntry(Op.Fill, Ty.Void, [slot, this.int(Ty.I8, 0), this.size(size)]);
    return slot;
  }

  /** Memory from the system that lasts for the call, as a slot does. A refusal traps, as an absent allocation would. */
  mapping(size: number): Inst {
    const call = this.atEntry(Op.Runtime, Ty.Void, [this.size(size)], RuntimeCall.Map);
    const pointer = this.atEntry(Op.Result, Ty.Ptr, [call]);
    this.atEntry(Op.Check, Ty.Void, [this.atEntry(Op.Ne, Ty.I1, [pointer, this.int(Ty.Ptr, 0)])], TrapCode.Absent);
    this.mappings.push([pointer, this.size(size)]);
    return pointer;
  }

  private atEntry(op: Op, type: Ty, args: Inst[], imm = 0): Inst {
    const inst = this.func.create(op, type, args, imm, this.func.location);
    inst.block = this.func.blocks[0];
    this.prologue.push(inst);
    return inst;
  }

  private unmapAtReturns(): void {
    for (const block of this.func.blocks) {
      if (block.terminator.op !== Op.Return) continue;
      const exit = block.insts.pop() as Inst;
      for (const bytes of this.mappings)
        this.func.append(block, Op.Runtime, Ty.Void, [...bytes], RuntimeCall.Unmap, exit.location);
      block.insts.push(exit);
    }
  }

  finish(): void {
    const [entry] = this.func.blocks;
    if (this.prologue.length > 0) entry.insts = this.prologue.concat(entry.insts);
    if (this.mappings.length > 0) this.unmapAtReturns();
    if (this.hasTrivialPhi) this.removeTrivialPhis();
  }

  /** Those of variables that a loop turned out not to change, and those that merged only such phis. */
  private removeTrivialPhis(): void {
    for (let changed = true; changed; ) {
      changed = false;
      for (const block of this.func.blocks) {
        for (const phi of block.phis) {
          if (phi.replacement !== null) continue;
          phi.replacement = onlyOperand(phi);
          changed ||= phi.replacement !== null;
        }
      }
    }
    this.func.applyReplacements();
  }

  private addEdge(to: Label, succ: number, values: readonly Inst[]): void {
    to.edges.push({ from: this.block, succ, version: this.variables.version, values });
  }

  private join(values: Inst[]): Inst {
    return values.every((value) => value === values[0]) ? values[0] : this.emit(Op.Phi, values[0].type, values);
  }
}

/** The one value besides itself that a phi merges, or null if there are more. */
function onlyOperand(phi: Inst): Inst | null {
  let only: Inst | null = null;
  for (let at = 0; at < phi.args.length; at++) {
    const value = resolve(phi.args[at]);
    if (value === phi || value === only) continue;
    if (only !== null) return null;
    only = value;
  }
  return only;
}
