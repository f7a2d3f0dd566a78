/** Calling conventions as data, and where one puts the arguments and results of a signature. */
import { sizeOf, Ty } from "../../src/backend/index.ts";
import { alignUp } from "../object/sections.ts";
import { NO_REGISTER, type RegisterSet } from "./registers.ts";

export interface Convention {
  /** Each by `Bank`, in the order of use. */
  readonly arguments: readonly (readonly number[])[];
  readonly results: readonly (readonly number[])[];
  /** The callee-saved registers. */
  readonly preserved: RegisterSet;
  /** Whether an argument's number alone picks its register, so that it uses up one of each bank. */
  readonly positional?: boolean;
  /** What the caller leaves to the callee below the arguments on the stack. */
  readonly shadowBytes?: number;
  /** Whether an argument on the stack takes its own size, and not 8 bytes. */
  readonly packsStack?: boolean;
  /** Whether variadic arguments all go on the stack, in 8 bytes each. */
  readonly variadicOnStack?: boolean;
  /** The register that tells a variadic callee how many vector registers hold arguments. */
  readonly vectorCount?: number;
}

/** A register, or else so many bytes at an offset from the stack pointer at the call. */
export interface Passing {
  readonly register: number;
  readonly offset: number;
  readonly bytes: number;
}

const WORD = 8;

/** Whether it lives in a general register. */
export function isGeneral(type: Ty): boolean {
  return type <= Ty.Ptr;
}

export class CallLayout {
  readonly params: Passing[];
  readonly results: Passing[];
  /** What the caller sets aside for both. */
  stackBytes: number;
  private readonly convention: Convention;

  /** The parameters from number `fixed` on are variadic. */
  constructor(convention: Convention, params: readonly Ty[], results: readonly Ty[], fixed = params.length) {
    this.convention = convention;
    this.stackBytes = convention.shadowBytes ?? 0;
    this.params = this.assign(params, convention.arguments, fixed);
    this.results = this.assign(results, convention.results, results.length);
  }

  private assign(types: readonly Ty[], registers: Convention["arguments"], fixed: number): Passing[] {
    const { positional, packsStack, variadicOnStack } = this.convention;
    const used = [0, 0];
    return types.map((type, index) => {
      const bank = isGeneral(type) ? 0 : 1;
      const next = positional ? index : used[bank]++;
      const stacked = variadicOnStack && index >= fixed;
      if (!stacked && next < registers[bank].length) return { register: registers[bank][next], offset: 0, bytes: 0 };
      const bytes = packsStack && !stacked ? Math.max(sizeOf(type), 1) : WORD;
      const offset = alignUp(this.stackBytes, bytes);
      this.stackBytes = offset + bytes;
      return { register: NO_REGISTER, offset, bytes };
    });
  }
}
