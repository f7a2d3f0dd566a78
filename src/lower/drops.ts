/**
 * Drop glue, the code that drops a value: its own `drop`, then its owning parts, last first. A whole value is dropped
 * by one call, to a function made once for its type. A value that may be partly moved is taken apart along its move
 * paths.
 */
import { typeName } from "../check/types.ts";
import { type Func, type Inst, NO_ARGS } from "../mir/ir.ts";
import { Op } from "../mir/opcodes.ts";
import { Ty } from "../mir/types.ts";
import type { IndirectMoves } from "./indirect-moves.ts";
import type { ModuleLowering } from "./module.ts";
import type { MovePath } from "./moves.ts";
import { addressAt, caseAddress, elementAddress, type MemoryRef, memberAddress, pointerTo, readTag } from "./places.ts";
import { lengthOf, type TypeShape } from "./shapes.ts";
import type { SsaBuilder } from "./ssa-builder.ts";

export class Drops {
  private readonly module: ModuleLowering;
  private readonly builder: SsaBuilder;
  /** Which of the places that a path stands for is meant. It is 0 except inside a spread array. */
  private readonly position: Inst;
  /** The places behind pointers that it must leave out. */
  private readonly indirectMoves: IndirectMoves | null;

  constructor(
    module: ModuleLowering,
    builder: SsaBuilder,
    position = builder.size(0),
    indirectMoves: IndirectMoves | null = null,
  ) {
    this.indirectMoves = indirectMoves;
    this.module = module;
    this.builder = builder;
    this.position = position;
  }

  /** For the paths inside one element of a spread array. */
  element(index: Inst, length: number): Drops {
    const { builder } = this;
    const first = builder.binary(Op.Mul, this.position, builder.size(length));
    return new Drops(this.module, builder, builder.binary(Op.Add, first, index));
  }

  /** Drops what the flags of `path` say is there, or with no path all of it. */
  drop(address: MemoryRef, shape: TypeShape, path: MovePath | null): void {
    if (!shape.drops) return;
    const { builder, indirectMoves } = this;
    const dropHere = (): void => {
      if ((path !== null && path.children.size > 0) || indirectMoves?.liesInside(shape))
        this.dropParts(address, shape, path);
      else this.whileLive(path, () => builder.call(this.dropFunction(shape), [pointerTo(builder, address)]));
    };
    if (indirectMoves?.has(shape)) builder.when(builder.not(indirectMoves.remove(address, shape)), dropHere);
    else dropHere();
  }

  isLive(path: MovePath): Inst {
    const { builder } = this;
    return builder.binary(Op.Ne, builder.emit(Op.Load, Ty.I8, [this.flag(path)]), builder.int(Ty.I8, 0));
  }

  /** Sets or clears the flags of `path` and of all below it. */
  setLive(path: MovePath, live: boolean): void {
    const { builder } = this;
    const value = builder.int(Ty.I8, live ? 1 : 0);
    for (const each of path.subtree()) {
      const run = each.count / path.count;
      if (run === 1) builder.emit(Op.Store, Ty.Void, [this.flag(each), value]);
      else builder.emit(Op.Fill, Ty.Void, [this.flag(each, run), value, builder.size(run)]);
    }
  }

  /** The first of `run` flags. Those of a variable are set by its declaration. */
  private flag(path: MovePath, run = 1): Inst {
    const { builder } = this;
    if (path.count > 1) {
      path.flag ??= path.root.isTemporary
        ? builder.zeroedSlot(path.count, 1)
        : builder.func.addSlot({ size: path.count, align: 1, variable: null });
      return builder.advance(path.flag, this.position, run);
    }
    path.flag ??= builder.initializedSlot(builder.int(Ty.I8, path.root.isTemporary ? 0 : 1));
    return path.flag;
  }

  private whileLive(path: MovePath | null, emit: () => void): void {
    if (path === null) emit();
    else this.builder.when(this.isLive(path), emit);
  }

  private method({ dropMethod, type }: TypeShape): Func | null {
    return dropMethod !== null && type.kind === "record" ? this.module.instance(dropMethod, type.args) : null;
  }

  private dropFunction(shape: TypeShape): Func {
    const method = this.method(shape);
    if (method !== null && !shape.members.some((member) => member.shape.drops)) return method;
    const name = `drop<${typeName(shape.declared)}>`;
    return this.module.helper(shape, name, [Ty.Ptr], this.builder.location, (builder) => {
      new Drops(this.module, builder).dropParts(addressAt(builder.func.params[0]), shape, null);
      builder.terminate(Op.Return, NO_ARGS);
    });
  }

  private dropParts(address: MemoryRef, shape: TypeShape, path: MovePath | null): void {
    const { builder } = this;
    const method = this.method(shape);
    if (method !== null) this.whileLive(path, () => builder.call(method, [pointerTo(builder, address)]));
    if (shape.type.kind === "array") this.dropElements(address, shape, path);
    else if (shape.type.kind !== "record") this.whileLive(path, () => this.dropPayload(address, shape, path));
    else {
      for (let index = shape.members.length - 1; index >= 0; index--) {
        const member = shape.members[index];
        const child = path?.children.get(index) ?? null;
        if (!member.shape.drops) continue;
        this.whileLive(child === null ? path : null, () => {
          this.drop(memberAddress(address, member), member.shape, child);
        });
      }
    }
  }

  private dropPayload(address: MemoryRef, shape: TypeShape, path: MovePath | null): void {
    const { builder } = this;
    const tag = readTag(builder, address, shape);
    shape.members.forEach((member, index) => {
      if (!member.shape.drops) return;
      const present = shape.type.kind === "maybe" ? tag : builder.binary(Op.Eq, tag, builder.int(tag.type, index));
      const child = path?.children.get(index) ?? null;
      builder.when(present, () => this.drop(caseAddress(address, member), member.shape, child));
    });
  }

  /** Elements with a path of their own are dropped one by one, and the runs between them by loops. */
  private dropElements({ pointer, offset }: MemoryRef, array: TypeShape, path: MovePath | null): void {
    const { builder } = this;
    const { shapes } = this.module;
    const element = shapes.elementOf(array);
    const first = addressAt(pointer, offset, shapes.classes.ofElement(element.type));
    const dropAt = (index: Inst, child: MovePath | null): void =>
      this.drop(elementAddress(builder, first, index, element.size), element, child);
    let end = lengthOf(array);
    if (path !== null && path.spread > 0) {
      builder.repeat(end, (done) => {
        const index = builder.binary(Op.Sub, builder.size(end - 1), done);
        this.element(index, end).drop(elementAddress(builder, first, index, element.size), element, path.child(0));
      });
      return;
    }
    const dropDownTo = (start: number): void => {
      const last = builder.size(end - 1);
      if (start === end) return;
      this.whileLive(path, () =>
        builder.repeat(end - start, (done) => dropAt(builder.binary(Op.Sub, last, done), null)),
      );
    };
    const tracked = [...(path?.children ?? [])].filter(([index]) => index >= 0 && index < end);
    for (const [index, child] of tracked.sort(([a], [b]) => b - a)) {
      dropDownTo(index + 1);
      dropAt(builder.size(index), child);
      end = index;
    }
    dropDownTo(0);
  }
}
