/** Copies the body of one function into another, in place of a call. */
import { type Block, type Func, type Inst, type Location, NO_ARGS } from "../../mir/ir.ts";
import { Op } from "../../mir/opcodes.ts";
import type { Builder } from "../support/builder.ts";
import { copyOf, sharedIn } from "../support/insts.ts";

/**
 * Goes on from the builder's block, leaves the builder in the block where the call has returned, and gives the
 * results. Unless the builder's location is null, the copied code is marked as inlined there.
 */
export function copyBody(callee: Func, args: readonly Inst[], out: Builder): Inst[] {
  const { func } = out;
  const values: Inst[] = new Array(callee.idLimit);
  const blocks: Block[] = new Array(callee.blockLimit);
  const relocate = relocator(callee.name, out.location);
  const copies: Inst[] = [];
  const copy = (inst: Inst, block: Block): Inst => {
    const twin = copyOf(func, inst);
    twin.block = block;
    twin.location = relocate(inst.location);
    values[inst.id] = twin;
    copies.push(twin);
    return twin;
  };
  for (const param of callee.params) values[param.id] = args[param.imm];
  for (const slot of callee.slots) values[slot.id] = func.addSlot(slot.slot);
  for (const block of callee.blocks) blocks[block.id] = block === callee.blocks[0] ? out.block : func.addBlock();
  const exits: Block[] = [];
  for (const block of callee.blocks) {
    const twin = blocks[block.id];
    const { phis, insts, preds, succs } = block;
    for (let at = 0; at < phis.length; at++) twin.phis.push(copy(phis[at], twin));
    for (let at = 0; at < insts.length; at++) twin.insts.push(copy(insts[at], twin));
    for (let at = 0; at < preds.length; at++) twin.preds.push(blocks[preds[at].id]);
    for (let at = 0; at < succs.length; at++) twin.succs.push(blocks[succs[at].id]);
    if (block.terminator.op === Op.Return) exits.push(twin);
  }
  for (let index = 0; index < copies.length; index++) {
    const operands = copies[index].args;
    for (let at = 0; at < operands.length; at++) operands[at] = values[operands[at].id] ?? sharedIn(func, operands[at]);
  }
  const returned = exits.map((exit) => exit.insts.pop()?.args ?? NO_ARGS);
  if (exits.length === 1) {
    out.block = exits[0];
    return returned[0];
  }
  const after = func.addBlock();
  for (const exit of exits) {
    out.block = exit;
    out.jump(after);
  }
  out.block = after;
  return callee.results.map((type, index) =>
    out.phi(
      after,
      type,
      returned.map((results) => results[index]),
    ),
  );
}

/** A longer trail of inlined calls loses its middle, or a chain of small functions would cost its square. */
const MAX_TRAIL = 16;

function isDeep(location: Location): boolean {
  let depth = 0;
  for (let at: Location | null = location; at?.inlined && depth < MAX_TRAIL; at = at.inlined.at) depth++;
  return depth === MAX_TRAIL;
}

function relocator(name: string, call: Location | null): (location: Location | null) => Location | null {
  const moved = new Map<Location, Location>();
  const direct = { name, at: call };
  const relocate = (location: Location | null): Location | null => {
    if (location === null || call === null) return location ?? call;
    let known = moved.get(location);
    if (known === undefined) {
      const { file, start, end, inlined } = location;
      known = {
        file,
        start,
        end,
        inlined: inlined === null ? direct : { name: inlined.name, at: isDeep(location) ? call : relocate(inlined.at) },
      };
      moved.set(location, known);
    }
    return known;
  };
  return relocate;
}
