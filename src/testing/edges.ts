/** The operands on which an operation is most likely to be wrong, as their bits. */
import { floatToBits } from "../mir/ir.ts";
import { bitsOf, isFloat, isVector, laneOf, type Ty } from "../mir/types.ts";

export function edgesOf(type: Ty): bigint[] {
  const values = isVector(type) ? vectorEdges(type) : isFloat(type) ? floatEdges(type) : integerEdges(bitsOf(type));
  return [...new Set(values.map((value) => BigInt.asUintN(bitsOf(type), value)))];
}

function integerEdges(bits: number): bigint[] {
  const width = BigInt(bits);
  const least = 1n << (width - 1n);
  const small = [0n, 1n, 2n, 3n, 7n, 10n, width - 1n, width, width + 1n, 128n, -1n, -2n, -7n, -128n];
  // The last is rounded wrongly if it becomes an f64 on its way to an f32.
  const wide = [1n << 31n, 0xffff_ffffn, 1n << 32n, 0x0123_4567_89ab_cdefn, (1n << 62n) + (1n << 38n) + 1n];
  return [...small, least, least - 1n, least + 1n, ...wide];
}

function floatEdges(type: Ty): bigint[] {
  const limits = [7, 8, 15, 16, 31, 32, 63, 64].flatMap((power) => [2 ** power, 2 ** power - 0.5, -(2 ** power) - 1]);
  const values = [0, -0, 1, -1, 0.1, -0.9, 2.5, 1e-40, 3e38, 1e300, Infinity, -Infinity, Number.NaN, ...limits];
  const below = (value: number): bigint => floatToBits(type, value) - 1n;
  return [...values.map((value) => floatToBits(type, value)), 1n, below(Infinity), below(2 ** 63), below(2 ** 64)];
}

/** Each scalar edge comes into the lowest lane, with the ones that follow it above. */
function vectorEdges(type: Ty): bigint[] {
  const lanes = edgesOf(laneOf(type));
  const width = bitsOf(laneOf(type));
  return lanes.map((_, first) => {
    let vector = 0n;
    for (let lane = 0; lane * width < bitsOf(type); lane++)
      vector |= lanes[(first + lane) % lanes.length] << BigInt(lane * width);
    return vector;
  });
}
