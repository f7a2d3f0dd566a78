// `testModule` for the modules that read and write text, so that their results compare directly with Node's.
import { deepStrictEqual } from "node:assert";
import { isUtf8 } from "node:buffer";
import { readModule } from "../../../scripts/library/catalogue.ts";
import { type Functions, testModule } from "../std.ts";

/** The form in which bytes come back: a string if they are UTF-8, and otherwise a Buffer. */
export function textOf(bytes: Uint8Array): string | Buffer {
  return isUtf8(bytes) ? Buffer.from(bytes).toString() : Buffer.from(bytes);
}

/** One byte for each character. */
export function latin1(text: string): Buffer {
  return Buffer.from(text, "latin1");
}

function withBuffers(name: string, call: Functions[string], args: unknown[]): unknown {
  const input = args.reduce((sum: number, arg) => sum + (arg instanceof Uint8Array ? arg.length : 0), 0);
  const result = call(256 + 6 * input, ...args);
  if (result === null) return null;
  deepStrictEqual(call(result.length, ...args), result, `${name} needs no more room than it fills`);
  if (result !== "") deepStrictEqual(call(result.length - 1, ...args), null, `${name} is out of room`);
  return result;
}

/**
 * Strings travel as UTF-8. A test may leave out a function's buffer: the call then runs with an ample one, and must give
 * the same with one that just fits, and null with one that is a byte shorter. A probe named after a function replaces it.
 */
export function testTextModule(module: string, define: (functions: Functions, probes: Functions) => void): void {
  testModule(module, (direct, probes) => {
    const converting =
      (name: string, paramCount: number) =>
      (...given: unknown[]) => {
        const call = probes[name] ?? direct[name];
        const args = given.map((arg) => (typeof arg === "string" ? Buffer.from(arg) : arg));
        const result = args.length < paramCount ? withBuffers(name, call, args) : call(...args);
        return typeof result === "string" ? textOf(latin1(result)) : result;
      };
    define(
      Object.fromEntries(
        readModule(module).functions.map(({ name, params }) => [name, converting(name, params.length)]),
      ),
      Object.fromEntries(Object.keys(probes).map((name) => [name, converting(name, 0)])),
    );
  });
}
