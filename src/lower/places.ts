/** Where values are kept, and how they are read and written there: in memory, in SSA variables, or as fixed values. */
import type { Inst } from "../mir/ir.ts";
import { Op } from "../mir/opcodes.ts";
import { Ty } from "../mir/types.ts";
import { ANY_CLASS } from "./alias-classes.ts";
import { MAX_IMMEDIATE } from "./inst-builder.ts";
import { type MemberShape, type ScalarPart, type TypeShape, tagType } from "./shapes.ts";
import type { SsaBuilder } from "./ssa-builder.ts";

export interface MemoryRef {
  readonly kind: "memory";
  readonly pointer: Inst;
  readonly offset: number;
  /** For the parts that have no class of their own, or `OVERLAID`. */
  readonly aliasClass: number;
}

/** A flat value in the variables from `first` on, or one that never changes. */
export type PlaceRef =
  | MemoryRef
  | { readonly kind: "variables"; readonly first: number }
  | { readonly kind: "values"; readonly values: readonly Inst[] };

/** Marks the payload of a choice. Its memory holds other types at other times, so no part of it has a class. */
const OVERLAID = -1;

export function addressAt(pointer: Inst, offset = 0, aliasClass: number = ANY_CLASS): MemoryRef {
  return { kind: "memory", pointer, offset, aliasClass };
}

export function fixed(values: readonly Inst[]): PlaceRef {
  return { kind: "values", values };
}

export function pointerTo(builder: SsaBuilder, address: MemoryRef): Inst {
  return builder.advance(address.pointer, builder.size(address.offset), 1);
}

/** A field of a record, or the payload of a `Maybe`. */
export function memberAddress(base: MemoryRef, member: MemberShape): MemoryRef {
  const inherits = member.aliasClass === ANY_CLASS || base.aliasClass === OVERLAID;
  return addressAt(base.pointer, base.offset + member.offset, inherits ? base.aliasClass : member.aliasClass);
}

export function memberPlace(base: PlaceRef, member: MemberShape): PlaceRef {
  if (base.kind === "memory") return memberAddress(base, member);
  if (base.kind === "variables") return { kind: "variables", first: base.first + member.firstPart };
  return fixed(base.values.slice(member.firstPart, member.firstPart + flatParts(member.shape).length));
}

export function caseAddress(choice: MemoryRef, member: MemberShape): MemoryRef {
  return addressAt(choice.pointer, choice.offset + member.offset, OVERLAID);
}

/** The element at an index that is known to be in range. */
export function elementAddress(builder: SsaBuilder, first: MemoryRef, index: Inst, size: number): MemoryRef {
  const { pointer, offset, aliasClass } = first;
  if (index.op === Op.Const && index.imm >= 0 && index.imm * size < MAX_IMMEDIATE) {
    return addressAt(pointer, offset + index.imm * size, aliasClass);
  }
  return addressAt(builder.advance(pointer, index, size), offset, aliasClass);
}

export function flatParts(shape: TypeShape): readonly ScalarPart[] {
  if (shape.parts === null) throw new Error(`a value of kind '${shape.type.kind}' was taken for a flat one`);
  return shape.parts;
}

export function read(builder: SsaBuilder, place: PlaceRef, shape: TypeShape): readonly Inst[] {
  if (place.kind === "values") return place.values;
  if (place.kind === "memory") return flatParts(shape).map((part) => load(builder, place, part));
  return flatParts(shape).map((_, index) => builder.variables.read(place.first + index));
}

export function write(builder: SsaBuilder, place: PlaceRef, shape: TypeShape, values: readonly Inst[]): void {
  const parts = flatParts(shape);
  for (let index = 0; index < parts.length; index++) {
    if (place.kind === "memory") store(builder, place, parts[index], values[index]);
    else if (place.kind === "variables") builder.variables.write(place.first + index, values[index]);
    else throw new Error("an immutable place was assigned");
  }
}

const tagOf = (shape: TypeShape): ScalarPart => ({ type: tagType(shape.type), offset: 0, aliasClass: ANY_CLASS });

/** Of a `Maybe` or a choice. */
export function readTag(builder: SsaBuilder, place: PlaceRef, shape: TypeShape): Inst {
  if (place.kind === "memory") return load(builder, place, tagOf(shape));
  return place.kind === "values" ? place.values[0] : builder.variables.read(place.first);
}

export function writeTag(builder: SsaBuilder, address: MemoryRef, shape: TypeShape, tag: number): void {
  const part = tagOf(shape);
  store(builder, address, part, builder.int(part.type, tag));
}

/** The two may overlap. */
export function copy(builder: SsaBuilder, to: MemoryRef, from: PlaceRef, shape: TypeShape): void {
  if (shape.parts !== null || from.kind !== "memory") write(builder, to, shape, read(builder, from, shape));
  else if (shape.size > 0) {
    builder.emit(Op.Copy, Ty.Void, [pointerTo(builder, to), pointerTo(builder, from), builder.size(shape.size)]);
  }
}

function load(builder: SsaBuilder, address: MemoryRef, part: ScalarPart): Inst {
  if (part.type !== Ty.I1) return access(builder, Op.Load, part.type, [address.pointer], address, part);
  const byte = access(builder, Op.Load, Ty.I8, [address.pointer], address, part);
  // The mask tells the passes that the byte is 0 or 1.
  return builder.binary(Op.Ne, builder.binary(Op.And, byte, builder.int(Ty.I8, 1)), builder.int(Ty.I8, 0));
}

function store(builder: SsaBuilder, address: MemoryRef, part: ScalarPart, value: Inst): void {
  const stored = part.type === Ty.I1 ? builder.resize(value, Ty.I8, false) : value;
  access(builder, Op.Store, Ty.Void, [address.pointer, stored], address, part);
}

function access(builder: SsaBuilder, op: Op, type: Ty, args: Inst[], address: MemoryRef, part: ScalarPart): Inst {
  let offset = address.offset + part.offset;
  if (offset > MAX_IMMEDIATE) {
    args[0] = builder.advance(args[0], builder.size(offset), 1);
    offset = 0;
  }
  const inst = builder.emit(op, type, args, offset);
  if (address.aliasClass !== OVERLAID) {
    inst.aliasClass = part.aliasClass === ANY_CLASS ? address.aliasClass : part.aliasClass;
  }
  return inst;
}
