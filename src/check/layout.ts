/** Sizes and offsets of types with no generic parameter left. The frame limit and lowering both read them. */
import { type Type, type TypeTable, VOID } from "./types.ts";

export interface Layout {
  /** A multiple of `align`. */
  readonly size: number;
  readonly align: number;
  /** Of each field of a record. A `Maybe` or a choice has two: its tag, then its payload. */
  readonly offsets: readonly number[];
}

/** The bytes of the tag that tells `cases` cases apart. */
export function tagSize(cases: number): number {
  return cases <= 0x100 ? 1 : cases <= 0x10000 ? 2 : 4;
}

const plain = (size: number, align: number = size): Layout => ({ size, align, offsets: [] });
const alignUp = (offset: number, align: number): number => Math.ceil(offset / align) * align;

function inOrder(parts: readonly Layout[], packed: boolean): Layout {
  let size = 0;
  let align = 1;
  const offsets = parts.map((part) => {
    const offset = packed ? size : alignUp(size, part.align);
    size = offset + part.size;
    if (!packed) align = Math.max(align, part.align);
    return offset;
  });
  return { size: alignUp(size, align), align, offsets };
}

export class Layouts {
  private readonly types: TypeTable;
  private readonly known: (Layout | undefined)[] = [];

  constructor(types: TypeTable) {
    this.types = types;
  }

  /** The type must not contain itself by value. */
  of(type: Type): Layout {
    this.known[type.id] ??= this.compute(type);
    return this.known[type.id] as Layout;
  }

  private compute(type: Type): Layout {
    switch (type.kind) {
      case "int":
      case "float":
        return plain(type.bits / 8);
      case "bool":
      case "char":
        return plain(1);
      case "string":
      case "span":
        return plain(16, 8);
      case "ref":
        return plain(8);
      case "owned":
      case "const":
        return this.of(type.inner);
      case "enum":
        return this.of(type.decl.backing);
      case "array": {
        const element = this.of(type.element);
        return plain(type.length.kind === "value" ? element.size * Number(type.length.value) : 0, element.align);
      }
      case "maybe":
        return inOrder([plain(1), this.of(type.inner)], false);
      case "record": {
        const fields = type.decl.fields.map((_, index) => this.of(this.types.fieldType(type, index)));
        return inOrder(fields, type.decl.layout === "packed");
      }
      case "choice": {
        let largest = plain(0, 1);
        for (const { payload } of type.decl.cases) {
          const { size, align } = this.of(payload ?? VOID);
          largest = plain(Math.max(largest.size, size), Math.max(largest.align, align));
        }
        return inOrder([plain(tagSize(type.decl.cases.length)), largest], false);
      }
      default:
        return plain(0, 1);
    }
  }
}
