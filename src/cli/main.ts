/** Flags in, text or JSON out. `main` never throws: whatever goes wrong is a diagnostic and the status 1. */
import { escapeControls } from "../diagnostics/display.ts";
import { diagnosticsOf, diskHost, Failure, messageOf, type Observer, Session } from "../driver/session.ts";
import { COMMANDS, type Command } from "./commands.ts";
import { type Arguments, type Flags, parseArguments, UsageError } from "./flags.ts";
import { printError, printLines } from "./output.ts";
import { Signals } from "./signals.ts";
import { Timings } from "./timings.ts";
import { Tuning } from "./tuning.ts";

export async function main(args: readonly string[]): Promise<number> {
  let parsed: Arguments | undefined;
  try {
    const [name, ...rest] = args;
    if (["help", "--help", "-h"].includes(name)) return await showUsage(findCommand(rest[0]), 0);
    const command = findCommand(name === "--version" ? "version" : name);
    if (command === undefined) return await showUsage(undefined, 1);
    parsed = parseArguments(rest, command.operand?.includes("-- ") ?? false);
    if (parsed.flags.help) return await showUsage(command, 0);
    if (parsed.operand === undefined && /^[^[]/.test(command.operand ?? "")) return await showUsage(command, 1);
    return await perform(command, parsed);
  } catch (error) {
    if (error instanceof RangeError && error.message.includes("call stack")) {
      const status = (await import("./deep-stack.ts")).retryWithDeepStack();
      if (status !== null) return status;
    }
    await report(error, parsed);
    return 1;
  }
}

function findCommand(name: string | undefined): Command | undefined {
  return COMMANDS.find((command) => command.name === name);
}

async function showUsage(command: Command | undefined, status: number): Promise<number> {
  const { usage } = await import("./usage.ts");
  printLines(usage(command));
  return status;
}

async function perform(command: Command, parsed: Arguments): Promise<number> {
  const { flags, operand } = parsed;
  const { target, backend, emit, profile, cc } = flags;
  const request = { input: operand ?? ".", target, backend, emit, profile, cc, legacyBackend: flags["legacy-backend"] };
  const timings = flags.timings && new Timings();
  const tuning = new Tuning();
  const session = new Session({
    host: tuning.watch(diskHost),
    interrupts: new Signals(),
    observer: observe(flags, timings),
  });
  try {
    const { run } = await command.load();
    return await Promise.race([run({ ...parsed, request, session }), strayError()]);
  } finally {
    session.close();
    tuning.undo();
    timings?.print();
  }
}

/** Rejects with an error that no caller can catch, such as one from a timer that an installed backend has set. */
function strayError(): Promise<never> {
  return new Promise((_, reject) => {
    process.on("uncaughtException", (error) => {
      const message = `uncaught error: ${messageOf(error)}`;
      const help = "this is a fault in an installed backend or in the compiler (ZERO_DEBUG=1 shows where)";
      reject(new Failure([{ code: "CGEN004", message, range: null, help }], error));
    });
  });
}

function observe(flags: Flags, timings: Timings | undefined): Observer {
  const after = flags["print-mir"];
  return {
    note: (text) => printError(`note: ${escapeControls(text)}\n`),
    mir: after === undefined ? undefined : { after, print: printError },
    time: timings?.add.bind(timings),
  };
}

async function report(error: unknown, parsed: Arguments | undefined): Promise<void> {
  if (error instanceof UsageError) {
    printError(`${escapeControls(error.message)}\nhelp: 'zero --help' lists the commands and flags\n`);
    return;
  }
  const { printDiagnostics } = await import("./diagnostics.ts");
  const input = parsed?.operand ?? ".";
  try {
    printDiagnostics(diagnosticsOf(error), input, parsed?.flags.json);
  } catch (unwritable) {
    printDiagnostics(diagnosticsOf(unwritable), input, false);
  }
  if (process.env.ZERO_DEBUG && error instanceof Error) {
    printError(`${(error.cause instanceof Error ? error.cause : error).stack}\n`);
  }
}
