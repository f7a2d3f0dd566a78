/** Both sides of a call: arguments and results, parameters and returns. */
import { type CLinkage, type Extension, type Inst, Op, RUNTIME_CALLS, Ty } from "../../../src/backend/index.ts";
import { Role, type Value } from "../../machine/ir.ts";
import { MOVZX8 } from "../assemble/opcodes.ts";
import { NONE } from "../assemble/registers.ts";
import { Convention, type Passing } from "../convention.ts";
import * as forms from "../encode/forms.ts";
import type { FrameObject } from "../frame.ts";
import { type Form, GENERAL, Place, type X64Inst } from "../inst.ts";
import type { Callee, Routine } from "../unit.ts";
import { isPassedExtended } from "./facts.ts";
import type { Selector } from "./selector.ts";
import { load, store } from "./transfers.ts";

const NO_RESULTS: Inst[] = [];

/** `extension` is null within the program. */
function passedValue(selector: Selector, inst: Inst, extension: Extension | null): Value {
  if (extension === "sign" && inst.type !== Ty.I1) return selector.signExtended(inst, 4);
  const extended = extension === null ? isPassedExtended(inst.type) : extension === "zero";
  return extended ? selector.zeroExtended(inst) : selector.value(inst);
}

/** Adds an instruction that takes values where a convention puts them. */
function send(
  selector: Selector,
  form: Form,
  insts: readonly Inst[],
  values: Value[],
  passings: Passing[],
  area: FrameObject,
): X64Inst {
  for (let index = 0; index < values.length; index++) {
    const { register, offset } = passings[index];
    const { type } = insts[index];
    if (register === NONE)
      store(selector, Math.max(type, Ty.I64), new Place(area, null, null, 1, offset), values[index]);
  }
  const inst = selector.add(form);
  for (let index = 0; index < values.length; index++) {
    if (passings[index].register !== NONE) selector.use(inst, values[index], passings[index].register);
  }
  return inst;
}

/** Defines the parameters or results that are used. Each has its number as `imm`. */
function receive(
  selector: Selector,
  from: X64Inst,
  insts: readonly Inst[],
  passings: Passing[],
  area: FrameObject,
  linkage: CLinkage | null,
): void {
  for (let index = 0; index < insts.length; index++) {
    const { id, type, imm } = insts[index];
    const wanted = selector.values[id];
    if (wanted === undefined) continue;
    const { register, offset } = passings[imm];
    if (register === NONE) selector.bind(wanted, load(selector, type, new Place(area, null, null, 1, offset)));
    else if (type === Ty.I1 && linkage !== null) {
      // C promises only the low byte of a Boolean.
      const { value } = selector.attach(from, selector.temporary(GENERAL), Role.Def, register);
      selector.bind(wanted, selector.unary(MOVZX8, 4, GENERAL, value));
    } else selector.attach(from, wanted, Role.Def, register);
  }
}

function call(
  selector: Selector,
  callee: Callee,
  args: readonly Inst[],
  results: readonly Ty[],
  linkage: CLinkage | null,
): void {
  const { frame } = selector;
  const convention = new Convention(args, results, linkage !== null);
  const values = args.map((arg, index) => passedValue(selector, arg, linkage === null ? null : linkage.params[index]));
  const inst = send(selector, forms.call, args, values, convention.params, frame.outgoing);
  inst.target = callee.label;
  inst.clobbers = callee.clobbers;
  frame.calls = true;
  frame.outgoingBytes = Math.max(frame.outgoingBytes, convention.stackBytes);
  // A function that calls itself needs no more alignment for that.
  if (callee.needsAlignedStack && callee !== selector.unit.function(selector.func)) frame.aligned = true;
  receive(
    selector,
    inst,
    selector.results.get(selector.root.id) ?? NO_RESULTS,
    convention.results,
    frame.outgoing,
    linkage,
  );
}

export function callRoutine(
  selector: Selector,
  routine: Routine,
  args: readonly Inst[],
  results: readonly Ty[] = [],
): void {
  call(selector, selector.unit.routine(routine), args, results, null);
}

export function selectCall(selector: Selector, inst: Inst): void {
  const { unit } = selector;
  if (inst.op === Op.Call)
    call(selector, unit.function(inst.callee), inst.args, inst.callee.results, inst.callee.linkage);
  else callRoutine(selector, unit.platform.runtimeCall(inst.imm), inst.args, RUNTIME_CALLS[inst.imm].results);
}

export function selectParameters(selector: Selector): void {
  const { func, convention, frame } = selector;
  receive(selector, selector.add(forms.nothing), func.params, convention.params, frame.incoming, func.linkage);
}

export function selectReturn(selector: Selector, { args }: Inst): void {
  const { func, convention, frame } = selector;
  const values = args.map((arg) => passedValue(selector, arg, func.linkage?.result ?? null));
  send(selector, forms.leave, args, values, convention.results, frame.incoming);
}
