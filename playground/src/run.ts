/** The Run button, which is also Stop, and the output. Each run has a worker of its own. */
import { byId, element } from "./dom.ts";
import { problemsText } from "./problems.ts";
import type { SavedProgram } from "./program.ts";
import {
  type CompilerService,
  type ExitMessage,
  type OutputMessage,
  type RunRequest,
  WASM_TARGET,
} from "./protocol.ts";

const QUOTED = /"([^"]*)"|'([^']*)'/g;

/** Blanks part the arguments, except within quotes. Null if a quote is left open. */
function splitArguments(line: string): string[] | null {
  if (/["']/.test(line.replace(QUOTED, ""))) return null;
  return (line.match(/(?:[^\s"']|"[^"]*"|'[^']*')+/g) ?? []).map((word) => word.replace(QUOTED, "$1$2"));
}

export class Runner {
  private readonly compiler: CompilerService;
  private readonly button = byId("run");
  private readonly output = byId("output");
  /** What has arrived since the last frame. */
  private pending: OutputMessage[] = [];
  private current: { worker?: Worker } | null = null;

  constructor(compiler: CompilerService) {
    this.compiler = compiler;
  }

  get isRunning(): boolean {
    return this.current !== null;
  }

  async start({ source, args: line, input }: SavedProgram, profile: string): Promise<void> {
    this.clear();
    const args = splitArguments(line);
    if (args === null) return this.end({ statusText: "A quote in the arguments is not closed.", failed: true });
    const run: { worker?: Worker } = {};
    this.current = run;
    this.show({ statusText: "Compiling…", failed: false });
    const built = await this.compiler.build({ source, target: WASM_TARGET, profile });
    if (this.current !== run) return;
    if ("problems" in built) {
      this.write({ text: problemsText(built.problems), isError: true });
      return this.end({ statusText: "It did not compile for WebAssembly.", failed: true });
    }
    this.show({ statusText: "Running…", failed: false });
    run.worker = new Worker(new URL("program-worker.js", import.meta.url), { type: "module" });
    run.worker.onerror = () => this.end({ statusText: "The program's worker failed. Reload the page.", failed: true });
    run.worker.onmessage = ({ data }: MessageEvent<OutputMessage | ExitMessage>) => {
      if (this.current !== run) return;
      if ("text" in data) this.write(data);
      else this.end(data);
    };
    run.worker.postMessage({ bytes: built.value.bytes, args, input } satisfies RunRequest);
  }

  stop(): void {
    this.end({ statusText: "Stopped.", failed: false });
  }

  clear(): void {
    this.end({ statusText: "Press Run to start the program.", failed: false });
    this.output.replaceChildren();
  }

  private end(ended: ExitMessage): void {
    this.current?.worker?.terminate();
    this.current = null;
    this.flush();
    this.show(ended);
  }

  private show({ statusText, failed }: ExitMessage): void {
    this.button.textContent = this.isRunning ? "Stop" : "Run";
    this.button.classList.toggle("stops", this.isRunning);
    Object.assign(byId("ending"), { textContent: statusText, className: failed ? "error" : "" });
  }

  private write(written: OutputMessage): void {
    const last = this.pending.at(-1);
    if (last === undefined) requestAnimationFrame(() => this.flush());
    if (last?.isError !== written.isError) this.pending.push(written);
    else this.pending[this.pending.length - 1] = { ...last, text: last.text + written.text };
  }

  private flush(): void {
    const { output } = this;
    const isAtEnd = output.scrollTop + output.clientHeight >= output.scrollHeight - 2;
    for (const { text, isError } of this.pending.splice(0)) {
      if (text !== "") output.append(isError ? element("span", "error", text) : text);
    }
    if (isAtEnd) output.scrollTop = output.scrollHeight;
  }
}
