/** Both sides of a call, by its convention: arguments and results, parameters and returns. */
import { type CLinkage, type Extension, type Inst, sizeOf, Ty } from "../../../src/backend/index.ts";
import { CallLayout, isGeneral, type Passing } from "../convention.ts";
import type { FrameObject } from "../frame.ts";
import { type Form, type Instruction, MemoryOperand } from "../inst.ts";
import { Role, type Value } from "../ir.ts";
import type { Routine, TextSection } from "../isa.ts";
import { NO_REGISTER } from "../registers.ts";
import type { CallTarget } from "../unit.ts";
import { constant } from "./builder.ts";
import { isPassedExtended } from "./facts.ts";
import type { Selector } from "./selector.ts";

const NO_RESULTS: Inst[] = [];

/** `extension` is null within the program. What C gets is always extended, though only some conventions ask it. */
function passedValue<Asm extends TextSection, Enc>(
  selector: Selector<Asm, Enc>,
  inst: Inst,
  extension: Extension | null,
): Value {
  if (extension === "sign" && inst.type !== Ty.I1) return selector.signExtended(inst, 4);
  const extended = extension === null ? isPassedExtended(inst.type) : extension === "zero";
  return extended ? selector.zeroExtended(inst) : selector.value(inst);
}

/** An integer fills its place on the stack, as it would a register. */
function storedType(type: Ty, { bytes }: Passing): Ty {
  return !isGeneral(type) || sizeOf(type) === bytes ? type : bytes === 1 ? Ty.I8 : Ty.I64;
}

/** Adds an instruction that takes values where a convention puts them. */
function send<Asm extends TextSection, Enc>(
  selector: Selector<Asm, Enc>,
  form: Form<Enc>,
  insts: readonly Inst[],
  values: Value[],
  passings: Passing[],
  area: FrameObject,
): Instruction<Enc> {
  for (let index = 0; index < values.length; index++) {
    const passing = passings[index];
    if (passing.register !== NO_REGISTER) continue;
    selector.store(
      storedType(insts[index].type, passing),
      new MemoryOperand(area, null, null, 1, passing.offset),
      values[index],
    );
  }
  const inst = selector.add(form);
  for (let index = 0; index < values.length; index++) {
    if (passings[index].register !== NO_REGISTER) selector.use(inst, values[index], passings[index].register);
  }
  return inst;
}

/** Defines the parameters or results that are used. Each has its number as `imm`. */
function receive<Asm extends TextSection, Enc>(
  selector: Selector<Asm, Enc>,
  from: Instruction<Enc>,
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
    if (register === NO_REGISTER)
      selector.bind(wanted, selector.load(type, new MemoryOperand(area, null, null, 1, offset)));
    else if (type === Ty.I1 && linkage !== null) {
      // C promises only the low byte of a Boolean.
      const { value } = selector.attach(from, selector.temporary(wanted.registerClass), Role.Def, register);
      selector.bind(wanted, selector.extendWithZeros(type, value));
    } else selector.attach(from, wanted, Role.Def, register);
  }
}

function call<Asm extends TextSection, Enc>(
  selector: Selector<Asm, Enc>,
  callee: CallTarget,
  args: readonly Inst[],
  results: readonly Ty[],
  linkage: CLinkage | null,
): void {
  const { frame } = selector;
  const { convention, external } = callee;
  const types = args.map(({ type }) => type);
  const signature = new CallLayout(convention, types, results, external?.fixedParams);
  const values = args.map((arg, index) => passedValue(selector, arg, linkage === null ? null : linkage.params[index]));
  const inst = send(selector, selector.forms.call(callee), args, values, signature.params, frame.outgoing);
  if (external?.fixedParams !== undefined && convention.vectorCount !== undefined) {
    const count = Math.min(types.filter((type) => !isGeneral(type)).length, convention.arguments[1].length);
    selector.use(inst, constant(selector.classOf(Ty.I64), BigInt(count)), convention.vectorCount);
  }
  inst.target = callee.label;
  inst.clobbers = callee.clobbers;
  frame.calls ||= external?.kind !== "systemCall";
  frame.outgoingBytes = Math.max(frame.outgoingBytes, signature.stackBytes);
  // A function that calls itself needs no more alignment for that.
  if (callee.needsAlignedStack && callee !== selector.unit.function(selector.func)) frame.aligned = true;
  const used = selector.results.get(selector.root.id) ?? NO_RESULTS;
  receive(selector, inst, used, signature.results, frame.outgoing, linkage);
}

export function callRoutine<Asm extends TextSection, Enc>(
  selector: Selector<Asm, Enc>,
  routine: Routine<Asm>,
  args: readonly Inst[],
): void {
  call(selector, selector.unit.routine(routine), args, [], null);
}

export function selectCall<Asm extends TextSection, Enc>(
  selector: Selector<Asm, Enc>,
  { id, callee, args }: Inst,
): void {
  const known = selector.unit.function(callee);
  if (known.external?.kind !== "variable") {
    call(selector, known, args, callee.results, callee.linkage);
    return;
  }
  for (const result of selector.results.get(id) ?? NO_RESULTS) {
    const inst = selector.add(selector.forms.variable);
    inst.target = known.label;
    selector.bind(selector.value(result), selector.define(inst, selector.classOf(Ty.Ptr)));
  }
}

export function selectParameters<Asm extends TextSection, Enc>(selector: Selector<Asm, Enc>): void {
  const { func, signature, frame, forms } = selector;
  receive(selector, selector.add(forms.nothing), func.params, signature.params, frame.incoming, func.linkage);
}

export function selectReturn<Asm extends TextSection, Enc>(selector: Selector<Asm, Enc>, { args }: Inst): void {
  const { func, signature, frame, forms } = selector;
  const values = args.map((arg) => passedValue(selector, arg, func.linkage?.result ?? null));
  send(selector, forms.leave, args, values, signature.results, frame.incoming);
}
