/** The compiler, off the page's thread. */
import wasm from "../../backends/wasm/src/index.ts";
import { diagnosticsOf } from "../../src/backend/failure.ts";
import { BackendRegistry } from "../../src/backend/registry.ts";
import { diagnosticToJson } from "../../src/diagnostics/json.ts";
import { compile } from "../../src/driver/compile.ts";
import { analyze, load } from "../../src/driver/frontend.ts";
import { prepare } from "../../src/driver/pipeline.ts";
import { type BuildRequest, makePlan, type Plan } from "../../src/driver/plan.ts";
import { type Observer, Session } from "../../src/driver/session.ts";
import { check } from "../../src/index.ts";
import { memoryFileSystem } from "../../src/project/file-system.ts";
import {
  type CompileJob,
  type CompileResult,
  type CompilerService,
  SOURCE_PATH,
  WASM_TARGET,
  type WorkerRequest,
  type WorkerResponse,
} from "./protocol.ts";

const registry = new BackendRegistry().register(wasm);

async function attempt<Value>(
  { source, ...request }: CompileJob & Omit<BuildRequest, "input">,
  observer: Observer,
  work: (plan: Plan, session: Session) => Promise<Value>,
): Promise<CompileResult<Value>> {
  const session = new Session({ fileSystem: memoryFileSystem({ [SOURCE_PATH]: source }), registry, observer });
  try {
    return { value: await work(await makePlan({ input: SOURCE_PATH, ...request }, session), session) };
  } catch (error) {
    return { problems: diagnosticsOf(error).map((diagnostic) => diagnosticToJson(diagnostic, SOURCE_PATH)) };
  }
}

const compiler: CompilerService = {
  async check({ source, target, profile }) {
    const { readiness, diagnostics, warnings } = await check({ files: { [SOURCE_PATH]: source }, target, profile });
    return [...(readiness?.diagnostics ?? diagnostics), ...warnings];
  },

  build: (job) =>
    attempt({ ...job, backend: job.target === WASM_TARGET ? wasm.id : undefined }, {}, async (plan, session) => {
      const { files, measurements } = (await compile(plan, session)).artifact;
      const functions = measurements && [...measurements.functions, ...measurements.helpers];
      return { bytes: new Uint8Array(files[0].bytes), functions, hasCompanions: files.length > 1 };
    }),

  list(job, listing) {
    if (listing === "llvm") {
      return attempt({ ...job, backend: "llvm", emit: "llvm-ir" }, {}, async (plan, session) =>
        new TextDecoder().decode((await compile(plan, session)).artifact.files[0].bytes),
      );
    }
    const texts: string[] = [];
    const mir = { after: listing === "lowered" ? "lower" : "final", print: (text: string) => texts.push(text) };
    return attempt(job, { mir }, async (plan, session) => {
      const { target } = plan.choice;
      prepare(plan, analyze(load(SOURCE_PATH, target, session), target, session), session, false);
      return texts.join("");
    });
  },
};

self.onmessage = async ({ data: { id, method, args } }: MessageEvent<WorkerRequest>) => {
  postMessage({ id, result: await Reflect.apply(compiler[method], compiler, args) } satisfies WorkerResponse);
};
