/** Runs one WebAssembly program under WASI, with an empty folder in memory for its files. */
import { ConsoleStdout, wasi as codes, File, OpenFile, PreopenDirectory, WASI } from "@bjorn3/browser_wasi_shim";
import type { ExitMessage, RunRequest } from "./protocol.ts";
import { Terminal, TooMuchOutput } from "./terminal.ts";

const { ERRNO_EXIST, ERRNO_ISDIR, FILETYPE_DIRECTORY, OFLAGS_CREAT, OFLAGS_DIRECTORY } = codes;

/** The shim's own lets a folder be made twice, and be opened for writing. */
class Folder extends PreopenDirectory {
  override path_create_directory(path: string): number {
    return this.path_filestat_get(0, path).filestat === null ? super.path_create_directory(path) : ERRNO_EXIST;
  }

  override path_open(...args: Parameters<PreopenDirectory["path_open"]>): ReturnType<PreopenDirectory["path_open"]> {
    const [, path, how] = args;
    const writes = (how & (OFLAGS_CREAT | OFLAGS_DIRECTORY)) === OFLAGS_CREAT;
    const isFolder = this.path_filestat_get(0, path).filestat?.filetype === FILETYPE_DIRECTORY;
    return writes && isFolder ? { ret: ERRNO_ISDIR, fd_obj: null } : super.path_open(...args);
  }
}

async function run({ bytes, args, input }: RunRequest, terminal: Terminal): Promise<number> {
  const encoder = new TextEncoder();
  const files = [
    new OpenFile(new File(encoder.encode(input), { readonly: true })),
    new ConsoleStdout((written) => terminal.write(written, false)),
    new ConsoleStdout((written) => terminal.write(written, true)),
    new Folder(".", new Map()),
  ];
  const wasi = new WASI(["main", ...args], [], files, { debug: false });
  // The shim's own counts UTF-16 units, and so asks for too little room for text that is not ASCII.
  wasi.wasiImport.args_sizes_get = (countAt: number, sizeAt: number): number => {
    const memory = new DataView(wasi.inst.exports.memory.buffer);
    memory.setUint32(countAt, wasi.args.length, true);
    memory.setUint32(sizeAt, encoder.encode(`${wasi.args.join("\0")}\0`).length, true);
    return 0;
  };
  const { instance } = await WebAssembly.instantiate(bytes, { wasi_snapshot_preview1: wasi.wasiImport });
  return wasi.start(instance as unknown as Parameters<WASI["start"]>[0]);
}

function describe(error: unknown): string {
  if (error instanceof TooMuchOutput) return `Stopped: ${error.message}. A download has no such limit.`;
  const { message } = error as Error;
  if (/unreachable/i.test(message)) return "Ended by a trap.";
  // The program's own stack lies at the bottom of its memory, so an overflow of that is an access out of bounds.
  if (/call stack|recursion|out of bounds/i.test(message))
    return `Crashed, most likely by a stack overflow: ${message}`;
  return `The browser could not run the program: ${message}`;
}

self.onmessage = async ({ data }: MessageEvent<RunRequest>) => {
  const terminal = new Terminal();
  const ended: ExitMessage = await run(data, terminal).then(
    (status) => ({ statusText: `Exited with status ${status}.`, failed: status !== 0 }),
    (error) => ({ statusText: describe(error), failed: true }),
  );
  terminal.close();
  postMessage(ended);
};
