/** How LLVM spells MIR's types, constants, names and bytes. Pointers are `i8*`, which clang 14 and 19 both read. */
import { latin1Text, utf8Bytes } from "#host";
import { bitsToFloat, type Extension, floatToBits, isFloat, laneOf, sizeOf, Ty } from "../../src/backend/index.ts";

const SCALARS: readonly string[] = ["void", "i1", "i8", "i16", "i32", "i64", "i8*", "float", "double"];

export function laneCount(vector: Ty): number {
  return sizeOf(vector) / sizeOf(laneOf(vector));
}

export function typeName(type: Ty): string {
  return SCALARS[type] ?? `<${laneCount(type)} x ${SCALARS[laneOf(type)]}>`;
}

/** What the name of an overloaded intrinsic calls the type. */
export function overloadName(type: Ty): string {
  const lane = laneOf(type);
  const name = isFloat(lane) ? `f${sizeOf(lane) * 8}` : SCALARS[lane];
  return lane === type ? name : `v${laneCount(type)}${name}`;
}

/** Several results travel as one structure. */
export function resultType(results: readonly Ty[]): string {
  return results.length > 1 ? `{ ${results.map(typeName).join(", ")} }` : typeName(results[0] ?? Ty.Void);
}

export function extensionAttribute(extension: Extension | undefined): string {
  if (extension === "zero") return " zeroext";
  return extension === "sign" ? " signext" : "";
}

/** `bits` is in the form of `Inst.value`. */
export function constant(type: Ty, bits: bigint): string {
  if (type === Ty.I1) return bits === 0n ? "false" : "true";
  if (type === Ty.Ptr) return bits === 0n ? "null" : `inttoptr (i64 ${bits} to i8*)`;
  if (!isFloat(type)) return String(bits);
  // A literal of either width is written as a double, and widening a NaN could change its bits.
  const value = bitsToFloat(type, bits);
  if (type === Ty.F32 && Number.isNaN(value)) return `bitcast (i32 ${bits} to float)`;
  const wide = type === Ty.F32 ? floatToBits(Ty.F64, value) : bits;
  return `0x${BigInt.asUintN(64, wide).toString(16).toUpperCase().padStart(16, "0")}`;
}

export function vectorConstant(lane: Ty, values: readonly number[]): string {
  return `<${values.map((value) => `${SCALARS[lane]} ${value}`).join(", ")}>`;
}

export function globalName(name: string): string {
  return /^[A-Za-z_.][\w.]*$/.test(name) ? `@${name}` : `@${quote(utf8Bytes(name))}`;
}

export function quote(bytes: Uint8Array): string {
  const text = latin1Text(bytes);
  const escaped = (byte: string): string => `\\${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`;
  return `"${text.replace(/[^ -~]|["\\]/g, escaped)}"`;
}

/** The address of a global array of `size` bytes. */
export function firstByte(name: string, size: number): string {
  return `bitcast ([${size} x i8]* ${name} to i8*)`;
}
