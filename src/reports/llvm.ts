/** The report fields that the Backend Contract names after the `llvm` family. Their values come through the API. */
import { type BuildChoice, type Selection, targetBlocker, toolchainBlocker } from "../backend/readiness.ts";
import type { Backend, Environment, Format, Target, ToolchainStatus } from "../backend/types.ts";
import { BUILTIN_DESCRIPTORS } from "../driver/backends/catalog.ts";
import { LLVM } from "../driver/builtins.ts";
import { HOST } from "../driver/targets.ts";
import { lifecycleOf, toolStateOf } from "./family.ts";
import type { DoctorReport, LlvmFacts } from "./schemas/installation.ts";

/** The fields, in a report about this family; nothing in any other. */
export function llvmFields<Fields>({ family }: BuildChoice, fields: Fields): Fields | undefined {
  return family === LLVM ? fields : undefined;
}

export class LlvmFamily {
  readonly backend: Backend;
  private readonly environment: Environment;
  private readonly executable: Format;
  private readonly tool: ToolchainStatus;

  static async load(environment: Environment): Promise<LlvmFamily> {
    const [descriptor] = BUILTIN_DESCRIPTORS.filter(({ id }) => id === LLVM);
    return new LlvmFamily(await descriptor.load({}), environment);
  }

  private constructor(backend: Backend, environment: Environment) {
    const executable = backend.formats.find((format) => format.executable);
    const tool = backend.toolchain?.(environment);
    if (executable === undefined || tool === undefined) throw new Error(`'${backend.id}' cannot make executables`);
    this.backend = backend;
    this.environment = environment;
    this.executable = executable;
    this.tool = tool;
  }

  factsFor(target: Target): LlvmFacts {
    const { backend, tool } = this;
    const native = this.select(target, this.executable);
    const status = toolStateOf(native, this.environment);
    const blocker = targetBlocker(native) ?? toolchainBlocker(native, [tool]);
    const emit = backend.formats
      .filter((format) => toolStateOf(this.select(target, format), this.environment) === "ready")
      .sort((left, right) => Number(left.executable) - Number(right.executable));
    return {
      status,
      buildable: status === "ready",
      emit: emit.map(({ name }) => name),
      targetTriple: target.triple,
      toolchain: { driverKind: tool.name, selectionSource: tool.source ?? "path", available: tool.available },
      reason: blocker?.message ?? `executables are built by ${tool.name}: ${tool.detail}`,
      backendLifecycle: lifecycleOf(backend),
    };
  }

  hostToolchain(): DoctorReport["llvmToolchain"] {
    const { status, buildable, targetTriple, toolchain, reason, backendLifecycle } = this.factsFor(HOST);
    const { driverKind, selectionSource } = toolchain;
    const compiler = this.tool.command ?? driverKind;
    const tool = { driverKind, selectionSource, compiler, targetTriple };
    return { status, target: HOST.name, ...tool, nativeExecutable: buildable, backendLifecycle, reason };
  }

  private select(target: Target, format: Format): Selection {
    const { backend } = this;
    const names = { emit: format.name, family: backend.id, requested: backend.id };
    return { target, host: HOST, cpu: "baseline", ...names, backend, format, refusal: null };
  }
}
