/** The runtime calls: a program's arguments, environment and standard streams, with the rest passed to a `System`. */
import { ALL_CALLS, type CallFeature, RuntimeCall, RuntimeError, TrapCode } from "../runtime.ts";
import { PROVIDERS } from "./features.ts";
import type { Memory } from "./memory.ts";
import type { Channel, Copy, Provider } from "./provider.ts";
import { Stop } from "./stop.ts";
import { isolatedSystem, type SystemInterface } from "./system.ts";

export interface ProcessOptions {
  /** Without the program's name, which is `program`. */
  readonly args?: readonly string[];
  readonly env?: Readonly<Record<string, string | undefined>>;
  readonly stdin?: string | Uint8Array;
  /** Without one, there are no files. */
  readonly system?: SystemInterface;
  /** Sees each runtime call before it is made. */
  readonly watch?: (call: RuntimeCall, args: readonly bigint[]) => void;
}

/** Above the handles of any system. */
const FIRST_ADOPTED = 1 << 24;

export class Process {
  private readonly watch: ProcessOptions["watch"];
  /** What was written to stdout and to stderr. */
  output: readonly [Uint8Array[], Uint8Array[]] = [[], []];
  readonly channels = new Map<number, Channel>();
  startCopy = (): Copy | null => null;
  readonly system: SystemInterface;
  readonly memory: Memory;
  private readonly providers: Partial<Record<CallFeature, Provider>> = {};
  private readonly args: bigint[][];
  private readonly env: bigint[][];
  /** What closes each handle of a feature. */
  private readonly adopted = new Map<number, () => void>();
  private nextAdopted = FIRST_ADOPTED;
  stdin: Uint8Array;

  constructor(memory: Memory, { args = [], env = {}, stdin = "", system = isolatedSystem(), watch }: ProcessOptions) {
    const place = (text: string): bigint[] => {
      const bytes = Buffer.from(text);
      return [memory.add("constant", bytes), BigInt(bytes.length)];
    };
    this.memory = memory;
    this.system = system;
    this.watch = watch;
    this.args = ["program", ...args].map(place);
    this.env = Object.entries(env).flatMap(([name, value]) => (value === undefined ? [] : [place(`${name}=${value}`)]));
    this.stdin = Buffer.from(stdin);
  }

  call(call: RuntimeCall, args: readonly bigint[]): readonly bigint[] {
    const { memory, system } = this;
    const { feature, name } = ALL_CALLS[call];
    this.watch?.(call, args);
    if (feature !== undefined) {
      this.providers[feature] ??= PROVIDERS[feature](this);
      return [BigInt(this.providers[feature][name](args))];
    }
    switch (call) {
      case RuntimeCall.WorldWrite:
        this.writeAll(Number(args[0]), memory.range(args[1], args[2], false));
        return [];
      case RuntimeCall.Map:
        return [memory.map(args[0])];
      case RuntimeCall.Unmap:
        memory.unmap(args[0], args[1]);
        return [];
      case RuntimeCall.Clock:
        return [system.clock(Number(args[0]))];
      case RuntimeCall.Sleep:
        if (args[0] > 0n) system.sleep(args[0]);
        return [0n];
      case RuntimeCall.Random:
        system.random(memory.range(args[0], args[1], true));
        return [0n];
      case RuntimeCall.ArgCount:
        return [BigInt(this.args.length)];
      case RuntimeCall.EnvCount:
        return [BigInt(this.env.length)];
      case RuntimeCall.Arg:
      case RuntimeCall.Env: {
        const text = (call === RuntimeCall.Arg ? this.args : this.env)[Number(args[0])];
        if (text === undefined) throw new Stop("fault", "asks for an argument or variable past the last");
        return text;
      }
      case RuntimeCall.Exit:
        throw new Stop("exit", Number(args[0]));
      default:
        return [BigInt(this.fileCall(call, args))];
    }
  }

  adopt(close: () => void): number {
    this.adopted.set(this.nextAdopted, close);
    return this.nextAdopted++;
  }

  /** Closes what the program left open, the latest first. */
  finish(): void {
    for (const handle of [...this.adopted.keys()].reverse()) this.close(handle);
    this.system.finish();
  }

  private close(handle: number): number {
    const close = this.adopted.get(handle);
    if (close === undefined) return handle >= 0 && handle <= 2 ? 0 : this.system.close(handle);
    this.adopted.delete(handle);
    close();
    return 0;
  }

  private fileCall(call: RuntimeCall, args: readonly bigint[]): number {
    const { memory, system } = this;
    const handle = Number(args[0]);
    switch (call) {
      case RuntimeCall.Read:
        return this.read(handle, memory.range(args[1], args[2], true));
      case RuntimeCall.Write:
        return this.write(handle, memory.range(args[1], args[2], false));
      case RuntimeCall.Close:
        return this.close(handle);
      case RuntimeCall.Seek:
        return system.seek(handle, Number(args[1]));
      case RuntimeCall.FileSize:
        return system.fileSize(handle);
      case RuntimeCall.Sync:
        return system.sync(handle);
      default:
        return this.pathCall(call, this.path(args[0], args[1]), args);
    }
  }

  private pathCall(call: RuntimeCall, path: Buffer, args: readonly bigint[]): number {
    const { system } = this;
    switch (call) {
      case RuntimeCall.Open:
        return system.open(path, Number(args[2]));
      case RuntimeCall.PathKind:
        return system.pathKind(path);
      case RuntimeCall.Remove:
        return system.remove(path);
      case RuntimeCall.MakeDir:
        return system.makeDir(path);
      case RuntimeCall.RemoveDir:
        return system.removeDir(path);
      case RuntimeCall.Rename:
        return system.rename(path, this.path(args[2], args[3]));
      default: {
        const names = system.list(path);
        if (typeof names === "number") return names;
        return call === RuntimeCall.DirCount ? names.length : this.giveName(names[Number(args[2])], args[3], args[4]);
      }
    }
  }

  private giveName(name: Buffer | undefined, buffer: bigint, capacity: bigint): number {
    if (name === undefined) return -RuntimeError.NotFound;
    if (name.length > capacity) return -RuntimeError.TooLarge;
    this.memory.range(buffer, capacity, true).set(name);
    return name.length;
  }

  path(pointer: bigint, length: bigint): Buffer {
    const bytes = this.memory.range(pointer, length + 1n, false);
    if (bytes.indexOf(0) !== Number(length))
      throw new Stop("fault", "passes a path that does not end at its first NUL");
    return Buffer.from(bytes.subarray(0, -1));
  }

  read(handle: number, buffer: Uint8Array): number {
    if (handle !== 0) return this.system.read(handle, buffer);
    const chunk = this.stdin.subarray(0, buffer.length);
    buffer.set(chunk);
    this.stdin = this.stdin.subarray(chunk.length);
    return chunk.length;
  }

  write(handle: number, bytes: Uint8Array): number {
    if (handle !== 1 && handle !== 2) return this.system.write(handle, bytes);
    this.output[handle - 1].push(new Uint8Array(bytes));
    return bytes.length;
  }

  private writeAll(handle: number, bytes: Uint8Array): void {
    for (let done = 0; done < bytes.length; ) {
      const count = this.write(handle, bytes.subarray(done));
      if (count <= 0) throw new Stop("trap", TrapCode.WriteFailed);
      done += count;
    }
  }
}
