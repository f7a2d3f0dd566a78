/** The module's data: the bytes of strings, and constant aggregates laid out as they are in memory. */
import type { Expr } from "../check/program.ts";
import { type DataObject, floatToBits, type Inst, NO_ARGS } from "../mir/ir.ts";
import { Op } from "../mir/opcodes.ts";
import { isFloat, Ty } from "../mir/types.ts";
import type { ModuleLowering } from "./module.ts";
import { flatParts } from "./places.ts";
import { lengthOf, storedSize, type TypeShape, tagType } from "./shapes.ts";
import type { SsaBuilder } from "./ssa-builder.ts";

/** Data holds no pointers, so those of strings and spans are listed apart, to be stored at run time. */
interface DataImage {
  readonly bytes: Uint8Array;
  readonly views: { readonly offset: number; readonly pointer: (builder: SsaBuilder) => Inst }[];
}

interface ConstantData {
  readonly object: DataObject;
  readonly views: DataImage["views"];
}

/** The bits of an integer literal as a value of `type`, which in library code may be a float. */
export function integerBits(type: Ty, value: bigint): bigint {
  return isFloat(type) ? floatToBits(type, Number(value)) : value;
}

export class Data {
  readonly objects: DataObject[] = [];
  private readonly module: ModuleLowering;
  private readonly strings = new Map<string, DataObject>();
  private readonly tables = new Map<Expr, ConstantData>();
  private heap: DataObject | null = null;
  private readonly states = new Map<TypeShape, DataObject>();

  constructor(module: ModuleLowering) {
    this.module = module;
  }

  /** The pointer and length of `text`, which has one character per byte. */
  string(builder: SsaBuilder, text: string): Inst[] {
    if (text === "") return [builder.int(Ty.Ptr, 0), builder.size(0)];
    let object = this.strings.get(text);
    if (object === undefined) {
      const bytes = new Uint8Array(text.length);
      for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
      object = this.add(`string.${this.strings.size}`, bytes.length, 1, false, bytes);
      this.strings.set(text, object);
    }
    return [builder.func.address(object), builder.size(text.length)];
  }

  /** The address of a static value, which lasts for the whole run and must not be written. */
  table(builder: SsaBuilder, expr: Expr, shape: TypeShape): Inst {
    const value = expr.kind === "constant" ? expr.constant.value : expr;
    let table = this.tables.get(value);
    if (table === undefined) {
      const { bytes, views } = this.image(value, shape);
      const name = `constant.${expr.kind === "constant" ? expr.constant.name : this.objects.length}`;
      const contents = bytes.some((byte) => byte !== 0) ? bytes : null;
      table = { object: this.add(name, bytes.length, shape.align, views.length > 0, contents), views };
      // A literal in a generic function has other bytes in each instance.
      if (!value.type.generic) this.tables.set(value, table);
    }
    if (table.views.length > 0) this.linkViews(builder, table);
    return builder.func.address(table.object);
  }

  /** The byte that a static value repeats, if it is one. */
  repeatedByte(expr: Expr, shape: TypeShape): number | null {
    if (expr.kind === "repeat") return this.repeatedByte(expr.value, this.module.shapes.elementOf(shape));
    const { bytes, views } = this.image(expr, shape);
    return views.length === 0 && bytes.every((byte) => byte === bytes[0]) ? bytes[0] : null;
  }

  heapState(size: number): DataObject {
    this.heap ??= this.add("heap.state", size, 8, true, null);
    return this.heap;
  }

  /** The one writable value of this shape that lasts for the whole run. */
  state(shape: TypeShape): DataObject {
    const object = this.states.get(shape) ?? this.add("state", shape.size, shape.align, true, null);
    this.states.set(shape, object);
    return object;
  }

  private add(name: string, size: number, align: number, writable: boolean, bytes: Uint8Array | null): DataObject {
    const object = { name: this.module.uniqueName(name), size, align, writable, bytes };
    this.objects.push(object);
    return object;
  }

  /** Stores the table's pointers on its first use, which shows in the last of them still being null. */
  private linkViews(builder: SsaBuilder, { object, views }: ConstantData): void {
    const link = this.module.helper(object, `${object.name}.link`, [], builder.location, (inner) => {
      for (const { offset, pointer } of views) {
        inner.emit(Op.Store, Ty.Void, [inner.func.address(object), pointer(inner)], offset);
      }
      inner.terminate(Op.Return, NO_ARGS);
    });
    const last = builder.emit(Op.Load, Ty.Ptr, [builder.func.address(object)], views[views.length - 1].offset);
    builder.when(builder.binary(Op.Eq, last, builder.int(Ty.Ptr, 0)), () => builder.call(link, NO_ARGS));
  }

  private image(expr: Expr, shape: TypeShape): DataImage {
    const image: DataImage = { bytes: new Uint8Array(Math.max(shape.size, 1)), views: [] };
    this.encode(image, 0, expr, shape);
    return image;
  }

  private encode(image: DataImage, offset: number, expr: Expr, shape: TypeShape): void {
    if (shape.size === 0) return;
    const member = (index: number, value: Expr): void =>
      this.encode(image, offset + shape.members[index].offset, value, shape.members[index].shape);
    switch (expr.kind) {
      case "int":
      case "float": {
        const { type } = flatParts(shape)[0];
        put(image, offset, type, expr.kind === "int" ? integerBits(type, expr.value) : floatToBits(type, expr.value));
        break;
      }
      case "string":
        if (expr.bytes !== "") image.views.push({ offset, pointer: (builder) => this.string(builder, expr.bytes)[0] });
        put(image, offset + 8, Ty.I64, BigInt(expr.bytes.length));
        break;
      case "slice": {
        const array = this.module.shapes.of(expr.base.type);
        image.views.push({ offset, pointer: (builder) => this.table(builder, expr.base, array) });
        put(image, offset + 8, Ty.I64, BigInt(lengthOf(array)));
        break;
      }
      case "null":
        break;
      case "constant":
        this.encode(image, offset, expr.constant.value, shape);
        break;
      case "convert":
        this.encode(image, offset, expr.operand, shape);
        break;
      case "present":
        put(image, offset, Ty.I1, 1n);
        member(0, expr.operand);
        break;
      case "record":
        for (const [index, field] of expr.fields.entries()) member(index, field);
        break;
      case "choice":
        put(image, offset, tagType(shape.type), BigInt(expr.index));
        if (expr.payload !== null) member(expr.index, expr.payload);
        break;
      case "array":
      case "repeat": {
        const element = this.module.shapes.elementOf(shape);
        for (let index = 0, length = lengthOf(shape); index < length; index++) {
          const value = expr.kind === "array" ? expr.elements[index] : expr.value;
          this.encode(image, offset + index * element.size, value, element);
        }
        break;
      }
      default:
        throw new Error(`a constant holds an expression of kind '${expr.kind}'`);
    }
  }
}

function put({ bytes }: DataImage, offset: number, type: Ty, bits: bigint): void {
  for (let index = 0, size = storedSize(type); index < size; index++) {
    bytes[offset + index] = Number((bits >> BigInt(index * 8)) & 0xffn);
  }
}
