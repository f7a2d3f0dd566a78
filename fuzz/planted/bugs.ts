/**
 * Mistakes that could well have been made. Each replaces some text of one file, in a bundle that is then thrown away.
 */
export interface Bug {
  readonly name: string;
  readonly path: string;
  /** It must occur exactly once. */
  readonly right: string;
  readonly wrong: string;
  /** The one that runs the programs, if not `zero-elf64`. */
  readonly emitter?: string;
}

export const BUGS: readonly Bug[] = [
  {
    name: "lowering: a record argument is not copied when the callee can write it",
    path: "src/lower/calls.ts",
    right: "if (args.some(givesAccess)) return args.length;",
    wrong: "",
  },
  {
    name: "lowering: a value is built in the variable that it reads",
    path: "src/lower/statements.ts",
    right: " && !mentions(value, root.local)",
    wrong: "",
  },
  {
    name: "passes: a proof forgets that x - 1 can wrap",
    path: "src/opt/analysis/facts.ts",
    right: "this.ranges.lower(args[0]) >= -term && ",
    wrong: "",
  },
  {
    name: "passes: the vectoriser's test for overlap counts lanes, not bytes",
    path: "src/opt/vector/dependences.ts",
    right: "lanes * Math.abs(first.step.imm) - 1",
    wrong: "lanes - 1",
  },
  {
    name: "passes: memory stays in a register across a call that reads it",
    path: "src/opt/loops/promote.ts",
    right: " || memory.isSeenByCall(access)",
    wrong: "",
  },
  {
    name: "passes: a call is taken to write only through its first argument",
    path: "src/opt/analysis/alias.ts",
    right: "isWritten(call.callee.params[at])",
    wrong: "at === 0",
  },
  {
    name: "passes: the two orders of a three-way comparison change places",
    path: "src/opt/scalar/three-way.ts",
    right: "inner.succs = [lesser, greater]",
    wrong: "inner.succs = [greater, lesser]",
  },
  {
    name: "passes: loads are merged across a store",
    path: "src/opt/scalar/merge-loads.ts",
    right: " && !OPS[insts[at].op].writes; at--",
    wrong: "; at--",
  },
  {
    name: "passes: stores are merged across a load",
    path: "src/opt/scalar/merge-stores.ts",
    right: " || aliases.shareMemory(run[0].access, accessOf(inst))",
    wrong: "",
  },
  {
    name: "passes: a set of characters fills its word, and leaves no bit for other values",
    path: "src/opt/scalar/set-tests.ts",
    right: "length - first < 64",
    wrong: "length - first <= 64",
  },
  {
    name: "selection: signed division by a constant ignores its factor's top bit",
    path: "emitters/codegen/select/division.ts",
    right: "factor < 1n << 63n ? high",
    wrong: "factor < 1n << 64n ? high",
  },
  {
    name: "selection: a right shift of byte lanes lets in the neighbour's bits",
    path: "emitters/isa/x64/select/vectors.ts",
    right: "left ? 0xff << count : 0xff >> count",
    wrong: "left ? 0xff << count : 0xff",
  },
  {
    name: "allocation: a cycle of three or more moves turns the wrong way",
    path: "emitters/codegen/allocate/moves.ts",
    right: "for (const move of cycle) ordered.push({",
    wrong: "for (const move of cycle.reverse()) ordered.push({",
  },
  {
    name: "allocation: an operand that is read late may share a register with the result",
    path: "emitters/codegen/allocate/liveness.ts",
    right: "operand.role === Role.Use ? READ_POINT",
    wrong: "operand.role !== Role.Def ? READ_POINT",
  },
  {
    name: "encoding: r13 as a base gets no displacement",
    path: "emitters/isa/x64/assemble/assembler.ts",
    right: "(base & 7) !== RBP ? 0",
    wrong: "base !== RBP ? 0",
  },
  {
    name: "AArch64: a division tests the wrong operand for zero",
    path: "emitters/isa/arm64/select/division.ts",
    right: "value: divisor }, TrapCode.DivisionByZero)",
    wrong: "value: dividend }, TrapCode.DivisionByZero)",
    emitter: "zero-elf-aarch64",
  },
  {
    name: "AArch64: a conditional comparison after 'or' gives the answer for 'and'",
    path: "emitters/isa/arm64/select/conditions.ts",
    right: "join === Op.And ? condition ^ 1 : condition]",
    wrong: "condition ^ 1]",
    emitter: "zero-elf-aarch64",
  },
  {
    name: "AArch64: a pair that is met from its top has its registers the wrong way around",
    path: "emitters/isa/arm64/assemble/assembler.ts",
    right: "offset > last.offset ? [last.register, register] : [register, last.register]",
    wrong: "[last.register, register]",
    emitter: "zero-elf-aarch64",
  },
  {
    name: "AArch64: an extended operand ignores its sign",
    path: "emitters/isa/arm64/select/operands.ts",
    right: "inst.op === Op.SExt, left)",
    wrong: "false, left)",
    emitter: "zero-elf-aarch64",
  },
];
