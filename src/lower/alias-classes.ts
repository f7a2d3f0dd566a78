/**
 * Type-based alias analysis: which loads and stores cannot overlap. Zero cannot read or write a scalar through a
 * reference, so a scalar in a record is only ever reached as that field of that record type, and one in an array as an
 * element of that type. Each field and each element type is therefore a class. Types that convert to each other in
 * place share theirs.
 */
import { type Type, type TypeTable, U8 } from "../check/types.ts";
import type { Func } from "../mir/ir.ts";

/** The class of an access that may overlap any other. */
export const ANY_CLASS = 0;

export class AliasClasses {
  private readonly types: TypeTable;
  /** By the id of an erased type: the class of its elements, which those of its fields follow. */
  private readonly first = new Map<number, number>();
  private next = ANY_CLASS + 1;
  private readonly seenAsBytes = new Set<number>();

  constructor(types: TypeTable) {
    this.types = types;
  }

  ofElement(type: Type): number {
    const erased = this.erase(type);
    let first = this.first.get(erased.id);
    if (first === undefined) {
      first = this.next;
      this.next += 1 + (erased.kind === "record" ? erased.decl.fields.length : 0);
      this.first.set(erased.id, first);
    }
    return first;
  }

  ofField(record: Type, index: number): number {
    return this.ofElement(record) + 1 + index;
  }

  /** Notes that an allocator hands out memory of this class, which at other times holds bytes or other types. */
  shareWithBytes(aliasClass: number): void {
    this.seenAsBytes.add(aliasClass);
  }

  /** Gives the class of bytes to every access that shares memory with them. */
  mergeShared(functions: readonly Func[]): void {
    this.seenAsBytes.delete(ANY_CLASS);
    if (this.seenAsBytes.size === 0) return;
    const bytes = this.ofElement(U8);
    for (const func of functions) {
      for (const block of func.blocks) {
        for (const inst of block.insts) if (this.seenAsBytes.has(inst.aliasClass)) inst.aliasClass = bytes;
      }
    }
  }

  /** The type without what a conversion can change: ownership, mutability, and `String` for bytes. */
  private erase(type: Type): Type {
    switch (type.kind) {
      case "owned":
      case "const":
        return this.erase(type.inner);
      case "string":
        return this.types.span(U8, false);
      case "span":
        return this.types.span(this.erase(type.element), false);
      case "ref":
        return this.types.ref(this.erase(type.inner), false);
      case "maybe":
        return this.types.wrap("maybe", this.erase(type.inner));
      case "array":
        return this.types.array(this.erase(type.element), type.length);
      case "record": {
        const args = type.args.map((arg) => this.erase(arg));
        return args.length === 0 ? type : this.types.record(type.decl, args);
      }
      default:
        return type;
    }
  }
}
