/**
 * Cuts preprocessed text into top-level declarations, so that one which cannot be read affects no other. Function bodies
 * and attributes are dropped on the way, but for the attributes that change how a call is made.
 */
import { CCursor, nesting } from "./cursor.ts";

export interface Declaration {
  /** An `asm` label stays, as one token that starts with `LABEL`. */
  readonly tokens: string[];
  /** An attribute that changes a type's size or a function's convention. */
  changedBy: string | null;
  /** Whether an enum in it may be narrower than `int`. */
  isPacked: boolean;
}

/** No token of C starts with a space. */
export const LABEL = " label ";

const wordsOf = (list: string): ReadonlySet<string> => new Set(list.split(" "));

const ATTRIBUTES = wordsOf("__attribute__ __attribute __declspec _Pragma __pragma _Alignas alignas");
const ASM = wordsOf("asm __asm __asm__");

/** On 64-bit targets the conventions here are all the usual one. */
const IGNORED = wordsOf(
  "volatile __volatile __volatile__ register auto restrict __restrict __restrict__ inline __inline __inline__ " +
    "__forceinline _Noreturn __extension__ _Nullable _Nonnull _Null_unspecified __unaligned __ptr64 " +
    "__cdecl __stdcall __fastcall _Thread_local __thread",
);

const CHANGING = wordsOf(
  "mode vector_size ext_vector_type neon_vector_type neon_polyvector_type matrix_type ms_abi sysv_abi vectorcall " +
    "regcall preserve_none preserve_most preserve_all swiftcall overloadable weakref pass_object_size returns_twice",
);

export function* splitDeclarations(text: readonly string[]): Generator<Declaration> {
  const cursor = new CCursor(text);
  while (!cursor.done) {
    const declaration = readDeclaration(cursor);
    if (declaration.tokens.length > 0) yield declaration;
  }
}

function readDeclaration(cursor: CCursor): Declaration {
  const declaration: Declaration = { tokens: [], changedBy: null, isPacked: false };
  const { tokens } = declaration;
  let braces = 0;
  while (!cursor.done) {
    const text = cursor.peek();
    if (ATTRIBUTES.has(text) || (text === "[" && cursor.peek(1) === "[")) {
      if (text !== "[") cursor.next();
      const words = cursor.group().map((word) => word.replace(/^__(.*)__$/, "$1"));
      declaration.isPacked ||= words.includes("packed");
      if (braces === 0) declaration.changedBy ??= words.find((word) => CHANGING.has(word)) ?? null;
    } else if (ASM.has(text) && cursor.peek(1) === "(") {
      cursor.next();
      const parts = cursor.group().slice(1, -1);
      tokens.push(LABEL + parts.map((part) => (part[0] === '"' ? part.slice(1, -1) : "?")).join(""));
    } else if (text === "extern" && cursor.peek(1) === '"C"') {
      cursor.at += 2;
      cursor.accept("{");
    } else if (braces === 0 && text === "{" && tokens.at(-1) === ")") {
      cursor.group();
      break;
    } else {
      cursor.next();
      // A brace with no partner closes an `extern "C"`.
      if (braces === 0 && (text === ";" || text === "}")) break;
      if (text === "{" || text === "}") braces += nesting(text);
      if (text === "__vectorcall" || text === "_Atomic") declaration.changedBy ??= text;
      else if (!IGNORED.has(text)) tokens.push(text === "__const" || text === "__const__" ? "const" : text);
    }
  }
  return declaration;
}
