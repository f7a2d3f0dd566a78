// Seeded inputs for property tests.
import fc from "fast-check";

/** Checks `holds` on the same `runs` values every time. A failure is shrunk before it is reported. */
export function forAll<T>(values: fc.Arbitrary<T>, holds: (value: T) => void, runs = 200): void {
  const property = fc.property(values, (value) => {
    holds(value);
  });
  fc.assert(property, { seed: 1, numRuns: runs });
}

/** Texts joined from these pieces. Few pieces make the coincidences that parsers and searches must get right. */
export function madeOf(pieces: string[], maxLength = 12): fc.Arbitrary<string> {
  return fc.string({ unit: fc.constantFrom(...pieces), maxLength, size: "max" });
}

export function anyBytes(maxLength = 40): fc.Arbitrary<Buffer> {
  return fc.uint8Array({ maxLength, size: "max" }).map((bytes) => Buffer.from(bytes));
}

/** Well-formed text, with controls, punctuation and code points of every width. */
export const ANY_TEXT: fc.Arbitrary<string> = fc.string({
  unit: fc.oneof(
    fc.string({ unit: "binary-ascii", minLength: 1, maxLength: 1 }),
    fc.string({ unit: "binary", minLength: 1, maxLength: 1 }),
    fc.constantFrom('"', "\\", "\n", " ", "é", "€", "a"),
  ),
  maxLength: 20,
  size: "max",
});

/** Integers of a type, of every length, with its limits. */
export function integersOf(bits: number, signed: boolean): fc.Arbitrary<bigint> {
  const wrap = (value: bigint): bigint => (signed ? BigInt.asIntN(bits, value) : BigInt.asUintN(bits, value));
  const length = fc.bigInt(0n, BigInt(bits));
  return fc.oneof(
    fc.tuple(fc.bigInt(-(1n << BigInt(bits)), 1n << BigInt(bits)), length).map(([value, by]) => wrap(value >> by)),
    fc.tuple(length, fc.bigInt(-1n, 1n)).map(([power, step]) => wrap((1n << power) + step)),
    fc.tuple(fc.bigInt(0n, 19n), fc.bigInt(-1n, 0n)).map(([power, step]) => wrap(10n ** power + step)),
  );
}

/** One of `texts` with a few characters replaced by one of `pieces`, or by nothing. */
export function damaged(texts: fc.Arbitrary<string>, pieces: string[]): fc.Arbitrary<string> {
  return fc.tuple(texts, fc.nat(), fc.nat(2), fc.constantFrom("", ...pieces)).map(([text, at, count, piece]) => {
    const characters = [...text];
    characters.splice(at % (characters.length + 1), count, piece);
    return characters.join("");
  });
}
