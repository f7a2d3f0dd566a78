/** Vector operations, lane by lane through the scalar definitions. A vector is its bits, lane 0 lowest. */
import { evaluateBinary, evaluateUnary, unsigned, wrap } from "../evaluate.ts";
import type { Inst } from "../ir.ts";
import { OPS, Op } from "../opcodes.ts";
import { bitsOf, laneCount, laneOf, type Ty } from "../types.ts";
import { Stop } from "./stop.ts";

export function evaluateVector(inst: Inst, values: readonly bigint[]): bigint {
  if (inst.op === Op.Bitcast) return values[0];
  if (inst.op === Op.Splat) return join(inst.type, new Array(laneCount(inst.type)).fill(values[0]));
  const operands = values.map((value, index) => split(inst.args[index].type, value));
  if (inst.op === Op.SignBits) return operands[0].reduceRight((bits, lane) => 2n * bits + (lane < 0n ? 1n : 0n), 0n);
  return inst.op === Op.Lane ? operands[0][inst.imm] : join(inst.type, evaluateLanes(inst, operands));
}

function evaluateLanes({ op, type, args, imm }: Inst, [first, second, third]: readonly bigint[][]): bigint[] {
  const from = laneOf(args[0].type);
  const half = first.length / 2;
  switch (op) {
    case Op.Select:
      if (first.some((mask) => mask !== 0n && mask !== -1n)) throw new Stop("fault", "selects by what is not a mask");
      return first.map((mask, lane) => (mask === 0n ? third : second)[lane]);
    case Op.ZWiden:
      return first.slice(imm * half, (imm + 1) * half).map((value) => unsigned(from, value));
    case Op.SWiden:
      return first.slice(imm * half, (imm + 1) * half);
    case Op.Narrow:
      return [...first, ...second];
    default: {
      if (args.length === 1) return first.map((value) => evaluateUnary(op, from, laneOf(type), value));
      const results = first.map((value, lane) => evaluateBinary(op, from, value, second[lane]));
      const { shape } = OPS[op];
      return shape === "intCompare" || shape === "floatCompare" ? results.map((truth) => -truth) : results;
    }
  }
}

function split(type: Ty, vector: bigint): bigint[] {
  const lane = laneOf(type);
  return Array.from({ length: laneCount(type) }, (_, index) => wrap(lane, vector >> BigInt(index * bitsOf(lane))));
}

function join(type: Ty, lanes: readonly bigint[]): bigint {
  const width = bitsOf(laneOf(type));
  return lanes.reduceRight((vector, lane) => (vector << BigInt(width)) | BigInt.asUintN(width, lane), 0n);
}
