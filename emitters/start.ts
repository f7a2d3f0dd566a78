/** The function that starts a program, as MIR: it tests the processor, calls the entry, and ends the process. */
import { utf8Bytes } from "#host";
import { type Block, Func, type Inst, link, Op, RuntimeCall, Ty } from "../src/backend/index.ts";
import { REFUSAL_STATUS } from "./cpu.ts";
import type { StartUp } from "./system/system.ts";

export function writeStart({ symbol, fromKernel, exits }: StartUp, entry: Func, remember?: Func, finish?: Func): Func {
  const params = remember?.params.map(({ type }) => type) ?? [];
  const start = new Func(fromKernel ? "start" : symbol, params, exits ? [] : [Ty.I32]);
  if (!fromKernel) start.linkage = { kind: "export", params: params.map(() => "none"), result: "none" };
  const block = start.addBlock();
  const call = (callee: Func, args: Inst[]): Inst => appendCall(start, block, callee, args);
  if (remember !== undefined) call(remember, [...start.params]);
  const status = start.append(block, Op.Result, Ty.I32, [call(entry, [])], 0, null);
  if (exits) start.append(block, Op.Runtime, Ty.Void, [status], RuntimeCall.Exit, null);
  else if (finish !== undefined) call(finish, []);
  // Windows would keep all 32 bits.
  const results = exits ? [] : [start.append(block, Op.And, Ty.I32, [status, start.int(Ty.I32, 0xff)], 0, null)];
  start.append(block, Op.Return, Ty.Void, results, 0, null);
  return start;
}

/** Makes the start test the processor before all else, and gives the import that stands for the test. */
export function guardStart(start: Func, refusal: string, report: Func): Func {
  const test = new Func("test.cpu", [], [Ty.I1]);
  test.linkage = { kind: "import", params: [], result: "none" };
  const [proceed] = start.blocks;
  const [first, refuse] = [start.addBlock(), start.addBlock()];
  start.blocks = [first, proceed, refuse];
  const passed = start.append(first, Op.Result, Ty.I1, [appendCall(start, first, test, [])], 0, null);
  start.append(first, Op.Branch, Ty.Void, [passed], 0, null);
  link(first, proceed);
  link(first, refuse);
  const bytes = utf8Bytes(refusal);
  const line = start.address({ name: "refusal", size: bytes.length, align: 1, writable: false, bytes });
  appendCall(start, refuse, report, [line, start.int(Ty.I64, bytes.length)]);
  const status = [start.int(Ty.I32, REFUSAL_STATUS)];
  const exits = start.results.length === 0;
  if (exits) start.append(refuse, Op.Runtime, Ty.Void, status, RuntimeCall.Exit, null);
  start.append(refuse, Op.Return, Ty.Void, exits ? [] : status, 0, null);
  return test;
}

function appendCall(func: Func, block: Block, callee: Func, args: Inst[]): Inst {
  return Object.assign(func.append(block, Op.Call, Ty.Void, args, 0, null), { payload: callee });
}
