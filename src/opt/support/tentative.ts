/** Builds code that may be thrown away: its blocks join the function only when it is kept. */
import { Block, type Func, type Inst, type Location } from "../../mir/ir.ts";
import { OPS } from "../../mir/opcodes.ts";
import { Builder } from "./builder.ts";

/** A builder that gives one instruction for equal values. Each block that it moves to must follow the last. */
export class SharingBuilder extends Builder {
  private readonly made = new Map<string, Inst>();

  override place(inst: Inst): Inst {
    if (!OPS[inst.op].pure) return super.place(inst);
    const key = `${inst.op} ${inst.type} ${inst.imm} ${inst.args.map((arg) => arg.id)}`;
    const earlier = this.made.get(key);
    if (earlier !== undefined) return earlier;
    this.made.set(key, inst);
    return super.place(inst);
  }
}

export class TentativeCode {
  private readonly func: Func;
  private readonly location: Location | null;
  private readonly blocks: Block[] = [];

  constructor(func: Func, location: Location | null) {
    this.func = func;
    this.location = location;
  }

  block(): Block {
    const block = new Block(this.func.blockLimit++);
    this.blocks.push(block);
    return block;
  }

  builder(): SharingBuilder {
    return new SharingBuilder(this.func, this.block(), this.location);
  }

  keep(): void {
    this.func.blocks.push(...this.blocks);
  }
}
