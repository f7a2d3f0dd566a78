/** The names of a module's functions and data, and whatever their code turns out to need beside them. */
import { utf8Bytes } from "#host";
import {
  type Cpu,
  type DataObject,
  type Func,
  type Location,
  type Module,
  type Target,
  TRAPS,
  TrapCode,
  type TrapLocations,
} from "../../src/backend/index.ts";
import { DEFINITION_ATTRIBUTES, printAttributes } from "./platform.ts";
import { changesTerminal } from "./runtime.ts";
import { firstByte, globalName, quote } from "./syntax.ts";

/** Declared by every module. */
export const WORLD_WRITE = "zero_world_write";

/** `zero_world_write` takes a 32-bit length. */
const LONGEST_WRITE = 1 << 30;

export class Globals {
  /** Whether the code calls into the C runtime. */
  needsRuntime = false;
  private readonly target: Target;
  private readonly cpu: Cpu;
  private readonly changesTerminal: boolean;
  readonly trapLocations: TrapLocations | undefined;
  private readonly names = new Map<Func | DataObject, string>();
  private readonly declarations = new Map([[WORLD_WRITE, `declare i32 @${WORLD_WRITE}(i32, i8*, i32) nounwind`]]);
  private readonly helpers = new Map<string, string>();
  private readonly aliasClasses = new Map<number, number>();

  /** An export that is not exposed, such as one called `write`, cannot take the place of the C library's. */
  constructor(module: Module, target: Target, cpu: Cpu, isExposed: (func: Func) => boolean) {
    this.target = target;
    this.cpu = cpu;
    this.trapLocations = module.trapLocations;
    this.changesTerminal = changesTerminal(module);
    module.functions.forEach((func, index) => {
      const external = func.linkage?.kind === "import" || (func.linkage !== null && isExposed(func));
      this.names.set(func, globalName(external ? func.name : `.zero.fn.${index}.${func.name}`));
    });
    for (const [index, data] of module.data.entries()) this.names.set(data, `@.zero.data.${index}`);
  }

  name(item: Func | DataObject): string {
    return this.names.get(item) as string;
  }

  isExternal(func: Func): boolean {
    return this.name(func) === globalName(func.name);
  }

  /** Declares an intrinsic or a function of the runtime, and gives its name. */
  declare(name: string, result: string, params: readonly string[]): string {
    if (!this.declarations.has(name)) {
      this.declarations.set(name, `declare ${result} @${name}(${params.join(", ")}) nounwind`);
    }
    this.needsRuntime ||= !name.startsWith("llvm.");
    return `@${name}`;
  }

  declares(name: string): boolean {
    return this.declarations.has(name);
  }

  /** The instructions that come before every end of the process. */
  ending(): string[] {
    return this.changesTerminal ? [`call i64 ${this.declare("zero_terminal_mode", "i64", ["i32"])}(i32 0)`] : [];
  }

  /** The instruction that ends in a trap. */
  callTrap(code: TrapCode, location: Location | null): string {
    return `call void ${this.trap(code)}(${this.trapLocations ? `i32 ${this.trapLocations.of(location)}` : ""})`;
  }

  /** The function that writes a trap's line, and its location if it takes one, and dies by SIGILL. */
  private trap(code: TrapCode): string {
    const parameter = this.trapLocations ? "i32 %location" : "";
    const report = this.trapLocations ? `call void ${this.name(this.trapLocations.report)}(${parameter})\n  ` : "";
    return this.helper(`@.zero.trap.${TRAPS[code].name}`, (name) => {
      const line = utf8Bytes(`trap: ${TRAPS[code].message}\n`);
      // On AArch64 `llvm.trap` is a breakpoint, which is another signal.
      const illegal =
        this.target.arch === "aarch64" ? 'asm sideeffect "udf #0", ""' : this.declare("llvm.trap", "void", []);
      return `${name}.line = private unnamed_addr constant [${line.length} x i8] c${quote(line)}

define internal void ${name}(${parameter}) cold noinline noreturn ${DEFINITION_ATTRIBUTES} {
start:
  ${[...this.ending(), "%ignored"].join("\n  ")} = call i32 @${WORLD_WRITE}(i32 2, i8* ${firstByte(`${name}.line`, line.length)}, i32 ${line.length})
  ${report}call void ${illegal}()
  unreachable
}`;
    });
  }

  /** The function that makes MIR's `world_write`, of any length, from the runtime's. */
  worldWrite(): string {
    return this.helper(
      "@.zero.world_write",
      (name) => `define internal void ${name}(i32 %handle, i8* %bytes, i64 %length) ${DEFINITION_ATTRIBUTES} {
start:
  br label %write
write:
  %done = phi i64 [ 0, %start ], [ %next, %wrote ]
  %left = sub i64 %length, %done
  %last = icmp ule i64 %left, ${LONGEST_WRITE}
  %count = select i1 %last, i64 %left, i64 ${LONGEST_WRITE}
  %count32 = trunc i64 %count to i32
  %from = getelementptr i8, i8* %bytes, i64 %done
  %status = call i32 @${WORLD_WRITE}(i32 %handle, i8* %from, i32 %count32)
  %ok = icmp eq i32 %status, 0
  br i1 %ok, label %wrote, label %failed
wrote:
  %next = add i64 %done, %count
  br i1 %last, label %end, label %write
end:
  ret void
failed:
  ${this.callTrap(TrapCode.WriteFailed, null)}
  unreachable
}`,
    );
  }

  /** What ends a load or store of this alias class. Each class is a type of its own to LLVM's alias analysis. */
  aliasTag(aliasClass: number): string {
    if (aliasClass === 0) return "";
    const index = this.aliasClasses.get(aliasClass) ?? this.aliasClasses.size;
    this.aliasClasses.set(aliasClass, index);
    return `, !tbaa !${2 * index + 2}`;
  }

  /** The paragraphs that follow the module's own functions. */
  paragraphs(): string[] {
    const tags = [...this.aliasClasses.values()].flatMap((index) => {
      const type = `!${2 * index + 1}`;
      return [`${type} = !{!"class ${index}", !0, i64 0}`, `!${2 * index + 2} = !{${type}, ${type}, i64 0}`];
    });
    const metadata = tags.length === 0 ? [] : [`!0 = !{!"zero"}\n${tags.join("\n")}`];
    const declarations = [...this.declarations.values()].join("\n");
    return [...this.helpers.values(), declarations, printAttributes(this.target, this.cpu), ...metadata];
  }

  helper(name: string, define: (name: string) => string): string {
    if (!this.helpers.has(name)) this.helpers.set(name, define(name));
    this.needsRuntime = true;
    return name;
  }
}
